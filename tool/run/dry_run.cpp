#include "run/dry_run.hpp"

#include <deque>

#include "model/records/record_changes.hpp"
#include "plan/step_settings.hpp"
#include "run/run_setup.hpp"
#include "steps/execute.hpp"

namespace slipway {
namespace {

// A first dry run must not start a long download only to say that nothing is cached.
bool needs_download(const Step& step) {
    const auto* source = std::get_if<SourceSpec>(&step.work);
    if (source == nullptr) return false;
    Strings urls{source->git, source->url};
    for (const PatchSpec& patch : source->patches) urls.push_back(patch.url);
    for (const InputArchive& archive : source->archives) urls.push_back(archive.url);
    return std::ranges::any_of(urls, [](const std::string& url) { return !url.empty() && !is_on_this_machine(url); });
}

class DryRun {
public:
    DryRun(const Plan& whole, const Plan& plan, const RunOptions& options)
        : plan_{plan},
          setup_{whole, plan, options, [this](const std::string& file) { return built(file).sha256; },
                 [this](const std::string& pattern) { return built(pattern).group; }} {
        for (const Artifact& artifact : read_manifest(options.out).value_or(Manifest{}).artifacts) add(artifact);
    }

    std::vector<StepForecast> run() {
        for (const Step& step : plan_.steps) {
            results_.emplace_back();
            try {
                forecasts_.push_back(forecast(step));
            } catch (const Error& error) {
                forecasts_.push_back({false, fmt::format("its inputs cannot be read: {}", error.what())});
            }
        }
        return forecasts_;
    }

private:
    StepForecast forecast(const Step& step) {
        Log log;
        StepContext context{.run = setup_.context, .step = step, .log = log};
        const RecordPtr last = setup_.cache.last_record(plan_.name, step.planned_id);
        if (!last && needs_download(step)) return {false, first_run_reason};
        std::vector<std::size_t> unknown;
        for (const std::size_t need : step.needs) {
            // An image is found by its own key, whatever becomes of the layers below it.
            if (plan_.steps[need].traits().gives_verdict || step.kind() == StepKind::image) continue;
            if (!results_[need]) unknown.push_back(need);
            if (results_[need]) context.needs[plan_.steps[need].kind()] = &*results_[need];
        }
        if (!unknown.empty()) return {false, last ? reason_after(unknown, *last, context) : first_run_reason};
        StepRun run{context};
        const std::optional<StepResult>& result = results_.back() = run.look_up();
        for (const Artifact& artifact : step.delivered(result ? result->artifacts : std::vector<Artifact>{}))
            add(artifact);
        return {run.reason().empty(), run.reason()};
    }

    // Its key depends on outputs that do not exist yet.
    [[nodiscard]] std::string reason_after(const std::vector<std::size_t>& needs, const StepRecord& last,
                                           const StepContext& context) const {
        if (setup_.context.refresh) return refresh_reason;
        StepRecord now = own_record(context);
        // What only the prepared step knows cannot be compared yet.
        StepRecord then = last;
        std::erase_if(then.inputs.observed,
                      [&](const auto& fact) { return !now.inputs.observed.contains(fact.first); });
        const Strings reasons = changes_of_step(then, now);
        if (!reasons.empty()) return summary_of_changes(reasons);
        return fmt::format("'{}' runs first, and may give it other input", plan_.steps[needs.front()].name);
    }

    void add(const Artifact& artifact) { artifacts_[artifact.file] = artifacts_[artifact.planned_name()] = artifact; }

    [[nodiscard]] const Artifact& built(const std::string& file) const {
        if (!artifacts_.contains(file)) throw Error{file + " has not been built"};
        return artifacts_.at(file);
    }

    const Plan& plan_;
    RunSetup setup_;
    // By their files and their patterns.
    std::map<std::string, Artifact> artifacts_;
    std::deque<std::optional<StepResult>> results_;
    std::vector<StepForecast> forecasts_;
};

}  // namespace

std::vector<StepForecast> forecast_steps(const Plan& whole, const Plan& part, const RunOptions& options) {
    RunOptions looking = options;
    looking.cache_options.only_looks = true;
    std::optional<TempDir> stand_in;
    if (!Cache::exists_at(options.cache)) {
        if (!options.cache_options.shared) return {part.steps.size(), {false, first_run_reason}};
        looking.cache = stand_in.emplace().path();
    }
    return DryRun{whole, part, looking}.run();
}

}  // namespace slipway
