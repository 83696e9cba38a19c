#include "publish/release_bench.hpp"
#include "support/parallel.hpp"

namespace slipway::test {
namespace {

struct BranchBench : ReleaseBench {
    BranchBench() {
        run(R"(git init -q --bare site.git; git init -q work; cd work; git remote add origin ../site.git
            touch source.c; commit; git push -q origin main
            git checkout -q --orphan gh-pages; git rm -qrf .; touch CNAME stale.html; commit; git push -q origin gh-pages
            mkdir -p ../docs/html; cd ../docs/html; printf 'a\r\n' > index.html; echo '* text' > .gitattributes
            echo '*' > .gitignore; tar -C .. -czf ../../docs-1.0.tar.gz html)");
        begin("1.0");
        add(dir / "docs-1.0.tar.gz", Format::archive);
        spec.branches = {
            {.name = "gh-pages", .from = "docs-*.tar.gz", .folder = "html", .recipe_folder = dir / "work"}};
    }

    [[nodiscard]] std::string files_on(const std::string& branch) const {
        return join(words(run("git -C site.git ls-tree -r --name-only " + branch)), " ");
    }
};

}  // namespace

TEST_CASE_METHOD(BranchBench, "an archive's files replace those of the branch, in one commit") {
    const std::string refs = run("git -C site.git show-ref");
    check_credentials(spec);
    CHECK(run("git -C site.git show-ref") == refs);
    CHECK(changes() == ".gitattributes .gitignore index.html stale.html");
    CHECK(changes().empty());
    CHECK(files_on("gh-pages") == ".gitattributes .gitignore CNAME index.html");
    CHECK(run("git -C site.git show gh-pages:index.html; git -C site.git log --format=%s gh-pages") ==
          "a\r\nPublish hello 1.0\nchange\n");
}

TEST_CASE_METHOD(BranchBench, "publishers that race for a new branch all get their folder onto it") {
    run("rm docs/html/.git*");
    parallel_for(3, 3, [&](std::size_t i) {
        PublishSpec own = spec;
        own.branches = {{.repository = "site.git",
                         .name = "docs",
                         .from = "docs/html",
                         .into = fmt::format("v{}", i),
                         .recipe_folder = dir.path()}};
        publish({{own, manifest.artifacts, manifest, out}}, {});
    });
    CHECK(files_on("docs") == "v0/index.html v1/index.html v2/index.html");
}

TEST_CASE_METHOD(BranchBench, "the default branch is not emptied by accident, nor any branch by a wrong `from`") {
    spec.branches[0].folder = "htlm";
    CHECK_THAT(release_refusal(), Contains("missing or empty"));
    spec.branches[0].folder = "html";
    spec.branches[0].name = "main";
    CHECK_THAT(release_refusal(), Contains("default branch"));
    CHECK(files_on("main") == "source.c");
    spec.branches[0].repository = dir / "absent.git";
    CHECK_THAT(error_of([&] { check_credentials(spec); }), Contains("cannot read the git repository"));
}

}  // namespace slipway::test
