#pragma once

#include "recipe/sections/sections.hpp"
#include "yaml/shape.hpp"

namespace slipway {

// The recipe's top-level keys about publishing.
std::vector<Field> publishing_fields();
// `root` is the recipe as all cells share it.
PublishSpec read_publish(const View& root, const std::vector<CellSettings>& cells, const RecipeContext& context);

}  // namespace slipway
