#pragma once

#include "output/output_folder.hpp"
#include "plan/plan.hpp"
#include "steps/machine.hpp"

namespace slipway {

// All that one step can see while it runs.
struct StepContext {
    const Step& step;
    // The results of its needs, by their kind.
    std::map<std::string, const StepResult*> needs;
    const Cache& cache;
    Machine& machine;
    // Null where no artifact is read, as in a shell.
    const OutputFolder* output;
    const std::vector<fs::path>& own_folders;
    Log& log;
    fs::path log_file;
    // Its share of the cores.
    int jobs = 1;
    // Whether it runs even if the cache has its result.
    bool refresh = false;
    bool shift_clock = false;

    // Null if it has no such need.
    [[nodiscard]] const StepResult* need(const std::string& kind) const {
        return needs.contains(kind) ? needs.at(kind) : nullptr;
    }
    // The hash of its settings, of its needs' results, of Slipway itself, and of `more`.
    [[nodiscard]] std::string key(const std::string& more = {}) const;
    // The cached result, or else what `make` gives, which is stored unless a test in it did not pass.
    // `make` gets an empty folder, which becomes the entry, or else lasts until the run ends.
    StepResult cached(const std::string& key, const std::function<StepResult(const fs::path&)>& make) const;
};

// Does a step's work, or finds it done. Each throws an Error if the work fails.
StepResult perform(const SourceSpec& source, const StepContext& context);
StepResult perform(const ImageSpec& image, const StepContext& context);
StepResult perform(const BuildSpec& build, const StepContext& context);
StepResult perform(const CheckList& checks, const StepContext& context);
StepResult perform(const Packaging& packaging, const StepContext& context);
StepResult perform(const CPackRun& cpack, const StepContext& context);
StepResult perform(const WheelBuild& wheel, const StepContext& context);
StepResult perform(const AuditSpec& spec, const StepContext& context);
StepResult perform(const Signing& signing, const StepContext& context);
StepResult perform(const VerifySpec& spec, const StepContext& context);

}  // namespace slipway
