#pragma once

#include "model/specs/package_spec.hpp"
#include "package/compress/chunk_store.hpp"

namespace slipway {

// A tar or cpio stream, compressed or not.
class Payload {
public:
    // Tells the chunk store what it will need.
    Payload(std::vector<Section> sections, std::optional<Compression> compression, ChunkStore& chunk_store);

    // Call this after the chunk store is filled. It returns the size before compression.
    std::uint64_t write(Sink& sink, int jobs) const;

private:
    std::uint64_t write_gzip(Sink& sink) const;
    std::uint64_t read_plain(const std::function<void(std::string_view)>& take) const;

    const ChunkStore* chunk_store_;
    std::optional<Compression> compression_;
    // With gzip the chunk store owns the sections and `stored_sections_` has their numbers. Otherwise they are in
    // `sections_`.
    std::vector<Section> sections_;
    std::vector<std::size_t> stored_sections_;
};

}  // namespace slipway
