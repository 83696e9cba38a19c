#include "harness/run_summary.hpp"

namespace slipway::test {
namespace {

// A build tree of 4 MB and more, and an artifact of 0.3 MB.
const std::string nightly_recipe = R"(
name: t
version: 1.0.0
inputs: {night: 1, check: 'true'}
build:
  run: |
    head -c 4M /dev/urandom >$BUILD_DIR/objects
    mkdir -p $DESTDIR$PREFIX; seq ${{ inputs.night }} 50000 >$DESTDIR$PREFIX/data
checks: [{run: 'test -s $BUILD_DIR/objects; ${{ inputs.check }}'}]
packages: {archive: {file: t.tar}}
)";

std::uint64_t cache_megabytes(const Project& project) {
    return parse_number(words(project.shell("du -sm .cache")).front()).value();
}

}  // namespace

TEST_CASE("the cache stays under its limit, and build trees go before artifacts") {
    const Project project{nightly_recipe};
    project.succeeds("build");
    const std::uint64_t limit = cache_megabytes(project) * 2 + 4;
    const Variables env{{"SLIPWAY_CACHE_MAX_SIZE", fmt::format("{}M", limit)}};
    for (int night = 1; night <= 9; ++night) {
        project.succeeds(fmt::format("build --set night={}", night), env);
        CHECK(cache_megabytes(project) <= limit);
    }
    CHECK(RunSummary{project, "build --set night=1", env}.ran.empty());
    CHECK(RunSummary{project, "build --set night=9 --set check=:", env}.ran == Strings{"checks"});
    CHECK(has(RunSummary{project, "build --set night=1 --set check=:", env}.ran, "build"));

    // Also while a tree that is larger than the limit is in use.
    project.succeeds("build --set night=10", {{"SLIPWAY_CACHE_MAX_SIZE", "4M"}});
    CHECK(RunSummary{project, "build --set night=2", env}.ran.empty());
}

TEST_CASE("a run that needs more than the limit succeeds, and says so") {
    const Project project{nightly_recipe};
    CHECK_THAT(project.succeeds("build", {{"SLIPWAY_CACHE_MAX_SIZE", "100K"}}),
               Contains("raise SLIPWAY_CACHE_MAX_SIZE"));
    CHECK(cache_megabytes(project) <= 2);
    for (int again = 0; again < 2; ++again)
        CHECK(RunSummary{project, "build", {{"SLIPWAY_CACHE_MAX_SIZE", "100K"}}}.ran.empty());
    const ProcessResult refused = project.run("build", {{"SLIPWAY_CACHE_MAX_SIZE", "plenty"}});
    CHECK(refused.exit_code == 2);
    CHECK_THAT(refused.err, Contains("SLIPWAY_CACHE_MAX_SIZE"));
}

}  // namespace slipway::test
