#include "output/own_folders.hpp"

#include "model/manifest.hpp"

namespace slipway {
namespace {

bool holds_release_of(const fs::path& folder, const std::string& name) {
    std::error_code unreadable;
    try {
        return fs::exists(folder / manifest_name, unreadable) && read_manifest(folder)->name == name;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

std::vector<fs::path> own_folders(const Plan& plan, const fs::path& out, const fs::path& cache) {
    fs::path top = fs::weakly_canonical(fs::absolute(out) / "x").parent_path();
    if (has(repro_folders, top.filename().string())) top = top.parent_path();
    if (top.parent_path().filename() == shards_folder && fs::exists(top.parent_path() / "lock"))
        top = top.parent_path().parent_path();
    std::vector<fs::path> folders{cache, top};
    // Earlier runs with another --out, as for other shards.
    std::error_code unreadable;
    for (const fs::path& parent : {top.parent_path(), fs::current_path()}) {
        for (const auto& entry : fs::directory_iterator{parent, unreadable}) {
            if (holds_release_of(entry.path(), plan.name)) folders.push_back(fs::canonical(entry.path()));
        }
    }
    std::vector<StoreTarget> stores = plan.publish.stores;
    for (const RepositoryTarget& repository : plan.publish.repositories) stores.push_back(repository.store);
    for (const StoreTarget& store : stores) {
        if (!is_bucket_url(store.location)) folders.push_back(fs::weakly_canonical(store.location));
    }
    return folders;
}

}  // namespace slipway
