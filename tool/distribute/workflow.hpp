#pragma once

#include "plan/plan.hpp"
#include "recipe/sections/ci.hpp"

namespace slipway {

// A workflow for GitHub Actions. `recipe` is the recipe's path in the repository.
std::string github_workflow(const CiSettings& ci, const std::string& recipe);

// What the workflow's first job tells the others: JSON with an object for each job that builds.
std::string workflow_shards(const Plan& plan);

}  // namespace slipway
