#include "harness/keyring.hpp"
#include "harness/servers.hpp"
#include "publish/release_bench.hpp"
#include "support/parallel.hpp"

namespace slipway::test {
namespace {

struct RepositoryBench : ReleaseBench {
    FileServer server{dir / "site"};

    RepositoryBench() {
        for (const Format format : {Format::deb, Format::rpm, Format::wheel})
            spec.repositories.push_back({format, {dir / "site"}});
    }

    void release_of(const std::string& version, Format format) {
        begin(version);
        pack(format, "debian-12", "5.2");
        release();
    }

    // With the machine's apt, on state of its own.
    [[nodiscard]] ProcessResult apt(const std::string& script) const {
        const fs::path root = dir / "apt";
        for (const char* folder : {"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial",
                                   "var/cache/apt/archives/partial"}) {
            fs::create_directories(root / folder);
        }
        write_file(root / "etc/apt/sources.list",
                   fmt::format("deb [signed-by={}] {} debian-12-rocm5.2/\n",
                               (dir / "site/debian-12-rocm5.2/key.asc").string(), server.url()));
        write_file(root / "config",
                   fmt::format("Dir \"{}\";\nAPT::Sandbox::User \"root\";\nAPT::Update::Error-Mode \"any\";\n",
                               root.string()));
        return run_process({.argv = {"bash", "-ec", script},
                            .env = {{"APT_CONFIG", root / "config"}, {"LC_ALL", "C"}},
                            .folder = root});
    }
};

}  // namespace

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
    release_of("1.0", Format::rpm);
    CHECK(changes().empty());
    // mergerepo_c reads an index and writes it out again in its own layout. Times and sizes of no meaning are cut.
    run(R"(mkdir theirs; cp site/*/*.rpm theirs; createrepo_c -q theirs; cp -r site/debian* ours
        for side in ours theirs; do
            mergerepo_c --all --omit-baseurl --compress-type gz --repo $side -o $side.merged >&2
            zcat $side.merged/repodata/*{primary,filelists}.xml.gz | grep -vE '<time|buildhost' | sed 's/ archive="[0-9]*"//' | sort > $side.txt
        done)");
    CHECK_THAT(read_file(dir / "ours.txt"), Contains("ver=\"1.0.0~rc1\"") && Contains("/opt/hello/bin/hello"));
    CHECK(run("diff ours.txt theirs.txt || true").empty());
}

TEST_CASE_METHOD(RepositoryBench, "pip installs and upgrades from the index, and refuses a changed wheel") {
    const std::string pip = fmt::format(
        "python3 -m pip --python venv/bin/python --isolated -q install --disable-pip-version-check --no-cache-dir -i "
        "{}/rocm5.2/ ",
        server.url());
    release_of("1.0", Format::wheel);
    CHECK(run("python3 -m venv --without-pip venv; " + pip + "hello; venv/bin/hello") == "1.0 debian-12-rocm5.2\n");
    release_of("1.1", Format::wheel);
    CHECK(changes().empty());
    CHECK(run(pip + "-U Hello; venv/bin/hello") == "1.1 debian-12-rocm5.2\n");
    CHECK_THAT(run("for f in site/*/hello/hello-1.0*.whl; do echo >> $f; done; " + pip + "hello==1.0 2>&1 || true"),
               Contains("DO NOT MATCH THE HASHES"));
}

TEST_CASE_METHOD(RepositoryBench, "releases that are published at once all reach the index, each in its own folders") {
    std::vector<std::pair<PublishSpec, std::vector<Artifact>>> releases;
    for (const std::string version : {"1.0", "1.1", "1.2"}) {
        out = dir / version;
        begin(version);
        pack(Format::deb, "debian-12");
        pack(Format::deb, "debian-13", "5.7");
        releases.emplace_back(spec, manifest.artifacts);
    }
    parallel_for(3, 3, [&](std::size_t i) {
        const fs::path folder = dir / releases[i].first.version;
        publish({{releases[i].first, releases[i].second, read_manifest(folder).value(), folder}}, {});
    });
    CHECK(run("grep -c ^Package: site/*/Packages") == "site/debian-12/Packages:3\nsite/debian-13-rocm5.7/Packages:3\n");
}

}  // namespace slipway::test
