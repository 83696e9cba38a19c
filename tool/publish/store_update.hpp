#pragma once

#include "publish/release_files.hpp"
#include "remote/object_store.hpp"

namespace slipway {

// One run's changes to a folder or bucket. In a dry run it only records them.
class StoreUpdate {
public:
    StoreUpdate(const std::string& kind, const StoreTarget& target, const PublishOptions& options);

    // Calls `work`, and again from the start whenever someone else has written what it read or would write.
    void until_undisturbed(const std::function<void()>& work);

    // Files that are not meant to change, by their names as keys. Refuses, before it writes any, if one differs.
    // `before_writing` is called between the two.
    void add(const std::vector<LocalFile>& files, const std::function<void()>& before_writing = {});
    // The next `set` of the key holds only if nobody else writes it from now on. `read` watches too.
    const std::optional<StoredState>& watch(const std::string& key);
    std::optional<std::string> read(const std::string& key);
    // A file that changes from release to release.
    void set(const std::string& key, std::string_view text);
    void remove(const std::string& key);
    // False for a folder too, which `watch` refuses.
    bool holds(const std::string& key) { return store_->holds(key); }
    Strings list(const std::string& folder) { return store_->list(folder); }

    [[nodiscard]] const Publication& result() const { return result_; }

private:
    void record(const std::string& key, FileAction action);

    const PublishOptions& options_;
    std::unique_ptr<ObjectStore> store_;
    TempDir scratch_;
    std::map<std::string, std::optional<StoredState>> watched_;
    Publication result_;
};

std::unique_ptr<ObjectStore> open_store(const StoreTarget& target, const PublishOptions& options);

}  // namespace slipway
