#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "source/download.hpp"
#include "source/upstream.hpp"
#include "support/cancel.hpp"
#include "support/error.hpp"
#include "support/url.hpp"

namespace slipway {
namespace {

// libarchive converts names to the thread's locale, and loses those that the C locale cannot spell.
class Utf8Locale {
public:
    Utf8Locale() = default;
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        ::uselocale(before_);
        if (utf8_ != nullptr) ::freelocale(utf8_);
    }

private:
    locale_t utf8_ = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    locale_t before_ = ::uselocale(utf8_);
};

class Unpacker {
public:
    Unpacker(const fs::path& file, std::string name, fs::path folder)
        : name_{std::move(name)}, folder_{std::move(folder)} {
        archive_read_support_filter_all(reader_.get());
        archive_read_support_format_tar(reader_.get());
        archive_read_support_format_zip(reader_.get());
        check(archive_read_open_filename(reader_.get(), file.c_str(), block_.size()));
    }

    // Returns the time of the newest entry.
    std::int64_t unpack() {
        fs::create_directories(folder_);
        std::int64_t newest = 0;
        archive_entry* entry = nullptr;
        while (check(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF) {
            newest = std::max(newest, time_of(entry));
            write_entry(entry);
        }
        return newest;
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        throw Error{printable(fmt::format("cannot unpack {}: {}", name_, reason)),
                    "`source.url` must be a tar or zip archive whose entries stay inside it"};
    }

    [[nodiscard]] std::string complaint() const {
        const char* text = archive_error_string(reader_.get());
        return text != nullptr ? text : "it is damaged";
    }

    int check(int status) const {
        if (status < ARCHIVE_WARN) refuse(complaint());
        return status;
    }

    // libarchive reads a zip's times in this machine's zone, so they would date the same archive differently
    // from one machine to the next.
    [[nodiscard]] std::int64_t time_of(archive_entry* entry) const {
        const bool zip = (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
        return zip ? 0 : archive_entry_mtime(entry);
    }

    [[nodiscard]] fs::path place_of(const char* name) const {
        if (name == nullptr) refuse("an entry has an unreadable name");
        if (*name == '/') refuse(fmt::format("'{}' is an absolute path", name));
        fs::path path = folder_;
        for (const std::string& part : words(name, "/")) {
            if (part == "..") refuse(fmt::format("'{}' leads out of its folder", name));
            if (fs::is_symlink(path)) refuse(fmt::format("'{}' lies behind a symbolic link", name));
            if (part != ".") path /= part;
        }
        return path;
    }

    void write_entry(archive_entry* entry) {
        throw_if_cancelled();
        const fs::path path = place_of(archive_entry_pathname(entry));
        if (path == folder_) return;
        const char* same_as = archive_entry_hardlink(entry);
        if (same_as != nullptr && place_of(same_as) == path) return;
        fs::create_directories(path.parent_path());
        // A later entry replaces an earlier one, and never writes through it.
        if (!fs::is_directory(fs::symlink_status(path))) fs::remove(path);
        if (same_as != nullptr) {
            if (!fs::exists(fs::symlink_status(place_of(same_as)))) {
                refuse(fmt::format("a hard link names '{}', which it does not hold", same_as));
            }
            fs::copy(place_of(same_as), path, fs::copy_options::copy_symlinks);
        } else if (archive_entry_filetype(entry) == AE_IFDIR) {
            fs::create_directory(path);
        } else if (archive_entry_filetype(entry) == AE_IFLNK && archive_entry_symlink(entry) != nullptr) {
            fs::create_symlink(archive_entry_symlink(entry), path);
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            write_content(path, (archive_entry_perm(entry) & 0100U) != 0 ? 0755 : 0644);
        }
    }

    void write_content(const fs::path& path, unsigned mode) {
        PendingFile file{path, mode};
        while (const la_ssize_t size = archive_read_data(reader_.get(), block_.data(), block_.size())) {
            if (size < 0) refuse(complaint());
            throw_if_cancelled();
            file.write({block_.data(), static_cast<std::size_t>(size)});
        }
        file.commit();
    }

    Utf8Locale locale_;
    std::string name_;
    fs::path folder_;
    std::vector<char> block_ = std::vector<char>(std::size_t{256} << 10U);
    std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

// Steps into a single top folder.
fs::path content_root(const fs::path& folder) {
    const std::vector<fs::directory_entry> top{fs::directory_iterator{folder}, {}};
    return top.size() == 1 && fs::is_directory(top[0].symlink_status()) ? top[0].path() : folder;
}

}  // namespace

Upstream archive_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    const auto fetch = [&spec, &options, &log](const std::string& sha256) {
        return download(spec.url, sha256, options, log);
    };
    const std::string sha256 = spec.sha256.empty() ? fetch("").filename().string() : lower(spec.sha256);
    const std::string origin = public_url(spec.url);
    return {.record = {.origin = origin},
            .identity = fingerprint("archive", sha256),
            .write = [fetch, sha256, origin](const fs::path& tree) {
                const fs::path unpacked = tree.string() + ".unpacked";
                const std::int64_t newest = Unpacker{fetch(sha256), origin, unpacked}.unpack();
                fs::rename(content_root(unpacked), tree);
                remove_tree(unpacked);
                return WrittenTree{.epoch = newest > 0 ? newest : fixed_epoch};
            }};
}

}  // namespace slipway
