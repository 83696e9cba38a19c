#include "package/compress/chunking.hpp"

namespace slipway {

std::string_view read_chunk(const Content& content, std::size_t number) {
    thread_local std::string buffer(chunk_size, '\0');
    const std::uint64_t offset = std::uint64_t{number} * chunk_size;
    const std::size_t size = std::min<std::uint64_t>(chunk_size, content.size - offset);
    ContentReader{content}.read(offset, buffer.data(), size);
    return {buffer.data(), size};
}

int DeflateLevels::usual() const { return chosen_.value_or(6); }

int DeflateLevels::for_small_file(const Content&) const { return chosen_.value_or(5); }

int DeflateLevels::for_run() const { return usual(); }

// Compared with level 5, level 6 makes text 4% smaller but machine code less than 1% smaller. On machine code, level 4
// is a fifth faster than 5 and 2% larger. There is no level between them, so chunks alternate between the two.
int DeflateLevels::for_chunk(const Content&, std::size_t number, std::string_view bytes) const {
    const bool is_text = bytes.find('\0') == std::string_view::npos;
    return chosen_.value_or(is_text ? 6 : 5 - static_cast<int>(number % 2));
}

}  // namespace slipway
