#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/specs/package_spec.hpp"

namespace slipway {

// What every script of a build is told about its cell.
struct Toolchain {
    std::string prefix;
    // Empty without ROCm.
    std::string rocm_prefix;
    Strings gpu_targets;
    // The architecture to build for, if it is not the machine's.
    std::string cross_arch;
    Variables env;
    SLIPWAY_FIELDS(prefix, rocm_prefix, gpu_targets, cross_arch, env)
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
    SLIPWAY_FIELDS(folder, build_type, generator, options, targets, components)
};

// The native build: by CMake, or else by a script.
struct BuildSpec {
    Toolchain toolchain;
    std::optional<CMakeSpec> cmake;
    std::string script;
    // The versions of `build.python`.
    Strings pythons;
    SLIPWAY_FIELDS(toolchain, cmake, script, pythons)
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
    SLIPWAY_FIELDS(packaging, toolchain, settings)
};

// A wheel of a PEP 517 project.
struct WheelBuild {
    Toolchain toolchain;
    std::string project;
    std::string python;
    bool isolation = true;
    Variables config_settings;
    WheelSpec wheel;
    // The recipe's version before a nightly's date is added; the project may state either.
    Version base_version;
    // The glibc version of the distro, if known.
    std::string glibc;
    // Sonames that a repair leaves out of the wheel, besides ROCm's.
    Strings exclude;
    bool bundle_rocm = false;
    SLIPWAY_FIELDS(toolchain, project, python, isolation, config_settings, wheel, base_version, glibc, exclude,
                   bundle_rocm)

    [[nodiscard]] bool needs_repair() const { return wheel.platform_tag.starts_with("manylinux"); }
};

}  // namespace slipway
