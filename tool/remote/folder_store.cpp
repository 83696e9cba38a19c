#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "remote/object_store.hpp"
#include "support/cancel.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

class FolderStore : public ObjectStore {
public:
    explicit FolderStore(fs::path folder) : folder_{std::move(folder)} {}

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
        return fs::exists(folder_ / key) ? std::optional{read_file(folder_ / key)} : std::nullopt;
    }

    std::optional<std::string> sha256(const std::string& key) override {
        return fs::exists(folder_ / key) ? std::optional{sha256_of_file(folder_ / key)} : std::nullopt;
    }

    void put(const std::string& key, const StoredContent& content,
             const std::function<void(std::uint64_t)>& on_sent) override {
        create_public_folder((folder_ / key).parent_path());
        PendingFile file{folder_ / key};
        Hash hash;
        std::uint64_t copied = 0;
        read_blocks(content.path, [&](std::string_view block) {
            throw_if_cancelled();
            file.write(block);
            hash.update(block);
            if (on_sent) on_sent(copied += block.size());
        });
        if (hash.hex() != content.sha256) {
            throw Error{fmt::format("{} changed while it was copied", content.path.string()),
                        "run the same command again"};
        }
        // Else a power cut could keep an index and lose a file that it names.
        if (::fdatasync(file.descriptor()) != 0) throw_errno("write " + (folder_ / key).string());
        file.commit();
    }

private:
    // A web server must be able to enter it, whatever our umask.
    static void create_public_folder(const fs::path& folder) {
        if (fs::exists(folder)) return;
        create_public_folder(folder.parent_path());
        if (fs::create_directory(folder)) fs::permissions(folder, static_cast<fs::perms>(0755), fs::perm_options::add);
    }

    fs::path folder_;
    Descriptor lock_;
};

}  // namespace

std::unique_ptr<ObjectStore> open_folder_store(const fs::path& folder) { return std::make_unique<FolderStore>(folder); }

}  // namespace slipway
