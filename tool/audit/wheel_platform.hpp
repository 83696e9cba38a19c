#pragma once

#include "elf/elf_file.hpp"

namespace slipway {

// Why a wheel of this name may not hold the file; empty if it may. `external` are the libraries that the wheel lacks.
std::string beyond_platform(const std::string& wheel, const ElfFile& elf, const Strings& external);

}  // namespace slipway
