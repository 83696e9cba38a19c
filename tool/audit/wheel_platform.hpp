#pragma once

#include "package/inspect.hpp"

namespace slipway {

// Why a wheel of this name may not hold the file; empty if it may. `external` are the libraries that the wheel lacks.
std::string beyond_platform(const std::string& wheel, const ElfFile& elf, const Strings& external);

// An extension module that some of the Pythons which pip would install its wheel on cannot load.
struct NarrowModule {
    std::string path;
    // Those that can.
    Strings pythons;
};
std::vector<NarrowModule> modules_for_fewer_pythons(const std::string& wheel, const Inspection& content);

}  // namespace slipway
