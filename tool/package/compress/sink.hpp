#pragma once

#include <functional>
#include <optional>

#include "support/hashing/hash.hpp"

namespace slipway {

// Some bytes of an open file.
struct FileRange {
    int descriptor = -1;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

// Buffers the writes to a package's file.
class Sink {
public:
    explicit Sink(PendingFile& file);

    void write(std::string_view bytes);
    void copy(FileRange range);
    // Leaves room for `patch` to fill.
    void skip(std::size_t size);
    // Replaces earlier bytes, for a size or digest that comes before what it describes.
    void patch(std::uint64_t offset, std::string_view bytes);
    // Runs `work`, which must not skip or patch, and returns the SHA-256 of what it writes.
    std::string sha256_while(const std::function<void()>& work);
    // Reads the whole file back.
    std::string sha256_of_all();
    // Flushes, and returns where another sink can copy the bytes from `offset` on.
    FileRange range_from(std::uint64_t offset);
    void flush();
    [[nodiscard]] std::uint64_t position() const { return flushed_ + used_; }

private:
    char* claim(std::size_t size);
    void write_through(std::string_view bytes);
    void copy_in_kernel(FileRange& range);

    PendingFile* file_;
    std::string buffer_;
    std::size_t used_ = 0;
    std::uint64_t flushed_ = 0;
    std::optional<Hash> hash_;
};

}  // namespace slipway
