#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "harness/sources.hpp"

namespace slipway::test {

TEST_CASE_METHOD(SourceBench, "a plain folder gives the same tree from any place, umask and time") {
    run("mkdir -p a/sub a/empty; echo 1 > a/sub/f; echo 2 > a/tool; chmod +x a/tool; ln -s sub/f a/link;"
        "cp -a a b; chmod -R go= b; touch -d 2011-01-01 b/tool");
    const SourceTree first = prepare({.path = dir / "a"});
    const mode_t before = ::umask(077);
    options.store = dir / "other";
    const SourceTree second = prepare({.path = dir / "b"});
    ::umask(before);

    CHECK(first.record.digest == second.record.digest);
    CHECK(first.record.commit.empty());
    CHECK(shell(second.path, "stat -c '%n %a %Y' . empty link sub/f tool") ==
          ". 755 946684800\nempty 755 946684800\nlink 777 946684800\nsub/f 644 946684800\ntool 755 946684800\n");
}

TEST_CASE_METHOD(SourceBench, "content, names, the execute bit and the epoch all change a folder's digest") {
    run("mkdir a; echo 1 > a/f");
    std::set<std::string> digests{prepare({.path = dir / "a", .epoch = 5}).record.digest};
    for (const char* change : {"true", "echo 2 > a/f", "chmod +x a/f", "mv a/f a/g", "ln -s g a/l", "ln -sf h a/l"}) {
        run(change);
        CHECK(digests.insert(prepare({.path = dir / "a"}).record.digest).second);
    }
}

TEST_CASE_METHOD(SourceBench, "the output folder and the cache are no part of the source") {
    run(GENERATE("mkdir a; echo 1 > a/f", "git init -q a; cd a; echo 1 > f; commit"));
    options = {.store = dir / "a/.cache/store",
               .scratch = dir / "a/.cache/tmp",
               .excluded = {dir / "a/out/dist", dir / "a/.cache"}};
    const SourceTree first = prepare({.path = dir / "a"});
    run("mkdir -p a/out/dist; echo x > a/out/dist/p.deb");
    const SourceTree second = prepare({.path = dir / "a"});
    CHECK(second.record.digest == first.record.digest);
    CHECK_FALSE(second.record.modified);
    CHECK(files_in(second.path) == "f");

    options.excluded = {dir / "a"};
    CHECK_THAT(refusal({.path = dir / "a"}), Contains("is also the output folder"));
}

TEST_CASE_METHOD(SourceBench, "a checkout is copied with its uncommitted changes and without what git ignores") {
    const std::string head = run(R"(git init -q a; cd a; echo '*.o' > .gitignore; mkdir d; touch kept.o gone d/f
        echo 1 > f; git add -f kept.o; commit; git tag -a v1.0 -m v1.0; commit
        git remote add origin https://user:secret@example.org/a.git
        echo 2 > f; touch new built.o; rm -r gone d; mkdir ../e; touch ../e/f; ln -s ../e d; git rev-parse HEAD)");
    const std::string before = run("find a -printf '%p %T@\\n' | sort");
    const SourceTree tree = prepare({.path = dir / "a"});
    CHECK(run("find a -printf '%p %T@\\n' | sort") == before);
    run("rm -rf a");

    CHECK(files_in(tree.path) == ".gitignore d f kept.o new");
    CHECK(read_file(tree.path / "f") == "2\n");
    CHECK(tree.record.modified);
    CHECK(tree.record.commit == trim(head));
    CHECK(tree.record.epoch == git_shell_time);
    CHECK(git_shell(tree.path, "git fsck --no-dangling; git describe") == "v1.0-1-g" + head.substr(0, 7) + "\n");
    CHECK_THAT(git_shell(tree.path, "git ls-files"), Contains("new"));
    CHECK(shell(tree.path, "grep -rl secret . || true").empty());
}

TEST_CASE_METHOD(SourceBench, "a shallow clone and a linked worktree stand alone too") {
    run("git init -q a; cd a; echo 1 > f; commit; echo 2 > f; commit; git tag v2");
    run(GENERATE("git clone -q --depth 1 file://$PWD/a b", "git -C a worktree add -q --detach ../b"));
    const SourceTree tree = prepare({.path = dir / "b"});
    run("rm -rf a b");
    copy_tree(tree.path, dir / "copy");
    CHECK(git_shell(dir / "copy", "git fsck; git diff-index --quiet HEAD; git describe --tags --dirty") == "v2\n");
}

TEST_CASE_METHOD(SourceBench, "a subfolder has its checkout's commit and ignore rules, unless it is itself ignored") {
    run("git init -q a; cd a; printf '*.o\\nvendor\\n' > .gitignore; mkdir sub vendor; touch {sub,vendor}/{f,f.o}; "
        "commit");
    const SourceTree sub = prepare({.path = dir / "a/sub"});
    CHECK(files_in(sub.path) == "f");
    CHECK(sub.record.epoch == git_shell_time);
    const SourceTree vendor = prepare({.path = dir / "a/vendor"});
    CHECK(files_in(vendor.path) == "f f.o");
    CHECK(vendor.record.commit.empty());
}

TEST_CASE_METHOD(SourceBench, "a checkout of another user is read whole, with its submodules and nested repositories") {
    run(R"(git init -q lib; (cd lib; touch lib.c; commit; git tag v3)
        git init -q a; cd a; git submodule -q add ../lib lib; commit; git tag v1
        git init -q nested; cd nested; echo '*.o' > .gitignore; touch n.c n.o; commit)");
    if (::geteuid() == 0) run("chown -R 1001:1001 a lib");
    const SourceTree tree = prepare({.path = dir / "a"});
    CHECK(files_in(tree.path) == ".gitmodules lib/lib.c nested/.gitignore nested/n.c");
    CHECK(git_shell(tree.path, "git describe --tags; git -C lib describe --tags") == "v1\nv3\n");
    CHECK(files_in(prepare({.git = dir / "a", .all_submodules = true}).path) == ".gitmodules lib/lib.c");
}

TEST_CASE_METHOD(SourceBench, "a missing folder and a broken checkout are errors") {
    CHECK_THAT(refusal({.path = dir / "a"}), Contains("does not exist"));
    run("mkdir a; echo 'gitdir: ../nowhere' > a/.git");
    CHECK_THAT(refusal({.path = dir / "a"}), Contains("git cannot read the checkout"));
}

}  // namespace slipway::test
