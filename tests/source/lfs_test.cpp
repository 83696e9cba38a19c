#include "harness/sources.hpp"

namespace slipway::test {
namespace {

struct LfsBench : SourceBench {
    LfsBench() {
        run(R"(git init -q up; cd up; git lfs install --local >&2; git lfs track '*.db' >&2
            seq 1000 >kernels.db; chmod +x kernels.db; mkdir docs; seq 5 >docs/manual.db; commit; git tag -a v1 -m v1)");
    }
};

}  // namespace

TEST_CASE_METHOD(LfsBench, "a git source has the content of its LFS files, also in a submodule") {
    run("git init -q top; cd top; git submodule -q add ../up up; commit");
    const fs::path tree = prepare({.git = dir / "top", .all_submodules = true}).path;
    CHECK(read_file(tree / "up/kernels.db") == read_file(dir / "up/kernels.db"));
    CHECK(git_shell(tree / "up", "stat -c %a kernels.db; git describe --dirty") == "755\nv1\n");
    CHECK(shell(tree, "grep -rl " + dir.path().string() + " . || true").empty());

    run("rm -r up/.git/lfs/objects");
    CHECK(read_file(prepare({.git = dir / "up", .epoch = 5}).path / "kernels.db") == read_file(dir / "up/kernels.db"));
}

TEST_CASE_METHOD(LfsBench, "an LFS file that cannot be had is an error, unless it is excluded") {
    run("rm $(find up/.git/lfs/objects -type f -size -2)");
    CHECK_THAT(refusal({.git = dir / "up"}), Contains("docs/manual.db is in Git LFS, and cannot be fetched"));
    CHECK(files_in(prepare({.git = dir / "up", .exclude = {"docs"}}).path) == ".gitattributes kernels.db");
}

TEST_CASE_METHOD(LfsBench, "a checkout that has only the pointers is refused") {
    run("git clone -q up clone");
    CHECK_THAT(refusal({.path = dir / "clone"}), Contains("is only a pointer of Git LFS") && Contains("git lfs pull"));
    CHECK_THAT(refusal({.path = dir / "clone/docs"}), Contains("manual.db is only a pointer"));
    CHECK(git_shell(prepare({.path = dir / "up"}).path, "wc -l <kernels.db; git describe --dirty") == "1000\nv1\n");
}

}  // namespace slipway::test
