#pragma once

#include <utility>

#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

namespace slipway {

// Turns a struct with SLIPWAY_FIELDS into names and texts, such as "cmake.options.HIP" and "ON". A field that has its
// default value is left out, so adding a field to a struct changes nothing until somebody sets it.

template <class T>
void flatten(Variables& out, const std::string& name, const T& value, const T* usual = nullptr);

namespace flattening {

template <class T>
std::string scalar_text(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
        return std::to_string(value);
    } else if constexpr (std::is_enum_v<T>) {
        return to_text(value);
    } else if constexpr (std::is_same_v<T, Seconds>) {
        return fmt::format("{}s", value.count());
    } else if constexpr (std::is_same_v<T, Strings>) {
        return shell_line(value);
    } else {
        return value;
    }
}

// For an item of a list, or an optional value: that it is there counts, even if all of its fields have their defaults.
template <class T>
void add_present(Variables& out, const std::string& name, const T& value) {
    const std::size_t before = out.size();
    flatten(out, name, value);
    if (out.size() == before) out[name] = "{}";
}

template <class T>
void add_fields(Variables& out, const std::string& name, const T& value) {
    static const T usual{};
    static const Strings names = words(replace_all(T::field_names, "_", "-"), ", ");
    const auto fields = value.fields();
    const auto defaults = usual.fields();
    const std::string prefix = name.empty() ? "" : name + ".";
    [&]<std::size_t... index>(std::index_sequence<index...>) {
        (flatten(out, prefix + names[index], std::get<index>(fields), &std::get<index>(defaults)), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(fields)>>{});
}

}  // namespace flattening

template <class T>
void flatten(Variables& out, const std::string& name, const T& value, const T* usual) {
    if constexpr (requires { value.text(); }) {
        if (!value.text().empty()) out[name] = value.text();
    } else if constexpr (requires { value.fields(); }) {
        flattening::add_fields(out, name, value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value) flattening::add_present(out, name, *value);
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const auto& [key, item] : value) flattening::add_present(out, name + "." + key, item);
    } else if constexpr (requires { typename T::allocator_type; } && !std::is_same_v<T, std::string> &&
                         !std::is_same_v<T, Strings>) {
        for (std::size_t i = 0; i < value.size(); ++i)
            flattening::add_present(out, fmt::format("{}[{}]", name, i + 1), value[i]);
    } else if (usual == nullptr || value != *usual) {
        out[name] = flattening::scalar_text(value);
    }
}

}  // namespace slipway
