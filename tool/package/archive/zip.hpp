#pragma once

#include "package/compress/chunk_store.hpp"

namespace slipway {

// Writes a zip file member by member. `finish` adds the central directory.
class ZipWriter {
public:
    ZipWriter(Sink& sink, const ChunkStore& chunk_store, std::int64_t epoch);

    // For the members from here on.
    void set_time(std::int64_t time);
    // `mode` includes the type bits: pip ignores an execute bit without them.
    // The chunk store must have been asked to deflate the content, and be filled.
    void add(std::string_view name, unsigned mode, const Content& content);
    void add(std::string_view name, unsigned mode, DeflatedText text);
    // Stores the text uncompressed. This is for folders and symlinks.
    void add(std::string_view name, unsigned mode, std::string_view text);
    void finish();

private:
    // `write_data` returns the CRC of the `plain_size` bytes that it stands for.
    void add_member(std::string_view name, unsigned mode, std::uint64_t plain_size, bool is_deflated,
                    const std::function<std::uint32_t()>& write_data);

    Sink* sink_;
    const ChunkStore* chunk_store_;
    std::uint32_t dos_time_;
    // The central directory is kept in pieces, so that growing it never needs twice the memory.
    Strings directory_{""};
    std::uint64_t count_ = 0;
};

}  // namespace slipway
