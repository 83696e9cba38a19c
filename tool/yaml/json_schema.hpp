#pragma once

#include "yaml/shape.hpp"

namespace slipway {

// Returns a JSON Schema for editors, which accepts whatever `check_shape` accepts.
std::string json_schema(const Shape& shape, const std::string& title);

}  // namespace slipway
