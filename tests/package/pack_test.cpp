#include "harness/packages.hpp"
#include "package/tree/tree.hpp"
#include "support/json.hpp"

namespace slipway::test {
namespace {
const std::string every_format = "deb,rpm,stgz,wheel,tar,tar.gz,tar.zst,zip";
}

TEST_CASE("time, zone, path, owner, file order, old mtimes and threads do not reach a package") {
    const std::string codec = GENERATE("gzip", "zstd", "xz:1");
    const PackWorkspace first{plain_tree + "seq 1500000 > large; ln large twin; ln -s large link"};
    const PackWorkspace second{""};
    second.run(
        fmt::format(R"sh((cd {}; find . -print0 | sort -rz | tar --null --no-recursion -cf - -T -) | tar -xf - -C tree
        find tree -exec touch -h -d 1999-01-01 {{}} +
        [ "$(id -u)" != 0 ] || chown -hR 1234:1234 tree)sh",
                    shell_quote((first / "tree").string())));
    first.pack(every_format, {"--compression", codec, "--license", "MIT", "-j", "1"}, {{"TZ", "UTC"}});
    second.pack(every_format, {"--compression", codec, "--license", "MIT", "-j", "5"},
                {{"TZ", "XXX-9"}, {"LC_ALL", "C.UTF-8"}});
    CHECK(first.listing("dist") == second.listing("dist"));
    CHECK(first.listing("dist").size() == 8);
}

TEST_CASE("a package is the same whether it is made alone or with others") {
    const PackWorkspace work{plain_tree + "mkdir many; split -b 9000 numbers many/"};
    work.pack(every_format, {"--license", "MIT"});
    for (const std::string& format : split(every_format, ','))
        work.pack(format, {"--license", "MIT", "--out", "alone"});
    CHECK(work.listing("alone") == work.listing("dist"));
}

TEST_CASE("the umask that a tree was made under does not reach a package") {
    const std::string script =
        "mkdir -p usr/bin usr/share; echo a > usr/share/a; echo b > usr/bin/b; chmod +x usr/bin/b";
    const PackWorkspace usual{script};
    usual.pack(every_format, {"--prefix", "/"});
    for (const std::string mask : {"077", "027", "002"}) {
        const PackWorkspace other{fmt::format("umask {}; cd ..; rmdir tree; mkdir tree; cd tree; {}", mask, script)};
        other.run(fmt::format("umask {}; {} pack tree --name demo --version 1.0.0 --prefix / --format {} 2> warnings",
                              mask, shell_quote(SLIPWAY_BINARY), every_format));
        CHECK(other.listing("dist") == usual.listing("dist"));
        CHECK_THAT(read_file(other / "warnings"), Contains("made under umask " + mask));
    }
    CHECK_THAT(usual.run("dpkg-deb -c dist/*.deb | grep usr/$"), Contains("drwxr-xr-x root/root"));
}

TEST_CASE("a private file stays private") {
    const bool is_alone = GENERATE(false, true);
    const PackWorkspace work{std::string{"chmod 700 .; echo x > secret; chmod 600 secret;"} +
                             (is_alone ? "" : "touch a")};
    work.pack("deb", is_alone ? Strings{"--keep-modes"} : Strings{});
    CHECK_THAT(work.run("dpkg-deb -c dist/*.deb | grep secret"), Contains("-rw-------"));
}

TEST_CASE("every time in a package is SOURCE_DATE_EPOCH") {
    const PackWorkspace work;
    work.pack("deb,rpm,wheel", {}, {{"SOURCE_DATE_EPOCH", "1700000000"}, {"TZ", "XXX-9"}});
    CHECK(work.run("dpkg-deb -c dist/*.deb | awk '{ print $4, $5 }' | uniq") == "2023-11-14 22:13\n");
    CHECK(work.run("rpm -qp --qf '%{BUILDTIME}\\n[%{FILEMTIMES}\\n]' dist/*.rpm | uniq") == "1700000000\n");
    CHECK(work.run("zipinfo -T dist/*.whl | awk '/^-/ { print $7 }' | uniq") == "20231114.221320\n");
    work.pack("wheel", {}, {{"SOURCE_DATE_EPOCH", "0"}});
    CHECK_THAT(work.run("zipinfo -T dist/*.whl"), Contains("19800101.000000"));
    for (const char* bad : {"yesterday", "-1", "4294967296"}) {
        CHECK(work.try_pack("deb", {}, {{"SOURCE_DATE_EPOCH", bad}}).exit_code == 2);
    }
}

TEST_CASE("tar and unzip unpack a plain archive as it was") {
    const PackWorkspace work{awkward_tree};
    work.pack("tar,tar.gz,tar.zst,tar.xz,zip", {"--compression", "xz:1"});
    for (const std::string kind : {"tar", "tar.gz", "tar.zst", "tar.xz"}) {
        work.run(fmt::format("mkdir {0}; tar --delay-directory-restore -xpf {1}.{0} -C {0}", kind, demo_stem));
        CHECK(work.listing(kind) == work.listing("tree"));
    }
    work.run(
        "unzip -qK^ dist/*.zip -d zip -x 'latin*' 'read-only/*'; rm -f tree/latin*; chmod u+w tree/read-only; rm -r "
        "tree/read-only");
    CHECK(files_of(work / "zip") == files_of(work / "tree"));
    CHECK(fs::read_symlink(work / "zip/dangling") == "/nowhere");
}

TEST_CASE("include and exclude choose an archive's files") {
    const PackWorkspace work{"mkdir -p bin lib/cmake doc; touch bin/a lib/a.so lib/a.a lib/cmake/x doc/y"};
    work.pack("tar",
              {"--include", "lib/", "--include", "/opt/demo/bin/*", "--exclude", "*.a", "--exclude", "lib/cmake"});
    CHECK(work.run("tar -tf dist/*.tar; rm -r dist") == "bin/\nbin/a\nlib/\nlib/a.so\n");
    CHECK_THAT(work.refusal("tar", {"--include", "bim"}), Contains("'bim'") && Contains("matches no file"));
}

TEST_CASE("an empty tree makes packages that install") {
    const PackWorkspace work{""};
    work.pack(every_format);
    work.run(
        "dpkg_in d -i dist/*.deb; rpm_in r -i dist/*.rpm; sh dist/*.sh --prefix=s --skip-license; pip_in w dist/*.whl");
    for (const char* folder : {"d/opt/demo", "r/opt/demo", "s"}) CHECK(fs::is_empty(work / folder));
}

TEST_CASE("--json gives each file's size and digest") {
    const PackWorkspace work;
    const Json artifacts = Json::parse(work.try_pack("deb,wheel", {"--json"}).out).at("artifacts");
    REQUIRE(artifacts.size() == 2);
    for (const Json& artifact : artifacts) {
        const fs::path file = work / "dist" / artifact.at("file").get<std::string>();
        CHECK(artifact.at("size") == fs::file_size(file));
        CHECK(artifact.at("sha256") == sha256_of_file(file));
    }
}

TEST_CASE("an output folder inside the tree is not packed") {
    const PackWorkspace work;
    for (int run = 0; run < 2; ++run) work.pack("tar", {"--out", "tree/dist"});
    CHECK(work.run("tar -tf tree/dist/*.tar") == "file\n");
    CHECK_THAT(work.refusal("tar", {"--out", "tree"}), Contains("other than the one being packed"));
}

TEST_CASE("bad input to pack is refused, with nothing written") {
    const PackWorkspace work;
    CHECK_THAT(work.refusal("deb,whel"), Contains("did you mean 'wheel'"));
    CHECK_THAT(work.refusal("deb", {"--name", "a/b"}), Contains("cannot be a package's name"));
    CHECK_THAT(work.refusal("deb", {"--license-file", "missing"}), Contains("missing"));
    CHECK_THAT(work.refusal("deb", {"--component", "dev"}), Contains("NAME=PATTERN"));
    work.run("mkfifo tree/pipe");
    CHECK_THAT(work.refusal("tar"), Contains("tree/pipe is a pipe, socket or device"));
    work.run("rm -r tree");
    CHECK_THAT(work.refusal("deb"), Contains("'tree' is not a folder"));
}

TEST_CASE("a write that fails leaves no package") {
    const PackWorkspace work{"seq 300000 > numbers"};
    const std::string message =
        work.run(fmt::format("trap '' XFSZ; ulimit -f 1000; ! {} pack tree --name a --version 1 --format deb,tar 2>&1",
                             shell_quote(SLIPWAY_BINARY)));
    CHECK_THAT(message, Contains("cannot write dist/a-1-") && Contains("File too large"));
    CHECK(fs::is_empty(work / "dist"));
}

TEST_CASE("a file that changes after the scan is noticed") {
    const PackWorkspace work;
    const Tree tree{work / "tree", "opt"};
    work.run("echo other > tree/file; touch -d 2001-01-01 tree/file");
    CHECK_THAT(error_of([&] { ContentReader{tree.contents().front()}; }), Contains("tree/file changed while"));
}

}  // namespace slipway::test
