#pragma once

#include "model/event.hpp"
#include "model/manifest.hpp"
#include "plan/plan.hpp"

namespace slipway {

// All that happened in one run.
struct RunReport {
    // The cells and steps that were asked for.
    Plan plan;
    // The last event of each step of the plan.
    std::vector<StepEvent> steps;
    Manifest manifest;
    fs::path out;
    std::chrono::duration<double> took{};
    // Set by `release` if what came after the steps failed.
    bool refused = false;
    // Keeps other runs out of the output folder until this one has published from it.
    std::shared_ptr<FileLock> out_lock;
    // Of the plan's `needs`, in their order.
    std::vector<RunReport> needs;

    // Nothing failed or was stopped. A test that could not run here is for the publish gate to judge.
    [[nodiscard]] bool succeeded() const;
    // With no artifact there is no gate, so this throws if a required test could not run.
    void require_tests_ran() const;
};

// One report for a flattened plan.
RunReport flattened(const RunReport& report);

// Under the first of its cells.
fs::path step_log(const fs::path& out, const Step& step);

struct CellReport {
    const Cell* cell = nullptr;
    // done, not_run, failed, cancelled or blocked.
    StepState state = StepState::done;
    // "passed", "built", "not-run", "failed", "cancelled", or "blocked" by a recipe that it needs.
    std::string result;
    std::vector<const StepEvent*> steps;
    std::vector<const Artifact*> artifacts;
};
std::vector<CellReport> cell_reports(const RunReport& report);

// For stdout: a row for each cell.
std::string summary_table(const RunReport& report);
// For stderr: each failure with the end of its log and the command that retries it, and what was not run.
std::string problems_text(const RunReport& report);
// `publications` is the JSON text of what was published, if anything.
std::string to_json_text(const RunReport& report, const std::string& publications);

}  // namespace slipway
