#include "publish/repositories/retention.hpp"

#include "harness/project.hpp"
#include "publish/repository_bench.hpp"

namespace slipway::test {
namespace {

struct RetentionBench : RepositoryBench {
    RetentionBench() { keep(2); }

    void keep(std::size_t count) {
        for (RepositoryTarget& target : spec.repositories) target.keep = count;
    }

    void make(const std::string& version) {
        begin(version);
        for (const Format format : {Format::deb, Format::rpm, Format::wheel}) pack(format, "debian-12", "5.2");
    }

    void night(int day) {
        make(fmt::format("2.0.dev202501{:02}", day));
        release();
    }

    // The days of the nightlies in the output of a script.
    [[nodiscard]] std::string days(const std::string& script) const {
        return run("cd site; " + script + R"( | grep -oP 'dev202501\K\d\d' | sort -u | xargs)");
    }

    void expect_listed(const std::string& expected) const {
        CHECK(days("cat */Packages") == expected + "\n");
        CHECK(days("zcat debian*/$(grep -oh 'repodata/[^\"]*primary.xml.gz' */repodata/repomd.xml)") ==
              expected + "\n");
        CHECK(days("zcat debian*/$(grep -oh 'repodata/[^\"]*filelists.xml.gz' */repodata/repomd.xml)") ==
              expected + "\n");
        CHECK(days("cat */hello/index.html") == expected + "\n");
    }
};

}  // namespace

TEST_CASE_METHOD(RetentionBench, "old nightlies leave the index at once and the disk two days later; releases stay") {
    keep(0);
    make("1.0");
    release();
    make("2.0.dev3");
    release();
    for (const int day : {1, 2, 3}) night(day);
    keep(2);
    night(4);
    expect_listed("03 04");
    night(5);
    CHECK(days("find") == "01 02 03 04 05\n");
    night(6);
    CHECK(days("find") == "03 04 05 06\n");
    const std::string count = run("find site | wc -l");
    night(7);
    night(8);
    CHECK(run("find site | wc -l") == count);
    CHECK(changes().empty());
    expect_listed("07 08");
    CHECK_THAT(apt("apt-get -q update; apt-cache madison hello").out, Contains("| 1.0.0-") && Contains("~~dev3-"));
    CHECK_THAT(rpm_lists(), Contains("hello-1.0") && Contains("dev3") && Contains("dev20250108"));
    CHECK(run(pip_install() + "hello; venv/bin/hello") == "1.0 debian-12-rocm5.2\n");
}

TEST_CASE_METHOD(RetentionBench, "a reader of the last index finds all that it names, after any pause and any burst") {
    keep(1);
    for (const int day : {1, 2}) night(day);
    run("cp site/*/Release earlier");
    const std::string before = run("find site -name '*0102*'; ls -d site/*/repodata/*primary* | xargs ls -t | head -1");
    for (const char* time : {"202501202358", "202501202359", "202501210001", "202501212359"}) {
        make(std::string{"2.0.dev"} + time);
        release();
    }
    for (const std::string& file : words(before)) CHECK(fs::exists(dir / file));
    run("cp earlier site/*/Release");
    CHECK_THAT(apt("apt-get -q update; apt-get -q download hello; ls *0102*"), ExitedWithZero{});
}

TEST_CASE_METHOD(RetentionBench, "a nightly that is older than those kept is left out, and a dry run removes nothing") {
    for (const int day : {5, 6, 7}) night(day);
    std::string said;
    publishing.progress = [&](const std::string& line) { said += line; };
    night(1);
    CHECK_THAT(said, Contains("is left out"));
    CHECK(days("find") == "05 06 07\n");
    make("2.0.dev20250109");
    publishing.dry_run = true;
    CHECK_THAT(to_text(release(), true), Contains("to remove: debian-12-rocm5.2/hello_2.0.dev20250105"));
    CHECK(days("find") == "05 06 07\n");
}

TEST_CASE_METHOD(RetentionBench,
                 "a list of retired files cannot have a current file, or one outside the folder, deleted") {
    night(1);
    run("cd site/debian*; echo 20200101 $(ls *.deb) >> slipway-retired.txt");
    night(5);
    expect_listed("01 05");
    CHECK(run("ls site/*/*.deb | wc -l") == "2\n");
    run("touch site/precious; cd site/debian*; echo 20200101 ../precious >> slipway-retired.txt");
    make("2.0.dev20250109");
    CHECK_THAT(release_refusal(), Contains("slipway-retired.txt is damaged"));
    CHECK(fs::exists(dir / "site/precious"));
}

TEST_CASE_METHOD(RetentionBench, "a folder in the list of retired files stays, and stops no publish") {
    night(1);
    run("cd site/debian*; mkdir notes; touch notes/a; echo 20200101 notes >> slipway-retired.txt");
    night(5);
    expect_listed("01 05");
    CHECK(run("ls site/*/notes") == "a\n");
}

TEST_CASE("only the recipe's own nightlies expire, and none that a package which stays needs") {
    std::vector<ListedPackage> listed{{"app", "app", "1~~dev20250101-1", {{"lib", "1:2~~dev20250101-1"}}},
                                      {"theirs-1", "theirs", "1.dev20250101"},
                                      {"theirs-2", "theirs", "1.dev20250102"},
                                      {"no-date", "lib", "1.dev20251301"}};
    for (const std::string& day : words("01 02 03")) {
        listed.push_back({"lib-" + day, "lib", "2~~dev202501" + day, {{"base", "3~~dev202501" + day}}});
        listed.push_back({"base-" + day, "base", "3~~dev202501" + day});
    }
    CHECK(expired_nightlies(listed, {"lib", "base"}, 1) == Strings{"lib-02", "base-02"});
}

TEST_CASE("a release is no nightly, whatever its revision or its local version says") {
    for (const std::string& version :
         words("1.4.dev20250101 1.4.dev20250101+rocm.5.2 2:1.4.0~~dev20250101-1+debian.12 "
               "1.4.0+post1~~dev20250101-1 1.4.post1.dev202501010000 1.4.dev20250101.60200-98 1.4-1.4.0~~dev20250101"))
        CHECK(nightly_stamp(version) == 202501010000);
    for (const std::string& version : words("1.4+torch.dev20250101 1.4.0-1+rocm7.dev20250101 1.4.0-1.dev20250101 "
                                            "1.4libudev20250101 dev20250101 1.4.dev3"))
        CHECK(nightly_stamp(version) == 0);
}

TEST_CASE("a recipe gives a repository its retention and its origin") {
    const Project project{
        "name: tool\nversion: 1\nenvironment: {distro: debian-12}\nbuild: {run: 'true'}\npackages: {deb: {}}\n"
        "publish: {apt: {folder: apt, keep: 7, origin: Acme}}\n"};
    const RepositoryTarget target = project.plan().publish.repositories.at(0);
    CHECK(target.keep == 7);
    CHECK(target.origin == "Acme");
    project.edit("slipway.yaml", "keep: 7", "keep: 0");
    CHECK_THAT(project.refusal(), Contains("at least 1"));
}

}  // namespace slipway::test
