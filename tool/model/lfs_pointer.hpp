#pragma once

#include "support/text.hpp"

namespace slipway {

inline constexpr std::size_t longest_lfs_pointer = 1024;

// The SHA-256 of the file that a pointer of Git LFS stands for. Empty if the text is no pointer.
inline std::string lfs_object_of(std::string_view text) {
    constexpr std::string_view mark = "\noid sha256:";
    if (!text.starts_with("version https://git-lfs.github.com/spec/") || !contains(text, mark)) return {};
    const std::string sha256{text.substr(text.find(mark) + mark.size(), 64)};
    return sha256.size() == 64 && made_of(sha256, "") ? sha256 : "";
}

}  // namespace slipway
