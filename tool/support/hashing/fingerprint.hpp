#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

#include "support/hashing/hash.hpp"

// Lists a struct's fields for `fingerprint` and `flatten`. Leaving one out does not compile, so no setting can be
// missing from a step's record. Manifests store these names, so renaming a field needs a migration.
#define SLIPWAY_FIELDS(...)                                                        \
    [[maybe_unused]] static constexpr std::string_view field_names = #__VA_ARGS__; \
    [[nodiscard]] auto fields() const {                                            \
        const auto& [__VA_ARGS__] = *this;                                         \
        return std::tie(__VA_ARGS__);                                              \
    }

namespace slipway {

// Appends an encoding in which different values never look alike.
template <class T>
void encode_value(std::string& out, const T& value) {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
        const std::string_view text = value;
        encode_value(out, text.size());
        out += text;
    } else if constexpr (std::is_same_v<T, fs::path>) {
        encode_value(out, value.native());
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        std::array<char, 24> digits{};
        char* end = std::to_chars(digits.begin(), digits.end() - 1, static_cast<std::int64_t>(value)).ptr;
        *end = ':';
        out.append(digits.data(), end - digits.data() + 1);
    } else if constexpr (requires { value.fields(); }) {
        encode_value(out, value.fields());
    } else if constexpr (requires { value.has_value(); }) {
        encode_value(out, value.has_value());
        if (value) encode_value(out, *value);
    } else if constexpr (requires { value.valueless_by_exception(); }) {
        encode_value(out, value.index());
        std::visit([&](const auto& held) { encode_value(out, held); }, value);
    } else if constexpr (requires { value.begin(); }) {
        encode_value(out, value.size());
        for (const auto& item : value) encode_value(out, item);
    } else if constexpr (requires { value.count(); }) {
        encode_value(out, value.count());
    } else {
        std::apply([&](const auto&... parts) { (encode_value(out, parts), ...); }, value);
    }
}

// The SHA-256 of plain values: text, numbers, containers and structs with SLIPWAY_FIELDS.
template <class... Values>
std::string fingerprint(const Values&... values) {
    std::string encoded;
    (encode_value(encoded, values), ...);
    return sha256_of(encoded);
}

}  // namespace slipway
