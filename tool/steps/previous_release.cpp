#include "steps/previous_release.hpp"

#include <mutex>

#include "remote/published_release.hpp"
#include "steps/counterparts.hpp"

namespace slipway {
namespace {

PreviousFiles files_in_folder(const VerifySpec& spec, const fs::path& folder, const fs::path& out) {
    if (!fs::is_directory(folder) || (fs::exists(out) && fs::equivalent(folder, out))) {
        throw Error{fmt::format("{} is not a folder with an earlier release", folder.string()),
                    "correct 'packages.upgrade-from'"};
    }
    Strings names;
    for (const auto& entry : fs::directory_iterator{folder}) names.push_back(entry.path().filename());
    std::vector<fs::path> files;
    const Counterparts found = counterparts(spec, names);
    for (const std::string& name : found.names) files.push_back(folder / name);
    return {files, found.is_guess};
}

// Asked once, so that all install tests start from the same release and spare the rate limit.
const std::map<std::string, Asset>& assets_of(const PreviousRelease& previous) {
    static std::mutex mutex;
    static std::map<std::string, std::map<std::string, Asset>> known;
    const std::scoped_lock lock{mutex};
    const std::string key = fingerprint(previous);
    if (known.contains(key)) return known.at(key);
    std::map<std::string, Asset> assets;
    for (const Asset& asset : published_assets(previous.github, previous.tag, previous.current_tag)) {
        if (asset.complete && is_portable_file_name(asset.name)) assets[asset.name] = asset;
    }
    return known[key] = std::move(assets);
}

PreviousFiles files_on_github(const VerifySpec& spec, const PreviousRelease& previous, const Cache& cache) {
    const std::map<std::string, Asset>& assets = assets_of(previous);
    std::vector<fs::path> files;
    const Counterparts found = counterparts(spec, keys_of(assets));
    for (const std::string& name : found.names) {
        const Asset& asset = assets.at(name);
        // Only a download with a digest can be known to be the same next time.
        files.push_back(asset.sha256.empty() ? cache.scratch() / random_name() / name
                                             : cache.use_folder("previous", sha256_of(asset.sha256)) / name);
        if (!fs::exists(files.back())) download_asset(asset, files.back());
    }
    return {files, found.is_guess};
}

}  // namespace

PreviousFiles previous_files(const VerifySpec& spec, const StepContext& context) {
    if (!spec.previous || spec.files.empty()) return {};
    const PreviousRelease& previous = *spec.previous;
    return previous.github.empty() ? files_in_folder(spec, previous.folder, context.run.out)
                                   : files_on_github(spec, previous, context.run.cache);
}

}  // namespace slipway
