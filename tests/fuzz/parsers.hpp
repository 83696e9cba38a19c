#pragma once

#include <functional>

#include "support/text.hpp"

namespace slipway::test {

// A parser that we wrote. Whatever it is given, it returns or throws an Error.
struct FuzzedParser {
    std::function<void(std::string_view)> parse;
    // Good inputs, for the fuzzer to start from.
    Strings seeds;
};

const std::map<std::string, FuzzedParser>& fuzzed_parsers();

// Throws std::logic_error if the parser accepts the input, and gets it wrong.
void try_parser(const FuzzedParser& parser, std::string_view input);

}  // namespace slipway::test
