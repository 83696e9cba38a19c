#include "builder/needs.hpp"

#include "package/inspect.hpp"

namespace slipway {

namespace {

const fs::path unpacked_root = needs_in_workspace / "root";
const fs::path unpacked_wheels = needs_in_workspace / "python";

bool is_needed_wheel(const NeededPackage& package) {
    return is_installed_by(package.artifact.format, InstalledBy::pip);
}

bool is_system_prefix(const fs::path& prefix) { return prefix == "/usr" || prefix == "/"; }

// Relative to its prefix. Libraries that lie deeper are plugins.
Strings library_folders(const NeededPackage& package) {
    const fs::path prefix = fs::path{package.prefix()}.relative_path();
    Strings folders;
    for (const SharedLibrary& library :
         is_needed_wheel(package) ? std::vector<SharedLibrary>{} : package.artifact.contents.libraries) {
        fs::path folder = fs::path{library.path}.parent_path();
        if (!prefix.empty() && is_within(folder, prefix)) folder = folder.lexically_relative(prefix);
        const fs::path top = contains(folder.filename().native(), "-linux-") ? folder.parent_path() : folder;
        if (top == "lib" || top == "lib64") add_once(folders, folder);
    }
    return folders;
}

std::string from_origin(const fs::path& origin, const fs::path& folder) {
    return "$ORIGIN/" + folder.lexically_normal().lexically_relative(origin.lexically_normal()).string();
}

// pkg-config gives the paths that are written in a file.
void move_pkg_config_files(const fs::path& root, const std::string& prefix) {
    for (const char* folder : {"lib/pkgconfig", "lib64/pkgconfig", "share/pkgconfig"}) {
        const fs::path place = root / fs::path{prefix}.relative_path() / folder;
        for (const fs::path& name : regular_files_in(place))
            write_file(place / name, replace_all(read_file(place / name), "=" + prefix, "=${pcfiledir}/../.."));
    }
}

}  // namespace

std::vector<Artifact> BuildNeeds::artifacts() const {
    std::vector<Artifact> all;
    for (const NeededPackage& package : packages) all.push_back(package.artifact);
    return all;
}

void BuildNeeds::lay_out(const fs::path& workspace) const {
    remove_tree(workspace / needs_in_workspace);
    const fs::path root = workspace / unpacked_root;
    for (const NeededPackage& package : packages) {
        if (is_needed_wheel(package)) unpack_package(package.path, workspace / unpacked_wheels);
        if (is_needed_wheel(package) || is_in_image) continue;
        if (traits_of(package.artifact.format).is_system_package()) {
            unpack_package(package.path, root);
        } else {
            const fs::path unpacked = workspace / needs_in_workspace / "unpacked";
            unpack_prefix(package.path, package.prefix(), unpacked);
            copy_tree(unpacked, root / fs::path{package.prefix()}.relative_path());
            remove_tree(unpacked);
        }
        if (package.prefix() != "/") move_pkg_config_files(root, package.prefix());
    }
}

void BuildNeeds::add_search_paths(Script& script, const Container& container) const {
    const auto add = [&](const char* name, const fs::path& folder) { add_once(script.search_paths[name], folder); };
    for (const NeededPackage& package : packages) {
        if (is_needed_wheel(package)) add("PYTHONPATH", container.inside(unpacked_wheels));
        // With /usr/include in CPATH, a compiler would search its own folders in another order.
        if (is_needed_wheel(package) || (is_in_image && is_system_prefix(package.prefix()))) continue;
        const fs::path prefix = (is_in_image ? "" : container.inside(unpacked_root).string()) + package.prefix();
        add("CMAKE_PREFIX_PATH", prefix);
        add("CPATH", prefix / "include");
        Strings folders{"lib", "lib64"};
        append(folders, library_folders(package));
        for (const std::string& folder : folders) {
            add("LIBRARY_PATH", prefix / folder);
            add("PKG_CONFIG_PATH", prefix / folder / "pkgconfig");
        }
        add("PKG_CONFIG_PATH", prefix / "share/pkgconfig");
        // What is built for another architecture cannot run here.
        if (!script.env.contains("CROSS_COMPILE")) add("PATH", prefix / "bin");
        for (const std::string& folder : library_folders(package)) add("LD_LIBRARY_PATH", prefix / folder);
    }
}

Strings BuildNeeds::rpath(const Toolchain& toolchain) const {
    const fs::path own = toolchain.prefix;
    Strings entries;
    for (const NeededPackage& package : packages) {
        for (const std::string& folder : library_folders(package)) {
            const fs::path installed = fs::path{package.prefix()} / folder;
            // Under /usr a library may lie at any depth.
            if (!is_system_prefix(package.prefix()))
                add_once(entries, own.empty() || is_system_prefix(own) ? installed.string()
                                                                       : from_origin(own / "bin", installed));
            if (!toolchain.wheel_folder.empty() && !package.need->wheel_folder.empty())
                add_once(entries, from_origin(fs::path{"/"} / toolchain.wheel_folder / "bin",
                                              fs::path{"/"} / package.need->wheel_folder / folder));
        }
    }
    return entries;
}

Strings BuildNeeds::extension_rpath() const {
    Strings entries;
    for (const NeededPackage& package : packages) {
        if (package.need->wheel_folder.empty()) continue;
        for (const std::string& folder : library_folders(package)) {
            for (const char* origin : {"/", "/package"})
                add_once(entries, from_origin(origin, fs::path{"/"} / package.need->wheel_folder / folder));
        }
    }
    return entries;
}

}  // namespace slipway
