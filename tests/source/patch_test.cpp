#include "harness/sources.hpp"

namespace slipway::test {
namespace {

struct PatchBench : SourceBench {
    [[nodiscard]] SourceSpec patched(int strip = 1) const {
        return {.path = dir / "src", .patches = {{.name = "fix.patch", .path = dir / "fix.patch", .strip = strip}}};
    }
};

}  // namespace

TEST_CASE_METHOD(PatchBench,
                 "a git patch renames, changes modes and binaries, and leaves HEAD and the checkout alone") {
    const std::string head = run(R"(git init -q src; cd src; seq 20 > old; touch tool; commit
        git mv old new; chmod +x tool; printf '\0\1' > blob; commit; git format-patch -1 --stdout > ../fix.patch
        git reset -q --hard HEAD~1; git rev-parse HEAD)");
    const SourceTree tree = prepare(patched());
    CHECK(files_in(tree.path) == "blob new tool");
    CHECK(shell(tree.path, "stat -c '%a %Y' tool") == "755 1700000000\n");
    CHECK(run("git -C src status --porcelain").empty());

    options.store = dir / "empty";
    const SourceTree again = prepare(patched());
    CHECK(again.record.digest == tree.record.digest);
    CHECK(again.record.epoch == git_shell_time);
    CHECK(git_shell(again.path, "git rev-parse HEAD") == head);
    CHECK(again.record.patches.at(0).second == sha256_of_file(dir / "fix.patch"));
}

TEST_CASE_METHOD(PatchBench, "a patch is applied when the cache lies inside another repository") {
    run(R"(git init -q; mkdir src; echo old > src/f; commit; echo new > src/f
        git diff --relative=src > fix.patch; git checkout -q src)");
    CHECK(read_file(prepare(patched()).path / "f") == "new\n");
}

TEST_CASE_METHOD(PatchBench, "plain diffs apply by URL, after moved lines, and without context") {
    const std::string context = GENERATE("3", "0");
    run("mkdir p.orig; seq 20 > p.orig/f; cp -r p.orig p; sed -i '10a added' p/f; echo 1 > p/g; cp -r p.orig src;"
        "(echo 'Description: quilt'; diff -rN -U" +
        context + " p.orig p || true) > fix.patch");
    if (context == "3") run("sed -i '1i moved' src/f p/f");
    const SourceTree tree =
        prepare({.path = dir / "src", .patches = {{.name = "fix", .url = "file://" + (dir / "fix.patch").string()}}});
    CHECK(read_file(tree.path / "f") == read_file(dir / "p/f"));
    CHECK(files_in(tree.path) == "f g");
}

TEST_CASE_METHOD(PatchBench, "a hunk whose outer context changed fails instead of landing in a similar function") {
    run(R"(mkdir a; { seq 10; for name in first second; do printf 'int %s()\n{\n  lock();\n  work(1);\n  unlock();\n}\n// %s\n' $name $name; done; } > a/f.c
        cp -r a b; sed -i '1s/1/one/; 21s/1/2/' b/f.c; diff -ru a b > fix.patch || true
        cp -r a src; sed -i 's/second()/second(void)/' src/f.c
        cp -r src fuzzy; patch -s -d fuzzy -p1 < fix.patch)");
    CHECK_THAT(refusal(patched()), Contains("the patch fix.patch does not apply: f.c: hunk 2 (@@ -18,7 +18,7 @@)"));
}

TEST_CASE_METHOD(PatchBench, "a patch that cannot be applied whole says why") {
    run("mkdir a b; echo old > a/f; echo new > b/f; cp -r a src; diff -ru a b > fix.patch || true");
    SECTION("already applied") {
        run("cp b/f src/f");
        CHECK_THAT(refusal(patched()), Contains("already has this change"));
    }
    SECTION("wrong strip") { CHECK_THAT(refusal(patched(0)), Contains("`strip: 1`")); }
    SECTION("missing file") {
        run("rm src/f");
        CHECK_THAT(refusal(patched()), Contains("f: No such file"));
    }
    SECTION("no diff") {
        run(GENERATE("echo '<html>' > fix.patch", ": > fix.patch"));
        CHECK_THAT(refusal(patched()), Contains("must be a unified diff"));
    }
    SECTION("binary change left out") {
        run("printf '\\0a' > a/blob; printf '\\0b' > b/blob; diff -ru a b > fix.patch || true");
        CHECK_THAT(refusal(patched()), Contains("git diff --binary"));
    }
    SECTION("a hunk without a file") {
        run("diff a/f b/f > fix.patch || true");
        CHECK_THAT(refusal(patched()), Contains("follows no file's name"));
    }
    SECTION("a hunk after a blank line, which quilt would drop without a word") {
        run("seq 30 > a/f; sed '2d; 28d' a/f > b/f; diff -u a/f b/f | sed '4,$s/^@@/\\n@@/' > fix.patch || true");
        CHECK_THAT(refusal(patched()), Contains("follows no file's name"));
    }
    SECTION("path outside the tree") {
        run(R"(printf -- '--- /dev/null\n+++ b/../../../../escaped\n@@ -0,0 +1 @@\n+x\n' > fix.patch)");
        CHECK_THAT(refusal(patched()), Contains("invalid path"));
    }
    SECTION("missing patch") {
        run("rm fix.patch");
        CHECK_THAT(refusal(patched()), Contains("fix.patch does not exist"));
    }
}

}  // namespace slipway::test
