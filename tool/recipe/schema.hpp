#pragma once

#include "yaml/shape.hpp"

namespace slipway {

const Shape& recipe_shape();
const Shape& distro_shape();

}  // namespace slipway
