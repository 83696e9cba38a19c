#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/specs/package_spec.hpp"

namespace slipway {

// What every script of a build is told about its cell.
struct Toolchain {
    // Empty if the project chooses it.
    std::string prefix;
    // Empty without ROCm.
    std::string rocm_prefix;
    Strings gpu_targets;
    // The architecture to build for, if it is not the machine's.
    std::string cross_arch;
    Variables env;
    // As in Need, for the RPATH. Set only in the native build of a cell that has needs.
    std::string wheel_folder;
    SLIPWAY_FIELDS(prefix, rocm_prefix, gpu_targets, cross_arch, env, wheel_folder)
};

struct CMakeSpec {
    // Of CMakeLists.txt, inside the source.
    std::string folder;
    std::string build_type;
    std::string generator;
    Variables options;
    Strings targets;
    // Whose files are to be listed, for splitting packages.
    Strings components;
    std::string preset;
    // Options that follow from `packages`, for a project that is packaged by CPack.
    Variables for_cpack;
    // Whether the installed files get no RPATH but the project's own.
    bool keeps_rpath = false;
    SLIPWAY_FIELDS(folder, build_type, generator, options, targets, components, preset, for_cpack, keeps_rpath)
};

// A build by Meson or Autotools.
struct ConfigureSpec {
    // Of meson.build or configure, inside the source.
    std::string folder;
    // Arguments of `meson setup` or of configure.
    Strings options;
    bool with_symbols = false;
    SLIPWAY_FIELDS(folder, options, with_symbols)
};

// The native build: by one of the build systems, or else by a script.
struct BuildSpec {
    Toolchain toolchain;
    std::optional<CMakeSpec> cmake;
    std::string script;
    // The versions of `build.python`.
    Strings pythons;
    std::optional<ConfigureSpec> meson;
    std::optional<ConfigureSpec> autotools;
    // Whether it and its checks run on the host, though the cell has an image for its install tests.
    bool on_host = false;
    SLIPWAY_FIELDS(toolchain, cmake, script, pythons, meson, autotools, on_host)
};

// A named command of the recipe.
struct NamedScript {
    std::string name;
    std::string script;
    Variables env;
    Seconds timeout{};
    SLIPWAY_FIELDS(name, script, env, timeout)
};

// Packages of the installed tree.
struct Packaging {
    PackageSpec package;
    std::vector<PackageOutput> outputs;
    // Inside the source. With no licence file named, one with a usual name is taken.
    std::string license_file;
    std::string changelog_file;
    SLIPWAY_FIELDS(package, outputs, license_file, changelog_file)
};

// The same, made by the project's own CPack configuration.
struct CPackRun {
    Packaging packaging;
    Toolchain toolchain;
    // CPACK_* variables, which have the last word.
    Variables settings;
    // Whether the project decides all but those, and names the files.
    bool is_projects = false;
    // Whether those names must be ones that GitHub keeps.
    bool needs_portable_names = false;
    // By the format's name: the pattern of the files that the build has left. If there are any, CPack is not run.
    Variables from;
    SLIPWAY_FIELDS(packaging, toolchain, settings, is_projects, needs_portable_names, from)

    // CPack makes what it has a generator for, and our writers the rest.
    [[nodiscard]] bool makes(const PackageOutput& output) const {
        if (!from.empty()) return from.contains(to_text(output.format));
        const FormatTraits traits = traits_of(output.format);
        const bool is_named_by_recipe = output.file != file_name(packaging.package, output.format);
        return traits.is_system_package() ||
               (!traits.cpack_generator.empty() && output.file.ends_with(traits.extension) && output.include.empty() &&
                output.exclude.empty() && !(is_projects && is_named_by_recipe));
    }
};

}  // namespace slipway
