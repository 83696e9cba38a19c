#include "builder/packaging.hpp"

#include "builder/facts.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// Returns the first of the settings that the project has set, ignoring the placeholders that CPack fills in.
std::string cpack_setting(const ViewBase& built, const Strings& names) {
    for (const std::string& name : names) {
        std::string value = cpack_fact(built, name);
        if (!value.empty() && !value.ends_with(" built using CMake")) return value;
    }
    return {};
}

std::string source_text(const ViewBase& built, const std::string& file, std::string_view key) {
    const fs::path stored = built.resolve(workspace::source, file);
    if (!fs::is_regular_file(stored)) {
        throw Error{fmt::format("the source has no file {}", file), fmt::format("correct 'packages.{}'", key)};
    }
    return decode_document(file, read_file(stored));
}

std::string license_text(const Packaging& packaging, const ViewBase& built) {
    if (!packaging.license_file.empty()) return source_text(built, packaging.license_file, "license-file");
    if (std::string text = cpack_setting(built, {"RESOURCE_FILE_LICENSE.text"}); !text.empty()) return text + "\n";
    for (const char* name : {"LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "COPYING"}) {
        if (fs::is_regular_file(fs::symlink_status(built.entry(workspace::source / name))))
            return source_text(built, name, "license-file");
    }
    return {};
}

Strings installed_paths(const fs::path& root) {
    Strings paths;
    for (const auto& entry : fs::recursive_directory_iterator{root}) {
        const bool has_content = fs::is_directory(entry.symlink_status()) && !fs::is_empty(entry.path());
        if (!has_content) paths.push_back("/" / entry.path().lexically_relative(root));
    }
    std::ranges::sort(paths);
    return paths;
}

}  // namespace

PackageSpec complete_metadata(const Packaging& packaging, const ViewBase& built) {
    PackageSpec package = packaging.package;
    const auto fill_line = [&](std::string& field, const Strings& names) {
        if (field.empty()) field = join(words(cpack_setting(built, names)), " ");
    };
    fill_line(package.summary, {"PACKAGE_DESCRIPTION_SUMMARY", "RPM_PACKAGE_SUMMARY"});
    fill_line(package.license, {"RPM_PACKAGE_LICENSE"});
    fill_line(package.maintainer, {"DEBIAN_PACKAGE_MAINTAINER", "PACKAGE_CONTACT"});
    fill_line(package.homepage, {"PACKAGE_HOMEPAGE_URL", "DEBIAN_PACKAGE_HOMEPAGE", "RPM_PACKAGE_URL"});
    if (package.description.empty()) {
        package.description = cpack_setting(built, {"PACKAGE_DESCRIPTION", "DEBIAN_PACKAGE_DESCRIPTION",
                                                    "RPM_PACKAGE_DESCRIPTION", "PACKAGE_DESCRIPTION_FILE.text"});
    }
    package.license_text = license_text(packaging, built);
    if (!packaging.changelog_file.empty())
        package.changelog = source_text(built, packaging.changelog_file, "changelog");
    return package;
}

WrittenPackages package_build(const Packaging& packaging, const ViewBase& built, WriteOptions options) {
    StagedTree staged{.root = built.changes / workspace::stage, .owners = staged_owners(built)};
    if (fs::is_empty(staged.root)) {
        throw Error{"the build installed nothing",
                    "a script must install into $DESTDIR$PREFIX, and a CMake project needs install() rules"};
    }
    // The folder exists only if the build installed CMake components.
    if (const fs::path components = built.changes / workspace::facts / "components"; fs::is_directory(components)) {
        for (const auto& component : fs::directory_iterator{components}) {
            staged.cmake_components[component.path().filename()] = installed_paths(component.path());
        }
    }
    return write_packages(staged, complete_metadata(packaging, built), packaging.outputs,
                          with_package_databases(std::move(options), built));
}

}  // namespace slipway
