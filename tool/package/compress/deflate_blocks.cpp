// Finds the last block of a deflate stream (RFC 1951). Blocks carry no length, so every symbol has to be passed over.
// zlib's inflate(Z_BLOCK) can tell the same, but rebuilds all the data on the way and takes several times as long.
//   each block   1 bit final, 2 bits type
//   type 0       zeros to the byte boundary, u16 length, its complement, the bytes
//   type 1       symbols in fixed codes, up to the end symbol
//   type 2       the lengths of two Huffman codes, then symbols in those
#include <endian.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "package/compress/deflate.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

constexpr unsigned longest_code = 15;
constexpr unsigned end_symbol = 256;
// A step is the number of bits that a symbol takes, its extra bits included, and these flags.
constexpr unsigned step_bits = 0x3f;
constexpr unsigned step_ends_block = 0x40;
constexpr unsigned step_has_distance = 0x80;

// A look-up table from the next bits of the stream to a byte that describes the symbol they start with.
struct CodeTable {
    std::array<std::uint8_t, std::size_t{1} << longest_code> entries;
    std::uint64_t mask = 0;

    template <class Describe>
    void build(std::span<const std::uint8_t> lengths, Describe describe) {
        std::array<unsigned, longest_code + 2> starts{};
        for (const std::uint8_t length : lengths) ++starts[length + 1U];
        for (unsigned length = 1; length < starts.size(); ++length) starts[length] += starts[length - 1];
        std::array<std::uint16_t, 288> by_length{};
        std::array<unsigned, longest_code + 2> next = starts;
        for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) by_length[next[lengths[symbol]]++] = symbol;
        // Codes arrive with their first bit lowest, so doubling the table repeats each shorter code where it belongs.
        entries[0] = step_ends_block;
        mask = 0;
        unsigned code = 0;
        for (unsigned length = 1; starts[length] < lengths.size(); ++length, code <<= 1U) {
            std::memcpy(&entries[mask + 1], entries.data(), mask + 1);
            mask = mask << 1U | 1U;
            for (unsigned i = starts[length]; i < starts[length + 1]; ++i) {
                entries[reversed(code++, length)] = static_cast<std::uint8_t>(describe(by_length[i], length));
            }
        }
    }

    static unsigned reversed(unsigned code, unsigned length) {
        code = (code & 0x5555U) << 1U | (code >> 1U & 0x5555U);
        code = (code & 0x3333U) << 2U | (code >> 2U & 0x3333U);
        code = (code & 0x0f0fU) << 4U | (code >> 4U & 0x0f0fU);
        return ((code & 0xffU) << 8U | code >> 8U) >> (16 - length);
    }
};

class BlockWalker {
public:
    explicit BlockWalker(std::string_view stream) : stream_{stream} {}

    FinalBlock walk() {
        while (position_ < stream_.size() * 8) {
            const std::size_t start = position_;
            const bool is_final = take(1) != 0;
            if (const unsigned type = take(2); type == 0) {
                position_ = (position_ + 7) / 8 * 8;
                const std::size_t length = take(16);
                position_ += 16 + 8 * length;
            } else {
                if (type == 1) {
                    use_fixed_codes();
                } else {
                    read_codes();
                }
                skip_symbols();
            }
            if (is_final && (position_ + 7) / 8 == stream_.size()) return {start, position_};
        }
        throw Error{"libdeflate wrote a stream that cannot be followed", "report this, with libdeflate's version"};
    }

private:
    static std::uint64_t load(const char* bytes) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes, sizeof word);
        return le64toh(word);
    }

    [[nodiscard]] std::uint64_t peek() const { return load(stream_.data() + position_ / 8) >> (position_ % 8); }

    unsigned take(unsigned count) {
        const auto value = static_cast<unsigned>(peek() & ((1U << count) - 1));
        position_ += count;
        return value;
    }

    void use_codes(std::span<const std::uint8_t> literals, std::span<const std::uint8_t> distances) {
        literals_.build(literals, [](unsigned symbol, unsigned length) {
            if (symbol <= end_symbol) return length | (symbol == end_symbol ? step_ends_block : 0);
            return (length + (symbol < 265 || symbol >= 285 ? 0 : (symbol - 261) / 4)) | step_has_distance;
        });
        distances_.build(distances,
                         [](unsigned symbol, unsigned length) { return length + std::max(symbol / 2, 1U) - 1; });
    }

    void use_fixed_codes() {
        std::array<std::uint8_t, 288> literals{};
        literals.fill(8);
        std::fill(&literals[144], &literals[256], 9);
        std::fill(&literals[256], &literals[280], 7);
        std::array<std::uint8_t, 32> distances{};
        distances.fill(5);
        use_codes(literals, distances);
    }

    // The lengths are themselves Huffman coded; symbols 16 to 18 stand for runs.
    void read_codes() {
        constexpr std::array<std::uint8_t, 19> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
        const unsigned literal_count = take(5) + 257;
        const unsigned distance_count = take(5) + 1;
        std::array<std::uint8_t, order.size()> code_lengths{};
        for (unsigned i = 0, count = take(4) + 4; i < count; ++i) code_lengths.at(order.at(i)) = take(3);
        CodeTable& code = distances_;
        code.build(code_lengths, [](unsigned symbol, unsigned length) { return symbol << 3U | length; });
        std::array<std::uint8_t, 288 + 32 + 138> lengths{};
        for (unsigned filled = 0; filled < literal_count + distance_count;) {
            const unsigned entry = code.entries[peek() & code.mask];
            position_ += entry & 7U;
            const unsigned symbol = entry >> 3U;
            if (symbol < 16) {
                lengths[filled++] = symbol;
            } else if (symbol == 16) {
                for (unsigned run = take(2) + 3; run > 0; --run, ++filled) lengths[filled] = lengths.at(filled - 1);
            } else {
                filled += symbol == 17 ? take(3) + 3 : take(7) + 11;
            }
        }
        use_codes({lengths.data(), literal_count}, {&lengths[literal_count], distance_count});
    }

    // This is the hot loop. Whether a distance comes next is unpredictable, so it looks in both tables and then picks.
    void skip_symbols() {
        const std::uint8_t* const literals = literals_.entries.data();
        const std::uint8_t* const distances = distances_.entries.data();
        const std::uint64_t literal_mask = literals_.mask;
        const std::uint64_t distance_mask = distances_.mask;
        const char* const limit = stream_.data() + stream_.size() + 2 * sizeof(std::uint64_t);
        const char* next = stream_.data() + position_ / 8 + 7;
        std::uint64_t bits = peek();
        std::uint64_t count = 56 - position_ % 8;
        unsigned step = literals[bits & literal_mask];
        while (true) {
            bits >>= step & step_bits;
            count -= step & step_bits;
            if ((step & step_ends_block) != 0 || next >= limit) break;
            // A step takes at most 28 of the 57 or more bits that we had, so the look-ups need not wait for the refill.
            const unsigned literal = literals[bits & literal_mask];
            const unsigned distance = distances[bits & distance_mask];
            step = step >= step_has_distance ? distance : literal;
            bits |= load(next) << (count & 63U);
            next += (~count & 63U) / 8;
            count |= 56U;
        }
        position_ = static_cast<std::size_t>(next - stream_.data()) * 8 - count;
    }

    std::string_view stream_;
    std::size_t position_ = 0;
    CodeTable literals_;
    CodeTable distances_;
};

}  // namespace

FinalBlock find_final_block(std::string_view stream) { return BlockWalker{stream}.walk(); }

}  // namespace slipway
