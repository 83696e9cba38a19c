#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "remote/object_store.hpp"
#include "support/cancel.hpp"
#include "support/console.hpp"
#include "support/hashing/file_digests.hpp"
#include "support/hashing/fingerprint.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

std::string copy_and_hash(const fs::path& from, PendingFile& to, const std::function<void(std::uint64_t)>& on_sent) {
    Hash hash;
    std::uint64_t copied = 0;
    read_blocks(from, [&](std::string_view block) {
        throw_if_cancelled();
        to.write(block);
        hash.update(block);
        if (on_sent) on_sent(copied += block.size());
    });
    return hash.hex();
}

class FolderStore : public ObjectStore {
public:
    FolderStore(fs::path folder, const fs::path& digests, bool is_public)
        : folder_{std::move(folder)},
          digests_{digests.empty() ? "" : digests / fingerprint("published", folder_)},
          is_public_{is_public} {}
    ~FolderStore() override {
        try {
            digests_.save();
        } catch (const std::exception& error) {
            print_warning(as_error(error).what());
        }
    }

    [[nodiscard]] std::string url(const std::string& key) const override {
        return "file://" + url_encode((folder_ / key).string(), "/");
    }

    void require_write_access() override {
        fs::path nearest = folder_;
        std::error_code ignored;
        while (!fs::exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
        if (!fs::is_directory(nearest)) {
            throw Error{fmt::format("cannot publish to {}: {} is a file", folder_.string(), nearest.string()),
                        "choose another folder"};
        }
        if (::access(nearest.c_str(), W_OK | X_OK) != 0) throw_errno("write to " + nearest.string());
    }

    // On the folder itself, so that no lock file is served to the world. Some network file systems refuse that.
    void lock() override {
        require_write_access();
        create_public_folder(folder_);
        lock_ = open_file(folder_, O_RDONLY | O_DIRECTORY);
        while (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            pause_for(std::chrono::milliseconds{50});
    }

    std::optional<std::string> read(const std::string& key) override {
        return holds(key) ? std::optional{read_file(folder_ / key)} : std::nullopt;
    }

    bool holds(const std::string& key) override { return can_exist(key) && fs::is_regular_file(folder_ / key); }

    std::optional<std::string> download(const std::string& key, const fs::path& file) override {
        if (!holds(key)) return std::nullopt;
        PendingFile copy{file};
        std::string digest = copy_and_hash(folder_ / key, copy, {});
        copy.commit();
        return digest;
    }

    std::optional<StoredState> state(const std::string& key) override {
        if (!can_exist(key) || !fs::exists(folder_ / key)) return std::nullopt;
        return StoredState{digests_.sha256(folder_ / key)};
    }

    Strings list(const std::string& folder) override {
        Strings names;
        if (!fs::is_directory(folder_ / folder)) return names;
        for (const fs::directory_entry& entry : fs::directory_iterator{folder_ / folder})
            names.push_back(entry.path().filename().string() + (entry.is_directory() ? "/" : ""));
        std::ranges::sort(names);
        return names;
    }

    void remove(const std::string& key) override {
        if (holds(key)) fs::remove(folder_ / key);
    }

    void put(const std::string& key, const StoredContent& content,
             const std::function<void(std::uint64_t)>& on_sent) override {
        if (is_public_) create_public_folder((folder_ / key).parent_path());
        // So that an installer can be run where it is.
        PendingFile file{folder_ / key, ::access(content.path.c_str(), X_OK) == 0 ? 0755U : 0644U};
        if (copy_and_hash(content.path, file, on_sent) != content.sha256) {
            throw Error{fmt::format("{} changed while it was copied", content.path.string()),
                        "run the same command again"};
        }
        // Else a power cut could keep an index and lose a file that it names.
        if (::fdatasync(file.descriptor()) != 0) throw_errno("write " + (folder_ / key).string());
        file.commit();
        if (lock_.is_open()) digests_.remember(folder_ / key, content.sha256);
    }

private:
    // An index may name a file whose name is too long for any folder.
    [[nodiscard]] bool can_exist(const std::string& key) const {
        return ::access((folder_ / key).c_str(), F_OK) == 0 || errno != ENAMETOOLONG;
    }

    // A web server must be able to enter it, whatever our umask.
    static void create_public_folder(const fs::path& folder) {
        if (fs::exists(folder)) return;
        create_public_folder(folder.parent_path());
        if (fs::create_directory(folder)) fs::permissions(folder, static_cast<fs::perms>(0755), fs::perm_options::add);
    }

    fs::path folder_;
    FileDigests digests_;
    bool is_public_;
    Descriptor lock_;
};

}  // namespace

std::unique_ptr<ObjectStore> open_folder_store(const fs::path& folder, const fs::path& digests) {
    return std::make_unique<FolderStore>(folder, digests, true);
}

std::unique_ptr<ObjectStore> open_cache_folder(const fs::path& folder) {
    return std::make_unique<FolderStore>(folder, fs::path{}, false);
}

}  // namespace slipway
