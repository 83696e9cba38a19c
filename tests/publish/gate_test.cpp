#include "publish/gate.hpp"

#include "harness/sources.hpp"
#include "model/manifest.hpp"
#include "publish/publish.hpp"
#include "publish/upload_bench.hpp"

namespace slipway::test {
namespace {

struct GateBench : UploadBench {
    ScopedVariable api{"GITHUB_API_URL", github.url()};
    ScopedVariable token{"GH_TOKEN", env["GITHUB_TOKEN"] + "\n"};
    ScopedVariable pause{"SLIPWAY_RETRY_PAUSE_MS", "1"};
    PublishSpec spec{.name = "p", .version = "1.0", .releases = {{.repository = "example/saxpy", .tag = "v1.0"}}};
    Manifest manifest{.name = "p", .version = "1.0"};

    Artifact built(const std::string& file, Verified verified) {
        write_file(dir / file, file);
        manifest.artifacts.push_back(
            {.file = file, .size = file.size(), .sha256 = sha256_of(file), .verified = verified});
        write_file(dir / manifest_name, to_json_text(manifest));
        return {.file = file};
    }

    std::vector<Publication> publish_planned(const std::vector<Artifact>& planned) const {
        return publish({{spec, planned, release_manifest(spec, dir.path()), dir.path()}}, {});
    }

    [[nodiscard]] std::string gate_refusal(const std::vector<Artifact>& planned) const {
        return error_of([&] { publish_planned(planned); });
    }
};

}  // namespace

TEST_CASE_METHOD(GateBench, "exactly the planned files go up, and their checksums last") {
    built("unplanned.deb", Verified::passed);
    spec.allow_unverified = {"*.rpm"};
    publish_planned({built("a.deb", Verified::passed), built("b.rpm", Verified::not_run)});
    CHECK(github.only_release().contents() == Variables{{"a.deb", "a.deb"},
                                                        {"b.rpm", "b.rpm"},
                                                        {"SHA256SUMS", shell(dir.path(), "sha256sum a.deb b.rpm")}});
    CHECK(github.only_release().assets.back().name == "SHA256SUMS");
}

TEST_CASE_METHOD(GateBench, "the gate names every problem at once and sends nothing") {
    spec.allow_unverified = {"failed*"};
    const std::vector<Artifact> planned{built("good", Verified::passed),      built("gone", Verified::passed),
                                        built("edited", Verified::passed),    built("failed", Verified::failed),
                                        built("untested", Verified::not_run), {.file = "stray"}};
    shell(dir.path(), "rm gone; printf EDITED > edited; touch stray");
    CHECK_THAT(gate_refusal(planned), Contains("gone is missing") && Contains("edited has changed") &&
                                          Contains("failed failed verification") &&
                                          Contains("untested is not verified") &&
                                          Contains("stray is not in manifest.json") && !Contains("good"));
    CHECK(github.requests().empty());
}

TEST_CASE_METHOD(GateBench, "the gate holds without targets, and wants this release's manifest") {
    spec.releases.clear();
    CHECK_THAT(gate_refusal({{.file = "a"}}), Contains("has no manifest.json"));
    const Artifact planned = built("a", Verified::passed);
    CHECK(publish_planned({planned}).empty());
    spec.version = "1.1";
    CHECK_THAT(gate_refusal({planned}), Contains("holds p 1.0"));
}

TEST_CASE_METHOD(GateBench, "a conflict at the second target is found before the first is written to") {
    upload({{"a", "other"}}, {"--tag", "v2"});
    spec.releases.push_back({.repository = "example/saxpy", .tag = "v2"});
    CHECK_THAT(gate_refusal({built("a", Verified::passed)}), Contains("different files"));
    CHECK(github.releases().size() == 1);
}

TEST_CASE_METHOD(GateBench, "checking credentials tells a token that can only read, and changes nothing") {
    check_credentials(spec);
    github.edit([](GithubState& state) { state.writable = false; });
    CHECK_THAT(error_of([&] { check_credentials(spec); }), Contains("contents: write"));
    CHECK(github.writes() == 0);
}

}  // namespace slipway::test
