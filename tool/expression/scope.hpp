#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/text.hpp"

namespace slipway {

// The value of an expression, which is text or a list of texts.
struct Value {
    std::string text;
    std::optional<Strings> items;

    static Value list(const Strings& items) { return {join(items, ";"), items}; }
    static Value truth(bool holds) { return {holds ? "true" : "false"}; }
    [[nodiscard]] bool is_true() const { return !text.empty() && text != "false"; }
};

// The names that expressions can use, such as "matrix.os" and "rocm.number". The parent must outlive it.
struct Scope {
    const Scope* parent = nullptr;
    std::map<std::string, Value, std::less<>> values;

    [[nodiscard]] const Value* find(std::string_view name) const {
        if (const auto found = values.find(name); found != values.end()) return &found->second;
        return parent == nullptr ? nullptr : parent->find(name);
    }
};

}  // namespace slipway
