#pragma once

#include "model/specs/build_spec.hpp"

namespace slipway {

// What is done around the call of a PEP 517 backend.
struct BackendSetup {
    // Bash, run at the top of the source.
    std::string before_build;
    // NAME=VALUE, in order. A shell expands each value.
    Strings exports;
    // Those of `config-settings` that are lists.
    std::map<std::string, Strings> config_lists;
    // The path of a constraints file in the source, and the text of the file of that name beside the recipe, if any.
    std::string constraints;
    std::optional<std::string> recipe_constraints;
    SLIPWAY_FIELDS(before_build, exports, config_lists, constraints, recipe_constraints)
};

// The glibc versions that PyPA has images for, and conda-forge sysroots.
inline const Strings sysroot_versions{"2.17", "2.28", "2.34"};

// In place of a tag that the build decides.
inline constexpr const char* auto_tag = "auto";
// Follows the name of a wheel, without its ".whl".
inline constexpr std::string_view wheel_symbols_ending = ".debug.tar.gz";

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
    BackendSetup setup;
    // The glibc version that the compiler builds for, if that is not the distro's.
    std::string sysroot;
    // Whether the recipe gives the project's own tags, so that any others are a mistake.
    bool states_tags = false;
    bool from_sdist = false;
    bool debug_symbols = false;
    // The names of the recipe's other wheels. Set only for a nightly, whose pins on them must get its version.
    Strings siblings;
    SLIPWAY_FIELDS(toolchain, project, python, isolation, config_settings, wheel, base_version, glibc, exclude,
                   bundle_rocm, setup, sysroot, states_tags, from_sdist, debug_symbols, siblings)

    [[nodiscard]] bool needs_repair() const {
        return wheel.platform_tag == auto_tag || wheel.platform_tag.starts_with("manylinux");
    }
    [[nodiscard]] bool is_named_by_build() const { return wheel.platform_tag == auto_tag || wheel.abi_tag == auto_tag; }
    // Whether pip will install it there, as far as the plan can tell.
    [[nodiscard]] bool fits(const std::string& other_python) const;
    // Its file's name, with `*` for what the build decides.
    [[nodiscard]] std::string planned_name() const;
};

// The source distribution of a PEP 517 project.
struct SdistBuild {
    Toolchain toolchain;
    std::string project;
    std::string python;
    bool isolation = true;
    Variables config_settings;
    BackendSetup setup;
    std::string name;
    Version version;
    // As in WheelBuild.
    Version base_version;
    SLIPWAY_FIELDS(toolchain, project, python, isolation, config_settings, setup, name, version, base_version)

    // The one folder at its top, as PEP 625 names it.
    [[nodiscard]] std::string folder() const { return wheel_name(name) + "-" + version.text(); }
    [[nodiscard]] std::string file() const { return folder() + ".tar.gz"; }
};

// The name of the archive with the debug symbols of that wheel.
std::string wheel_symbols_name(const std::string& wheel);

}  // namespace slipway
