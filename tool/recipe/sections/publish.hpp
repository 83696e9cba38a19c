#pragma once

#include "recipe/sections/sections.hpp"
#include "yaml/shape.hpp"

namespace slipway {

// Returns the schemas of the top-level keys `sign` and `publish`.
std::vector<Field> publishing_fields();
// `root` is the recipe as all cells share it.
PublishSpec read_publish(const View& root, const std::vector<CellSettings>& cells, RecipeContext& context);

}  // namespace slipway
