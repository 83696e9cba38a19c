#pragma once

#include <vector>

#include "container/container.hpp"
#include "model/specs/build_spec.hpp"
#include "model/stack/need.hpp"

namespace slipway {

// The packages of needed recipes, as a build sees them.
struct BuildNeeds {
    std::vector<NeededPackage> packages;
    // Whether its image has them installed. On the host and in a cross build they lie in the workspace, as wheels
    // always do.
    bool is_in_image = false;

    [[nodiscard]] std::vector<Artifact> artifacts() const;
    // Unpacks those that the image lacks. The workspace must not be mounted yet.
    void lay_out(const fs::path& workspace) const;
    // Lets compilers, build systems and Python find them.
    void add_search_paths(Script& script, const Container& container) const;

    // What a program in the prefix's bin, or a library in its lib, needs to find their libraries. An entry is relative
    // to $ORIGIN where it can be, so it also holds for installers that are moved together, and for wheels.
    [[nodiscard]] Strings rpath(const Toolchain& toolchain) const;
    // The same for an extension module, at the top of site-packages or in a package there.
    [[nodiscard]] Strings extension_rpath() const;
};

// In a workspace. It is no part of a step's result.
inline const fs::path needs_in_workspace = "needs";

}  // namespace slipway
