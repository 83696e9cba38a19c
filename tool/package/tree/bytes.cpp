#include "package/tree/bytes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>

#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {

void append_little_endian(std::string& out, std::uint64_t value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) out += static_cast<char>(value >> (8 * i));
}

void append_big_endian(std::string& out, std::uint64_t value, std::size_t size) {
    while (size-- > 0) out += static_cast<char>(value >> (8 * size));
}

std::uint64_t big_endian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char c : bytes) value = value << 8U | static_cast<unsigned char>(c);
    return value;
}

std::size_t read_at(int descriptor, std::uint64_t offset, char* into, std::size_t size) {
    std::size_t done = 0;
    while (done < size) {
        const ssize_t count = ::pread(descriptor, into + done, size - done, static_cast<off_t>(offset + done));
        if (count < 0) throw_errno("read a file");
        if (count == 0) break;
        done += static_cast<std::size_t>(count);
    }
    return done;
}

std::string bytes_at(const fs::path& file, std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(read_at(open_file(file, O_RDONLY).get(), offset, bytes.data(), size));
    return bytes;
}

void read_range(const fs::path& file, std::uint64_t start, std::uint64_t size,
                const std::function<void(std::string_view)>& take) {
    constexpr std::uint64_t block_size = std::uint64_t{1} << 20U;
    const Descriptor source = open_file(file, O_RDONLY);
    std::string block;
    for (std::uint64_t done = 0; done < size; done += block.size()) {
        throw_if_cancelled();
        block.resize(std::min(block_size, size - done));
        if (read_at(source.get(), start + done, block.data(), block.size()) != block.size())
            throw Error{"it is cut short"};
        take(block);
    }
}

bool is_utf8(std::string_view text) {
    constexpr std::array<std::uint32_t, 5> lowest_of_length{0, 0, 0x80, 0x800, 0x10000};
    for (std::size_t at = 0; at < text.size();) {
        const auto first = static_cast<unsigned char>(text[at++]);
        if (first < 0x80) continue;
        const auto length = static_cast<unsigned>(std::countl_one(first));
        if (length < 2 || length > 4 || text.size() - at < length - 1) return false;
        std::uint32_t code = first & (0x7fU >> length);
        for (unsigned i = 1; i < length; ++i) {
            const auto next = static_cast<unsigned char>(text[at++]);
            if (next >> 6U != 2) return false;
            code = code << 6U | (next & 0x3fU);
        }
        if (code < lowest_of_length.at(length) || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return false;
    }
    return true;
}

}  // namespace slipway
