#pragma once

#include "run/runner.hpp"
#include "source/patches/refresh.hpp"

namespace slipway {

// The patches of the cells that share one source.
struct PatchedSource {
    Strings cells;
    std::vector<PatchReport> patches;
};

// Checks, or refreshes, the patches of each source of the plan.
std::vector<PatchedSource> try_patches(const Plan& plan, const RunOptions& options, bool refresh);

std::string to_text(const std::vector<PatchedSource>& sources);
std::string to_json_text(const std::vector<PatchedSource>& sources);

// Throws, with what to do next, if a build would refuse a patch. `arguments` choose the recipe in that advice.
void require_patches_apply(const std::vector<PatchedSource>& sources, bool refreshed, const std::string& arguments);

}  // namespace slipway
