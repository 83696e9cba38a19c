#pragma once

#include "model/specs/package_spec.hpp"
#include "package/compress/sink.hpp"

namespace slipway {

struct WheelFile {
    std::string name;
    const Entry* entry = nullptr;
};

// "name-1.0+label", which ".dist-info" or ".data" follows.
std::string wheel_stem(const WheelSpec& wheel);
// Lines for WHEEL: one for each combination of the dotted tags.
std::string wheel_tag_lines(const WheelSpec& wheel);
// Lines for METADATA.
std::string wheel_requirement_lines(const WheelSpec& wheel);

// The zip file around a wheel's files, which it sorts and lists in RECORD.
class WheelArchive {
public:
    // Refuses a name that a wheel cannot hold, and tells the store what it will need.
    WheelArchive(std::vector<WheelFile> files, const WheelSpec& wheel, ChunkStore& chunk_store);

    // After the store is filled.
    void write(Sink& sink, std::int64_t epoch) const;

private:
    std::vector<WheelFile> files_;
    std::string dist_info_;
    const ChunkStore* chunk_store_;
};

}  // namespace slipway
