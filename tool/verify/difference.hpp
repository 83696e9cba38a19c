#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// One way in which two builds of an artifact differ.
struct Difference {
    // The path of the file inside the artifact, or empty if the difference is in the artifact as a whole.
    std::string member;
    // Where they differ, such as "section .rodata, byte 18", "line 3" or "mode".
    std::string place;
    // What each build has there.
    std::string first;
    std::string second;
    std::string cause;
};

// Returns no differences if the files have the same bytes, ignoring an rpm's signature. Members are unpacked below
// `scratch`.
std::vector<Difference> explain_differences(const fs::path& first, const fs::path& second, const fs::path& scratch);

// Returns the first place where two texts or binaries differ, with a likely cause.
Difference first_difference(std::string_view first, std::string_view second);

}  // namespace slipway
