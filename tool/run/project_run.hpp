#pragma once

#include <shared_mutex>

#include "output/output_folder.hpp"
#include "output/shard_record.hpp"
#include "run/cache_limit.hpp"
#include "run/core_share.hpp"
#include "run/runner.hpp"
#include "run/timetable.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// What the recipes of one run have in common.
struct SharedRun {
    const RunOptions& options;
    Reporter& reporter;
    CoreShare cores;
    // Tells the reporter how long the run will still take.
    std::function<void()> update_estimate;
    // A benchmark holds it alone, so that no other step takes its time.
    std::shared_mutex machine_time;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    [[nodiscard]] std::chrono::duration<double> elapsed() const { return std::chrono::steady_clock::now() - start; }
};

// Runs the steps of one recipe as the scheduler hands them out, and keeps its output folder.
class ProjectRun {
public:
    // `offset` is the index of its first step among those of the whole run.
    ProjectRun(const Plan& whole, const RunContext& context, SharedRun& shared, std::size_t offset);

    void begin();
    // These return whether the step succeeded, and do not throw.
    bool run_step(std::size_t index);
    bool finish(std::size_t index, StepState state);
    RunReport end();

    [[nodiscard]] const OutputFolder& output() const { return output_; }
    [[nodiscard]] const Timetable& timetable() const { return timetable_; }
    [[nodiscard]] CacheLimit& cache_limit() { return cache_limit_; }

private:
    StepEvent& describe(std::size_t index);
    void report(StepEvent event) const;
    void save_verdict(const Step& step, StepEvent& event);
    StepResult execute(StepContext context, StepEvent& event);
    const StepResult& image_made_here(const StepContext& context, std::size_t index);
    StepState attempt(std::size_t index, Log& log);
    void keep_files(const CheckList& list, const StepResult& result);

    const Plan& whole_;
    const Plan& plan_;
    const RunContext& context_;
    SharedRun& shared_;
    const RunOptions& options_;
    std::size_t offset_;
    OutputFolder output_;
    // For a shard that is only verified: the record of its build.
    std::optional<ShardRecord> built_;
    std::vector<StepResult> results_;
    std::vector<StepResult> other_images_;
    std::vector<StepEvent> events_;
    CacheLimit cache_limit_{plan_, context_.cache, results_, shared_.reporter};
    Timetable timetable_{plan_, context_.cache};
};

}  // namespace slipway
