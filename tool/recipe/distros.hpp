#pragma once

#include <map>
#include <string>

#include "expression/scope.hpp"
#include "model/format.hpp"
#include "model/specs/image_spec.hpp"
#include "yaml/node.hpp"

namespace slipway {

// What a distro's file says about one ROCm version.
struct RocmInstall {
    Layer build;
    Layer runtime;
    std::string prefix;
};

// A distro's settings, resolved for one ROCm version. A cell that names only an image has an empty Distro.
struct Distro {
    std::string name;
    BaseImage base;
    PackageManager manager = PackageManager::found;
    // The package manager that installs the artifacts. It differs from `manager` only where one distro stands in for
    // another.
    PackageManager installer = PackageManager::found;
    // The format of its system packages, if that is known.
    std::optional<Format> format;
    // The codecs that its installer can read, or empty if they are unknown.
    Strings compression;
    // The glibc version that names its manylinux policy.
    std::string glibc;
    Layer setup;
    // The last layer of a clean image for the distro's own format.
    Layer installer_setup;
    // Packages by purpose: compiler, cmake, cpack-deb, cpack-rpm, and cross-ARCH.
    std::map<std::string, Strings> tools;
    RocmInstall rocm;

    struct Python {
        Strings runtime;
        Strings build;
    };
    std::map<std::string, Python> pythons;
    std::string default_python;
    // Whether its image is known to have no other Python than those.
    bool is_plain = false;
};

// The built-in distro files, and those in a `distros` folder beside the recipe.
class Distros {
public:
    Distros() = default;
    // A file in a later folder overrides one of its name in an earlier folder.
    Distros(const std::vector<fs::path>& own_folders, Mistakes& mistakes);

    // Throws a UsageError without a location if the distro is unknown or does not have that ROCm version. `mirror`
    // replaces the address of AMD's repositories.
    [[nodiscard]] Distro resolve(const std::string& name, const std::string& rocm, const std::string& mirror) const;
    // The same, but made only once for all recipes that have no distro files of their own.
    [[nodiscard]] std::shared_ptr<const Distro> resolve_once(const std::string& name, const std::string& rocm,
                                                             const std::string& mirror) const;
    // Expands GPU families into their targets, keeping the order and removing duplicates.
    [[nodiscard]] Strings gpu_targets(const Strings& names) const;
    [[nodiscard]] Strings names() const;

private:
    [[nodiscard]] Node with_parents(const std::string& name, std::size_t depth) const;
    [[nodiscard]] std::string rocm_choices(const std::string& name, const std::string& rocm) const;

    void add(const std::string& name, Node file, Mistakes& mistakes);

    // Shared, since a stack has the built-in ones once for each of its recipes.
    std::map<std::string, std::shared_ptr<const Node>> files_;
    std::map<std::string, Strings> gpu_families_;
    bool has_own_files_ = false;
};

// Adds `rocm` and the names of its parts, such as `rocm.major`, to the scope.
void add_rocm_names(const std::string& rocm, Scope& scope);

}  // namespace slipway
