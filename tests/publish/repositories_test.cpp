#include "harness/keyring.hpp"
#include "publish/repository_bench.hpp"
#include "support/web/markup.hpp"

namespace slipway::test {

TEST_CASE_METHOD(RepositoryBench, "apt reads a signed repository that has kept the earlier release") {
    const Keyring keyring;
    spec.signing_key = Keyring::name;
    release_of("1.0", Format::deb);
    run("cp site/*/InRelease earlier");
    release_of("1.1", Format::deb);
    CHECK(changes().empty());
    const ProcessResult result = apt("apt-get -q update; apt-cache madison hello; apt-get -q download hello");
    CAPTURE(result.err);
    CHECK(result.err.empty());
    CHECK_THAT(result.out, Contains("hello | 1.1.0-") && Contains("hello | 1.0.0-"));
    CHECK(run("cmp apt/*.deb dist/*.deb").empty());

    SECTION("a reader who got the earlier InRelease still finds what it names") {
        run("cp earlier site/*/InRelease");
        CHECK(
            apt("rm -r var/lib/apt/lists/1* *.deb; apt-get -q update; apt-get -q download hello; ls hello_1.0*").ok());
        CHECK(changes() == "debian-12-rocm5.2/InRelease");
    }
    SECTION("an update without a signature is refused") {
        spec.signing_key.clear();
        CHECK_THAT(release_refusal(), Contains("is signed, and this release is not"));
    }
}

TEST_CASE_METHOD(RepositoryBench, "the rpm index says what createrepo_c would say") {
    release_of("1.0rc1", Format::rpm);
    begin("1.0");
    pack(Format::rpm, "debian-12", "5.2",
         words(
             "--depends a>=1 --recommends b --suggests c --provides d=2 --conflicts e --replaces f<1 --pre-depends g"));
    release();
    CHECK(changes().empty());
    // mergerepo_c reads an index and writes it out again in its own layout. Times and sizes of no meaning are cut.
    run(R"(mkdir theirs; cp site/*/*.rpm theirs; createrepo_c -q theirs; cp -r site/debian* ours
        for side in ours theirs; do
            mergerepo_c --all --omit-baseurl --compress-type gz --repo $side -o $side.merged >&2
            zcat $side.merged/repodata/*{primary,filelists}.xml.gz | grep -vE '<time|buildhost' | sed 's/ archive="[0-9]*"//' | sort > $side.txt
        done)");
    CHECK_THAT(read_file(dir / "ours.txt"),
               Contains("ver=\"1.0.0~rc1\"") && Contains("/opt/hello/bin/hello") && Contains("<rpm:suggests>"));
    CHECK(run("diff ours.txt theirs.txt || true").empty());
}

TEST_CASE_METHOD(RepositoryBench, "pip installs and upgrades from the index, and refuses a changed wheel") {
    const std::string pip = pip_install();
    release_of("1.0", Format::wheel);
    CHECK(run(pip + "hello; venv/bin/hello") == "1.0 debian-12-rocm5.2\n");
    release_of("1.1", Format::wheel);
    CHECK(changes().empty());
    CHECK(run(pip + "-U Hello; venv/bin/hello") == "1.1 debian-12-rocm5.2\n");
    CHECK_THAT(run("for f in site/*/hello/hello-1.0*.whl; do echo >> $f; done; " + pip + "hello==1.0 2>&1 || true"),
               Contains("DO NOT MATCH THE HASHES"));
}

TEST_CASE_METHOD(RepositoryBench, "releases that are published at once all reach the index, each in its own folders") {
    release_at_once({"1.0", "1.1", "1.2"}, [&] {
        pack(Format::deb, "debian-12");
        pack(Format::deb, "debian-13", "5.7");
    });
    CHECK(run("grep -c ^Package: site/*/Packages") == "site/debian-12/Packages:3\nsite/debian-13-rocm5.7/Packages:3\n");
}

TEST_CASE_METHOD(RepositoryBench, "a new apt repository has an origin, and an old one keeps having none") {
    release_of("1.0", Format::deb);
    CHECK_THAT(apt("apt-get -q update; apt-cache policy").out, Contains("o=hello"));
    run("sed -i /^Origin/d site/*/Release; rm -r apt");
    REQUIRE(apt("apt-get -q update").ok());
    release_of("1.1", Format::deb);
    CHECK_THAT(apt("apt-get -q update"), ExitedWithZero{});
    CHECK_THAT(run("cat site/*/Release"), !Contains("Origin"));
}

TEST_CASE_METHOD(RepositoryBench, "pip installs a project by any spelling of its name") {
    begin("1.0");
    spec.platforms["cell"] = {"debian-12", "5.2"};
    run(fmt::format("mkdir tree; touch tree/a; {} pack tree --name my_tool --version 1.0 --format wheel --out packed",
                    shell_quote(SLIPWAY_BINARY)));
    add(fs::directory_iterator{dir / "packed"} -> path(), Format::wheel, "cell");
    release();
    CHECK_THAT(run(pip_install() + "My-Tool 2>&1; ls venv/lib/*/site-packages"), Contains("my_tool-1.0"));
}

TEST_CASE_METHOD(RepositoryBench, "odd bytes and fields in a package leave every index readable") {
    begin("1.0");
    spec.platforms["cell"] = {"debian-12", "5.2"};
    run(R"(mkdir -p deb/DEBIAN
        printf 'Package: odd\nVersion: 1\nArchitecture: all\nMaintainer: Ren\351\nDescription: x\nSize: 3\nSHA256: 00\nMD5sum: 00\nFilename: ../x\n' > deb/DEBIAN/control
        dpkg-deb --nocheck -b deb odd.deb 2>&1
        printf '%%define _invalid_encoding_terminates_build 0\nName: odd\nVersion: 1\nRelease: 1\nSummary: caf\351 \357\277\276\nLicense: MIT\nBuildArch: noarch\n%%description\n]]>\n%%install\nmkdir %%{buildroot}/bin; touch %%{buildroot}/bin/caf\351\n%%files\n/bin/*\n' > odd.spec
        rpmbuild -bb --quiet -D "_topdir $PWD/top" odd.spec 2>&1; mv top/RPMS/*/*.rpm odd.rpm)");
    add(dir / "odd.deb", Format::deb, "cell");
    add(dir / "odd.rpm", Format::rpm, "cell");
    release();
    CHECK_THAT(apt("apt-get -q update; apt-get -q download odd"), ExitedWithZero{});
    CHECK_THAT(run("iconv -f UTF-8 -t UTF-8 site/*/Packages"), Contains("René"));
    CHECK(rpm_lists() == "odd.rpm\n/bin/café\n");
}

TEST_CASE_METHOD(RepositoryBench, "apt and pip take the lines that a publish prints for users") {
    begin("1.0");
    pack(Format::deb);
    pack(Format::wheel);
    const std::string said = to_text(release(), false);
    const std::string top = "file://" + (dir / "site/").string();
    const std::string source = first_between(said, "  deb [trusted=yes] " + top, "\n");
    CHECK_THAT(apt("apt-get -q update; apt-get -q download hello", source), ExitedWithZero{});
    CHECK(run(pip_install() + first_between(said, "  pip install ", "\n") + "; venv/bin/hello") ==
          "1.0 debian-12-rocmnone\n");
}

}  // namespace slipway::test
