#include <deque>

#include "harness/project.hpp"
#include "harness/sources.hpp"
#include "publish/gate.hpp"
#include "run/expected_release.hpp"
#include "steps/execute.hpp"

namespace slipway::test {
namespace {

const std::string recipe_with_everything = R"(
name: t
version: 1.0.0
summary: one
inputs: {folder: ., setup: one, option: one, note: one}
source:
  path: ${{ inputs.folder }}
  patches: fix.patch
  archives: [{url: ../extra.tar, into: extra}]
  exclude: [docs, '*.md', '*.patch', image, sdk, site.env]
environment:
  dockerfile: {path: image/Dockerfile, context: image/one}
  setup: echo ${{ inputs.setup }}
  packages: [make]
  container: {env-file: site.env, mounts: ['sdk:/sdk:ro', '../data:/data:ro', '../store:/store']}
build:
  env: {OPTION: '${{ inputs.option }}', SITE: '${{ env.SITE }}'}
  run: generate && make install
  timeout: 1h
checks: [{name: unit, run: make check}]
packages: {stgz: {}}
verify: [{run: t --version, needs-gpu: true, optional: true}]
publish: {folder: '../site-${{ inputs.note }}'}
)";

// A project, a machine and the records of a release, with no step run and no container.
class Simulation {
public:
    explicit Simulation(std::string engine) : engine_{std::move(engine)} {
        write_file(dir_ / "project/slipway.yaml", recipe_with_everything);
        run(R"(
            mkdir -p docs image/one image/two sdk other ../{data-1,data-2,store,bin,more,root/dev}
            printf -- '--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n' >fix.patch
            touch main.c README.md docs/a sdk/a other/main.c image/{one,two}/{copied,unused} ../data-{1,2}/a
            echo 'echo 1' | tee ../bin/{hipcc,generate,editor} >/dev/null; chmod +x ../bin/*
            printf 'FROM scratch\nCOPY copied* /\n' >image/Dockerfile
            echo A=1 >site.env; echo '*.o' >.gitignore; echo 1 >../extra.tar; ln -s data-1 ../data
            git init -q; commit)");
    }

    // In the project's folder. `gpu VERSION` gives the machine that GPU.
    void run(const std::string& script) const {
        git_shell(dir_ / "project", R"(
            gpu() {
                local node=../root/sys/class/kfd/kfd/topology/nodes/1
                mkdir -p $node; touch ../root/dev/kfd; echo "gfx_target_version $1" >$node/properties
            }
            edit() { grep -qF -- "$1" slipway.yaml; local text=$(<slipway.yaml); echo "${text/"$1"/"$2"}" >slipway.yaml; }
            )" + script);
    }

    void set(const std::string& assignment) {
        const std::size_t equals = assignment.find('=');
        const std::string value = replace_all(assignment.substr(equals + 1), "$TOP", dir_.path().string());
        if (assignment.starts_with("--set ")) {
            invocation_.inputs[assignment.substr(6, equals - 6)] = value;
        } else {
            invocation_.environment[assignment.substr(0, equals)] = value;
        }
    }

    struct Release {
        // By the step's name; the last of the images is "image".
        Variables keys;
        Manifest manifest;
    };

    // Each step's output is taken to be as new as its key.
    [[nodiscard]] Release release() const {
        const Plan plan = make_plan(read_settings(load_recipe(dir_ / "project"), invocation_));
        const Observer observer = observer_of(plan);
        Machine machine{cache_, observer, engine_, false};
        Release made{.manifest = {.artifacts = plan.artifacts}};
        const FindBuilt find_built = [&](const std::string&, const std::string&) {
            return std::vector<Artifact>{{.sha256 = made.keys.at("audit")}};
        };
        const RunContext shared{plan, cache_, observer, machine, {}, find_built};
        std::deque<StepResult> results;
        for (const Step& step : plan.steps) {
            Log log;
            StepContext context{shared, step, log};
            for (const std::size_t need : step.needs) {
                if (!plan.steps[need].traits().gives_verdict) context.needs[plan.steps[need].kind()] = &results[need];
            }
            StepRun step_run{context};
            StepRecord record = step_run.record();
            record.output = step.kind() == StepKind::source ? step_run.look_up()->digest : record.inputs.key();
            if (step.kind() == StepKind::image && context.on_host()) record.output = observer.host_id();
            const bool is_clean_image = step.kind() == StepKind::image && !contains(step.name, "+packages");
            made.keys[is_clean_image ? "base" : to_text(step.kind())] = record.output;
            const RecordPtr sealed = seal(record);
            results.push_back(
                {.digest = record.output, .folder = dir_ / "none", .record = sealed, .installed = record.output});
            if (step.kind() == StepKind::build) results.back() = stored_build(results.back());
            Artifact& artifact = made.manifest.artifacts.at(0);
            if (!step.delivers.empty()) artifact.record = sealed;
            if (step.kind() == StepKind::checks) made.manifest.passed_checks[step.verdict_key] = sealed;
            if (step.kind() == StepKind::verify) artifact.tests[step.verdict_key] = {Verified::passed, "", sealed};
        }
        return made;
    }

    // After a trip through the manifest's text.
    [[nodiscard]] std::string objections_to(const Manifest& built) const {
        write_file(dir_ / "out" / manifest_name, to_json_text(built));
        const Manifest manifest = read_manifest(dir_ / "out").value();
        const Plan plan = make_plan(read_settings(load_recipe(dir_ / "project"), invocation_));
        const ExpectedRelease expected = expected_release(plan, plan, manifest, observer_of(plan));
        std::string text;
        for (const Objection& objection : objections_to_records(expected.spec, expected.artifacts, manifest))
            text += objection.problem + "\n";
        return text;
    }

private:
    // Packaging looks into the build for a licence.
    [[nodiscard]] StepResult stored_build(const StepResult& result) const {
        write_file(dir_ / "built/facts/removed-sources", "");
        write_file(dir_ / "built/key", result.digest);
        return cache_.store(result.digest, dir_ / "built", result);
    }

    [[nodiscard]] Observer observer_of(const Plan& plan) const {
        return {plan, OwnFolders{plan, dir_ / "project/dist", cache_.root()}, invocation_.environment, dir_ / "root"};
    }

    TempDir dir_;
    std::string engine_;
    Cache cache_{dir_ / "cache"};
    Invocation invocation_{
        .environment = {{"PATH", dir_ / "bin:/usr/bin"}, {"PIP_INDEX_URL", "http://me:one@127.0.0.1:9/a"}},
        .arch = "x86_64",
        .checkout = {.tag = [](const auto&...) { return ""; }}};
};

struct Row {
    // A script, or "NAME=VALUE" for the environment, or "--set NAME=VALUE".
    std::string change;
    // The steps that must run again, and no others.
    std::string reruns;
    // What the gate must say. Empty if it must let the old release pass.
    std::string objection;
};

const std::string from_build = "build checks package audit verify";
const std::string from_source = "source " + from_build;
const std::string from_image = "image " + from_build;

void check_row(Simulation& simulation, const Row& row) {
    INFO(row.change);
    const Simulation::Release before = simulation.release();
    if (row.change.starts_with("--set ") || glob_match("[A-Z]*=*", row.change) ||
        row.change.starts_with("https_proxy=")) {
        simulation.set(row.change);
    } else {
        simulation.run(row.change);
    }
    Strings reruns;
    for (const auto& [name, key] : simulation.release().keys) {
        if (before.keys.at(name) != key) reruns.push_back(name);
    }
    CHECK_THAT(reruns, Catch::Matchers::UnorderedEquals(words(row.reruns)));
    const std::string objections = simulation.objections_to(before.manifest);
    if (row.objection.empty()) {
        CAPTURE(objections);
        CHECK(objections.empty());
    } else {
        CHECK_THAT(objections, Contains(row.objection));
    }
}

}  // namespace

TEST_CASE("the cache and the gate notice each thing that a step can see, and nothing else") {
    const Row row = GENERATE(values<Row>({
        // The source.
        {"echo 1 >>main.c", from_source, "source: the file main.c changed"},
        {"chmod +x main.c", from_source, "the file main.c changed"},
        {"touch new.c", from_source, "the file new.c is new"},
        {"rm main.c", from_source, "the file main.c is gone"},
        {"commit", from_source, "the commit was "},
        {"--set folder=other", from_source,
         "--set folder is now 'other'; source: its place was '.' and is now 'other'"},
        {"edit 'exclude: [docs,' 'exclude: ['", from_source, "source: exclude was"},
        {"edit '  patches:' $'  epoch: 5\\n  patches:'", from_source, "stated-epoch is now '5'"},
        {"git tag v1.0.0", from_source, ""},
        {"SOURCE_DATE_EPOCH=5", from_source, ""},
        {"touch -d '1 day ago' main.c; chmod g+w main.c", "", ""},
        {"touch main.o; echo 1 | tee README.md docs/a other/notes.md", "", ""},
        {"mkdir dist; touch dist/a", "", ""},
        {"mkdir -p got/1; echo '{\"schema\": 1, \"name\": \"t\", \"version\": \"1\", \"artifacts\": []}' "
         ">got/1/manifest.json",
         "", ""},
        // Patches and archives.
        {"echo 1 >>fix.patch", from_source, "patch 1 (fix.patch) changed"},
        {"edit 'patches: fix.patch' 'patches: {path: fix.patch, strip: 0}'", from_source,
         "patches[1].strip is now '0'"},
        {"echo 2 >../extra.tar", from_source, "archive 1 changed"},
        {"edit 'into: extra' 'into: more'", from_source, "archives[1].into was 'extra' and is now 'more'"},
        // The recipe and its inputs.
        {"echo '# a comment' >>slipway.yaml", "", ""},
        {"edit 'timeout: 1h' 'timeout: 2h'", "", ""},
        {"--set note=two", "", ""},
        {"--set option=two", from_build, "--set option is now 'two'; build: env.OPTION was 'one' and is now 'two'"},
        {"edit 'make install' 'make all install'", from_build, "build: script was"},
        {"edit 'make check' 'make test'", "checks",
         "checks: checks[1].command.script was 'make check' and is now 'make test'"},
        {"edit 'summary: one' 'summary: two'", "package audit verify",
         "package: package.summary was 'one' and is now 'two'"},
        {"edit 'stgz: {}' 'stgz: {}, waive: rpath'", "audit verify", "audit: waivers is now 'rpath'"},
        {"edit 't --version' 't --help'", "verify",
         "has not run since this changed: verify: entries[1].command.name was"},
        // Variables.
        {"SITE=north", from_build, "build: env.SITE changed"},
        {"UNRELATED=1", "", ""},
        {"PATH=$TOP/more", "", ""},
        {"echo A=2 >site.env", from_build, "the env file changed"},
        // Mounts. Only one inside the project is the same on the machine that publishes.
        {"echo 1 >sdk/a", from_build, "the mount /sdk changed"},
        {"mkdir sdk/cache; touch sdk/cache/a.o", from_build, ""},
        {"rm -r sdk", from_build, ""},
        {"echo 1 >../data/a", from_build, ""},
        {"chmod +x ../data/a", from_build, ""},
        {"ln -sfn data-2 ../data", from_build, ""},
        {"ln -s a ../data/link", from_build, ""},
        {"touch ../store/download", "", ""},
        {"edit '/sdk:ro' '/opt/sdk:ro'", from_build, "container.mounts[1].target was '/sdk' and is now '/opt/sdk'"},
        // The image.
        {"--set setup=two", from_image,
         "--set setup is now 'two'; image: environment.setup was 'echo one' and is now 'echo two'"},
        {"edit '[make]' '[make, bison]'", from_image, "environment.packages was 'make' and is now 'bison make'"},
        {"edit '  packages: [make]' $'  packages: [make]\\n  registry: 127.0.0.1:9/a\\n  timeout: 3h'", "", ""},
        {"echo 'RUN true' >>image/Dockerfile", "base " + from_image, "the Dockerfile changed"},
        {"echo 1 >image/one/copied", "base " + from_image, "the Dockerfile's input copied* changed"},
        {"edit image/one image/two", "base " + from_image, "dockerfile.context was 'one' and is now 'two'"},
        {"touch image/one/copied.o", "base " + from_image, ""},
        {"echo 1 >image/one/unused", "", ""},
        // The machine, which the gate does not look at.
        {"PIP_INDEX_URL=http://me:one@127.0.0.1:9/b", from_image, ""},
        {"PIP_INDEX_URL=http://you:two@127.0.0.1:9/a", "", ""},
        {"https_proxy=http://127.0.0.1:9", "", ""},
        {"echo 'echo 2' >../bin/hipcc", "", ""},
        {"gpu 90010", "verify", ""},
    }));
    Simulation simulation{"podman"};
    check_row(simulation, row);
}

TEST_CASE("on the host, a step also sees the host's tools and GPU") {
    const Row row = GENERATE(values<Row>({
        {"echo 'echo 2' >../bin/hipcc", from_build, ""},
        {"echo 'echo 2' >../bin/generate", from_build, ""},
        {"cp ../bin/hipcc ../bin/ninja", from_build, ""},
        {"cp ../bin/hipcc ../bin/sed", from_build, ""},
        {"mkdir -p ../root/var/lib/dpkg; touch ../root/var/lib/dpkg/status", "base " + from_image, ""},
        {"mkdir -p ../root/etc/alternatives", "base " + from_image, ""},
        {"LD_LIBRARY_PATH=/opt/lib", "base " + from_image, ""},
        {"PIP_INDEX_URL=http://127.0.0.1:9/b", from_build, ""},
        {"gpu 110000", from_build, ""},
        {"PATH=$TOP/more:$TOP/bin:/usr/bin", "", ""},
        {"cp ../bin/editor ../bin/browser", "", ""},
        {"cp ../bin/editor ../bin/slipway", "", ""},
        {"touch ../bin/hipcc; gpu 90010", "", ""},
    }));
    Simulation simulation{"host"};
    simulation.run("gpu 90010");
    check_row(simulation, row);
}

TEST_CASE("the gate wants the checks to have passed on the very build that was packed") {
    const Simulation simulation{"podman"};
    Manifest manifest = simulation.release().manifest;
    RecordPtr& checks = manifest.passed_checks.begin()->second;
    StepRecord rebuilt = *checks->needs.at(StepKind::build);
    rebuilt.output = sha256_of("other bytes");
    StepRecord checked = *checks;
    checked.needs[StepKind::build] = seal(rebuilt);
    checks = seal(checked);
    CHECK_THAT(simulation.objections_to(manifest), Contains("is not from the build that t/checks passed on"));
}

}  // namespace slipway::test
