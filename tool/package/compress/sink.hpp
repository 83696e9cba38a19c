#pragma once

#include "package/compress/chunk_store.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {

// Buffers the writes to a package's file.
class Sink {
public:
    explicit Sink(PendingFile& file);

    void write(std::string_view bytes);
    void copy(const ChunkStore& chunk_store, const Chunk& chunk);
    // Replaces bytes already written, for a size or digest that comes before what it describes.
    void patch(std::uint64_t offset, std::string_view bytes);
    // Runs `work` and returns the SHA-256 of what it writes.
    std::string sha256_while(const std::function<void()>& work);
    void flush();
    [[nodiscard]] std::uint64_t position() const { return flushed_ + used_; }

private:
    char* claim(std::size_t size);

    PendingFile* file_;
    std::string buffer_;
    std::size_t used_ = 0;
    std::uint64_t flushed_ = 0;
    std::optional<Hash> hash_;
};

}  // namespace slipway
