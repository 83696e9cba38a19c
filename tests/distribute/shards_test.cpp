#include "distribute/shards.hpp"

#include "harness/matrix_project.hpp"

namespace slipway::test {
namespace {

void run_shards(const Project& project, const std::string& flags = {}) {
    for (int i = 1; i <= 3; ++i)
        project.succeeds(fmt::format("release --shard {0}/3 --out s{0} --cache-dir .cache/{0} {1}", i, flags));
}

}  // namespace

TEST_CASE("shards hold every cell once, keep a build's cells together, and keep runners apart") {
    const Project project{
        "name: t\nmatrix: {test: [x, y], a: [1, 2, 3, 4, 5, 6, 7]}\nbuild: {run: 'echo ${{ matrix.a }}'}\nenvironment: "
        "{runner: \"${{ matrix.a > '5' && 'big' || 'small' }}\"}\n"};
    const Plan plan = project.plan();
    for (std::size_t count = 1; count <= 9; ++count) {
        Strings cells;
        std::size_t builds = 0;
        for (std::size_t index = 1; index <= count; ++index) {
            const Plan shard = only_shard(plan, {index, count});
            append(cells, cell_ids(shard));
            builds += count_steps(shard, "build");
            CHECK(shard.cells.empty() == (index > 7));
            for (const Cell& cell : shard.cells) CHECK((count == 1 || cell.runner == shard.cells[0].runner));
        }
        CHECK_THAT(cells, Catch::Matchers::UnorderedEquals(cell_ids(plan)));
        CHECK(builds == 7);
    }
    for (const char* text : {"0/3", "4/3", "3", "1/2/3", "a/b", "1/99999999"})
        CHECK_THAT(error_of([&] { parse_shard(text); }), Contains("write I/N"));
    project.edit("slipway.yaml", "matrix.a > '5'", "matrix.test == 'x'");
    CHECK_THAT(error_of([&] { cell_groups(project.plan()); }),
               Contains("share their work, but name different runners"));
}

TEST_CASE("shards are split by recorded durations, and merge refuses shards that were split in another way") {
    const MatrixProject project;
    project.write(".gitignore", ".cache\ndist\ns?\n*.json\n");
    Durations durations;
    for (const Step& step : project.plan().steps)
        durations[step.planned_id] =
            Seconds{step.kind() == StepKind::build && contains(step.cells.front(), "-b-") ? 900 : 1};
    project.write("durations.json", to_json_text(durations));
    project.succeeds("release --shard 1/2 --out s1 --durations durations.json");
    project.succeeds("release --shard 2/2 --out s2 --durations durations.json");
    CHECK(project.shell("cd s1; echo *.tar.gz; cd ../s2; echo *.tar.gz") == "b.tar.gz\na.tar.gz c.tar.gz d.tar.gz\n");
    project.succeeds("merge s1 s2");
    CHECK(parse_durations(read_file(project / "dist" / durations_file)).size() > 8);

    project.succeeds("release --shard 2/2 --out s3");
    CHECK_THAT(project.fails("merge s1 s3"), Contains("--durations"));
    CHECK_THAT(project.run("plan --durations slipway.yaml").err, Contains("give a copy of logs/durations.json"));
}

TEST_CASE("three merged shards are the release that one machine makes") {
    const MatrixProject project{"publish: {folder: published}\n"};
    run_shards(project);
    CHECK_FALSE(fs::exists(project / "published"));
    // As a trip through a CI system's artifacts does.
    project.shell("chmod -x s?/*.sh");
    CHECK_THAT(project.succeeds("merge s3 s1 s2"), Contains("tone-d-two  passed") && Contains("8 artifacts"));
    project.succeeds("publish");
    project.succeeds("release --out whole");
    CHECK(project.checksums("published") == project.checksums("whole"));
    CHECK(read_file(project / "dist/manifest.json") == read_file(project / "whole/manifest.json"));
    CHECK(project.shell(
              "test -x dist/tone-1.0.0-a-*.sh; cat dist/kept/docs/.page; grep -c '<testsuite ' dist/junit.xml") ==
          "hi\n8\n");
}

TEST_CASE("merge refuses shards that are missing, repeated, changed, or of another plan or commit") {
    const MatrixProject project;
    run_shards(project);
    CHECK_THAT(project.fails("merge s1 s3"), Contains("missing: 2/3"));
    CHECK_THAT(project.fails("merge s1 s2 s2 s3"), Contains("both shard 2"));
    project.succeeds("build --shard 3/4 --out other");
    CHECK_THAT(project.fails("merge s1 s2 other"), Contains("shards of 3 and of 4"));
    project.succeeds("build --shard 3/3 --out other --set extra=true");
    CHECK_THAT(project.fails("merge s1 s2 other"), Contains("different plans"));
    git_shell(project.path(), "echo '#' >>program; git commit -qam more");
    project.succeeds("build --shard 3/3 --out other");
    CHECK_THAT(project.fails("merge s1 s2 other"), Contains("the commit of the checkout is "));
    project.succeeds("build --only *-d-* --out other");
    CHECK_THAT(project.fails("merge s1 s2 other"), Contains("holds no finished shard"));
    CHECK_THAT(project.fails("verify --shard 3/3 --out other"), Contains("holds no build of shard 3/3"));
    project.shell("echo >>s3/d.tar.gz");
    CHECK_THAT(project.fails("merge s1 s2 s3"), Contains("d.tar.gz is missing or has changed"));
    CHECK_FALSE(fs::exists(project / "dist"));
}

TEST_CASE("a failed shard fails the merge, and shards can be built and verified apart") {
    const MatrixProject project;
    const std::string flags = "--set extra=((36#$TONE!=13)) --shard ";
    project.succeeds("build " + flags + "1/2 --out parts/1");
    project.fails("build " + flags + "2/2 --out parts/2");
    project.succeeds("verify " + flags + "1/2 --out parts/1");
    CHECK_THAT(project.fails("merge parts"),
               Contains("tone-a-one  passed") && Contains("tone-c-one  built") && Contains("FAILED tone-d-one"));
    CHECK_THAT(project.fails("publish --set extra=((36#$TONE!=13))"), Contains("d.tar.gz is missing"));
}

}  // namespace slipway::test
