#include "run/dry_run.hpp"

#include <deque>

#include "model/records/record_changes.hpp"
#include "plan/stack.hpp"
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
        : projects_{plan.projects()},
          setup_{whole, plan, options,
                 [this](const std::string& recipe, const std::string& name) { return built(recipe, name); }} {}

    std::vector<StepForecast> run() {
        std::vector<StepForecast> forecasts;
        for (std::size_t i = 0; i < projects_.size(); ++i) {
            const RunContext& run = setup_.context_of(i);
            manifests_[run.plan.name] = read_manifest(run.out).value_or(Manifest{});
            results_.clear();
            for (const Step& step : run.plan.steps) {
                results_.emplace_back();
                try {
                    forecasts.push_back(forecast(run, step));
                } catch (const Error& error) {
                    forecasts.push_back({false, fmt::format("its inputs cannot be read: {}", error.what())});
                }
                for (const std::string& file : results_.back() ? Strings{} : step.delivers)
                    pending_.emplace(run.plan.name, file);
            }
        }
        return forecasts;
    }

private:
    StepForecast forecast(const RunContext& shared, const Step& step) {
        const Plan& plan = shared.plan;
        Log log;
        StepContext context{.run = shared, .step = step, .log = log};
        const RecordPtr last = setup_.cache.last_record(plan.name, step.planned_id);
        if (!last && needs_download(step)) return {false, first_run_reason};
        // The steps and recipes whose outputs do not exist yet.
        Strings unknown;
        for (const Need* need : with_indirect(step.needed)) {
            const auto is_pending = [&](const std::string& file) { return pending_.contains({need->recipe, file}); };
            if (std::ranges::any_of(need->files, is_pending)) unknown.push_back(need->recipe);
        }
        for (const std::size_t need : step.needs) {
            // An image is found by its own key, whatever becomes of the layers below it.
            if (plan.steps[need].traits().gives_verdict || step.kind() == StepKind::image) continue;
            if (!results_[need]) unknown.push_back(plan.steps[need].name);
            if (results_[need]) context.needs[plan.steps[need].kind()] = &*results_[need];
        }
        if (!unknown.empty()) return {false, last ? reason_after(unknown.front(), *last, context) : first_run_reason};
        StepRun run{context};
        const std::optional<StepResult>& result = results_.back() = run.look_up();
        for (const Artifact& artifact : step.delivered(result ? result->artifacts : std::vector<Artifact>{}))
            add(plan.name, artifact);
        return {run.reason().empty(), run.reason()};
    }

    // Its key depends on outputs that do not exist yet.
    [[nodiscard]] std::string reason_after(const std::string& earlier, const StepRecord& last,
                                           const StepContext& context) const {
        if (setup_.context.refresh) return refresh_reason;
        StepRecord now = own_record(context);
        // What only the prepared step knows cannot be compared yet.
        StepRecord then = last;
        std::erase_if(then.inputs.observed,
                      [&](const auto& fact) { return !now.inputs.observed.contains(fact.first); });
        std::erase_if(then.inputs.files, [](const auto& fact) {
            return fact.first.starts_with(needed_fact_start) || fact.first.starts_with(sibling_fact(""));
        });
        const Strings reasons = changes_of_step(then, now);
        if (!reasons.empty()) return summary_of_changes(reasons);
        return fmt::format("'{}' runs first, and may give it other input", earlier);
    }

    void add(const std::string& recipe, const Artifact& artifact) {
        std::vector<Artifact>& artifacts = manifests_[recipe].artifacts;
        std::erase_if(artifacts, [&](const Artifact& old) { return old.file == artifact.file; });
        artifacts.insert(artifacts.begin(), artifact);
    }

    [[nodiscard]] std::vector<Artifact> built(const std::string& recipe, const std::string& name) const {
        std::vector<Artifact> artifacts = manifests_.at(recipe).built_as(name);
        if (artifacts.empty()) throw Error{name + " has not been built"};
        return artifacts;
    }

    std::vector<const Plan*> projects_;
    RunSetup setup_;
    // By recipe: what its folder holds, and over that what the cache would give.
    std::map<std::string, Manifest> manifests_;
    // The recipes and planned names of the files that are still to be made.
    std::set<std::pair<std::string, std::string>> pending_;
    // Of the steps of the current recipe.
    std::deque<std::optional<StepResult>> results_;
};

}  // namespace

std::vector<StepForecast> forecast_steps(const Plan& whole, const Plan& part, const RunOptions& options) {
    RunOptions looking = options;
    looking.cache_options.only_looks = true;
    std::optional<TempDir> stand_in;
    if (!Cache::exists_at(options.cache)) {
        if (!options.cache_options.shared) return {flattened(part).steps.size(), {false, first_run_reason}};
        looking.cache = stand_in.emplace().path();
    }
    return DryRun{whole, part, looking}.run();
}

}  // namespace slipway
