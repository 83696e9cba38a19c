#pragma once

#include "recipe/recipe.hpp"

namespace slipway {

// One input of the recipe, as the generated workflow declares it.
struct CiInput {
    std::string name;
    std::string description;
    std::string fallback;
    bool required = false;
};

// What the generated workflow needs to know about a recipe. None of it depends on an input or a tag, so no plan is
// needed.
struct CiSettings {
    std::string name;
    std::vector<CiInput> inputs;
    std::string install;
    // A release of Slipway, and the digest of its SHA256SUMS. Empty means those of the repository's variables.
    std::string slipway_url;
    std::string slipway_sha256;
    Strings runner;
    Strings tags;
    Strings branches;
    // The schedule as a cron line, or empty if there are no nightly builds.
    std::string nightly;
    // "build", "publish" or "none".
    std::string pull_requests;
    Strings base_branches;
    bool builds_drafts = true;
    Strings paths;
    Seconds timeout{};
    std::string cache_size;
    Strings variables;
    // The names of the secrets for every job, for the jobs that build, and for the job that publishes.
    Strings secrets;
    Strings build_secrets;
    Strings publish_secrets;
    bool publishes = false;
    bool writes_to_repository = false;
    bool has_benchmarks = false;
    bool signs = false;
    // Whether the job that publishes passes --with-needs.
    bool with_needs = false;
    // Whether that job adds GitHub's own attestation.
    bool attests = false;
    // Whether it uploads to a Python index.
    bool uploads_to_pypi = false;
    // Whether the jobs that build log in to the repository's own registry, and may push to it.
    bool logs_in = false;
    bool pushes_images = false;
    // Whether all of them make room on a hosted runner's disk, and not only those with ROCm.
    bool frees_disk = false;
    bool checks_out_submodules = true;
};

Shape ci_shape();
// With what the recipes that it needs ask of the workflow, as far as their paths hold no expression.
CiSettings read_ci(const Recipe& recipe);

}  // namespace slipway
