#include "harness/packages.hpp"
#include "package/rpm/rpm_header.hpp"

namespace slipway::test {

TEST_CASE("rpm installs an awkward tree as it was, with each compressor") {
    const std::string codec = GENERATE("gzip", "zstd", "xz:1");
    const PackWorkspace work{awkward_tree + "touch $'line\\nbreak'"};
    work.pack("rpm", {"--compression", codec});
    work.run("rpm_in root -i " + demo_rpm);
    CHECK(work.listing("root/opt/demo") == work.listing("tree"));
    CHECK(work.run("rpm_in root -V demo").empty());
    CHECK(work.run("rpm_in root -e demo; ls root/opt").empty());
}

TEST_CASE("an rpm's header, payload and files have SHA-256 digests") {
    const PackWorkspace work;
    work.pack("rpm");
    CHECK_THAT(work.run("rpm -Kv dist/*.rpm"),
               Contains("Header SHA256 digest: OK") && Contains("Payload SHA256 digest: OK"));
    CHECK(work.run("rpm -qp --qf '%{FILEDIGESTALGO}' dist/*.rpm") == "8");
    CHECK(work.run("rpm -qp --qf '%{ARCHIVESIZE}\\n' dist/*.rpm") == work.run("rpm2cpio dist/*.rpm | wc -c"));
}

TEST_CASE("an rpm owns its own folders but not the system's") {
    const PackWorkspace work{R"sh(
        mkdir -p usr/bin opt/p/lib etc/ld.so.conf.d usr/share/man/man1 usr/share/p usr/lib/aarch64-linux-gnu/p
        touch usr/bin/t opt/p/lib/x etc/ld.so.conf.d/p.conf usr/share/man/man1/t.1)sh"};
    work.pack("rpm", {"--prefix", "/"});
    CHECK(words(work.run("rpm -qlp dist/*.rpm")) ==
          Strings{"/etc/ld.so.conf.d/p.conf", "/opt/p", "/opt/p/lib", "/opt/p/lib/x", "/usr/bin/t",
                  "/usr/lib/aarch64-linux-gnu/p", "/usr/share/man/man1/t.1", "/usr/share/p"});
    CHECK(work.run("rpm -qp --scripts dist/*.rpm") ==
          "postinstall program: /sbin/ldconfig\npostuninstall program: /sbin/ldconfig\n");
}

TEST_CASE("two builds of one project install side by side") {
    const PackWorkspace work{program_tree};
    work.pack("rpm", {"--name", "demo5"});
    work.pack("rpm", {"--name", "demo6"});
    CHECK(work.run("rpm_in root -i --nodeps dist/*.rpm; root/opt/demo5/bin/tool; root/opt/demo6/bin/tool") ==
          "42\n42\n");
    CHECK_FALSE(fs::exists(work / "root/usr/lib/.build-id"));
}

TEST_CASE("requires and provides are those that rpm's elfdeps finds") {
    const PackWorkspace work{program_tree + R"sh(
        echo 'V_1 { global: *; };' > ../versions
        echo 'int v;' | gcc -xc - -shared -Wl,-soname,libv.so.2,--version-script=../versions -o lib/libv.so.2
        chmod +x lib/libdemo.so.1.2)sh"};
    work.pack("rpm");
    const std::string elfdeps = "find tree/bin tree/lib -type f | $(rpm -E %_rpmconfigdir)/elfdeps ";
    CHECK(work.run("rpm -qp --requires dist/*.rpm | grep -v rpmlib | sort") ==
          work.run(elfdeps + "--requires | grep -v libdemo | sort -u"));
    const std::string provides = work.run("rpm -qp --provides dist/*.rpm | grep -v ^demo | sort");
    CHECK(provides == work.run(elfdeps + "--provides | sort -u"));
    CHECK_THAT(provides, Contains("libv.so.2(V_1)"));
}

TEST_CASE("rpm reads back the relations, scripts and text we wrote") {
    const PackWorkspace work;
    write_file(work / "shell", "echo %{name} $1\n");
    write_file(work / "perl", "#!/usr/bin/perl -w\nprint 1;\n");
    work.pack("rpm", {"--depends", "a (>= 1.0) | b", "--rpm-depends", "pkgconfig(c) < 2", "--recommends", "d",
                      "--provides", "e = 3", "--conflicts", "f > 1", "--replaces", "g <= 1", "--description",
                      "%{name}\n\n%files", "--post-install", "shell", "--pre-remove", "perl"});
    CHECK(work.run("for kind in requires recommends provides conflicts obsoletes; do rpm -qp --$kind dist/*.rpm; done |"
                   "grep -v rpmlib") ==
          "(a >= 1.0 or b)\n/bin/sh\n/usr/bin/perl\npkgconfig(c) < 2\nd\ndemo = 1.0.0-1\ne = 3\nf > 1\ng <= 1\n");
    CHECK(work.run("rpm -qp --qf '%{DESCRIPTION}' dist/*.rpm") == "%{name}\n\n%files");
    CHECK_THAT(
        work.run("rpm -qp --scripts dist/*.rpm"),
        Contains("(using /bin/sh):\n#!/bin/sh\nset -e\necho %{name} $1") && Contains("(using /usr/bin/perl -w)"));
}

TEST_CASE("a list made while the header is written gives the bytes of one added item by item") {
    const std::uint32_t count = GENERATE(0, 1, 30'001);
    const auto text_at = [](std::uint32_t index) { return std::string(index % 7, 'x'); };
    RpmHeader added;
    for (std::uint32_t index = 0; index < count; ++index) {
        added.add(RpmTag::file_links, RpmHeader::strings, text_at(index));
        added.add(RpmTag::file_flags, RpmHeader::int32, index);
    }
    RpmHeader made;
    made.set_texts(RpmTag::file_links, count, text_at);
    made.set_numbers(RpmTag::file_flags, RpmHeader::int32, count, [](std::uint32_t index) { return index; });
    const std::string expected = added.bytes(RpmTag::main_region);
    CHECK((made.bytes(RpmTag::main_region) == expected));
    CHECK(made.size(RpmTag::main_region) == expected.size());
}

}  // namespace slipway::test
