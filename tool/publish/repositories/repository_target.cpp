#include "publish/repositories/repositories.hpp"
#include "publish/targets.hpp"

namespace slipway {
namespace {

// A pip index is not signed, is not tied to a distro, and has a folder for each project.
bool is_pip_index(Format format) { return traits_of(format).installed_by == InstalledBy::pip; }

void update_index(Format format, StoreUpdate& store, const RepositoryFolder& folder,
                  const std::optional<SigningKey>& key) {
    switch (format) {
        case Format::deb: return update_apt_index(store, folder, key);
        case Format::rpm: return update_rpm_index(store, folder, key);
        case Format::wheel: return update_pip_index(store, folder);
        case Format::stgz:
        case Format::archive:
        case Format::sdist: break;
    }
    throw_unsupported(format, "repository");
}

std::vector<RepositoryFolder> repository_folders(Format format, const ReleaseFiles& outgoing) {
    std::vector<RepositoryFolder> folders;
    for (const LocalFile& file : outgoing.files) {
        if (file.format != format) continue;
        for (const Platform& platform : file.platforms) {
            const std::string name = repository_folder_name(format, platform);
            auto folder = std::ranges::find(folders, name, &RepositoryFolder::name);
            if (folder == folders.end()) folder = folders.insert(folder, {name});
            if (folder->packages.empty() || folder->packages.back().name != file.name) folder->packages.push_back(file);
        }
    }
    return folders;
}

// The release's key, then those that signed the repository's older packages.
std::string repository_keys(const SigningKey& key, const std::optional<std::string>& stored,
                            const std::string& repository, bool replace) {
    std::string text = public_key_of(key);
    Variables others = public_keys_in(stored.value_or(""));
    if (others.erase(public_keys_in(text).begin()->first) == 0 && !others.empty() && !replace) {
        throw Error{fmt::format("the repository {} is signed by another key, {}", repository, others.begin()->first),
                    "sign with that key; or add --replace, after which its users must fetch key.asc again"};
    }
    for (const auto& [fingerprint, block] : others) text += block;
    return text;
}

}  // namespace

// Builds for different ROCm versions must not meet in one index, where the newest would win.
std::string repository_folder_name(Format format, const Platform& platform) {
    const std::string rocm = platform.rocm == "none" ? "" : "rocm" + platform.rocm;
    if (is_pip_index(format)) return rocm.empty() ? "cpu" : rocm;
    return (platform.distro.empty() ? "any" : platform.distro) + (rocm.empty() ? "" : "-" + rocm);
}

std::string repository_key(Format format, const std::string& folder, const std::string& file) {
    return folder + "/" + (is_pip_index(format) ? pip_project_of(file) + "/" + file : file);
}

Strings listed_packages(Format format, StoreUpdate& store, const std::string& folder) {
    switch (format) {
        case Format::deb: return listed_for_apt(store, folder);
        case Format::rpm: return listed_for_rpm(store, folder);
        case Format::wheel: return listed_for_pip(store, folder);
        case Format::stgz:
        case Format::archive:
        case Format::sdist: break;
    }
    throw_unsupported(format, "repository");
}

void check_access(const RepositoryTarget& target) { check_access(target.store); }

Publication publish_to(const RepositoryTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options) {
    const std::vector<RepositoryFolder> folders = repository_folders(target.format, outgoing);
    StoreUpdate store{std::string{traits_of(target.format).repository}, target.store, options};
    std::vector<LocalFile> packages;
    Variables keys;
    for (const RepositoryFolder& folder : folders) {
        const std::optional<std::string> stored_keys = store.read(folder.key("key.asc"));
        if (outgoing.key)
            keys[folder.name] =
                repository_keys(*outgoing.key, stored_keys, target.store.location + "/" + folder.name, options.replace);
        if (!outgoing.key && stored_keys) {
            throw Error{fmt::format("the repository {}/{} is signed, and this release is not", target.store.location,
                                    folder.name),
                        "set `sign.key`; its users would refuse an update without a signature"};
        }
        for (LocalFile file : folder.packages) {
            file.name = repository_key(target.format, folder.name, file.name);
            packages.push_back(file);
        }
    }
    store.add(packages);
    for (const RepositoryFolder& folder : folders) {
        if (outgoing.key && !is_pip_index(target.format)) store.set(folder.key("key.asc"), keys.at(folder.name));
        update_index(target.format, store, folder, outgoing.key);
    }
    return store.result();
}

}  // namespace slipway
