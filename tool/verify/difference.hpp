#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// One way in which two builds of an artifact differ.
struct Difference {
    // Empty if it is about the artifact as a whole.
    std::string member;
    // "section .rodata, byte 18", "line 3", "mode".
    std::string place;
    // What each build has there.
    std::string first;
    std::string second;
    std::string cause;
};

// None if the files have the same bytes, an rpm's signature aside. Members are unpacked below `scratch`.
std::vector<Difference> explain_differences(const fs::path& first, const fs::path& second, const fs::path& scratch);

// The first place where two texts or binaries differ, and a guess at why.
Difference first_difference(std::string_view first, std::string_view second);

}  // namespace slipway
