#include "output/own_folders.hpp"

#include <unistd.h>

#include "cache/cache.hpp"
#include "model/manifest.hpp"

namespace slipway {
namespace {

bool holds_release_of(const fs::path& folder, const std::set<std::string>& names) {
    try {
        return fs::exists(folder / manifest_name) && names.contains(read_manifest(folder)->name);
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

OwnFolders::OwnFolders(const Plan& plan, const fs::path& out, const fs::path& cache,
                       const std::optional<StoreTarget>& shared_cache) {
    fs::path top = fs::weakly_canonical(fs::absolute(out) / "x").parent_path();
    if (has(repro_folders, top.filename().string())) top = top.parent_path();
    if (top.parent_path().filename() == shards_folder && fs::exists(top.parent_path() / "lock"))
        top = top.parent_path().parent_path();
    paths_ = {top};
    if (!cache.empty()) paths_.push_back(fs::weakly_canonical(fs::absolute(cache)));
    // As in `slipway publish >result.json`.
    for (const char* stream : {"/proc/self/fd/1", "/proc/self/fd/2"}) {
        if (fs::is_regular_file(stream)) paths_.push_back(fs::read_symlink(stream));
    }
    std::vector<StoreTarget> stores;
    if (shared_cache) stores.push_back(*shared_cache);
    for (const Plan* project : plan.projects()) {
        releases_.insert(project->name);
        append(stores, project->publish.stores);
        for (const RepositoryTarget& repository : project->publish.repositories) stores.push_back(repository.store);
    }
    for (const StoreTarget& store : stores) {
        if (!is_bucket_url(store.location)) paths_.push_back(fs::weakly_canonical(store.location));
    }
}

bool OwnFolders::includes(const fs::path& folder) const {
    if (has(paths_, folder)) return true;
    return ::access((folder / ".").c_str(), X_OK) == 0 &&
           (Cache::exists_at(folder) || holds_release_of(folder, releases_));
}

bool OwnFolders::lie_below(const fs::path& folder) const {
    return std::ranges::any_of(paths_, [&](const fs::path& path) { return is_within(path, folder); });
}

}  // namespace slipway
