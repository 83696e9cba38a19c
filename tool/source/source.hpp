#pragma once

#include <vector>

#include "model/specs/source_spec.hpp"
#include "support/log.hpp"

namespace slipway {

struct SourceOptions {
    // A folder of the cache for git mirrors, downloads and finished trees. Any number of runs may share it.
    fs::path store;
    // For unfinished work. On the store's file system, because results enter the store by rename.
    fs::path scratch;
    // Left out of a `path` source: the output folder and the cache.
    std::vector<fs::path> excluded;
    // For each download and each git command.
    Seconds timeout = std::chrono::hours{1};
};

struct SourceTree {
    // In the store, and shared: copy it before changing it.
    fs::path path;
    SourceRecord record;
};

// Fetches and patches the source, unless the store already has the result.
SourceTree prepare_source(const SourceSpec& spec, const SourceOptions& options, Log& log);

}  // namespace slipway
