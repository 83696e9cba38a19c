#pragma once

#include "cache/cache.hpp"

namespace slipway {

// A file or folder of the cache that can be deleted by itself.
struct CacheItem {
    // As `slipway clean` names it.
    std::string kind;
    fs::path path;
    std::uint64_t bytes = 0;
    fs::file_time_type used = fs::file_time_type::min();
    // It belongs to an item that is counted already.
    bool is_part = false;
};

std::vector<CacheItem> items_of(const Cache& cache);

// Only while no step runs with the cache, and no run can start.
void remove_lock_files(const Cache& cache);

// SLIPWAY_CACHE_MAX_SIZE, else a fifth of the file system, up to 100 GiB.
std::uint64_t size_limit(const Cache& cache);

// Deletes what no live run needs until the cache is within its limit: build and source trees first, then the rest, each
// by its last use. With `has_ended`, this run needs only its entries and what it has pinned. Returns the bytes that are
// left.
std::uint64_t keep_within_limit(const Cache& cache, bool has_ended);

}  // namespace slipway
