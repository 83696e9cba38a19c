#include "remote/checkout.hpp"

#include "harness/sources.hpp"

namespace slipway::test {

TEST_CASE_METHOD(SourceBench, "the nearest tag is the highest version on the nearest tagged commit") {
    CHECK_FALSE(nearest_tag(dir.path()));
    run("git init -q; commit; git tag nightly");
    CHECK_FALSE(nearest_tag(dir.path()));
    run("git tag -a v1.0.0-rc1 -m rc; git tag v1.0.0");
    CHECK(default_tag(dir.path()) == "v1.0.0");
    run("commit; commit; git tag latest");
    const NearestTag nearest = nearest_tag(dir.path()).value_or(NearestTag{});
    CHECK(nearest.tag == "v1.0.0");
    CHECK(nearest.distance == 2);
    CHECK(default_tag(dir.path()).empty());
    const ScopedVariable ref{"GITHUB_REF", "refs/tags/v2"};
    CHECK(default_tag(dir.path()) == "v2");
}

TEST_CASE_METHOD(SourceBench, "a run of Actions for a branch has no tag, even if its commit has") {
    run("git init -q; commit; git tag v1.0");
    const ScopedVariable branch{"GITHUB_REF", "refs/heads/main"};
    CHECK(default_tag(dir.path()).empty());
}

TEST_CASE_METHOD(SourceBench, "the repository comes from Actions, else from origin") {
    CHECK(default_repository(dir.path()).empty());
    const std::string url =
        GENERATE("git@example.org:me/tool.git", "https://u:p@example.org/me/tool/", "ssh://git@example.org:22/me/tool");
    const std::string head = trim(run("git init -q; commit; git remote add origin " + url + "; git rev-parse HEAD"));
    CHECK(default_repository(dir.path()) == "me/tool");
    CHECK(commit_in_repository(dir.path(), "Me/Tool") == head);
    CHECK(commit_in_repository(dir.path(), "me/wheels").empty());
    const ScopedVariable actions{"GITHUB_REPOSITORY", "ci/tool"};
    CHECK(default_repository(dir.path()) == "ci/tool");
}

}  // namespace slipway::test
