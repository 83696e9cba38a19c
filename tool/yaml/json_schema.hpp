#pragma once

#include "yaml/shape.hpp"

namespace slipway {

// A JSON Schema for editors. It accepts whatever `check_shape` does.
std::string json_schema(const Shape& shape, const std::string& title);

}  // namespace slipway
