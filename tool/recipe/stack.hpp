#pragma once

#include <vector>

#include "recipe/settings.hpp"

namespace slipway {

// The settings of the recipe and of all that it needs, each after its own needs, so the recipe's are last. A stack
// that is needed stands for its recipes. It also notes the secrets of each recipe.
// Throws UsageError for a cycle, and for two recipes of one name.
std::vector<RecipeSettings> read_stack(const Recipe& recipe, const Invocation& invocation);

}  // namespace slipway
