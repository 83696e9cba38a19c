#pragma once

#include "recipe/recipe.hpp"

namespace slipway {

struct CiInput {
    std::string name;
    std::string description;
    std::string fallback;
    bool required = false;
};

// What a workflow must know of a recipe. None of it depends on an input or a tag, so no plan is needed.
struct CiSettings {
    std::string name;
    std::vector<CiInput> inputs;
    std::string install;
    Strings runner;
    Strings tags;
    Strings branches;
    // A cron line, or empty.
    std::string nightly;
    // "build", "publish" or "none".
    std::string pull_requests;
    Strings paths;
    Seconds timeout{};
    std::string cache_size;
    Strings variables;
    // Names of secrets: for every job, for those that build, and for the one that publishes.
    Strings secrets;
    Strings build_secrets;
    Strings publish_secrets;
    bool publishes = false;
    bool writes_to_repository = false;
    bool has_benchmarks = false;
    bool signs = false;
};

Shape ci_shape();
CiSettings read_ci(const Recipe& recipe);

}  // namespace slipway
