#pragma once

#include "source/source.hpp"

namespace slipway {

// The file in the store, named by its SHA-256. Without a checksum it is fetched every time.
fs::path download(const std::string& url, const std::string& sha256, const SourceOptions& options, Log& log);

void require_checksum(const std::string& name, const std::string& actual, const std::string& expected);

}  // namespace slipway
