#pragma once

#include "cache/step_result.hpp"
#include "output/output_folder.hpp"
#include "run/runner.hpp"

namespace slipway {

// What a run says about its steps: to the reporter, the manifest and other shards.

// Its names, its log, and the commands that run it again and that enter it.
StepEvent describe_step(const Plan& plan, std::size_t index, const RunOptions& options);

// An event and a result for each step of the plan.
struct FinishedSteps {
    const Plan& plan;
    const std::vector<StepEvent>& events;
    const std::vector<StepResult>& results;
    // By step: the image that it ran in, if that is not the result of its image step.
    const std::vector<StepResult>& other_images;
};

// The source of each cell, and the images that it was built in.
void record_cells(const FinishedSteps& run, OutputFolder& output);
// For an install test that has ended.
void record_verdict(const Step& step, const StepEvent& event, OutputFolder& output);
// What all shards of `whole` must agree on, by a name that is the same in each.
Variables source_facts(const FinishedSteps& run, const Plan& whole);

}  // namespace slipway
