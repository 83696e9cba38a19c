#include "distribute/workflow.hpp"

#include <nlohmann/json.hpp>

#include "harness/diamond.hpp"
#include "harness/github.hpp"
#include "harness/keyring.hpp"
#include "harness/matrix_project.hpp"
#include "harness/servers.hpp"
#include "harness/workflow_run.hpp"

namespace slipway::test {

TEST_CASE("the workflow's commands, run in order, make the release; a pull request only builds, from the cache") {
    GithubStandIn github;
    const MatrixProject project{fmt::format(
        "publish: {{github: {{repository: example/saxpy, draft: false}}}}\nci: {{install: 'ln -s {} \"$TOOLS\"'}}\n",
        SLIPWAY_BINARY)};
    CHECK(project.run("ci github").out == ".github/workflows/tone.yml\n");
    const Variables env{{"GITHUB_API_URL", github.url()}};
    Variables context{{"github.event_name", "workflow_dispatch"},
                      {"github.run_id", "1"},
                      {"github.token", github.env().at("GITHUB_TOKEN")},
                      {"inputs.extra", "echo \"$(true)\" 'a  b' >>program"},
                      {"inputs.slipway-channel", "nightly"}};
    WorkflowRun manual{project, context, env};
    manual.run(project / ".github/workflows/tone.yml");
    const Variables assets = github.only_release().contents();
    CHECK(assets.size() == 9);
    CHECK_THAT(manual.value("${{ needs.publish.outputs.version }}"), Contains("1.0.0.dev20"));
    CHECK(nlohmann::json::parse(manual.value("${{ needs.publish.outputs.urls }}"))
              .at("a.tar.gz")
              .get<std::string>()
              .ends_with("/a.tar.gz"));
    CHECK(output_of({.argv = {"tar", "-xzO"}, .input = assets.at("a.tar.gz")}) == "#!/bin/sh\n a  b\necho a\n");

    const std::size_t writes = github.writes();
    context["github.event_name"] = "pull_request";
    context["github.run_id"] = "2";
    WorkflowRun pull_request{project, context, env};
    CHECK_THAT(pull_request.run(project / ".github/workflows/tone.yml"),
               Contains("tone-d-two  passed") && Contains("; 0 steps run"));
    CHECK(github.writes() == writes);
}

TEST_CASE("a workflow stays within 256 jobs, each on the runner that its cells name") {
    std::string values = "0";
    for (int i = 1; i < 600; ++i) values += fmt::format(", {}", i);
    const Project project{
        "name: t\nmatrix: {a: [" + values +
        "]}\nbuild: {run: 'echo ${{ matrix.a }}'}\nenvironment: {runner: [{value: gpu, if: matrix.a == '7'}]}\n"};
    const auto jobs = nlohmann::json::parse(workflow_shards(project.plan()));
    REQUIRE(jobs.size() == 254);
    CHECK(jobs.back() ==
          nlohmann::json{
              {"index", 254}, {"shard", "254/254"}, {"name", "t-7"}, {"bootstrap", false}, {"runner", {"gpu"}}});
}

TEST_CASE("each job is told what its cells need of the runner") {
    const Project project{
        "name: t\nversion: 1\nsource: {path: .}\nbuild: {run: x, env: {C: '${{ cell }}'}}\nchecks: [{run: x}]\n"
        "matrix: {include: [{distro: debian-12, rocm: 5.2}, {distro: ubuntu-24.04, python: 3.14}]}\n"
        "packages: {wheel: {if: python, project: .}}\n"};
    const auto jobs = nlohmann::json::parse(workflow_shards(project.plan()));
    CHECK_THAT(jobs.at(0).dump(), Contains("mmdebstrap=") && Contains("\"rocm\":true") && !Contains("micromamba"));
    CHECK_THAT(jobs.at(1).dump(), Contains("podman=") && Contains("\"micromamba\":true") && !Contains("mmdebstrap"));
}

TEST_CASE("a run that does not publish neither signs nor gets the key, and any kept name survives") {
    const Keyring keyring{"ed25519"};
    const TempDir published;
    const TempDir runners_keyring;
    const MatrixProject project{
        fmt::format("sign: {{key: '${{{{ env.KEY_ID }}}}'}}\npublish: {{if: channel == 'release', folder: {}}}\n"
                    "ci: {{secrets: [KEY_ID], install: 'ln -s {} \"$TOOLS\"'}}\n",
                    published.path().string(), SLIPWAY_BINARY)};
    project.edit("slipway.yaml", "'echo hi >.page', keep: .page", "'mkdir man; touch man/A::b.3', keep: man");
    project.edit("slipway.yaml", "[a, b, c, d]", "[a]");
    project.succeeds("ci github");
    git_shell(project.path(), "commit");
    const auto run = [&](Variables context, bool has_secrets) {
        if (has_secrets) {
            context.insert({{"secrets.KEY_ID", Keyring::name},
                            {"secrets.SLIPWAY_SIGNING_KEY", project.shell("gpg --armor --export-secret-keys")}});
        }
        WorkflowRun workflow{project, context, {{"GNUPGHOME", runners_keyring.path()}}};
        workflow.run(project / ".github/workflows/tone.yml");
        return files_in(workflow.artifact("dist"));
    };
    CHECK_THAT(run({{"github.event_name", "pull_request"}}, false), Contains("kept.tar") && !Contains(".asc"));
    CHECK_THAT(run({{"github.event_name", "schedule"}}, true), !Contains(".asc"));
    CHECK(files_in(runners_keyring.path()).empty());
    run({{"github.event_name", "push"}}, true);
    run_process({.argv = {"gpgconf", "--homedir", runners_keyring.path(), "--kill", "gpg-agent"}});
    CHECK_THAT(files_in(published.path()), Contains("SHA256SUMS.asc"));
    CHECK_THAT(project.run("release --unsigned").err, Contains("is for runs that publish nothing"));
}

TEST_CASE("the workflow installs only the Slipway that is pinned") {
    const TempDir site;
    shell(site.path(), fmt::format("mkdir bin; ln -s {} bin; tar -czf slipway-1-linux-$(uname -m).tar.gz bin; "
                                   "sha256sum *.gz > SHA256SUMS",
                                   shell_quote(SLIPWAY_BINARY)));
    const FileServer server{site.path()};
    const Project project{
        fmt::format("name: t\nchecks: [{{run: 'true'}}]\nci: {{slipway: {{url: '{}', sha256: {}}}}}\n", server.url(),
                    sha256_of(read_file(site / "SHA256SUMS")))};
    git_shell(project.path(), "git init -q; commit");
    project.succeeds("ci github");
    const auto run = [&] {
        WorkflowRun{project, {{"github.event_name", "push"}}, {}}.run(project / ".github/workflows/t.yml");
    };
    run();
    shell(site.path(), "echo | gzip >> slipway-*.gz");
    CHECK_THAT(error_of(run), Contains(".tar.gz: FAILED"));
    shell(site.path(), "sha256sum *.gz > SHA256SUMS");
    CHECK_THAT(error_of(run), Contains("SHA256SUMS: FAILED"));
}

TEST_CASE("a workflow can be called, and filters pull requests as the recipe says") {
    const Project project{
        "name: t\ninputs: {m: {required: true}}\nmatrix: {a: '${{ fromJSON(inputs.m) }}'}\nchecks: [{run: x}]\n"
        "environment: {image: ghcr.io/example/t}\nci: {base-branches: [main], draft-pull-requests: false}\n"};
    CHECK_THAT(project.succeeds("ci github --dry-run"), Contains("workflow_call:") &&
                                                            Contains("jobs.plan.outputs.version") &&
                                                            Contains("packages: read") && !Contains("  pull_request:"));
    project.edit("slipway.yaml", "{required: true}", "'[1]'");
    CHECK_THAT(project.succeeds("ci github --dry-run"), Contains("pull_request:\n    branches: [\"main\"]") &&
                                                            Contains("ready_for_review") &&
                                                            Contains("if: ${{ !github.event.pull_request.draft }}"));
}

TEST_CASE("a caller can give an empty value in place of a default, and a push gets the default") {
    const TempDir seen;
    const Project project{
        fmt::format("name: t\ninputs: {{image: big}}\nchecks: [{{run: 'echo \"[${{{{ inputs.image }}}}]\" >>{}'}}]\n"
                    "ci: {{submodules: false, install: 'ln -s {} \"$TOOLS\"'}}\n",
                    (seen / "values").string(), SLIPWAY_BINARY)};
    git_shell(project.path(), "git init -q; commit");
    project.succeeds("ci github");
    const fs::path file = project / ".github/workflows/t.yml";
    CHECK_THAT(read_file(file), Contains("submodules: false") && !Contains("recursive"));
    WorkflowRun{
        project, {{"github.event_name", "push"}, {"inputs.slipway-artifact", "dist-t"}, {"inputs.image", ""}}, {}}
        .run(file);
    WorkflowRun{project, {{"github.event_name", "push"}}, {}}.run(file);
    CHECK(read_file(seen / "values") == "[]\n[big]\n");
}

TEST_CASE("a recipe that cannot be planned gets no workflow, whatever its inputs will be") {
    const std::string inputs = GENERATE("", "inputs: {ref: {required: true}}\n");
    const Project project{"name: t\nenvironment: {distro: debain-12}\nchecks: [{run: x}]\n" + inputs};
    const ProcessResult result = project.run("ci github");
    CHECK(result.exit_code == 2);
    CHECK_THAT(result.err, Contains("debain-12"));
    CHECK_FALSE(fs::exists(project / ".github"));
}

TEST_CASE("a workflow gets write access only where it needs it, and never replaces somebody's own") {
    const Project project{"name: t\nchecks: [{run: x}]\nci: {paths: ['a: \"b', '*.c'], nightly: none}\n"};
    CHECK_THAT(project.succeeds("ci github --dry-run"),
               !Contains("contents: write") && !Contains("schedule:") && Contains(R"(paths: ["a: \"b","*.c"])"));
    project.write(".github/workflows/t.yml", "name: mine\n");
    CHECK_THAT(project.fails("ci github"), Contains("Slipway did not write it"));
    project.write("${{ x }}/slipway.yaml", "name: t\n");
    CHECK_THAT(slipway_in(project.path(), {"ci", "github", "${{ x }}"}).err, Contains("for an expression"));
}

TEST_CASE("the workflow of every recipe passes actionlint", "[slow]") {
    const auto actionlint = conda_program("actionlint", "actionlint");
    if (!actionlint) return;
    const Project project{
        "name: all\ninputs: {a-b: {required: true, description: \"it's: #1\"}}\nsign: {key: k}\nattest: {github: "
        "true}\npublish: {gitea: {url: "
        "'https://example.org'}}\n"
        "ci: {secrets: [A], variables: [B], runner: [self-hosted, linux], install: \"one\\ntwo\",\n"
        "     registry-login: true, free-disk: true, draft-pull-requests: false}\n"};
    project.write(".github/workflows/caller.yml", R"yaml(on: push
jobs:
  call: {uses: ./.github/workflows/all.yml, with: {a-b: x, slipway-channel: nightly}, secrets: {A: "${{ secrets.A }}"}}
  after:
    needs: call
    runs-on: ubuntu-24.04
    steps: [{run: echo "$URLS", env: {URLS: "${{ needs.call.outputs.urls }}"}}]
)yaml");
    project.shell("git init -q");
    project.succeeds("ci github");
    for (const char* recipe : {"saxpy", "saxpy-stack", "omnitrace", "triton", "rocm-wheels", "iree/suites.yaml",
                               "iree/tools.yaml", "tripy", ".."}) {
        output_of(slipway_command(checkout(), {"ci", "github", checkout() / "recipes" / recipe, "--file",
                                               project / ".github/workflows" / (random_name() + ".yml")}));
    }
    const ProcessResult result = run_process({.argv = {*actionlint, "-verbose"}, .folder = project.path()});
    INFO(result.out);
    CHECK(result.ok());
    CHECK_THAT(result.err, Contains("0 errors in 11 files"));
}

TEST_CASE("the workflow attests if a recipe that it publishes asks for that") {
    const Diamond project;
    project.write("base/slipway.yaml", read_file(project / "base/slipway.yaml") + "attest: {github: true}\n");
    project.shell("git init -q");
    CHECK_THAT(project.succeeds("ci github --dry-run"), Contains("actions/attest-build-provenance"));
    CHECK_THAT(project.succeeds("ci github top --dry-run"), !Contains("attest"));
}

TEST_CASE("the workflow of a stack builds each need before what needs it, and publishes them all", "[slow]") {
    GithubStandIn github;
    const Diamond project{
        "matrix: {tone: [a, b]}\nbuild: {env: {TONE: '${{ matrix.tone }}'}}\npackages: {label: '${{ matrix.tone }}'}\n"
        "publish: {github: {repository: example/saxpy}}\n",
        fmt::format("ci: {{install: 'ln -s {} \"$TOOLS\"'}}\n", SLIPWAY_BINARY)};
    git_shell(project.path(), "git init -q; commit");
    project.succeeds("ci github");
    WorkflowRun run{project,
                    {{"github.event_name", "workflow_dispatch"},
                     {"github.run_id", "1"},
                     {"github.token", github.env().at("GITHUB_TOKEN")}},
                    {{"GITHUB_API_URL", github.url()}}};
    run.run(project / ".github/workflows/all.yml");
    CHECK(nlohmann::json::parse(run.value("${{ needs.plan.outputs.shards }}")).size() == 2);
    CHECK(github.only_release().contents().size() == 9);

    project.write("slipway.yaml", read_file(project / "slipway.yaml") + "attest: {github: true}\n");
    CHECK_THAT(project.succeeds("ci github --dry-run"),
               Contains("id-token: write\n      attestations: write") && Contains("actions/attest-build-provenance"));
}

}  // namespace slipway::test
