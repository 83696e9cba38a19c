#include "run/step_records.hpp"

#include <fmt/format.h>

namespace slipway {
namespace {

bool serves_only_tests(const Plan& plan, std::size_t index) {
    const Stage stage = plan.steps[index].traits().stage;
    if (stage != Stage::either) return stage == Stage::verify;
    for (std::size_t later = index + 1; later < plan.steps.size(); ++later) {
        if (has(plan.steps[later].needs, index) && !serves_only_tests(plan, later)) return false;
    }
    return true;
}

}  // namespace

StepEvent describe_step(const Plan& plan, std::size_t index, const RunOptions& options) {
    const Step& step = plan.steps[index];
    Strings retry = options.command;
    // A release of one cell would publish a part as if it were the whole.
    if (retry.at(1) == "release") retry[1] = serves_only_tests(plan, index) ? "verify" : "build";
    append(retry, {"--only", plan.qualified(step.cells.front())});
    const auto* verify = std::get_if<VerifySpec>(&step.work);
    StepEvent event{.index = index,
                    .kind = step.kind(),
                    .name = step.name,
                    .cells = step.cells,

                    .files = verify != nullptr ? verify->files : step.delivers,
                    .log = step_log(plan.out_folder(options.out), step),
                    .retry = shell_line(options.whole_command.empty() ? retry : options.whole_command)};
    if (plan.runs_scripts(step)) {
        Strings shell{"slipway", "shell", plan.qualified(step.cells.front())};
        shell.insert(shell.end(), options.command.begin() + 2, options.command.end());
        append(shell, {"--step", step.name});
        event.shell = shell_line(shell);
    }
    return event;
}

Variables source_facts(const FinishedSteps& run, const Plan& whole) {
    Variables facts;
    for (const StepEvent& event : run.events) {
        const auto* spec = std::get_if<SourceSpec>(&run.plan.steps[event.index].work);
        if (spec == nullptr || !event.succeeded()) continue;
        const SourceRecord& source = run.results[event.index].source;
        const auto in_whole = std::ranges::find_if(whole.steps, [&](const Step& step) {
            return step.kind() == StepKind::source && has(step.cells, event.cells.front());
        });
        if (!source.commit.empty())
            facts[trim(fmt::format("commit of {} {}", source.origin.empty() ? "the checkout" : source.origin,
                                   spec->ref))] = source.commit;
        facts["digest of " + in_whole->id()] = source.digest;
    }
    return facts;
}

void record_cells(const FinishedSteps& run, OutputFolder& output) {
    if (run.plan.candidate) {
        // What went into the files is what went into the candidate.
        const Manifest& candidate = run.plan.candidate->manifest.value_or(Manifest{});
        for (const CellRecord& cell : candidate.cells) {
            if (std::ranges::count(run.plan.cells, cell.id, &Cell::id) > 0) output.record_cell(cell, candidate.images);
        }
        for (const auto& [key, record] : candidate.passed_checks) {
            // Install tests run again.
            if (!record || record->inputs.kind == StepKind::checks) output.record_passed_checks(key, record);
        }
        return;
    }
    std::map<std::string, CellRecord> cells;
    std::set<std::string> selected;
    for (const Cell& cell : run.plan.cells) selected.insert(cell.id);
    std::map<std::string, std::vector<ImageRecord>> images;
    for (std::size_t i = 0; i < run.plan.steps.size(); ++i) {
        const Step& step = run.plan.steps[i];
        if (!run.events[i].succeeded() || step.traits().stage != Stage::build) continue;
        for (const std::string& id : step.cells) {
            if (!selected.contains(id)) continue;
            CellRecord& cell = cells[id];
            cell.id = id;
            cell.license = run.plan.publish.license;
            cell.needs.merge(needed_versions(step.needed));
            if (step.kind() == StepKind::source) cell.source = run.results[i].source;
            for (const std::size_t need : step.needs) {
                const ImageRecord& other = run.other_images[i].image;
                const ImageRecord& image = other.id.empty() ? run.results[need].image : other;
                if (image.id.empty() || has(cell.images, image.id)) continue;
                cell.images.push_back(image.id);
                images[id].push_back(image);
            }
        }
    }
    for (const auto& [id, cell] : cells) output.record_cell(cell, images[id]);
}

void record_verdict(const Step& step, const StepEvent& event, OutputFolder& output) {
    if (event.state == StepState::cancelled) return;
    Verdict outcome{.result = Verified::passed, .record = event.record};
    if (!event.succeeded()) {
        outcome.result = event.state == StepState::failed ? Verified::failed : Verified::not_run;
        const char* blocker = step.needed.empty() ? "its clean image could not be made"
                                                  : "its clean image or a needed package could not be made";
        outcome.reason = step.name + ": " + (event.state == StepState::blocked ? blocker : event.message);
    }
    const auto& spec = std::get<VerifySpec>(step.work);
    for (const std::string& file : event.files)
        output.record_verdict(file, step.verdict_key, outcome, spec.system_requires);
    // At once, or after a kill the file would count as merely untested, which a recipe may allow.
    if (outcome.result == Verified::failed) output.save();
}

}  // namespace slipway
