#pragma once

#include <cstdint>

namespace slipway {

// A hard link is a file like any other, with the same content.
enum class EntryType : std::uint8_t { file, folder, symlink };

}  // namespace slipway
