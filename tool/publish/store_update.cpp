#include "publish/store_update.hpp"

#include "publish/targets.hpp"
#include "support/parallel.hpp"
#include "support/web/url.hpp"

namespace slipway {

std::unique_ptr<ObjectStore> open_store(const StoreTarget& target, const PublishOptions& options) {
    return is_bucket_url(target.location) ? open_bucket_store(target, options.progress)
                                          : open_folder_store(target.location, options.digests);
}

StoreUpdate::StoreUpdate(const std::string& kind, const StoreTarget& target, const PublishOptions& options)
    : options_{options},
      store_{open_store(target, options)},
      result_{.target = fmt::format("{} {}", kind, target.location), .url = store_->url("")} {
    if (!options.dry_run) store_->lock();
}

FileAction StoreUpdate::action_for(const LocalFile& file) const {
    const std::optional<std::string> stored = store_->sha256(file.name);
    if (!stored) return FileAction::uploaded;
    return *stored == file.sha256 ? FileAction::unchanged : FileAction::replaced;
}

void StoreUpdate::add(const std::vector<LocalFile>& files) {
    std::vector<FileAction> actions(files.size());
    parallel_for(files.size(), options_.jobs, [&](std::size_t i) { actions[i] = action_for(files[i]); });
    Strings conflicts;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (actions[i] == FileAction::replaced && !options_.replace) conflicts.push_back(files[i].name);
        result_.files.push_back({files[i].name, actions[i], store_->url(files[i].name)});
    }
    refuse_if_any(result_.target + " already has different files under these names", conflicts,
                  {"release under a new version or into a folder named after it, or add --replace; recipes that take "
                   "turns in one folder need 'publish.shared: true'"});
    if (options_.dry_run) return;
    for_each_file(files, options_.jobs, [&](std::size_t i) {
        const LocalFile& file = files[i];
        if (actions[i] == FileAction::unchanged) return;
        store_->put(file.name, {file.path, file.size, file.sha256}, upload_progress(file, options_));
    });
}

void StoreUpdate::set(const std::string& key, std::string_view text) {
    LocalFile file = index_file(scratch_.path(), "index", text);
    file.name = key;
    const FileAction action = action_for(file);
    result_.files.push_back({key, action, store_->url(key)});
    if (action != FileAction::unchanged && !options_.dry_run)
        store_->put(key, {file.path, file.size, file.sha256, true}, {});
}

void check_access(const StoreTarget& target) { open_store(target, {})->require_write_access(); }

Publication publish_to(const StoreTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options) {
    StoreUpdate update{is_bucket_url(target.location) ? "bucket" : "folder", target, options};
    update.add(outgoing.files);
    Publication result = update.result();
    for (PublishedFile& file : result.files) {
        if (is_bucket_url(target.location)) file.uri = without_final_slashes(target.location) + "/" + file.name;
    }
    return result;
}

}  // namespace slipway
