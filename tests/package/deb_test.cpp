#include "harness/packages.hpp"
#include "package/deb/dpkg_database.hpp"
#include "package/write.hpp"

namespace slipway::test {

TEST_CASE("dpkg installs an awkward tree as it was, with each compressor") {
    const std::string codec = GENERATE("gzip", "zstd", "xz:1");
    const PackWorkspace work{awkward_tree};
    work.pack("deb", {"--compression", codec});
    work.run("dpkg_in root -i " + demo_deb);
    CHECK(work.listing("root/opt/demo") == work.listing("tree"));
    CHECK(work.run("dpkg_in root --verify demo").empty());
    CHECK(work.run("dpkg_in root --purge demo >/dev/null; ls root") == "var\n");
}

TEST_CASE("md5sums lists regular files by installed path, and dpkg notices a change") {
    const PackWorkspace work{"printf a > one; printf b > 'a space'; ln -s one link"};
    work.pack("deb");
    CHECK(work.run("dpkg-deb -I " + demo_deb + " md5sums") ==
          "92eb5ffee6ae2fec3ad71c777531578f  opt/demo/a space\n0cc175b9c0f1b6a831c399e269772661  opt/demo/one\n");
    CHECK(
        work.run("dpkg_in root -i dist/*.deb >/dev/null; echo c > root/opt/demo/one; dpkg_in root --verify || true") ==
        "??5??????   /opt/demo/one\n");
}

TEST_CASE("dpkg reads back the relations we wrote") {
    const PackWorkspace work;
    work.pack("deb", {"--depends", "a >= 1.0 | b", "--deb-depends", "c < 2", "--rpm-depends", "only-rpm",
                      "--recommends", "d", "--provides", "e = 3", "--conflicts", "f > 1", "--replaces", "g (<< 1)"});
    CHECK(work.run("dpkg-deb -f dist/*.deb Depends Recommends Provides Conflicts Replaces Breaks") ==
          "Depends: c (<< 2), a (>= 1.0) | b\nRecommends: d\nProvides: e (= 3)\nConflicts: f (>> 1)\n"
          "Replaces: g (<< 1)\nBreaks: g (<< 1)\n");
}

TEST_CASE("a description cannot start a field of the control file") {
    const PackWorkspace work;
    work.pack("deb", {"--summary", "$(id) {}", "--description", "one\r\n\n \nEssential: yes\n.\n\ttab"});
    CHECK(work.run("dpkg-deb -f dist/*.deb Description") == "$(id) {}\n one\n .\n .\n Essential: yes\n  .\n     tab\n");
    CHECK(trim(work.run("dpkg-deb -f dist/*.deb Essential")) != "yes");
}

TEST_CASE("dpkg runs the maintainer scripts") {
    const PackWorkspace work;
    Strings flags;
    for (const std::string name : {"pre-install", "post-install", "pre-remove", "post-remove"}) {
        write_file(work / name, fmt::format(R"(echo {} "$1" >> "$DPKG_ROOT/log")", name));
        append(flags, {"--" + name, name});
    }
    work.pack("deb", flags);
    work.run("dpkg_in root -i dist/*.deb; dpkg_in root -r demo");
    CHECK(read_file(work / "root/log") ==
          "pre-install install\npost-install configure\npre-remove remove\npost-remove remove\n");
}

TEST_CASE("library dependencies are those that dpkg-shlibdeps finds") {
    const PackWorkspace work{program_tree + R"sh(
        printf '#include <iostream>\n#include <zlib.h>\nint main() { std::cout << std::string(zlibVersion()); }' |
            g++ -xc++ - -lz -o bin/other)sh"};
    CHECK(work.pack("deb").empty());
    const std::string expected = work.run(R"sh(
        mkdir debian; printf 'Source: demo\n\nPackage: demo\nArchitecture: any\n' > debian/control
        dpkg-shlibdeps -O --ignore-missing-info -ltree/lib tree/bin/* tree/lib/libdemo.so.1.2 | cut -d= -f2-)sh");
    CHECK_THAT(expected, Contains("libstdc++6 (>= ") && Contains("zlib1g (>= "));
    CHECK(work.run("dpkg-deb -f dist/*.deb Depends") == expected);
}

TEST_CASE("symbols files come before shlibs files, and those before ownership") {
    const TempDir info;
    write_file(info / "liba1:amd64.shlibs", "liba 1 liba1 (>= 9)\n");
    write_file(info / "liba1:amd64.symbols",
               "libother.so.1 liba1 #MINVER#\n f@A_1 8\nliba.so.1 liba1 #MINVER#\n| liba1 (<< 10)\n* Field: x\n"
               " old@Base 1.0\n f@A_1 1:2.0~rc1\n g@A_1 1:2.0\n private@Base 0 1\n");
    write_file(info / "liba1:arm64.shlibs", "liba 1 wrong\n");
    write_file(info / "lib32b2.shlibs", "libb 2 wrong\n");
    write_file(info / "libb2.shlibs", "udeb: libb 2 wrong\nlibb\t2 libb2 (>= 2.1), extra\n");
    write_file(info / "owner.list", "/opt/rocm/lib/libc3.so\n");
    const ElfFile file{.needed = {"liba.so.1", "libb-2.so", "libc3.so", "libd.so.4"},
                       .imports = {{"f", "A_1", "liba.so.1"}, {"private"}}};
    const auto found = find_deb_dependencies(info.path(), "amd64", {&file}, {file.needed.begin(), file.needed.end()});
    CHECK(found.depends == Strings{"extra", "liba1 (>= 1:2.0~rc1)", "liba1 (<< 10)", "libb2 (>= 2.1)", "owner"});
    CHECK(found.unknown == Strings{"libd.so.4"});
}

TEST_CASE("a library that no package holds gives a warning") {
    const PackWorkspace work{program_tree + "rm -r lib"};
    CHECK_THAT(work.pack("deb"), Contains("needs libdemo.so.1, which no installed deb holds"));
}

TEST_CASE("a member too large for ar is refused, and no other format is left behind") {
    const PackWorkspace work;
    write_file(work / "tree/noise", noise(5000));
    const PackageSpec spec{.name = "demo", .version = Version::parse("1"), .arch = "noarch", .prefix = "/opt/demo"};
    const std::vector outputs{package_outputs(spec, Format::rpm).front(), package_outputs(spec, Format::deb).front()};
    WriteOptions options{.out = work / "dist"};
    CHECK(options.deb_member_limit == 9'999'999'999);
    options.deb_member_limit = 4999;
    CHECK_THAT(error_of([&] { write_packages({work / "tree", spec.prefix}, spec, outputs, options); }),
               Contains("data.tar.gz, but a deb's limit is 4,999 bytes") && Contains("components"));
    CHECK(fs::is_empty(work / "dist"));
}

TEST_CASE("a name with a line break is refused for a deb") {
    CHECK_THAT(PackWorkspace{"touch $'a\\nb'"}.refusal("rpm,deb"), Contains("cannot hold /opt/demo/a\\nb"));
}

}  // namespace slipway::test
