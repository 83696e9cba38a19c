#include "publish/repositories.hpp"
#include "publish/targets.hpp"

namespace slipway {
namespace {

std::string repository_kind(Format format) {
    if (format == Format::wheel) return "pip";
    return format == Format::deb ? "apt" : "rpm";
}

// Builds for different ROCm versions must not meet in one index, where the newest would win.
std::string repository_folder_name(Format format, const Platform& platform) {
    const std::string rocm = platform.rocm == "none" ? "" : "rocm" + platform.rocm;
    if (format == Format::wheel) return rocm.empty() ? "cpu" : rocm;
    return (platform.distro.empty() ? "any" : platform.distro) + (rocm.empty() ? "" : "-" + rocm);
}

std::vector<RepositoryFolder> repository_folders(Format format, const Shipment& shipment) {
    std::vector<RepositoryFolder> folders;
    for (const LocalFile& file : shipment.files) {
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

}  // namespace

void check_access(const RepositoryTarget& target) { check_access(target.store); }

Publication publish_to(const RepositoryTarget& target, const Shipment& shipment, const PublishOptions& options) {
    const std::vector<RepositoryFolder> folders = repository_folders(target.format, shipment);
    StoreUpdate store{repository_kind(target.format), target.store, options};
    std::vector<LocalFile> packages;
    for (const RepositoryFolder& folder : folders) {
        if (!shipment.key && store.read(folder.key("key.asc"))) {
            throw Error{fmt::format("the repository {}/{} is signed, and this release is not", target.store.location,
                                    folder.name),
                        "set `sign.key`; its users would refuse an update without a signature"};
        }
        for (LocalFile file : folder.packages) {
            file.name =
                folder.key(target.format == Format::wheel ? pip_project_of(file.name) + "/" + file.name : file.name);
            packages.push_back(file);
        }
    }
    store.add(packages);
    for (const RepositoryFolder& folder : folders) {
        if (target.format == Format::wheel) {
            update_pip_index(store, folder);
            continue;
        }
        if (shipment.key) store.set(folder.key("key.asc"), public_key_of(*shipment.key));
        (target.format == Format::deb ? update_apt_index : update_rpm_index)(store, folder, shipment.key);
    }
    return store.result();
}

}  // namespace slipway
