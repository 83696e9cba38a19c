#include "package/compress/deflate.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <map>
#include <memory>
#include <span>

#include "package/tree/bytes.hpp"

namespace slipway {
namespace {

// Returns the compressed bytes. The buffer has at least `deflate_slack` more bytes after them.
std::span<char> deflate_to_buffer(std::string_view bytes, int level) {
    thread_local std::map<int, std::shared_ptr<libdeflate_compressor>> compressors;
    thread_local std::string buffer;
    std::shared_ptr<libdeflate_compressor>& compressor = compressors[level];
    if (!compressor) compressor = {libdeflate_alloc_compressor(level), libdeflate_free_compressor};
    if (!compressor) throw std::bad_alloc{};
    const std::size_t bound = libdeflate_deflate_compress_bound(compressor.get(), bytes.size());
    if (buffer.size() < bound + deflate_slack) buffer.resize(bound + deflate_slack);
    return {buffer.data(),
            libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(), buffer.data(), bound)};
}

}  // namespace

std::string_view deflate_whole(std::string_view bytes, int level) {
    const std::span<char> stream = deflate_to_buffer(bytes, level);
    return {stream.data(), stream.size()};
}

// libdeflate always marks its last block final. We clear that bit, then add an empty stored block, as zlib's sync
// flush does: three zero bits, zeros up to the byte boundary, a length of 0 and its complement.
std::string_view deflate_open(std::string_view bytes, int level) {
    const std::span<char> stream = deflate_to_buffer(bytes, level);
    const FinalBlock block = find_final_block({stream.data(), stream.size()});
    auto* const out = reinterpret_cast<unsigned char*>(stream.data());
    out[block.start / 8] &= ~(1U << (block.start % 8));
    out[block.end / 8] &= (1U << (block.end % 8)) - 1;
    out[block.end / 8 + 1] = 0;
    std::size_t size = (block.end + 3 + 7) / 8;
    for (const unsigned char byte : {0x00, 0x00, 0xff, 0xff}) out[size++] = byte;
    return {stream.data(), size};
}

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far) {
    return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

std::uint32_t crc32_joined(std::uint32_t first, std::uint32_t second, std::uint64_t second_size) {
    return static_cast<std::uint32_t>(crc32_combine(first, second, static_cast<z_off_t>(second_size)));
}

void DeflatedText::append(std::string_view text) {
    constexpr std::size_t piece_size = std::size_t{256} << 10U;
    crc_ = crc32_of(text, crc_);
    plain_size_ += text.size();
    if (waiting_.append(text).size() < piece_size) return;
    pieces_.emplace_back(deflate_open(waiting_, level_));
    waiting_.clear();
}

std::vector<std::string> DeflatedText::finish() {
    pieces_.emplace_back(deflate_whole(waiting_, level_));
    return std::move(pieces_);
}

std::string gzip_trailer(std::uint32_t crc, std::uint64_t size) {
    std::string trailer;
    append_little_endian(trailer, crc, 4);
    append_little_endian(trailer, size, 4);
    return trailer;
}

std::string gzip_of(std::string_view bytes, int level) {
    constexpr std::size_t flags_offset = 8;
    constexpr int best_level = 9;
    std::string file{gzip_header};
    // lintian reads this flag to see that a changelog is compressed as hard as Debian's policy asks.
    if (level >= best_level) file[flags_offset] = 2;
    return file.append(deflate_whole(bytes, level)).append(gzip_trailer(crc32_of(bytes), bytes.size()));
}

}  // namespace slipway
