#pragma once

#include "publish/release_files.hpp"
#include "remote/object_store.hpp"

namespace slipway {

// One run's changes to a folder or bucket. In a dry run it only records them.
class StoreUpdate {
public:
    StoreUpdate(const std::string& kind, const StoreTarget& target, const PublishOptions& options);

    // Files that are not meant to change, by their names as keys. Refuses, before it writes any, if one differs.
    void add(const std::vector<LocalFile>& files);
    // A file that changes from release to release.
    void set(const std::string& key, std::string_view text);
    [[nodiscard]] std::optional<std::string> read(const std::string& key) const { return store_->read(key); }

    [[nodiscard]] const Publication& result() const { return result_; }

private:
    [[nodiscard]] FileAction action_for(const LocalFile& file) const;

    const PublishOptions& options_;
    std::unique_ptr<ObjectStore> store_;
    TempDir scratch_;
    Publication result_;
};

std::unique_ptr<ObjectStore> open_store(const StoreTarget& target, const PublishOptions& options);

}  // namespace slipway
