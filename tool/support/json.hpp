#pragma once

// Costly to compile: include it from .cpp files at the edges only.
#include <nlohmann/json.hpp>
#include <string>

namespace slipway {

using Json = nlohmann::ordered_json;

// For text from elsewhere. Copying and printing recurse, so deep nesting must not get in.
inline Json parse_json(const std::string& text) {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > 64) throw std::runtime_error{"it is nested deeper than the limit of 64 levels"};
        return true;
    });
}

// Indented, with a final newline. Bytes that are not UTF-8 are replaced, so printing never fails.
inline std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace slipway
