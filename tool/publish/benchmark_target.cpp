#include <fmt/format.h>

#include "publish/gate.hpp"
#include "publish/publish.hpp"
#include "remote/checkout.hpp"
#include "remote/git_branch.hpp"
#include "remote/release_api.hpp"
#include "remote/tokens.hpp"
#include "verify/benchmark.hpp"

namespace slipway {
namespace {

// Two runs that push at once both land: the slower one adds its entry to the other's history.
Publication record_benchmarks(const BenchmarkGate& gate, const BenchmarkVerdict& verdict,
                              const PublishOptions& options) {
    GitBranch branch{gate.repository, gate.branch, gate.recipe_folder};
    const std::string page = gate.comment_on.empty() ? "" : github_server_url() + "/" + gate.comment_on;
    FileAction action = FileAction::unchanged;
    with_retries(options.progress, [&] {
        const std::string tip = branch.fetch_tip();
        const std::optional<std::string> history = history_with(gate, branch.read(tip, gate.history), verdict, page);
        if (!history) return;
        action = FileAction::uploaded;
        if (options.dry_run) return;
        branch.push(tip, branch.tree_with(tip, gate.history, *history),
                    fmt::format("Add {} results for {}", gate.suite, verdict.commit));
    });
    return {.target = fmt::format("benchmarks '{}' on branch {} of {}", gate.suite, gate.branch, branch.remote().url()),
            .files = {{gate.history, action}}};
}

Publication comment_on_regression(const BenchmarkGate& gate, const BenchmarkVerdict& verdict,
                                  const PublishOptions& options) {
    constexpr std::size_t longest_list = 60'000;
    const std::string mark = "slipway-benchmarks-" + fingerprint(gate.suite, verdict.regressions).substr(0, 16);
    // Indented lines are code to Markdown, so that a name can neither mention anyone nor add markup.
    std::string lines =
        replace_all(printable(fmt::format("\n{}\n{}", gate.suite, join(verdict.regressions, "\n"))), "\n", "\n    ");
    if (lines.size() > longest_list) lines = lines.substr(0, lines.rfind('\n', longest_list)) + "\n    ...";
    const std::string text = fmt::format("This commit makes {} slower than allowed.\n{}\n\n<!-- {} -->\n",
                                         counted(verdict.regressions.size(), "benchmark"), lines, mark);
    ReleaseApi api{"", gate.comment_on, options.progress};
    bool posted = options.dry_run;
    if (!options.dry_run)
        with_retries(options.progress,
                     [&] { posted = api.comment_once(commit_to_comment_on(verdict.commit), mark, text); });
    return {.target = fmt::format("comment on {} {}", gate.comment_on, verdict.commit),
            .files = {{gate.suite, posted ? FileAction::uploaded : FileAction::unchanged}}};
}

}  // namespace

void check_benchmark_access(const PublishSpec& spec) {
    std::set<std::string> asked;
    for (const auto& [folder, gate] : spec.benchmarks) {
        if (gate.record && asked.insert(gate.repository).second)
            GitBranch{gate.repository, gate.branch, gate.recipe_folder}.require_push_access();
    }
}

std::vector<Publication> publish_benchmarks(const PublishSpec& spec, const fs::path& folder,
                                            const PublishOptions& options) {
    std::vector<Publication> publications;
    if (spec.benchmarks.empty()) return publications;
    const Manifest manifest = release_manifest(spec, folder);
    for (const KeptFiles& kept : manifest.kept) {
        const fs::path file = folder / kept_folder / kept.folder / benchmark_verdict_name;
        if (!spec.benchmarks.contains(kept.folder) || !fs::exists(file)) continue;
        require_unchanged(kept, folder);
        const BenchmarkGate& gate = spec.benchmarks.at(kept.folder);
        const BenchmarkVerdict verdict = read_benchmark_verdict(file);
        if (verdict.regressions.empty()) {
            // Code that fails its tests may be fast for the wrong reason.
            if (gate.record && manifest.passed_checks.contains(kept.checks))
                publications.push_back(record_benchmarks(gate, verdict, options));
        } else if (!gate.comment_on.empty() && !verdict.commit.empty()) {
            if (github_token().empty()) {
                options.progress("warning: there is no GITHUB_TOKEN, so the commit gets no comment on its regression");
            } else {
                publications.push_back(comment_on_regression(gate, verdict, options));
            }
        }
    }
    return publications;
}

}  // namespace slipway
