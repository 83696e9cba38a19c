#include "distribute/workflow.hpp"

#include <nlohmann/json.hpp>

#include "expression/expression.hpp"
#include "harness/diamond.hpp"
#include "harness/github.hpp"
#include "harness/matrix_project.hpp"
#include "harness/servers.hpp"

namespace slipway::test {
namespace {

// Carries out a workflow's jobs in order, each in a fresh clone, with folders for the artifact and cache actions.
class WorkflowRun {
public:
    WorkflowRun(const Project& project, const Variables& context, Variables env)
        : project_{project}, env_{std::move(env)} {
        for (const auto& [name, value] : context) scope_.values[name] = {value};
    }

    // Returns what the steps printed.
    std::string run(const fs::path& file) {
        Mistakes mistakes;
        const Node workflow = load_yaml(file, mistakes);
        add_env(workflow, env_);
        for (const Node& job : workflow.find("jobs")->items) {
            const Node* strategy = job.find("strategy");
            if (strategy != nullptr)
                REQUIRE(strategy->find("matrix")->find("include")->text ==
                        "${{ fromJSON(needs.plan.outputs.shards) }}");
            for (const auto& entry :
                 nlohmann::json::parse(strategy != nullptr ? value("${{ needs.plan.outputs.shards }}") : "[{}]")) {
                for (const auto& [key, part] : entry.items())
                    scope_.values["matrix." + key] = {part.is_string() ? part.get<std::string>() : part.dump()};
                run_job(job);
            }
        }
        return printed_;
    }

    std::string value(const std::string& text) {
        const Template parsed = Template::parse(replace_all(text, "cancelled()", "false"));
        for (const std::string& name : parsed.names()) scope_.values.emplace(name, Value{});
        return parsed.render(scope_).text;
    }

private:
    void add_env(const Node& holder, Variables& env) {
        if (holder.find("env") == nullptr) return;
        for (const Node& entry : holder.find("env")->items) env[entry.key] = value(entry.text);
    }

    void use_action(const Node& step, const fs::path& work) {
        const std::string action = split(step.find("uses")->text, '@').front();
        if (action == "actions/checkout") {
            output_of({.argv = {"git", "clone", "-q", project_.path(), work}});
            return;
        }
        const auto with = [&](const char* key) { return value(step.find("with")->find(key)->text); };
        const fs::path store = project_ / ".cache/actions";
        if (action == "actions/upload-artifact") {
            copy_tree(with("path"), artifacts_ / with("name"));
            output_of({.argv = {"find", artifacts_ / with("name"), "-type", "f", "-exec", "chmod", "644", "{}", "+"}});
        } else if (action == "actions/download-artifact") {
            copy_tree(artifacts_.path(), with("path"));
        } else if (action == "actions/cache/save") {
            copy_tree(with("path"), store / with("key"));
        } else {
            REQUIRE(action == "actions/cache/restore");
            std::error_code none;
            for (const auto& saved : fs::directory_iterator{store, none}) {
                if (saved.path().filename().string().starts_with(with("restore-keys")))
                    copy_tree(saved.path(), with("path"));
            }
        }
    }

    void run_job(const Node& job) {
        const TempDir machine;
        // One path for all jobs, since the host's PATH is part of a step's key.
        const fs::path tools = project_ / ".cache/bin";
        remove_tree(tools);
        fs::create_directories(tools);
        scope_.values["runner.temp"] = {machine.path()};
        for (const Node& step : job.find("steps")->items) {
            if (const Node* condition = step.find("if")) {
                if (!Value{
                        value(condition->text.starts_with("${{") ? condition->text : "${{ " + condition->text + " }}")}
                         .is_true())
                    continue;
            }
            if (step.find("uses") != nullptr) {
                use_action(step, machine / "work");
                continue;
            }
            Variables env = env_;
            add_env(step, env);
            env.insert({{"RUNNER_TEMP", machine.path()},
                        {"GITHUB_OUTPUT", machine / "output"},
                        {"TOOLS", tools},
                        {"PATH", tools.string() + ":" + environment_variable("PATH")}});
            write_file(machine / "output", "");
            const ProcessResult result = run_process({.argv = {"bash", "-eo", "pipefail", "-c", step.find("run")->text},
                                                      .env = env,
                                                      .folder = machine / "work"});
            printed_ += result.out;
            if (!result.ok()) FAIL(step.find("run")->text << "\n" << result.err);
            for (const std::string& line :
                 step.find("id") != nullptr ? words(read_file(machine / "output"), "\n") : Strings{}) {
                const std::size_t equals = line.find('=');
                scope_.values[fmt::format("steps.{}.outputs.{}", step.find("id")->text, line.substr(0, equals))] = {
                    line.substr(equals + 1)};
            }
        }
        for (const Node& output : job.find("outputs") != nullptr ? job.find("outputs")->items : std::vector<Node>{}) {
            scope_.values[fmt::format("needs.{}.outputs.{}", job.key, output.key)] = {value(output.text)};
        }
    }

    const Project& project_;
    Variables env_;
    Scope scope_;
    TempDir artifacts_;
    std::string printed_;
};

}  // namespace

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
        "ci: {secrets: [A], variables: [B], runner: [self-hosted, linux], install: \"one\\ntwo\"}\n"};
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
    CHECK_THAT(result.err, Contains("0 errors in 10 files"));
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
