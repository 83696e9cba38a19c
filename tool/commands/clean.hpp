#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

struct CleanRequest {
    fs::path cache;
    // As --engine. With "host", images are left alone.
    std::string engine;
    // Also Slipway's images that this cache has not used.
    bool other_images = false;
    // With neither, nothing is freed.
    std::optional<Seconds> older_than;
    std::optional<std::uint64_t> keep_size;
    bool dry_run = false;
};

// One kind of thing that Slipway holds.
struct Holding {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
    std::size_t freed_count = 0;
    std::uint64_t freed_bytes = 0;
};

// Frees what was used longest ago first, and only what Slipway put there. Throws if a run is using the cache.
std::map<std::string, Holding> clean(const CleanRequest& request);

}  // namespace slipway
