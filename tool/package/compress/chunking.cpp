#include "package/compress/chunking.hpp"

namespace slipway {
namespace {

// Nearly two thirds of a table of 64-bit relocations are zeros. Its entries repeat their neighbours, so level 1 does
// about as well on it as level 5, in a third of the time.
bool looks_like_relocations(std::string_view bytes) {
    // A prime, so that the samples fall on every byte of an entry.
    constexpr std::size_t stride = 251;
    std::size_t samples = 0;
    std::size_t zeros = 0;
    for (std::size_t at = 0; at < bytes.size(); at += stride, ++samples) zeros += bytes[at] == '\0' ? 1 : 0;
    return 10 * zeros >= 6 * samples && 10 * zeros < 7 * samples;
}

}  // namespace

std::string_view read_chunk(const Content& content, std::size_t number) {
    thread_local std::string buffer(chunk_size, '\0');
    const std::uint64_t offset = std::uint64_t{number} * chunk_size;
    const std::size_t size = std::min<std::uint64_t>(chunk_size, content.size - offset);
    ContentReader{content}.read(offset, buffer.data(), size);
    return {buffer.data(), size};
}

int DeflateLevels::usual() const { return chosen_.value_or(6); }

// The levels differ little on a file too short to have many repeats.
int DeflateLevels::for_small_file(const Content& content) const {
    constexpr std::size_t tiny_file_size = 4096;
    return chosen_.value_or(content.size < tiny_file_size ? 1 : 4);
}

int DeflateLevels::for_run(const Section& section) const { return chosen_.value_or(section.is_often_shared ? 6 : 4); }

// Compared with level 5, level 7 makes text 9% smaller, but level 6 makes machine code only 1% smaller. Small
// libraries get that too: they repeat their neighbours, which zstd can use and deflate cannot.
int DeflateLevels::for_chunk(const Content& content, std::string_view bytes) const {
    constexpr std::uint64_t small_library_size = std::uint64_t{4} << 20U;
    if (chosen_) return *chosen_;
    if (bytes.find('\0') == std::string_view::npos) return 7;
    if (content.size <= small_library_size) return 6;
    return looks_like_relocations(bytes) ? 1 : 5;
}

}  // namespace slipway
