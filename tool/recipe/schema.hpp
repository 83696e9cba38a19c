#pragma once

#include "recipe/shape.hpp"

namespace slipway {

const Shape& recipe_shape();
const Shape& distro_shape();

}  // namespace slipway
