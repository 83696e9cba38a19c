#include "package/compress/deflate.hpp"

#include <zlib.h>

#include "harness/packages.hpp"
#include "harness/property.hpp"

namespace slipway::test {
namespace {

// zlib is the judge: it shares no code with libdeflate or with us. It reads one gzip member only.
std::optional<std::string> gunzip_by_zlib(std::string file, std::size_t size) {
    std::string plain(size + 1, '\0');
    z_stream stream{};
    inflateInit2(&stream, MAX_WBITS + 16);
    stream.next_in = reinterpret_cast<Bytef*>(file.data());
    stream.avail_in = static_cast<uInt>(file.size());
    stream.next_out = reinterpret_cast<Bytef*>(plain.data());
    stream.avail_out = static_cast<uInt>(plain.size());
    const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    plain.resize(stream.total_out);
    inflateEnd(&stream);
    return is_whole ? std::optional{plain} : std::nullopt;
}

// Mixes what gives stored, fixed and dynamic blocks, very short and very long codes, and deflate inside deflate.
std::string random_chunk() {
    std::string chunk;
    for (int pieces = *rc::gen::element(1, 1, 2, 4); pieces > 0; --pieces) {
        const std::size_t size = 1 + *rc::gen::inRange<std::size_t>(0, *rc::gen::element(40, 2000, 150'000));
        std::string piece = noise(size, *rc::gen::arbitrary<unsigned>());
        const int kind = *rc::gen::element(0, 1, 2, 3, 4);
        for (std::size_t i = 0; kind != 0 && i < size; ++i) {
            const auto byte = static_cast<unsigned char>(piece[i]);
            const auto rare =
                static_cast<char>(std::countr_zero(byte | (byte == 0 ? piece[(i + 1) % size] << 8U : 0U)));
            piece[i] = kind == 1 ? '\0' : (kind == 2 ? static_cast<char>(byte % 7) : rare);
        }
        chunk += kind == 4 ? std::string{deflate_whole(piece, 6)} : piece;
    }
    return chunk;
}

}  // namespace

TEST_CASE("chunks spliced at any level make one gzip member that zlib reads") {
    check_property(300, [] {
        const int level = *rc::gen::element(1, 2, 4, 5, 6, 9, 12);
        std::string file{gzip_header};
        std::string plain;
        std::uint32_t crc = 0;
        for (int count = *rc::gen::element(0, 1, 3); count > 0; --count) {
            const std::string chunk = random_chunk();
            file += deflate_open(chunk, level);
            crc = crc32_joined(crc, crc32_of(chunk), chunk.size());
            plain += chunk;
        }
        file.append(deflate_end).append(gzip_trailer(crc, plain.size()));
        const bool is_same = gunzip_by_zlib(file, plain.size()) == plain;
        RC_ASSERT(is_same);
    });
}

TEST_CASE("text that is deflated as it arrives comes back whole") {
    DeflatedText text{6};
    std::string plain;
    for (int line = GENERATE(0, 1, 200'000); line > 0; --line) {
        text.append(std::to_string(line) + "\n");
        plain += std::to_string(line) + "\n";
    }
    const std::string file =
        std::string{gzip_header} + join(text.finish(), "") + gzip_trailer(text.crc(), text.plain_size());
    CHECK((gunzip_by_zlib(file, plain.size()) == plain));
}

}  // namespace slipway::test
