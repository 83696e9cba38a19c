#pragma once

#include "init/python/python_files.hpp"

namespace slipway {

// Whether a build identifier matches one of the patterns, which may have braces as in "cp3{9,10}-*".
bool is_selected(const Strings& patterns, const std::string& identifier);
// Splits text as a shell would. A dollar sign that was not to be expanded gets a backslash.
Strings shell_words(const std::string& text);

// The options of [tool.cibuildwheel] for one build on Linux, after its overrides.
class CibuildwheelOptions {
public:
    CibuildwheelOptions(const toml::table& table, const std::string& identifier);

    // The items of a list, or the one string.
    [[nodiscard]] Strings items(const std::string& key) const;
    // The items of a list, or the words of a string.
    [[nodiscard]] Strings list(const std::string& key) const;
    // The entries of a table, or of a string of NAME=VALUE words, in their order. A name may come several times.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(const std::string& key) const;
    [[nodiscard]] Strings keys() const { return keys_of(values_); }

private:
    void take(const toml::table& table);

    // More than one if an override inherits.
    std::map<std::string, std::vector<const toml::node*>> values_;
};

}  // namespace slipway
