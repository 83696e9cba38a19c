#pragma once

#include "model/artifact.hpp"
#include "model/specs/package_spec.hpp"
#include "package/compress/chunk_store.hpp"

namespace slipway {

// An entry of the tree, and the name that it has in the wheel.
struct WheelFile {
    std::string name;
    const Entry* entry = nullptr;
};

// Returns "name-1.0+label", to which ".dist-info" or ".data" is appended.
std::string wheel_stem(const WheelSpec& wheel);
// Returns the Tag lines of WHEEL, one for each combination of the dotted tags.
std::string wheel_tag_lines(const WheelSpec& wheel);
// Returns the lines of METADATA that declare requirements and extras.
std::string wheel_requirement_lines(const WheelSpec& wheel);

// Writes a wheel's zip file, with the files sorted and listed in RECORD.
class WheelArchive {
public:
    // Rejects a name that a wheel cannot hold, and tells the chunk store what it will need.
    WheelArchive(std::vector<WheelFile> files, const WheelSpec& wheel, ChunkStore& chunk_store);

    // Call this after the chunk store is filled.
    void write(Sink& sink, std::int64_t epoch) const;

private:
    std::vector<WheelFile> files_;
    std::string dist_info_;
    const ChunkStore* chunk_store_;
};

// Adds a requirement for each needed wheel that holds one of these libraries, unless the wheel has one of that name.
void require_holders(WheelSpec& wheel, const Strings& sonames, const std::vector<Artifact>& needed);

}  // namespace slipway
