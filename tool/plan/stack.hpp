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
// all alike. Ids are qualified, and files are relative to the run's folder. With `with_edges`, a step needs those that
// deliver what it takes, which are many in a deep stack.
Plan flattened(const Plan& plan, bool with_edges = false);

}  // namespace slipway
