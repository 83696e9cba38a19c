#include "harness/keyring.hpp"
#include "harness/project.hpp"
#include "harness/servers.hpp"
#include "publish/release_bench.hpp"
#include "publish/upload_bench.hpp"

namespace slipway::test {

TEST_CASE_METHOD(UploadBench, "builds whose upload failed take no place in a rolling release") {
    const Strings rolling{"--keep", "2", "--publish"};
    upload({{"1.bin", "1"}}, rolling);
    upload({{"2.bin", "2"}}, rolling);
    github.fail(Fault::server_error, 1000);
    for (const char* name : {"3.bin", "4.bin"}) std::ignore = refusal({{name, name}}, rolling);
    github.edit([](GithubState& state) { state.fault = nullptr; });
    upload({{"5.bin", "5"}}, rolling);
    CHECK(keys_of(github.only_release().contents()) == Strings{"2.bin", "5.bin"});
    upload({{"6.bin", "6"}}, rolling);
    CHECK_THAT(github.only_release().notes, !Contains("3.bin"));
}

TEST_CASE_METHOD(UploadBench, "a draft that is redone moves to the new commit, and keeps its prerelease mark") {
    env.insert({{"GITHUB_REPOSITORY", "example/saxpy"}, {"GITHUB_SHA", "aaaa"}});
    upload({{"a.bin", "1"}}, {"--prerelease"});
    env["GITHUB_SHA"] = "bbbb";
    upload({{"a.bin", "2"}}, {"--replace", "--notes", "text"});
    CHECK(github.only_release().commit == "bbbb");
    // Or it could undo another job's publication.
    CHECK(github.count([](const SeenRequest& request) {
        return request.method == "PATCH" && contains(request.body, "draft");
    }) == 0);

    github.edit(
        [](GithubState& state) { state.releases[0].assets.push_back({.id = 99, .name = "slipway-new-1.bin"}); });
    CHECK_THAT(refusal({{"b.bin", "3"}}, {"--publish"}), Contains("replacements that did not finish"));
    github.edit([](GithubState& state) {
        std::erase_if(state.releases[0].assets, [](const StoredAsset& asset) { return asset.id == 99; });
    });
    upload({{"b.bin", "3"}}, {"--publish"});
    CHECK(github.only_release().prerelease);
}

TEST_CASE("an old nightly that is run again does not take the place of a newer one") {
    const GithubStandIn github;
    const Project project{
        "name: tool\nversion: 1\nbuild: {run: 'install -D /dev/null $DESTDIR$PREFIX/a'}\npackages: {archive: {}}\n"
        "publish: {github: {repository: example/saxpy, tag: nightly, keep: 1}}\n"};
    project.succeeds("release --channel nightly --date 2026-12-22 --tag v1", github.env());
    CHECK(github.only_release().tag == "nightly");
    CHECK_THAT(project.fails("release --channel nightly --date 2026-12-20", github.env()),
               Contains("already has 1.dev20261222"));
    project.succeeds("release --channel nightly --date 2026-12-20 --replace", github.env());
}

TEST_CASE_METHOD(ReleaseBench, "a repository takes another key only when asked, and then keeps both") {
    spec.repositories = {{Format::rpm, {dir / "rpm"}}};
    spec.signing_key = Keyring::name;
    const Keyring first{"ed25519"};
    begin("1.0");
    pack(Format::rpm);
    release();
    const Keyring second{"ed25519"};
    CHECK_THAT(release_refusal(), Contains("signatures by this key"));
    begin("1.1");
    pack(Format::rpm);
    CHECK_THAT(release_refusal(), Contains("signed by another key"));
    publishing.replace = true;
    release();
    CHECK(run("rpmkeys --dbpath $PWD/db --import rpm/*/key.asc; rpmkeys --dbpath $PWD/db -K rpm/*/*.rpm | grep -c "
              "'signatures OK'") == "2\n");
}

TEST_CASE("a branch is not emptied by an 'into' that comes out empty, and loses no nested checkout") {
    const Project project{
        "name: tool\nversion: 1\nbuild: {run: 'install -D /dev/null $DESTDIR$PREFIX/a'}\npackages: {archive: {}}\n"
        "publish: {branch: {name: pages, from: site, into: '${{ tag }}', repository: site.git}}\n"};
    CHECK_THAT(project.refusal(), Contains("'into' is empty"));
    git_shell(project.path(),
              "git init -q --bare site.git; git init -q site/theme; cd site/theme; touch s.css; commit");
    CHECK_THAT(project.fails("release --tag v1"), Contains("site/theme is a git checkout"));
}

}  // namespace slipway::test
