#pragma once

#include "plan/plan.hpp"
#include "steps/machine.hpp"

namespace slipway {

// What all steps of one run share.
struct RunContext {
    const Plan& plan;
    const Cache& cache;
    const Observer& observer;
    Machine& machine;
    fs::path out;
    // For its own files and those of needed recipes. Throws if they have not been built, or have changed.
    FindBuilt find_built;
    // Whether steps run even if the cache has their results.
    bool refresh = false;
    bool compiler_cache = true;
    bool shift_clock = false;
    // Whether builds and images must be on this machine, even if no step of the plan would read them.
    bool needs_all_files = false;
    // The output folder of the whole run, which is `out` unless this is a needed recipe.
    fs::path stack_out;
    // As in RunOptions.
    std::map<std::string, Strings> pinned_requirements;
};

// All that one step can see while it runs.
struct StepContext {
    const RunContext& run;
    const Step& step;
    Log& log;
    // Its share of the cores.
    int jobs = 1;
    // The results that it reads. Checks must pass first, but are not among these.
    std::map<StepKind, const StepResult*> needs;

    // Null if it has no such need.
    [[nodiscard]] const StepResult* need(StepKind kind) const {
        return needs.contains(kind) ? needs.at(kind) : nullptr;
    }
    // What it takes from other recipes.
    [[nodiscard]] std::vector<NeededPackage> needed() const {
        return needed_packages(step.needed, run.find_built, run.stack_out);
    }
    [[nodiscard]] Strings pinned_requirements() const {
        const auto found = run.pinned_requirements.find(run.plan.qualified(step.planned_id));
        return found == run.pinned_requirements.end() ? Strings{} : found->second;
    }
    // For a step that runs scripts, and for an image.
    [[nodiscard]] bool on_host() const {
        const ImageSpec* image =
            step.kind() == StepKind::image ? &std::get<ImageSpec>(step.work) : run.plan.image_of(step);
        return image != nullptr && run.machine.uses_host(*image);
    }
};

// What a kind of step adds to its record, and how it does its work. It refers to the spec and the context.
struct PreparedStep {
    Variables files;
    Variables inputs;
    Variables observed;
    // Gets an empty folder, which becomes the step's output. Throws an Error if the work fails.
    std::function<StepResult(const fs::path&)> run;
    // If set, its result is never cached, and this says why.
    std::string always_runs;
    // If set, it makes no files, and its output is this one's.
    const StepResult* passes_on = nullptr;
    // For sources and images, which have stores of their own: the digest, if that is known without the work, and
    // whether the store has the result. `run` then gets no folder, and does only what is missing.
    std::function<std::optional<StepResult>()> find;
    // For a promotion: the record that its candidate's files have, which its own goes on from.
    RecordPtr continues;
};

// With the stores in the run's cache.
SourceOptions source_options(const RunContext& run, const Step& step);

// One for each kind of step. None of them does any work.
PreparedStep prepare(const SourceSpec& spec, const StepContext& context);
PreparedStep prepare(const ImageSpec& planned, const StepContext& context);
PreparedStep prepare(const BuildSpec& build, const StepContext& context);
PreparedStep prepare(const CheckList& checks, const StepContext& context);
PreparedStep prepare(const Packaging& packaging, const StepContext& context);
PreparedStep prepare(const CPackRun& cpack, const StepContext& context);
PreparedStep prepare(const WheelBuild& wheel, const StepContext& context);
PreparedStep prepare(const AuditSpec& spec, const StepContext& context);
PreparedStep prepare(const Signing& signing, const StepContext& context);
PreparedStep prepare(const VerifySpec& planned, const StepContext& context);
PreparedStep prepare(const SourceTarball& tarball, const StepContext& context);
PreparedStep prepare(const WheelSboms& sboms, const StepContext& context);
PreparedStep prepare(const Promotion& promotion, const StepContext& context);
PreparedStep prepare(const SdistBuild& sdist, const StepContext& context);

}  // namespace slipway
