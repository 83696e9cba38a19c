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

// An object from names and values in turn. For long lists of objects: `Json{{name, value}}` first makes an array of
// each pair, and copies the earlier members whenever the object grows.
template <class... NamesAndValues>
Json json_object(NamesAndValues&&... members) {
    Json::object_t object;
    object.reserve(sizeof...(members) / 2);
    const auto add = [&](const auto& add_rest, const char* name, auto&& value, auto&&... rest) {
        object.emplace_back(name, std::forward<decltype(value)>(value));
        if constexpr (sizeof...(rest) > 0) add_rest(add_rest, std::forward<decltype(rest)>(rest)...);
    };
    add(add, std::forward<NamesAndValues>(members)...);
    return object;
}

// Indented, with a final newline. Bytes that are not UTF-8 are replaced, so printing never fails.
inline std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace slipway
