#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace slipway {

// Ends a deflate stream that was spliced from open chunks: an empty final block.
inline constexpr std::string_view deflate_end{"\x03\x00", 2};
// This header has no file name and no time, and names Unix as the system.
inline constexpr std::string_view gzip_header{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

// Returns a whole deflate stream. Like `deflate_open`, it returns a view of this thread's buffer, which is valid until
// the thread calls either function again.
std::string_view deflate_whole(std::string_view bytes, int level);
// Returns blocks that end on a byte boundary and are not final, so that any other chunk can follow.
std::string_view deflate_open(std::string_view bytes, int level);

// The position of a stream's last block, in bits from the start of the stream.
struct FinalBlock {
    std::size_t start = 0;
    std::size_t end = 0;
};
// How far `find_final_block` may read past the stream.
inline constexpr std::size_t deflate_slack = 32;
// Use this only on a stream that this program has just made, because it does not validate its input.
FinalBlock find_final_block(std::string_view stream);

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far = 0);
// Returns the CRC of two pieces joined together.
std::uint32_t crc32_joined(std::uint32_t first, std::uint32_t second, std::uint64_t second_size);

// The size and CRC of some bytes before compression, which gzip and zip record.
struct PlainSum {
    std::uint64_t size = 0;
    std::uint32_t crc = 0;

    void append(const PlainSum& next) {
        crc = size == 0 ? next.crc : crc32_joined(crc, next.crc, next.size);
        size += next.size;
    }
};

// One deflate stream of text that arrives line by line, such as the checksums of a large tree. Only the compressed
// bytes are kept.
class DeflatedText {
public:
    explicit DeflatedText(int level) : level_{level} {}

    void append(std::string_view text);
    // Ends the stream, and returns it in pieces.
    std::vector<std::string> finish();
    [[nodiscard]] std::uint64_t plain_size() const { return plain_size_; }
    [[nodiscard]] std::uint32_t crc() const { return crc_; }

private:
    int level_;
    std::string waiting_;
    std::vector<std::string> pieces_;
    std::uint64_t plain_size_ = 0;
    std::uint32_t crc_ = 0;
};

std::string gzip_trailer(std::uint32_t crc, std::uint64_t size);
// Returns a whole .gz file.
std::string gzip_of(std::string_view bytes, int level);

}  // namespace slipway
