#include "elf/elf_file.hpp"

#include "harness/packages.hpp"

namespace slipway::test {

TEST_CASE("a library's names, versions and build id are those that readelf shows") {
    const PackWorkspace work{program_tree};
    const ElfFile elf = read_elf(work / "tree/lib/libdemo.so").value();
    CHECK(elf.arch == host_architecture());
    CHECK(elf.is_loadable);
    CHECK(elf.has_symbols);
    CHECK(elf.damage.empty());
    CHECK(elf.soname == "libdemo.so.1");
    CHECK(elf.needed == words(work.run("readelf -d tree/lib/libdemo.so | sed -n 's/.*NEEDED.*\\[\\(.*\\)]/\\1/p'")));
    CHECK_THAT(work.run("readelf -n tree/lib/libdemo.so"), Contains("Build ID: " + elf.build_id + "\n"));
    const auto exp = std::ranges::find(elf.imports, "exp", &ImportedSymbol::name);
    REQUIRE(exp != elf.imports.end());
    CHECK(exp->library == "libm.so.6");
    CHECK_THAT(work.run("readelf -W --dyn-syms tree/lib/libdemo.so"), Contains("exp@" + exp->version + " "));
    CHECK(read_elf(work / "tree/bin/tool").value().runpath == Strings{"$ORIGIN/../lib"});
}

TEST_CASE("files of other architectures and byte orders are read") {
    const auto [target, arch] = GENERATE(table<std::string, std::string>(
        {{"aarch64", "aarch64"}, {"i686", "i686"}, {"s390x", "s390x"}, {"powerpc64le", "ppc64le"}}));
    const PackWorkspace work{fmt::format("echo 'int x;' | clang-19 -xc - -c --target={}-linux-gnu -o file", target)};
    const ElfFile elf = read_elf(work / "tree/file").value();
    CHECK(elf.arch == arch);
    CHECK(elf.is_64_bit == (arch != "i686"));
    CHECK_FALSE(elf.is_loadable);
}

TEST_CASE("text is no ELF file, split symbols are not loadable, and a cut library is damaged") {
    const PackWorkspace work{program_tree + R"sh(touch empty; objcopy --only-keep-debug bin/tool symbols
        head -c 5000 lib/libdemo.so > cut)sh"};
    CHECK_FALSE(read_elf(work / "tree/include/demo.h"));
    CHECK_FALSE(read_elf(work / "tree/empty"));
    CHECK_FALSE(read_elf(work / "tree/symbols").value().is_loadable);
    CHECK(read_elf(work / "tree/cut").value().damage == "a LOAD segment passes the end of the file");
}

}  // namespace slipway::test
