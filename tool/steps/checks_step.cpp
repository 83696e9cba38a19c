#include <fmt/format.h>

#include "builder/checks.hpp"
#include "remote/git_branch.hpp"
#include "remote/tokens.hpp"
#include "steps/workspace.hpp"
#include "support/encoding.hpp"
#include "verify/benchmark.hpp"

namespace slipway {
namespace {

MeasuredCommit measured_commit(const BenchmarkGate& gate, const StepContext& context) {
    const StepResult* source = context.need(StepKind::source);
    if (source == nullptr || source->source.commit.empty()) return {};
    MeasuredCommit commit{.id = source->source.commit};
    if (!gate.comment_on.empty())
        commit.url = fmt::format("{}/{}/commit/{}", github_server_url(), gate.comment_on, commit.id);
    // A subfolder of a checkout has no history of its own.
    const Git git{fs::exists(source->folder / ".git") ? source->folder : gate.recipe_folder};
    const Strings facts = split(git.attempt({"log", "-1", "--format=%s%n%an%n%cI", commit.id, "--"}).out, '\n');
    if (facts.size() >= 3) commit = {commit.id, facts[0], facts[1], facts[2], commit.url};
    return commit;
}

// Turns the result of a check that passed into that of its benchmarks.
void judge_check(const Check& check, const fs::path& folder, const StepContext& context, TestResult& test,
                 Strings& warnings) {
    const BenchmarkGate& gate = *check.benchmark;
    const fs::path file = fs::path{kept_name(gate.file)}.lexically_normal();
    if (!has(regular_files_in(folder), file))
        throw Error{gate.file + " is not a file", "name the file of results in 'benchmark.file'"};
    GitBranch branch{gate.repository, gate.branch, gate.recipe_folder};
    const BenchmarkVerdict verdict =
        judge_benchmarks(gate, decode_script(file, read_file(folder / file)),
                         branch.read(branch.fetch_tip(), gate.history), measured_commit(gate, context));
    write_file(folder / benchmark_verdict_name, to_json_text(verdict));
    for (const std::string& line : verdict.comparisons) context.log.line(line);
    if (!verdict.without_baseline.empty()) {
        warnings.push_back(fmt::format("the suite '{}' has no history to judge {} by, such as {}", gate.suite,
                                       counted(verdict.without_baseline.size(), "benchmark"),
                                       verdict.without_baseline.front()));
    }
    if (!verdict.regressions.empty()) test = {test.name, Verified::failed, join(verdict.regressions, "\n")};
}

void judge_benchmark_checks(const CheckList& checks, const fs::path& output, const StepContext& context,
                            StepResult& result) {
    for (std::size_t i = 0; i < checks.checks.size(); ++i) {
        const Check& check = checks.checks[i];
        const fs::path folder = output / workspace::out / check.folder;
        TestResult& test = result.tests[i];
        if (!check.benchmark) continue;
        // Only a verdict of ours may reach the history.
        if (fs::is_directory(fs::symlink_status(folder))) remove_tree(folder / benchmark_verdict_name);
        try {
            if (test.result == Verified::passed) judge_check(check, folder, context, test, result.warnings);
        } catch (const Error& error) {
            test = {test.name, Verified::failed, fmt::format("{}; {}", error.what(), error.hint())};
        }
    }
}

}  // namespace

PreparedStep prepare(const CheckList& checks, const StepContext& context) {
    const auto run = [&](const fs::path& folder) {
        StepResult result = in_finished_build(context, folder, [&](const BuildContainer& container) {
            return StepResult{.tests = run_checks(checks, container)};
        });
        judge_benchmark_checks(checks, folder, context, result);
        return result;
    };
    return {.inputs = workspace_inputs(context),
            .run = run,
            .always_runs = checks.has_benchmark() ? "a benchmark is measured every time" : ""};
}

}  // namespace slipway
