#include "harness/keyring.hpp"
#include "publish/repositories/link_page.hpp"
#include "publish/repository_bench.hpp"

// Repositories that Debian's and Fedora's own tools made, and that Slipway then adds to.
namespace slipway::test {
namespace {

struct ForeignBench : RepositoryBench {
    // Another project's package, which is in the folder before Slipway comes.
    void place(Format format, const std::string& folder = "debian-12-rocm5.2") const {
        run(fmt::format(
            "mkdir -p theirs; touch theirs/data; {} pack theirs --name {} --version 0.5 --arch noarch "
            "--format {} --out site/{}",
            shell_quote(SLIPWAY_BINARY), format == Format::wheel ? "hello" : "elder", to_text(format), folder));
    }

    void expect_both_debs(const std::string& source = " debian-12-rocm5.2/") const {
        const ProcessResult result = apt("apt-get -q update; apt-get -q download elder hello", source);
        CHECK_THAT(result, ExitedWithZero{});
        CHECK(result.err.empty());
    }

    void expect_refusal(Format format, const std::string& reason) {
        const std::string before = run("find site -type f | sort | xargs sha256sum");
        begin("1.0");
        pack(format, "debian-12", "5.2");
        CHECK_THAT(release_refusal(), Contains(reason));
        CHECK(run("find site -type f | sort | xargs sha256sum") == before);
    }
};

}  // namespace

TEST_CASE_METHOD(ForeignBench, "what dpkg-scanpackages listed stays, however it was compressed") {
    place(Format::deb);
    const std::string filter = GENERATE("gzip gz", "xz xz", "zstd zst", "bzip2 bz2");
    const std::string program = words(filter)[0];
    const std::string list = "debian-12-rocm5.2/Packages." + words(filter)[1];
    run(fmt::format("cd site; dpkg-scanpackages debian-12-rocm5.2 2>/dev/null | {} > {}", program, list));
    release_of("1.0", Format::deb);
    expect_both_debs();
    CHECK(run(fmt::format("cd site; {} -d < {} | cmp - */Packages", program, list)).empty());
    CHECK(changes().empty());
}

TEST_CASE_METHOD(ForeignBench, "what another tool adds between two releases stays") {
    release_of("1.0", Format::deb);
    place(Format::deb);
    run("cd site; dpkg-scanpackages debian-12-rocm5.2 2>/dev/null | gzip > debian-12-rocm5.2/Packages.gz");
    release_of("1.1", Format::deb);
    expect_both_debs();
}

TEST_CASE_METHOD(ForeignBench, "a repository of apt-ftparchive keeps its address, its fields and its other lists") {
    place(Format::deb);
    run(R"(cd site/*; apt-ftparchive packages . > Packages; apt-ftparchive contents . > Contents-all
        apt-ftparchive -o APT::FTPArchive::Release::Origin=Elders -o APT::FTPArchive::Release::ValidTime=864000 release . > ../Release
        mv ../Release .)");
    const std::string source = "/debian-12-rocm5.2 ./";
    REQUIRE(apt("apt-get -q update", source).ok());
    release_of("1.0", Format::deb);
    expect_both_debs(source);
    CHECK_THAT(run("cat site/*/Release"),
               Contains("Origin: Elders") && Contains("Valid-Until:") && Contains("Contents-all"));
    CHECK(changes().empty());
}

TEST_CASE_METHOD(ForeignBench, "a signed repository takes only a release with its own key") {
    const auto [format, script] = GENERATE(table<Format, std::string>(
        {{Format::deb, "gpg --clearsign -o InRelease ../../Release"},
         {Format::deb, "mv ../../Release .; gpg --detach-sign -o Release.gpg Release"},
         {Format::rpm, "createrepo_c -q .; gpg --detach-sign --armor repodata/repomd.xml"}}));
    CAPTURE(script);
    const Keyring theirs{"ed25519"};
    place(format);
    run("cd site; apt-ftparchive packages debian* > Packages; mv Packages debian*; cd debian*;"
        "apt-ftparchive -o APT::FTPArchive::Release::Suite=debian-12-rocm5.2/ release . > ../../Release;" +
        script);
    expect_refusal(format, "is signed, and this release is not");
    spec.signing_key = Keyring::name;
    {
        const Keyring ours{"ed25519"};
        expect_refusal(format, "signed by another key");
    }
    release_of("1.0", format);
    if (format == Format::deb) expect_both_debs();
    CHECK_NOTHROW(
        run("cd site/*; test ! -e Release.gpg || gpg --verify Release.gpg Release;"
            "test ! -e repodata || gpg --verify repodata/repomd.xml{.asc,}"));
}

TEST_CASE_METHOD(ForeignBench, "an index that cannot be read is refused before anything is written") {
    const auto [format, script] = GENERATE(table<Format, std::string>(
        {{Format::deb, "echo '<html>' > Packages"},
         {Format::deb, "seq 9999 | gzip | head -c 999 > Packages.gz || true"},
         {Format::deb, "echo x > Packages.lz4"},
         {Format::rpm, "createrepo_c -q .; echo >> repodata/*filelists.xml*"},
         {Format::rpm, "createrepo_c -q .; rm repodata/*primary.xml*"},
         {Format::rpm, "createrepo_c -q .; truncate -s 300 repodata/repomd.xml"},
         {Format::wheel, "mkdir -p ../rocm5.2/hello; echo '<base href=//example.org>' > ../rocm5.2/hello/index.html"},
         {Format::wheel, "mkdir -p ../rocm5.2/hello; echo {} > ../rocm5.2/hello/index.json"}}));
    CAPTURE(script);
    place(Format::rpm);
    run("cd site/*;" + script);
    expect_refusal(format, "cannot add to");
}

TEST_CASE_METHOD(ForeignBench, "a repository of createrepo_c keeps its packages, advisories and groups") {
    place(Format::rpm, "debian-12-rocm5.2/sub");
    const std::string options = GENERATE("--database", "--baseurl http://127.0.0.1:9/pool --general-compress-type xz",
                                         "--zck --simple-md-filenames --checksum sha512");
    run(R"(cd site/*; echo '<comps/>' > ../../comps.xml; echo '<updates/>' > ../../updateinfo.xml
        createrepo_c -q --content tagged -g $PWD/../../comps.xml . )" +
        options + "; modifyrepo_c ../../updateinfo.xml repodata");
    release_of("1.0", Format::rpm);
    release_of("1.1", Format::rpm);
    CHECK(changes().empty());
    CHECK_THAT(rpm_lists(),
               Contains("elder-0.5") && Contains("hello-1.0") && Contains("hello-1.1") && Contains("/opt/elder/data"));
    // The databases and zchunk files are copies of the lists, and clients would prefer them.
    CHECK_THAT(run("cat site/*/repodata/repomd.xml"), Contains("\"updateinfo\"") && Contains("\"group\"") &&
                                                          Contains("tagged") && !Contains("primary_db") &&
                                                          !Contains("primary_zck"));
    CHECK(run("cd site/*; zgrep -c pkgid= $(grep -o 'repodata/[^\"]*other.xml.gz' repodata/repomd.xml)") == "3\n");
    if (contains(options, "baseurl"))
        CHECK_THAT(run("zcat merged/repodata/*primary.xml.gz"), Contains("127.0.0.1:9/pool"));
}

TEST_CASE_METHOD(ForeignBench, "wheels that a web server listed by itself, or another page did, stay in a pip index") {
    place(Format::wheel, "rocm5.2/hello");
    run("mkdir site/rocm5.2/other; touch site/rocm5.2/other/other-1.tar.gz");
    const bool has_page = GENERATE(false, true);
    if (has_page)
        run(R"(cd site/*/hello; printf "<H1>Ours</H1><A\nHREF='%s' data-x='>'><b>it</b></A>" *.whl > index.html)");
    release_of("1.0", Format::wheel);
    CHECK_NOTHROW(run(pip_install() + "hello==0.5;" + pip_install() + "hello==1.0"));
    CHECK_THAT(read_file(dir / "site/rocm5.2/index.html"), Contains("other/"));
    if (has_page) CHECK_THAT(read_file(dir / "site/rocm5.2/hello/index.html"), Contains("<H1>Ours</H1>"));
    CHECK(changes().empty());
}

TEST_CASE("an attribute is removed from a page only if no link changes by that") {
    LinkPage page{R"(<a href="a.whl" old="x">a</a>)"};
    page.remove_attribute("old");
    CHECK(page.html() == R"(<a href="a.whl">a</a>)");
    const std::string stray = R"(<a href='a.whl old="x">a</a>)";
    page = LinkPage{stray};
    page.remove_attribute("old");
    CHECK(page.html() == stray);
}

TEST_CASE_METHOD(ForeignBench,
                 "an entry that names a folder or an impossible file stays, as one for a missing file does") {
    const std::string name = GENERATE(as<std::string>{}, std::string(300, 'x'), "./", "by-hash", "Packages/a.deb");
    CAPTURE(name);
    place(Format::deb);
    run(fmt::format(R"(cd site/*; printf 'Package: a\nVersion: 1\nFilename: {}\n' > Packages)", name));
    for (const char* version : {"1.0", "1.1"}) release_of(version, Format::deb);
    CHECK(run("sed -n 's/^Package: //p' site/*/Packages | sort | xargs") == "a hello hello\n");
}

}  // namespace slipway::test
