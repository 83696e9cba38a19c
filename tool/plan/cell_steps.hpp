#pragma once

#include "plan/step_graph.hpp"

namespace slipway {

// Adds the steps and artifacts of all of the recipe's cells.
void add_cell_steps(StepGraph& graph, const RecipeSettings& settings, Mistakes& mistakes);

}  // namespace slipway
