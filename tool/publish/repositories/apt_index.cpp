// A flat apt repository, used as `deb URL FOLDER/`:
//   *.deb
//   Packages, Packages.gz   a paragraph for each deb
//   by-hash/SHA256/*        versions of those two, so that a reader with an older Release still finds its own
//   Release, InRelease      their digests; the second is the same text, signed
// Another tool's may also have Packages.xz and the like, and Release.gpg, and be used as `deb URL/FOLDER ./`.
#include "package/reader.hpp"
#include "publish/repositories/apt_release.hpp"
#include "publish/repositories/index_files.hpp"
#include "publish/repositories/repositories.hpp"
#include "support/encoding.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {
namespace {

// By their Filename.
Variables apt_paragraphs(const std::string& key, const std::string& list) {
    Variables paragraphs;
    std::string paragraph;
    for (const std::string& line : split(valid_text(list) + "\n", '\n')) {
        if (!line.empty()) {
            paragraph += line + "\n";
        } else if (const std::string text = trim(std::exchange(paragraph, "")); !text.empty()) {
            const MailHeaders fields{text};
            if (fields.first("Package").empty() || fields.first("Filename").empty())
                throw Error{key + " is not a list of packages", "write it again, as with dpkg-scanpackages"};
            paragraphs[fields.first("Filename")] = text;
        }
    }
    return paragraphs;
}

Variables apt_pins(const MailHeaders& fields) {
    Variables pins;
    for (const std::string& relation : words(fields.first("Depends") + "," + fields.first("Pre-Depends"), ",|")) {
        const Strings parts = words(replace_all(relation, "(=", " = "), " \t\n()");
        if (parts.size() == 3 && parts[1] == "=") pins[split(parts[0], ':').front()] = parts[2];
    }
    return pins;
}

class AptIndex : public RepositoryIndex {
public:
    AptIndex(StoreUpdate& store, RepositoryFolder folder, std::string origin)
        : store_{store}, folder_{std::move(folder)}, origin_{std::move(origin)} {
        // What is made from Packages is watched before it, so that no write from an older Packages can hold.
        in_release_ = store.read(folder_.key("InRelease"));
        detached_ = store.read(folder_.key("Release.gpg"));
        if (const auto text = store.read(folder_.key("Release")); text || in_release_) {
            release_text_ = text.value_or("");
            release_.emplace(text ? *text : *in_release_);
        }
        if (store.watch(folder_.key("Packages.lz4")))
            throw Error{"Slipway cannot read " + folder_.key("Packages.lz4"), "replace it with a Packages.gz"};
        Strings stored;
        for (const char* extension : {".gz", ".xz", ".zst", ".bz2", ".lzma", ""}) {
            if (store.watch(folder_.key("Packages") + extension))
                stored.insert(stored.begin(), std::string{"Packages"} + extension);
        }
        add_distinct(lists_, stored);
        for (const std::string& list : stored) read_list(list, list == stored.front());
    }

    [[nodiscard]] std::vector<ListedPackage> packages() const override {
        std::vector<ListedPackage> listed;
        for (const auto& [file, paragraph] : paragraphs_) {
            const MailHeaders fields{paragraph};
            listed.push_back({key_of(file), fields.first("Package"), fields.first("Version"), apt_pins(fields)});
        }
        return listed;
    }

    [[nodiscard]] Strings named_files() const override {
        Strings keys;
        for (const auto& [file, paragraph] : paragraphs_) keys.push_back(key_of(file));
        for (const auto& [name, digest] : release_ ? release_->digests() : Variables{}) keys.push_back(by_hash(digest));
        return keys;
    }

    Strings stored_files() override {
        Strings keys = store_.list(folder_.key("by-hash/SHA256"));
        std::erase_if(keys, [](const std::string& name) { return name.ends_with('/'); });
        for (std::string& key : keys) key = by_hash(key);
        return keys;
    }

    [[nodiscard]] bool is_half_written() const override {
        return !contains(in_release_.value_or(release_text_), plain_digest_);
    }

    [[nodiscard]] bool is_signed() const override { return in_release_ || detached_; }

    [[nodiscard]] bool has_signature_by(const SigningKey& key) const override {
        return in_release_ ? clear_text_signed_by(key, *in_release_).has_value()
                           : is_signed_by(key, release_text_, detached_.value_or(""));
    }

    void add(const LocalFile& deb) override {
        std::string control;
        naming_file(deb.path, [&] { control = read_deb_control(deb.path); });
        MailHeaders fields{trim(valid_text(control))};
        // A project's own control file may have any field, but these are the index's.
        for (const char* name : {"Filename", "Size", "MD5sum", "SHA1", "SHA256", "SHA512"}) fields.erase(name);
        const std::string text = fields.text();
        const std::string file = is_own_root_ ? "./" + deb.name : folder_.key(deb.name);
        remove({folder_.key(deb.name)});
        paragraphs_[file] = fmt::format("{}\nFilename: {}\nSize: {}\nSHA256: {}",
                                        trim(text.substr(0, text.find("\n\n"))), file, deb.size, deb.sha256);
    }

    void remove(const std::set<std::string>& keys) override {
        std::erase_if(paragraphs_, [&](const auto& paragraph) { return keys.contains(key_of(paragraph.first)); });
    }

    void write(const std::optional<SigningKey>& key) override {
        std::string text;
        for (const auto& [file, paragraph] : paragraphs_) text += paragraph + "\n\n";
        Variables lists;
        for (const std::string& name : lists_) lists[name] = packed_index_file(name, text);
        for (const auto& [name, bytes] : lists) store_.set(by_hash(sha256_of(bytes)), bytes);
        for (const auto& [name, bytes] : lists) store_.set(folder_.key(name), bytes);

        const std::time_t now = std::time(nullptr);
        const AptRelease before = release_.value_or(AptRelease{origin_, is_own_root_ ? "" : folder_.name + "/"});
        const std::string release = before.text_with(lists, now);
        store_.set(folder_.key("Release"), release);
        release_.emplace(release);
        if (!key) return;
        if (detached_ && !is_signed_by(*key, release, *detached_))
            store_.set(folder_.key("Release.gpg"), openpgp_sign(*key, release, SignatureForm::armored, now));
        std::string message = in_release_.value_or("");
        if (clear_text_signed_by(*key, message) != release)
            message = openpgp_sign(*key, release, SignatureForm::clear_text, now);
        store_.set(folder_.key("InRelease"), message);
    }

private:
    [[nodiscard]] std::string by_hash(const std::string& digest) const {
        return folder_.key("by-hash/SHA256/" + digest);
    }

    [[nodiscard]] std::string key_of(const std::string& file) const {
        return fs::path{is_own_root_ ? folder_.key(file) : file}.lexically_normal();
    }

    void read_list(const std::string& name, bool is_first) {
        const std::string bytes = store_.read(folder_.key(name)).value_or("");
        // A list of ours says nothing that Packages does not, but another tool may have rewritten just this one.
        if (!is_first && store_.watch(by_hash(sha256_of(bytes)))) return;
        if (name == "Packages") plain_digest_ = sha256_of(bytes);
        Variables paragraphs = apt_paragraphs(folder_.key(name), unpacked_index_file(folder_.key(name), bytes));
        if (paragraphs_.empty() && !paragraphs.empty()) {
            const std::string first = fs::path{paragraphs.begin()->first}.lexically_normal();
            const bool is_inside = !first.starts_with('/') && !first.starts_with("..");
            is_own_root_ = !first.starts_with(folder_.key("")) && is_inside && store_.holds(folder_.key(first));
        }
        std::erase_if(paragraphs, [&](const auto& paragraph) {
            if (is_first || paragraphs_.contains(paragraph.first)) return false;
            const std::string key = key_of(paragraph.first);
            return key.starts_with('/') || key.starts_with("..") || !store_.holds(key);
        });
        paragraphs_.merge(paragraphs);
    }

    StoreUpdate& store_;
    RepositoryFolder folder_;
    std::string origin_;
    Strings lists_{"Packages", "Packages.gz"};
    Variables paragraphs_;
    // Whether file names start from the folder, and not from the one above it.
    bool is_own_root_ = false;
    std::string plain_digest_;
    std::optional<AptRelease> release_;
    std::string release_text_;
    std::optional<std::string> in_release_;
    std::optional<std::string> detached_;
};

}  // namespace

std::unique_ptr<RepositoryIndex> open_apt_index(StoreUpdate& store, const RepositoryFolder& folder,
                                                const std::string& origin) {
    return std::make_unique<AptIndex>(store, folder, origin);
}

}  // namespace slipway
