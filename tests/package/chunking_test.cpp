#include "package/compress/chunking.hpp"

#include "harness/packages.hpp"

namespace slipway::test {
namespace {

// R_X86_64_RELATIVE entries of a large library: an offset, the type and an addend.
std::string relocation_table() {
    std::string table;
    for (std::uint64_t i = 0; table.size() < chunk_size; ++i) {
        append_little_endian(table, 0x6810000 + 8 * i, 8);
        append_little_endian(table, 8, 8);
        append_little_endian(table, 0x1230001 + 977 * i, 8);
    }
    return table;
}

}  // namespace

TEST_CASE("of a large library, only the relocations get the fastest level") {
    const DeflateLevels levels{std::nullopt};
    const Content library{.size = 100 * chunk_size};
    CHECK(levels.for_chunk(library, relocation_table()) == 1);
    CHECK(levels.for_chunk(library, noise(chunk_size)) > 1);
    CHECK(levels.for_chunk(library, noise(chunk_size / 8) + std::string(chunk_size / 8 * 7, '\0')) > 1);
    CHECK(levels.for_chunk(library, std::string(chunk_size, 'x')) > levels.for_chunk(library, noise(chunk_size)));
}

TEST_CASE("a level that the user chose holds for every piece") {
    const DeflateLevels levels{9};
    CHECK(levels.usual() == 9);
    for (const bool is_often_shared : {false, true}) CHECK(levels.for_run({.is_often_shared = is_often_shared}) == 9);
    for (const std::uint64_t size : {10, 20'000}) CHECK(levels.for_small_file({.size = size}) == 9);
    for (const std::uint64_t size : {chunk_size, 100 * chunk_size}) {
        for (const std::string& bytes : {relocation_table(), noise(chunk_size), std::string{"text"}}) {
            CHECK(levels.for_chunk({.size = size}, bytes) == 9);
        }
    }
}

}  // namespace slipway::test
