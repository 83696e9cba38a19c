#include "steps/previous_release.hpp"

#include "remote/published_release.hpp"

namespace slipway {
namespace {

// The version that `candidate` has where `file` has ours, if that is all they differ in.
std::optional<Version> version_in(const std::string& candidate, const std::string& file, const std::string& ours) {
    const std::size_t at = file.find(ours);
    if (at == std::string::npos) return candidate == file ? std::optional{Version{}} : std::nullopt;
    const std::string after = file.substr(at + ours.size());
    if (candidate.size() <= at + after.size() || !candidate.starts_with(file.substr(0, at)) ||
        !candidate.ends_with(after))
        return std::nullopt;
    try {
        return Version::parse(candidate.substr(at, candidate.size() - at - after.size()));
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

// The highest version of the main file among the names, with all the components that it had then.
Strings counterparts(const VerifySpec& spec, const Strings& names) {
    const std::string& file = spec.files.front();
    const std::string& ours = spec.previous->current_version;
    std::map<Version, std::string> found;
    for (const std::string& name : names) {
        if (const auto version = version_in(name, file, ours)) found.emplace(*version, name);
    }
    if (found.empty()) return {};
    Strings chosen{found.rbegin()->second};
    const std::size_t at = file.find(ours);
    if (at == std::string::npos || at == 0 || !traits_of(*spec.format).is_system_package()) return chosen;
    // NAME-COMPONENT_VERSION...deb by default, and STEM-COMPONENT.deb after a recipe's own `file`.
    const fs::path main = chosen.front();
    for (const std::string& name : names) {
        const bool by_default =
            name.starts_with(file.substr(0, at - 1) + "-") && name.ends_with(main.string().substr(at - 1));
        const bool by_recipe =
            name.starts_with(main.stem().string() + "-") && name.ends_with(main.extension().string());
        if (name != main && (by_default || by_recipe)) chosen.push_back(name);
    }
    return chosen;
}

std::vector<fs::path> files_in_folder(const VerifySpec& spec, const fs::path& folder, const fs::path& out) {
    if (!fs::is_directory(folder) || (fs::exists(out) && fs::equivalent(folder, out))) {
        throw Error{fmt::format("{} is not a folder with an earlier release", folder.string()),
                    "correct 'packages.upgrade-from'"};
    }
    Strings names;
    for (const auto& entry : fs::directory_iterator{folder}) names.push_back(entry.path().filename());
    std::vector<fs::path> files;
    for (const std::string& name : counterparts(spec, names)) files.push_back(folder / name);
    return files;
}

std::vector<fs::path> files_on_github(const VerifySpec& spec, const PreviousRelease& previous, const Cache& cache) {
    std::map<std::string, Asset> assets;
    for (const Asset& asset : published_assets(previous.github, previous.tag, previous.current_tag)) {
        if (asset.complete && is_portable_file_name(asset.name)) assets[asset.name] = asset;
    }
    std::vector<fs::path> files;
    for (const std::string& name : counterparts(spec, keys_of(assets))) {
        const Asset& asset = assets.at(name);
        // Only a download with a digest can be known to be the same next time.
        files.push_back(asset.sha256.empty() ? cache.scratch() / random_name() / name
                                             : cache.use_folder("previous", sha256_of(asset.sha256)) / name);
        if (!fs::exists(files.back())) download_asset(asset, files.back());
    }
    return files;
}

}  // namespace

std::vector<fs::path> previous_files(const VerifySpec& spec, const StepContext& context) {
    if (!spec.previous || spec.files.empty()) return {};
    const PreviousRelease& previous = *spec.previous;
    return previous.github.empty() ? files_in_folder(spec, previous.folder, context.run.out)
                                   : files_on_github(spec, previous, context.run.cache);
}

}  // namespace slipway
