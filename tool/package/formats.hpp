#pragma once

#include "package/job.hpp"
#include "package/reader.hpp"
#include "package/relabel/relabel.hpp"

namespace slipway {

// The functions that write and read one format.
struct FormatHandler {
    // Null if it is not made of an installed tree.
    FinishPackage (*prepare)(const PackageJob& job);
    // Returns whether the file has this format. `start` holds its first 512 bytes. The formats are asked in the order
    // of the enumeration, so one that is a special kind of tar or zip must come before `archive`.
    bool (*recognises)(const fs::path& file, std::string_view start);
    // Visits each entry and returns what the package declares. The caller fills in `format`.
    Inspection (*read)(const fs::path& file, const VisitEntry& visit);
    // Writes the package again under that name, with another version and the same payload.
    void (*relabel)(const fs::path& file, const std::string& name, const Relabeling& relabeling);
};

FormatHandler handler_of(Format format);

}  // namespace slipway
