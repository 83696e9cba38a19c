#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace slipway {

// The plan of the last recipe, with those of the others as its `needs`. It takes what `read_stack` gives. Pure.
// Throws UsageError if a needed recipe has no cell for one that needs it, or several.
Plan make_stack_plan(std::vector<RecipeSettings> recipes);

// Its place in `projects`. In the part of a plan for one cell, that is the cell's recipe.
std::size_t last_project_with_cells(const Plan& part);

// One plan with the cells, steps and files of a plan and its needs, in the order of `projects`, for what treats them
// all alike. Ids are qualified, files are relative to the run's folder, and a step needs those that deliver what it
// takes.
Plan flattened(const Plan& plan);

}  // namespace slipway
