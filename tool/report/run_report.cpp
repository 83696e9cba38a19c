#include "report/run_report.hpp"

#include <unistd.h>

#include "plan/stack.hpp"
#include "report/reporter.hpp"
#include "support/log.hpp"

namespace slipway {
namespace {

bool any_step(const CellReport& cell, StepState state) {
    return std::ranges::any_of(cell.steps, [&](const StepEvent* step) { return step->state == state; });
}

void judge(CellReport& cell) {
    const bool has_failed_file = std::ranges::count(cell.artifacts, Verified::failed, &Artifact::verified) > 0 &&
                                 std::ranges::count(cell.steps, StepKind::verify, &StepEvent::kind) > 0;
    for (const StepState state : {StepState::failed, StepState::cancelled, StepState::blocked, StepState::not_run}) {
        const bool applies = any_step(cell, state) || (state == StepState::failed && has_failed_file);
        if (!applies) continue;
        cell.state = state;
        cell.result = to_text(state);
        return;
    }
    const bool was_verified =
        std::ranges::any_of(cell.steps, [](const StepEvent* step) { return step->kind == StepKind::verify; });
    const bool was_checked =
        std::ranges::any_of(cell.steps, [](const StepEvent* step) { return step->kind == StepKind::checks; });
    cell.result = was_verified || (was_checked && cell.artifacts.empty()) ? "passed" : "built";
    if (cell.steps.empty()) {
        cell.state = StepState::not_run;
        cell.result = to_text(cell.state);
    }
}

// "deb stgz wheel", with the failed step in place of the artifacts that it cost.
std::string cell_detail(const CellReport& cell) {
    Strings parts;
    for (const StepEvent* step : cell.steps) {
        if (step->state == StepState::failed && step->kind != StepKind::verify)
            parts.push_back(fmt::format("stopped at {}", step->name));
    }
    for (const Artifact* artifact : cell.artifacts) {
        const bool shows_state = artifact->verified != Verified::passed && cell.result != "built";
        const std::string part =
            to_text(artifact->format) + (shows_state ? fmt::format(" ({})", to_text(artifact->verified)) : "");
        add_once(parts, part);
    }
    return join(parts, ", ");
}

// `earlier` is a step that has been shown with the same cause, or null.
std::string failure_text(const StepEvent& step, const StepEvent* earlier) {
    const std::string others =
        step.cells.size() > 1 ? fmt::format(" and {}", counted(step.cells.size() - 1, "other cell")) : "";
    std::string text = fmt::format("\n{} {}{} at step '{}' ({})", coloured(STDERR_FILENO, step.state, "FAILED"),
                                   step.cells.front(), others, step.name, human_duration(step.took));
    if (earlier != nullptr) {
        return text + fmt::format(", in the same way as {}\nlog:   {}\nretry: {}\n", step_title(*earlier),
                                  step.log.string(), step.retry);
    }
    text += "\n" + quoted_lines(step.log_tail);
    for (const std::string& line : split(printable(step.message), '\n')) {
        text += line.starts_with(' ') ? line + "\n" : fmt::format("error: {}\n", line);
    }
    if (!step.hint.empty()) text += fmt::format("hint:  {}\n", printable(step.hint));
    text += fmt::format("log:   {}\nretry: {}\n", step.log.string(), step.retry);
    return step.shell.empty() ? text : fmt::format("{}shell: {}\n", text, step.shell);
}

}  // namespace

fs::path step_log(const fs::path& out, const Step& step) {
    // An image's name has a colon, which upload-artifact and some file systems refuse.
    constexpr std::size_t longest_name = 200;
    std::string name = step.name;
    std::ranges::replace_if(name, [](char c) { return !made_of({&c, 1}, "._+-@=,"); }, '_');
    if (name.size() > longest_name) name = name.substr(0, longest_name) + "-" + sha256_of(name).substr(0, 8);
    return out / "logs" / step.cells.front() / (name + ".log");
}

bool RunReport::succeeded() const {
    return !refused && std::ranges::all_of(needs, &RunReport::succeeded) &&
           std::ranges::all_of(
               steps, [](const StepEvent& step) { return step.succeeded() || step.state == StepState::not_run; });
}

void RunReport::require_tests_ran() const {
    std::ranges::for_each(needs, &RunReport::require_tests_ran);
    if (plan.artifacts.empty() && std::ranges::count(steps, StepState::not_run, &StepEvent::state) > 0) {
        throw Error{"a required test did not run", "run it where it can, or mark it 'optional'"};
    }
}

RunReport flattened(const RunReport& report) {
    if (report.needs.empty()) return report;
    RunReport flat{.plan = flattened(report.plan), .out = report.out, .took = report.took, .refused = report.refused};
    const auto add = [&](const RunReport& project) {
        const auto qualify = [&](Strings& ids) {
            for (std::string& id : ids) id = project.plan.qualified(id);
        };
        for (StepEvent event : project.steps) {
            event.index = flat.steps.size();
            qualify(event.cells);
            for (std::string& file : event.files) file = project.plan.out_folder({}) / file;
            flat.steps.push_back(std::move(event));
        }
        for (Artifact artifact : project.manifest.artifacts) {
            qualify(artifact.cells);
            artifact.file = project.plan.out_folder({}) / artifact.file;
            flat.manifest.artifacts.push_back(std::move(artifact));
        }
        append(flat.manifest.cells, project.manifest.cells);
    };
    std::ranges::for_each(report.needs, add);
    add(report);
    return flat;
}

std::vector<CellReport> cell_reports(const RunReport& report) {
    std::map<std::string, CellReport> by_id;
    for (const StepEvent& step : report.steps) {
        for (const std::string& id : step.cells) by_id[id].steps.push_back(&step);
        // A file that cells share also waits for the checks of the others.
        for (const std::size_t need :
             step.state == StepState::blocked ? report.plan.steps[step.index].needs : std::vector<std::size_t>{}) {
            const StepEvent* cause = &report.steps[need];
            for (const std::string& id : step.cells) {
                if (cause->state == StepState::failed && !has(by_id[id].steps, cause)) by_id[id].steps.push_back(cause);
            }
        }
    }
    for (const Artifact& artifact : report.manifest.artifacts) {
        for (const std::string& id : artifact.cells) by_id[id].artifacts.push_back(&artifact);
    }
    std::vector<CellReport> cells;
    for (const Cell& cell : report.plan.cells) {
        cells.push_back(by_id[cell.id]);
        cells.back().cell = &cell;
        judge(cells.back());
    }
    return cells;
}

std::string summary_table(const RunReport& report) {
    if (!report.needs.empty()) return summary_table(flattened(report));
    std::size_t width = 4;
    for (const Cell& cell : report.plan.cells) width = std::max(width, cell.id.size());
    std::string text = fmt::format("{:{}}  {:9}  ARTIFACTS\n", "CELL", width, "RESULT");
    for (const CellReport& cell : cell_reports(report)) {
        text += trim(fmt::format("{:{}}  {}  {}", cell.cell->id, width,
                                 coloured(STDOUT_FILENO, cell.state, fmt::format("{:9}", cell.result)),
                                 cell_detail(cell))) +
                "\n";
    }
    const auto count = [&](StepState state) {
        return std::ranges::count_if(report.steps, [&](const StepEvent& step) {
            return step.state == state && (step.kind != StepKind::source || state == StepState::failed);
        });
    };
    CompilerCacheUse compiled;
    for (const StepEvent& step : report.steps)
        compiled = {compiled.hits + step.compiler_cache.hits, compiled.misses + step.compiler_cache.misses};
    if (!compiled.empty()) text += fmt::format("compilations from the compiler cache: {}\n", compiled.text());
    return text + fmt::format("{} in {}; {} run, {} cached, {} failed, in {}\n",
                              counted(report.manifest.artifacts.size(), "artifact"), report.out.string(),
                              counted(count(StepState::done), "step"), count(StepState::cached),
                              count(StepState::failed), human_duration(report.took));
}

std::string problems_text(const RunReport& report) {
    if (!report.needs.empty()) return problems_text(flattened(report));
    std::string text;
    // One line for each, since most are the same in every cell.
    std::map<std::string, Strings> optional;
    for (const StepEvent& step : report.steps) {
        if (step.state == StepState::not_run)
            text += printable(fmt::format("not run: {}: {}\n", step_title(step), step.message));
        for (const TestResult& test : step.tests) {
            if (!test.optional || test.result == Verified::passed) continue;
            optional[fmt::format("{} (optional): {}: {}", to_text(test.result), test.name, test.message)].push_back(
                step_title(step));
        }
    }
    for (const auto& [line, steps] : optional) {
        text += printable(
            fmt::format("{} [{}]\n", line, steps.size() == 1 ? steps.front() : counted(steps.size(), "step")));
    }
    std::map<std::pair<std::string, Strings>, const StepEvent*> shown;
    for (const StepEvent& step : report.steps) {
        if (step.state != StepState::failed) continue;
        const auto [first, is_new] = shown.try_emplace({step.message, step.log_tail}, &step);
        text += failure_text(step, is_new ? nullptr : first->second);
    }
    return text;
}

}  // namespace slipway
