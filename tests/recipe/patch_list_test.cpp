#include "harness/project.hpp"

namespace slipway::test {
namespace {

Strings listed_patches(const Project& project) {
    Strings names;
    const Plan plan = project.plan();
    for (const PatchSpec& patch : std::get<SourceSpec>(plan.steps.front().work).patches) {
        names.push_back(fmt::format("{} -p{}", patch.name, patch.strip));
    }
    return names;
}

}  // namespace

TEST_CASE("patches come from names, patterns, series files and URLs, in order") {
    const Project project{R"(
name: p
build: {run: x}
source:
  path: .
  patches:
    - last/z.patch
    - glob/*.patch
    - {path: missing.patch, if: name == 'q'}
    - quilt/series
    - url: http://127.0.0.1:9/fix.diff?raw=1
)"};
    for (const char* name : {"last/z.patch", "glob/b.patch", "glob/A.patch", "quilt/one.diff", "quilt/two words.diff"})
        project.write(name, "");
    project.write("quilt/series", "\xEF\xBB\xBF# comment\r\ntwo words.diff -p0\r\n\r\none.diff  # why\r\n");
    CHECK(listed_patches(project) ==
          Strings{"z.patch -p1", "A.patch -p1", "b.patch -p1", "two words.diff -p0", "one.diff -p1", "fix.diff -p1"});
}

TEST_CASE("a misspelt patch, a pattern that matches nothing and a wrong series line are plan errors") {
    const Project project{
        "name: p\nsource:\n  path: .\n  patches:\n    - fix.pach\n    - none/*.patch\n    - series\n"};
    project.write("fix.patch", "");
    project.write("series", "fix.patch\ngone.patch\n");
    CHECK_THAT(project.refusal(), Contains("slipway.yaml:5:7: error: no patch matches 'fix.pach'") &&
                                      Contains("did you mean 'fix.patch'?") &&
                                      Contains("slipway.yaml:6:7: error: no patch matches 'none/*.patch'") &&
                                      Contains("series:2:1: error: no patch matches 'gone.patch'"));
}

TEST_CASE("a malformed SOURCE_DATE_EPOCH is refused") {
    const std::string epoch = GENERATE("yesterday", "-1", "4294967296");
    CHECK_THAT(Project{"name: p\nsource: {path: .}\n"}.refusal({.environment = {{"SOURCE_DATE_EPOCH", epoch}}}),
               Contains("not a time"));
}

}  // namespace slipway::test
