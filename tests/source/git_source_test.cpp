#include "harness/sources.hpp"
#include "support/parallel.hpp"

namespace slipway::test {
namespace {

struct GitBench : SourceBench {
    GitBench() {
        run(R"(git init -q up; cd up
            echo tagged > f; commit; git tag -a v1.0 -m v1.0
            git checkout -q -b topic; echo topic > f; commit
            git checkout -q --detach; echo pull > f; commit; git update-ref refs/pull/7/head HEAD
            git checkout -q main; echo middle > f; commit; echo main > f; commit)");
    }

    [[nodiscard]] SourceSpec at(const std::string& ref) const { return {.git = dir / "up", .ref = ref}; }
    [[nodiscard]] std::string content_at(const std::string& ref) const {
        return trim(read_file(prepare(at(ref)).path / "f"));
    }
};

}  // namespace

TEST_CASE_METHOD(GitBench, "any kind of ref can be built") {
    const std::string middle = trim(run("git -C up rev-parse main~1"));
    CHECK(content_at(middle.substr(0, 8)) == "middle");
    CHECK(content_at(middle) == "middle");
    CHECK(content_at("") == "main");
    CHECK(content_at("topic") == "topic");
    CHECK(content_at("v1.0") == "tagged");
    CHECK(content_at("refs/pull/7/head") == "pull");
    CHECK(prepare({.git = "file://" + (dir / "up").string()}).record.digest == prepare(at("main")).record.digest);
}

TEST_CASE_METHOD(GitBench, "refs and tags are resolved on every build") {
    const SourceTree first = prepare(at("main"));
    CHECK(prepare(at("main")).path == first.path);
    run("git -C up tag -a v2.0 -m v2.0");
    CHECK(git_shell(prepare(at("main")).path, "git describe") == "v2.0\n");
    run("git -C up tag -d v2.0");
    CHECK(prepare(at("main")).record.digest == first.record.digest);
    run("cd up; git reset -q --hard v1.0; echo forced > f; commit");
    CHECK(content_at("main") == "forced");
}

TEST_CASE_METHOD(GitBench, "a pinned commit builds from the cache when the remote is gone") {
    const std::string commit = trim(run("git -C up rev-parse topic"));
    CHECK(content_at(commit) == "topic");
    run("rm -rf up");
    CHECK(content_at(commit) == "topic");
    CHECK_THAT(refusal(at("topic")), Contains("cannot read the git repository"));
}

TEST_CASE_METHOD(GitBench, "an unknown ref is an error with a suggestion, and never an option for git") {
    CHECK_THAT(refusal(at("topik")), Contains("no branch, tag or commit 'topik'") && Contains("'topic'"));
    CHECK_THAT(refusal(at("--upload-pack=false")), Contains("no branch, tag or commit"));
    CHECK_THAT(refusal(at(std::string(40, 'a'))), Contains("push the commit"));
}

TEST_CASE_METHOD(GitBench, "the user's git settings do not reach the tree") {
    run(R"(mkdir -p home/hooks; printf '#!/bin/sh\ntouch %s/hooked\n' "$PWD" > home/hooks/reference-transaction
        chmod +x home/hooks/*; echo '* text eol=crlf' > home/attributes
        printf '[core]\nautocrlf=true\nhooksPath=%s\nattributesFile=%s\n' $PWD/home/{hooks,attributes} > home/.gitconfig)");
    const ScopedVariable home{"HOME", dir / "home"};
    const ScopedVariable elsewhere{"GIT_DIR", dir / "nowhere"};
    CHECK(read_file(prepare(at("main")).path / "f") == "main\n");
    CHECK_FALSE(fs::exists(dir / "hooked"));
}

TEST_CASE_METHOD(GitBench, "all or some submodules are fetched") {
    run(R"(for name in deep one two; do git init -q $name; (cd $name; touch $name.c; commit); done
        (cd one; git submodule -q add ../deep deep; commit)
        cd up; git submodule -q add ../one ext/one; git submodule -q add "$PWD/../two" two; commit
        cd ../two; touch later.c; commit)");
    SourceSpec spec = at("main");
    CHECK(files_in(prepare(spec).path) == ".gitmodules f");
    spec.submodules = {"two/"};
    CHECK(files_in(prepare(spec).path) == ".gitmodules f two/two.c");
    spec.submodules = {"tow"};
    CHECK_THAT(refusal(spec), Contains("no submodule 'tow'"));
    spec.submodules = {};
    spec.all_submodules = true;
    const fs::path tree = prepare(spec).path;
    CHECK(files_in(tree) == ".gitmodules ext/one/.gitmodules ext/one/deep/deep.c ext/one/one.c f two/two.c");
    CHECK(git_shell(tree, "git status --porcelain").empty());
}

TEST_CASE_METHOD(GitBench, "submodules look as they do in a checkout") {
    run(R"(for name in deep one; do git init -q $name; (cd $name; touch $name.c; commit; git tag -a v1 -m v1); done
        (cd one; git submodule -q add ../deep deep; commit)
        (cd up; git submodule -q add --name lib.one ../one 'ext/o ne'; commit)
        git clone -q --recurse-submodules up clone)");
    const std::string look = R"(git submodule status --recursive; git submodule update --init --recursive
        git submodule -q foreach --recursive 'cat .git; git describe --dirty'; git status --porcelain)";
    const std::string expected = git_shell(dir / "clone", look);
    for (const SourceSpec& spec : {SourceSpec{.git = dir / "up", .all_submodules = true}, {.path = dir / "clone"}}) {
        const TempDir copy;
        copy_tree(prepare(spec).path, copy / "moved");
        CHECK(git_shell(copy / "moved", look) == expected);
        CHECK(shell(copy.path(), "grep -rl " + dir.path().string() + " . || true").empty());
    }
}

TEST_CASE_METHOD(GitBench, "a password in the URL is in no message") {
    const std::string message = refusal({.git = "http://user:hunter2@127.0.0.1:9/a.git"});
    CHECK_THAT(message, Contains("http://127.0.0.1:9/a.git") && !Contains("hunter2"));
}

TEST_CASE_METHOD(GitBench, "runs that share a store get the same tree, even after a killed fetch") {
    prepare(at("v1.0"));
    run("cd cache/store/git/*/; touch packed-refs.lock refs/tags/v2.0.lock; git -C $OLDPWD/up tag v2.0");
    std::vector<fs::path> trees(4);
    parallel_for(trees.size(), 4, [&](std::size_t i) { trees[i] = prepare(at("main")).path; });
    CHECK(std::ranges::count(trees, trees[0]) == 4);
    CHECK(read_file(trees[0] / "f") == "main\n");
}

}  // namespace slipway::test
