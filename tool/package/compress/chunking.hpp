#pragma once

#include <optional>

#include "package/tree/section.hpp"

// Where files are cut, and how hard each piece is compressed. Changing any of this changes the bytes of every package.
namespace slipway {

inline constexpr std::size_t chunk_size = std::size_t{1} << 20U;
// From this size on, a file is compressed apart from its neighbours, once for all formats.
inline constexpr std::size_t large_file_size = std::size_t{32} << 10U;

inline bool is_large_file(const Content* content) { return content != nullptr && content->size >= large_file_size; }
inline std::size_t chunk_count(const Content& content) { return (content.size + chunk_size - 1) / chunk_size; }

// Returns one chunk of a large file in this thread's buffer, which is valid until the thread's next call.
std::string_view read_chunk(const Content& content, std::size_t number);

// The deflate level for each kind of piece: the one that the user chose, or else the one that suits it. The more
// packages a piece goes into, the more a high level saves for the same time.
class DeflateLevels {
public:
    explicit DeflateLevels(std::optional<int> chosen) : chosen_{chosen} {}

    // For lists of checksums and other metadata.
    [[nodiscard]] int usual() const;
    // For a small file on its own, as in a zip.
    [[nodiscard]] int for_small_file(const Content& content) const;
    // For small files together with their tar or cpio headers.
    [[nodiscard]] int for_run(const Section& section) const;
    [[nodiscard]] int for_chunk(const Content& content, std::string_view bytes) const;

private:
    std::optional<int> chosen_;
};

}  // namespace slipway
