#include "run/runner.hpp"

#include <atomic>
#include <shared_mutex>

#include "builder/build_container.hpp"
#include "output/shard_record.hpp"
#include "report/report_files.hpp"
#include "run/cache_limit.hpp"
#include "run/run_setup.hpp"
#include "run/scheduler.hpp"
#include "run/step_records.hpp"
#include "run/timetable.hpp"
#include "steps/execute.hpp"
#include "support/cancel.hpp"
#include "support/parallel.hpp"
#include "verify/verify.hpp"

namespace slipway {
namespace {

constexpr std::size_t tail_lines = 15;

bool compiles(const Step& step) { return step.traits().compiles; }

bool builds_anything(const Plan& plan) {
    return std::ranges::any_of(plan.steps, [](const Step& step) { return step.traits().stage == Stage::build; });
}

class Runner {
public:
    Runner(const Plan& whole, const Plan& plan, const RunOptions& options, Reporter& reporter)
        : whole_{whole},
          plan_{plan},
          options_{options},
          reporter_{reporter},
          setup_{whole, plan, options, [this](const std::string& file) { return output_.intact(file).sha256; },
                 [this](const std::string& pattern) { return output_.group_of(pattern); }},
          output_{options.out, whole},
          results_(plan.steps.size()),
          other_images_(plan.steps.size()),
          events_(plan.steps.size()),
          waiting_wheels_(plan.steps.size()) {
        for (const Step& step : plan.steps) {
            if (!compiles(step)) continue;
            const auto build =
                std::ranges::find_if(step.needs, [&](std::size_t need) { return compiles(plan.steps[need]); });
            if (build == step.needs.end()) {
                ++builds_left_;
            } else {
                ++waiting_wheels_[*build];
            }
        }
    }

    RunReport run() {
        sweep_dead_runs(setup_.cache);
        std::vector<Task> tasks;
        for (const Step& step : plan_.steps) {
            // In whole seconds, so that noise does not reorder quick steps from run to run.
            tasks.push_back({step.needs, duration_cast<Seconds>(timetable_.expected(tasks.size())).count() + 1});
            const auto* image = std::get_if<ImageSpec>(&step.work);
            if (image != nullptr && !setup_.machine.uses_host(*image)) setup_.machine.require_engine();
        }
        std::optional<ShardRecord> built;
        if (plan_.shard && !options_.build && builds_anything(whole_))
            built = record_of_build(*plan_.shard, options_.out);
        output_.withdraw_verdicts(plan_);
        if (options_.build) {
            fs::remove(options_.out / shard_record_name);
            output_.begin_build(plan_);
        } else {
            output_.save();
        }
        reporter_.begin(plan_.steps.size());
        schedule(
            tasks, options_.jobs, [&](std::size_t index) { return run_step(index); },
            [&](std::size_t index) { finish(index, cancel_requested() ? StepState::cancelled : StepState::blocked); });
        reporter_.end();

        const FinishedSteps steps{plan_, events_, results_, other_images_};
        if (options_.build) record_cells(steps, output_);
        const auto is_built = [](const StepEvent& event) {
            return event.succeeded() || event.kind == StepKind::verify;
        };
        if (options_.build && std::ranges::all_of(events_, is_built)) {
            for (const std::string& file : output_.end_build())
                reporter_.note(fmt::format("removed {}, which an earlier run left", file));
        }
        output_.save();
        timetable_.save(options_.out);
        sweep_dead_runs(setup_.cache);
        cache_limit_.at_end(std::ranges::count(events_, StepState::cached, &StepEvent::state) < std::ssize(events_));
        RunReport report{.plan = plan_,
                         .steps = events_,
                         .manifest = output_.manifest(),
                         .out = options_.out,
                         .took = elapsed(),
                         .out_lock = output_.lock()};
        if (plan_.shard && !interrupted_by_signal()) write_shard_record({report, source_facts(steps, whole_)}, built);
        write_reports(report);
        report_to_actions(report);
        return report;
    }

private:
    [[nodiscard]] std::chrono::duration<double> elapsed() const { return std::chrono::steady_clock::now() - start_; }

    [[nodiscard]] int share_of_cores() const {
        return std::max(1, core_count() / std::clamp(builds_left_.load(), 1, options_.jobs));
    }

    StepEvent& describe(std::size_t index) {
        StepEvent& event = events_[index];
        if (!event.name.empty()) return event;
        event = describe_step(plan_, index, options_);
        event.started = elapsed();
        return event;
    }

    // The scheduler's threads cannot throw. A manifest that cannot be written fails the run at its end.
    void save_verdict(const Step& step, StepEvent& event) {
        event.mask();
        try {
            record_verdict(step, event, output_);
        } catch (const std::exception& error) {
            event.warnings.emplace_back(as_error(error).what());
        }
    }

    bool finish(std::size_t index, StepState state) {
        StepEvent& event = describe(index);
        event.state = state;
        event.took = elapsed() - event.started;
        if (!event.files.empty() && is_file_pattern(event.files.front())) event.files = output_.file_names(event.files);
        if (event.kind == StepKind::verify) save_verdict(plan_.steps[index], event);
        event.mask();
        if (compiles(plan_.steps[index])) builds_left_ += waiting_wheels_[index] - 1;
        timetable_.finish(event);
        if (!event.reason.empty()) reporter_.expect_end(timetable_.time_left(options_.jobs));
        reporter_.report(event);
        cache_limit_.after_step(plan_.steps[index]);
        if (state == StepState::failed && options_.fail_fast) request_cancel();
        return event.succeeded();
    }

    bool run_step(std::size_t index) {
        const auto* checks = std::get_if<CheckList>(&plan_.steps[index].work);
        std::unique_lock alone{machine_time_, std::defer_lock};
        std::shared_lock together{machine_time_, std::defer_lock};
        if (checks != nullptr && checks->has_benchmark()) {
            alone.lock();
        } else {
            together.lock();
        }
        if (cancel_requested()) return finish(index, StepState::cancelled);
        StepEvent& event = describe(index);
        event.state = StepState::running;
        reporter_.report(event);
        StepState state = StepState::failed;
        {
            Log log{event.log};
            try {
                state = attempt(index, log);
            } catch (const Cancelled&) {
                state = StepState::cancelled;
            } catch (const std::exception& thrown) {
                const Error error = as_error(thrown);
                event.message = error.what();
                event.hint = error.hint();
            }
            if (state == StepState::failed) {
                event.log_tail = log.tail(tail_lines);
                log.flush();
                log.line("error: " + event.message);
            }
        }
        return finish(index, state);
    }

    // A source can hold a file that grows with our own progress, as with `slipway build | tee build.log`.
    StepResult execute(StepContext context, StepEvent& event) {
        constexpr int most_attempts = 5;
        const auto before_work = [&](const std::string& reason) {
            event.reason = reason;
            timetable_.begin_work(event.index);
            reporter_.expect_end(timetable_.time_left(options_.jobs));
        };
        const auto on_wait = [&] {
            if (!setup_.cache.has_other_runs()) return;
            reporter_.note(
                fmt::format("{} {} waits for another run that does the same work", event.name, event.cells.front()));
        };
        for (int attempt = 1;; ++attempt) {
            StepRun run{context};
            try {
                return run.execute(event.log, before_work, on_wait);
            } catch (const SourceChanged&) {
                if (attempt == most_attempts) throw;
            } catch (const ImageLost&) {
                if (attempt == most_attempts) throw;
                context.needs[StepKind::image] = &image_made_here(context, event.index);
            }
        }
    }

    // Other steps may be reading the image's first result, and those that are cached did use it.
    const StepResult& image_made_here(const StepContext& context, std::size_t index) {
        const std::size_t image = *std::ranges::find(context.step.needs, StepKind::image,
                                                     [&](std::size_t need) { return plan_.steps[need].kind(); });
        const StepContext making{.run = setup_.context, .step = plan_.steps[image], .log = context.log};
        return other_images_[index] = StepRun{making}.execute();
    }

    StepState attempt(std::size_t index, Log& log) {
        const Step& step = plan_.steps[index];
        StepEvent& event = events_[index];
        // An image that is there already keeps the log of its making.
        if (step.kind() != StepKind::image && fs::is_regular_file(event.log)) fs::remove(event.log);
        StepContext context{.run = setup_.context,
                            .step = step,
                            .log = log,
                            .jobs = options_.compile_jobs > 0 ? options_.compile_jobs : share_of_cores()};
        for (const std::size_t need : step.needs) {
            if (!plan_.steps[need].traits().gives_verdict) context.needs[plan_.steps[need].kind()] = &results_[need];
        }
        const StepResult& result = results_[index] = execute(context, event);
        event.record = result.record;
        event.tests = result.tests;
        event.compiler_cache = result.compiler_cache;
        event.warnings = result.warnings;
        const TestResult outcome = verdict(result.tests);
        event.message = outcome.message;
        if (const auto* list = std::get_if<CheckList>(&step.work)) {
            keep_files(*list, result);
            if (outcome.result == Verified::passed) output_.record_passed_checks(step.verdict_key, result.record);
        }
        if (outcome.result != Verified::passed)
            return outcome.result == Verified::failed ? StepState::failed : StepState::not_run;
        for (Artifact artifact : step.delivered(result.artifacts)) {
            artifact.record = result.record;
            output_.deliver(artifact, result.folder / workspace::out / artifact.file);
        }
        return result.cached ? StepState::cached : StepState::done;
    }

    // Also those of a check that failed, which may say why.
    void keep_files(const CheckList& list, const StepResult& result) {
        for (const Check& check : list.checks) {
            if (check.folder.empty()) continue;
            output_.keep(*std::ranges::find(whole_.kept, check.folder, &KeptFiles::folder),
                         result.folder / workspace::out / check.folder);
        }
    }

    const Plan& whole_;
    const Plan& plan_;
    const RunOptions& options_;
    Reporter& reporter_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    RunSetup setup_;
    OutputFolder output_;
    // A benchmark holds it alone, so that no other step takes its time.
    std::shared_mutex machine_time_;
    std::vector<StepResult> results_;
    std::vector<StepResult> other_images_;
    std::vector<StepEvent> events_;
    // Those that share the cores. A wheel joins them only when its native build has ended.
    std::atomic<int> builds_left_ = 0;
    std::vector<int> waiting_wheels_;
    CacheLimit cache_limit_{plan_, setup_.cache, results_, reporter_};
    Timetable timetable_{plan_, setup_.cache};
};

}  // namespace

void require_built(const Plan& part, const fs::path& out) {
    if (!part.artifacts.empty() && !fs::exists(out / manifest_name)) {
        throw Error{fmt::format("{} has no {}", out.string(), manifest_name),
                    "run 'slipway build' first, or name its folder with --out"};
    }
}

RunReport run_plan(const Plan& whole, const Plan& part, const RunOptions& options, Reporter& reporter) {
    if (!options.build) require_built(part, options.out);
    const Plan plan = only_stages(part, options.build, options.verify);
    return Runner{whole, plan, options, reporter}.run();
}

}  // namespace slipway
