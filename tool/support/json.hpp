#pragma once

// Costly to compile: include it from .cpp files at the edges only.
#include <nlohmann/json.hpp>
#include <string>

namespace slipway {

using Json = nlohmann::ordered_json;

// Indented, with a final newline. Bytes that are not UTF-8 are replaced, so printing never fails.
inline std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace slipway
