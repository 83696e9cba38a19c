#pragma once

#include "support/text.hpp"

namespace slipway {

struct CMakeCall {
    // The command's name in lower case.
    std::string name;
    Strings arguments;

    [[nodiscard]] std::string after(std::string_view keyword) const {
        const auto found = std::ranges::find(arguments, keyword);
        return found == arguments.end() || found + 1 == arguments.end() ? "" : found[1];
    }
};

// Returns the commands in the order written, ignoring any conditions around them.
std::vector<CMakeCall> cmake_calls(const std::string& text);

}  // namespace slipway
