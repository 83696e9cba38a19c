#pragma once

#include "recipe/shape.hpp"

namespace slipway {

const Shape& recipe_shape();
const Shape& distro_shape();

// For editors. It accepts whatever `check_shape` does.
std::string json_schema(const Shape& shape, const std::string& title);

}  // namespace slipway
