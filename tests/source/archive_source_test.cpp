#include "harness/sources.hpp"

namespace slipway::test {
namespace {

struct ArchiveBench : SourceBench {
    [[nodiscard]] SourceSpec archive(const std::string& name) const {
        return {.url = "file://" + (dir / name).string(), .sha256 = sha256_of_file(dir / name)};
    }
};

}  // namespace

TEST_CASE_METHOD(ArchiveBench, "a tarball loses its top folder, is dated by its newest entry, and is fetched once") {
    run("mkdir -p p-1/src; cd p-1; echo 1 > src/größe.c; ln src/größe.c same; ln -s same link; touch run; chmod 4700 "
        "run;"
        "find . -exec touch -hd @1500000000 {} +; touch -d @1600000000 run; cd ..; tar --format=pax -czf p.tgz ./p-1");
    SourceSpec spec = archive("p.tgz");
    const SourceTree tree = prepare(spec);
    CHECK(files_in(tree.path) == "link run same src/größe.c");
    CHECK(shell(tree.path, "stat -c '%a %Y' run; cat link") == "755 1600000000\n1\n");
    CHECK(tree.record.epoch == 1'600'000'000);
    run("rm p.tgz");
    spec.epoch = 7;
    CHECK(prepare(spec).record.epoch == 7);
}

TEST_CASE_METHOD(ArchiveBench, "a zip with several top entries is kept as it is") {
    run("git init -q p; cd p; mkdir d; touch d/é f; commit; git archive -o ../p.zip HEAD");
    CHECK(files_in(prepare(archive("p.zip")).path) == "d/é f");
}

TEST_CASE_METHOD(ArchiveBench, "a wrong checksum, a missing file and a file that is no archive are refused") {
    run("echo '<html>' > page");
    SourceSpec spec = archive("page");
    spec.sha256 = std::string(64, '0');
    CHECK_THAT(refusal(spec), Contains(sha256_of("<html>\n")) && Contains("update `sha256`"));
    spec.url += ".gone";
    CHECK_THAT(refusal(spec), Contains("cannot download"));
    CHECK_THAT(refusal(archive("page")), Contains("cannot unpack"));
}

TEST_CASE_METHOD(ArchiveBench, "no entry of an archive can write outside the tree") {
    run("mkdir outside; echo x > f; ln f hard; ln -s $PWD/outside link");
    run(GENERATE("tar -Pcf bad.tar --transform 's,^,../../../../outside/,' f",
                 "tar -Pcf bad.tar --transform \"s,^,$PWD/outside/,\" f",
                 "tar -cf bad.tar link; tar -rf bad.tar --transform 's,^,link/,' f",
                 "tar -Pcf bad.tar --transform 's,^f$,../../../../f,RS' f hard"));
    CHECK_THAT(refusal(archive("bad.tar")), Contains("cannot unpack"));
    CHECK(fs::is_empty(dir / "outside"));
    CHECK(fs::is_empty(options.scratch));
}

}  // namespace slipway::test
