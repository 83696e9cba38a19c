// The judges are `git am` and quilt.
#include "harness/project.hpp"
#include "harness/property.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

const std::string tree_listing =
    R"(find . \( -name .git -o -name .pc \) -prune -o -type l -printf '%P -> %l\n' -o -type f -printf '%P %m ' -exec md5sum {} \; |
       sed -E 's/ 6[0-7]{2} / plain /; s/ 7[0-7]{2} / program /' | LC_ALL=C sort)";

// `src` is the source, and `patches` has the patches.
struct FormsBench : SourceBench {
    [[nodiscard]] SourceSpec spec_of(const std::string& patches) const {
        const Project project{
            fmt::format("name: p\nbuild: {{run: x}}\nsource: {{path: {0}/src, patches: '{0}/patches/{1}'}}",
                        dir.path().string(), patches)};
        return std::get<SourceSpec>(project.plan().steps.front().work);
    }
    [[nodiscard]] std::string patched_by_slipway(const std::string& patches) const {
        return shell(prepare(spec_of(patches)).path, tree_listing);
    }
    [[nodiscard]] std::string patched_by(const std::string& command) const {
        return run(fmt::format("rm -rf judged; cp -a src judged; cd judged; {{ {}; }} >&2; {}", command, tree_listing));
    }
    [[nodiscard]] std::string patched_by_quilt() const {
        return patched_by("QUILT_PATCHES=$PWD/../patches quilt --quiltrc - push -a");
    }
};

// Each works on the file number `first`, whatever that is by now, and may name another with `second`.
const Strings file_edits{
    R"(echo "line $n" >>"$a")",
    R"(sed -i "2s/^/edit $n /" "$a")",
    R"(sed -i '$d' "$a")",
    R"(printf 'no end %s' $n >>"$a")",
    R"(printf -- '-- %s\nFrom here\n--- a\r\n' $n >>"$a")",
    R"(printf '\0%s' $n >>"$a")",
    R"(: >"$a")",
    R"(rm "$a")",
    R"(rm -rf "$b"; mv "$a" "$b")",
    R"(cp "$a" copy; rm -rf "$b"; mv copy "$b")",
    R"(if [[ -f $b ]]; then mv "$a" swap; mv "$b" "$a"; mv swap "$b"; fi)",
    R"(chmod +x "$a")",
    R"(rm "$a"; ln -s "nowhere $n" "$a")",
    R"(rm "$a"; mkdir "$a"; seq $n 40 >"$a/inner")",
};

}  // namespace

TEST_CASE("random commits give the tree that git am gives, as one patch file or many") {
    check_property(25, [] {
        using rc::gen::inRange;
        using Edit = std::tuple<std::size_t, int, int, bool>;
        const auto edits = *rc::gen::container<std::vector<Edit>>(
            *rc::gen::resize(100, inRange<std::size_t>(2, 14)),
            rc::gen::resize(100, rc::gen::tuple(inRange<std::size_t>(0, file_edits.size()), inRange(0, 4),
                                                inRange(0, 4), rc::gen::arbitrary<bool>())));
        const std::string options = *rc::gen::element<std::string>("-M", "--no-renames", "-C -C", "-B -M", "-U1");
        std::string script =
            R"(mkdir patches; git init -q src; cd src; mkdir sub; names=(one.c 'two words' sub/три sub/four)
            for i in 0 1 2; do seq ${i}00 ${i}99 >"${names[i]}"; done; commit; git tag base; n=0
            save() { git add -A; git diff --cached --quiet || git commit -qm "step $n"; }
            echo first >>one.c
        )";
        for (const auto& [edit, first, second, ends_commit] : edits) {
            script += fmt::format(R"(n=$((n + 1)) a=${{names[{}]}} b=${{names[{}]}}; mkdir -p sub
                if [[ -f $a && ! -L $a && $a != "$b" ]]; then {}; else rm -rf "$a"; seq $n 60 >"$a"; fi; {}
            )",
                                  first, second, file_edits[edit], ends_commit ? "save" : ":");
        }
        const FormsBench bench;
        bench.run(script + fmt::format(R"(save; git format-patch -q {0} -o ../patches base
            git format-patch {0} --stdout base >../patches/all.mbox; git reset -q --hard base)",
                                       options));
        const std::string expected = bench.patched_by("git am --keep-cr ../patches/all.mbox");
        RC_ASSERT(bench.patched_by_slipway("all.mbox") == expected);
        RC_ASSERT(bench.patched_by_slipway("*.patch") == expected);
    });
}

TEST_CASE_METHOD(FormsBench, "commits that touch one file in turn apply however they were put into one file") {
    const std::string joined = GENERATE("git format-patch --stdout base", "git format-patch --stdout --attach base",
                                        "git format-patch --stdout --cover-letter base", "git log -p --reverse base..",
                                        "for c in $(git rev-list --reverse base..); do git diff $c~ $c; done",
                                        R"(git format-patch -q -o ../mails base; for mail in ../mails/*; do
               sed '/^$/,$d' $mail; printf 'Content-Transfer-Encoding: base64\n\n'; sed '1,/^$/d' $mail | base64; done)");
    run(R"(mkdir patches; git init -q src; cd src; seq 20 >old.c; seq 30 50 >gone.c; commit; git tag base
        sed -i '2s/$/ é=/' old.c gone.c; seq 60 90 >draft.c; echo scratch >scratch.c
        commit $'Edit\n\nOnly in tests: this.\n- a list\n@@ -1 +1 @@'
        mv old.c new.c; mv draft.c final.c; rm gone.c scratch.c; commit
        sed -i '3s/$/ b/' new.c; commit
        { )" +
        joined + "; } >../patches/all; git tag end; git reset -q --hard base");
    INFO(joined);
    CHECK(patched_by_slipway("all") == patched_by("git checkout -q end"));
}

TEST_CASE_METHOD(FormsBench, "a series gives the tree that quilt gives") {
    const std::string make = GENERATE(
        "diff -rcN a b >patches/p", "diff -ruN a b | gzip >patches/p.gz; name=p.gz",
        "diff -ruN a b | xz >patches/p.xz; name=p.xz", "diff -ruN b a >patches/p; name='p -R'",
        "(cd b; diff -u ../a/f f >../patches/p); sed -i '1s|../a/||' patches/p; name='p -R -p0'; cp b/f src/f",
        "{ echo 'Index: b/f'; diff a/f b/f; } >patches/p", "diff -ruN a b | sed 's/^/    /' >patches/p",
        "diff -ruN a b | sed 's/^ $//' >patches/p", "diff -ru a b >patches/p",
        "{ diff -u a/f b/f; echo '- Someone, 2020'; } >patches/p",
        "echo 'Subproject commit notes' >>b/f; diff -u a/f b/f >patches/p",
        "cp a/f a/f.old; diff -u a/f.old b/f >patches/p", "cp a/f src/g; cp b/f b/g; diff -u a/f b/g >patches/p",
        "{ diff -u a/f b/f; cp -r b c; sed -i s/changed/again/ c/f; diff -u b/f c/f; } >patches/p",
        "diff -ruN a b >patches/p; : >patches/empty; name=$'empty\\np'",
        // Two equal blocks, of which the nearer is the wrong one once the file has grown.
        R"({ seq 9; for i in 1 2; do printf '%s\n' a b c d e f g; seq 5; done; } >a/f; cp a/f b/f
           sed -i '4s/$/!/; 25s/$/!/' b/f; diff -u a/f b/f >patches/p; { seq 100 111; cat a/f; } >src/f)");
    run(R"(mkdir a patches; { seq 8; echo; seq 10 30; } >a/f; echo bye >a/gone; cp -r a b; cp -r a src
        sed -i '10s/$/ changed/; 25d' b/f; rm b/gone; echo hello >b/new; name=p; set +e
        )" +
        make + R"(
        echo "$name" >patches/series)");
    INFO(make);
    const std::string expected = patched_by_quilt();
    CHECK(expected != patched_by("true"));
    CHECK(patched_by_slipway("series") == expected);
}

TEST_CASE_METHOD(FormsBench, "what diff left out of a series' patch is a warning") {
    run("mkdir a b patches; seq 3 >a/f; seq 4 >b/f; touch b/new; cp -r a src; diff -ru a b >patches/p || true;"
        "echo p >patches/series");
    Log log;
    CHECK(identify_source(spec_of("series"), options, log).warnings ==
          Strings{"the patch p leaves out a file: Only in b: new"});
}

TEST_CASE_METHOD(FormsBench, "no form of patch writes into .git or outside the tree") {
    const std::string name = GENERATE(".git/config", "sub/.GIT/x", "../escaped", "link/escaped");
    run(fmt::format(R"(mkdir patches outside; git init -q src; ln -s "$PWD/outside" src/link; (cd src; commit)
        printf '*** /dev/null\n--- b/{}\n***************\n*** 0 ****\n--- 1 ----\n+ x\n' >patches/p)",
                    name));
    CHECK_THAT(refusal(spec_of("p")), Contains("does not apply"));
    CHECK(run("find . -name escaped").empty());
}

TEST_CASE_METHOD(FormsBench, "make sees a patched file as newer than the source, and than earlier patches") {
    const bool has_second = GENERATE(false, true);
    run(R"(mkdir src patches; cd src; echo limit=10 >table.in; echo LIMIT=10 >table.out
        printf 'table.out: table.in\n\ttr a-z A-Z <$< >$@\n' >Makefile
        change() { printf -- '--- a/%s\n+++ b/%s\n@@ -1 +1 @@\n-%s\n+%s\n' $1 $1 $2 $3; }
        { change table.in limit=10 limit=20; change table.out LIMIT=10 SHIPPED=20; } >../patches/1.patch
        change table.in limit=20 limit=30 >../patches/2.patch)");
    const fs::path tree = prepare(spec_of(has_second ? "*.patch" : "1.patch")).path;
    CHECK(run(fmt::format("cp -a {} built; make -sC built; cat built/table.out", tree.string())) ==
          (has_second ? "LIMIT=30\n" : "SHIPPED=20\n"));
}

}  // namespace slipway::test
