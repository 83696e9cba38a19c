#include "steps/execute.hpp"

#include "model/records/record_changes.hpp"
#include "plan/step_settings.hpp"
#include "steps/workspace.hpp"

namespace slipway {

StepRecord own_record(const StepContext& context) {
    return context.run.observer.own_record(context.step, context.run.plan.runs_scripts(context.step),
                                           context.on_host());
}

StepRun::StepRun(const StepContext& context)
    : context_{context},
      prepared_{std::visit([&](const auto& spec) { return prepare(spec, context); }, context.step.work)},
      record_{own_record(context)} {
    record_.inputs.files.merge(prepared_.files);
    record_.inputs.files.merge(needed_facts(context.needed()));
    record_.inputs.observed.merge(prepared_.observed);
    record_.inputs.inputs = prepared_.inputs;
    for (const auto& [kind, result] : context.needs) {
        if (is_in_chain(context.step.kind(), kind)) record_.needs[kind] = result->record;
    }
    if (prepared_.continues) record_.needs[prepared_.continues->inputs.kind] = prepared_.continues;
    key_ = record_.inputs.key();
}

std::string StepRun::explain_miss() const {
    const RecordPtr last = context_.run.cache.last_record(context_.run.plan.name, record_.step);
    if (!last) return first_run_reason;
    if (last->inputs.key() != key_) return summary_of_changes(changes_of_key(*last, record_));
    return last->output.empty() ? "it did not succeed last time" : "its result is no longer in the cache";
}

bool StepRun::is_cached_after(const Step& follower, const StepResult& build) const {
    Log unused;
    StepContext context{.run = context_.run, .step = follower, .log = unused};
    std::optional<StepResult> image;
    try {
        for (const std::size_t index : follower.needs) {
            const Step& need = context_.run.plan.steps[index];
            if (need.traits().gives_verdict) continue;
            if (need.kind() == StepKind::image) {
                const StepContext images{.run = context_.run, .step = need, .log = unused};
                image = StepRun{images}.look_up();
                if (!image) return false;
            }
            context.needs[need.kind()] = need.kind() == StepKind::image   ? &image.value()
                                         : need.kind() == StepKind::build ? &build
                                                                          : context_.need(need.kind());
        }
        return StepRun{context}.look_up().has_value();
    } catch (const Error&) {
        return false;
    }
}

// A build's files are large, and are the first to go. They are not missed while all that is made of them is cached.
std::optional<StepResult> StepRun::find_build() const {
    const Cache& cache = context_.run.cache;
    std::optional<StepResult> build = cache.find_entry(key_);
    if (!build) return std::nullopt;
    const bool is_usable = build->host_folder == host_folder_of(context_, key_);
    if (is_usable && cache.holds(*build)) return build;
    const std::vector<Step>& steps = context_.run.plan.steps;
    const auto is_this_build = [&](std::size_t need) { return &steps[need] == &context_.step; };
    const auto needs_files = [&](const Step& step) {
        return std::ranges::any_of(step.needs, is_this_build) && !is_cached_after(step, with_record(*build));
    };
    if (!context_.run.needs_all_files && std::ranges::none_of(steps, needs_files)) return build;
    return is_usable && cache.fetch(*build) ? build : std::nullopt;
}

std::optional<StepResult> StepRun::find_in_cache() {
    std::optional<StepResult> found =
        context_.step.kind() == StepKind::build ? find_build() : context_.run.cache.find(key_);
    if (!found) return found;
    const bool minds_compiler_cache = found->had_compiler_cache && !context_.step.compiler_cache;
    if (minds_compiler_cache || (found->had_overlay && !allows_overlay(context_))) {
        reason_ =
            minds_compiler_cache ? "its result was made with the compiler cache" : "its result was made in an overlay";
        return std::nullopt;
    }
    if (found->host_programs.empty()) return found;
    // The key has only the likely programs, but a Makefile may have run any. One that is new cannot have been run.
    const Variables programs = context_.run.observer.host_programs(context_.step);
    for (const auto& [name, digest] : found->host_programs) {
        if (programs.contains(name) && programs.at(name) == digest) continue;
        reason_ = fmt::format("{}: the host's {} {}", context_.step.name, name,
                              programs.contains(name) ? "changed" : "is gone");
        return std::nullopt;
    }
    return found;
}

std::optional<StepResult> StepRun::look_up() {
    reason_ = prepared_.always_runs;
    // A source is resolved on every run, so there is nothing to refresh.
    if (reason_.empty() && context_.run.refresh && context_.step.kind() != StepKind::source) reason_ = refresh_reason;
    std::optional<StepResult> found;
    if (prepared_.find) {
        found = prepared_.find();
    } else if (reason_.empty()) {
        found = find_in_cache();
    }
    if (found && found->cached) {
        reason_.clear();
    } else if (reason_.empty()) {
        reason_ = explain_miss();
    }
    return found ? std::optional{with_record(*found)} : std::nullopt;
}

StepResult StepRun::with_record(StepResult result) const {
    if (prepared_.passes_on != nullptr) {
        result.digest = prepared_.passes_on->digest;
        result.folder = prepared_.passes_on->folder;
    }
    StepRecord record = record_;
    record.output = result.digest;
    result.record = seal(std::move(record));
    return result;
}

StepResult StepRun::run_and_store(const fs::path& log_file) {
    const Cache& cache = context_.run.cache;
    const bool is_cached = prepared_.always_runs.empty();
    const fs::path folder = is_cached ? cache.work_folder(key_) : cache.scratch() / random_name();
    // The entry goes first: if this run fails, the old success must not be reused.
    cache.forget(key_);
    if (context_.run.refresh && is_cached) cache.withdraw(key_);
    // If a killed run left it, that run's container may still write there.
    if (fs::exists(folder)) sweep_dead_runs(cache);
    cache.discard(folder);
    fs::create_directories(folder);
    StepResult result = prepared_.run(folder);
    mask(result.tests);
    for (std::string& warning : result.warnings) warning = masked(warning);
    if (!is_cached || std::ranges::count(result.tests, Verified::failed, &TestResult::result) > 0) {
        // What a failed check kept may say why it failed, so the files last until the run ends.
        result.folder = cache.scratch() / random_name();
        fs::rename(folder, result.folder);
        return result;
    }
    if (context_.on_host()) result.host_programs = context_.run.observer.host_programs(context_.step);
    if (context_.step.kind() == StepKind::build) result.host_folder = host_folder_of(context_, key_);
    context_.log.flush();
    return cache.store(key_, folder, result, fs::exists(log_file) ? read_file(log_file) : "");
}

StepResult StepRun::execute(const fs::path& log_file, const std::function<void(const std::string&)>& before_work,
                            const std::function<void()>& on_wait) {
    const Cache& cache = context_.run.cache;
    std::optional<FileLock> lock;
    if (!prepared_.find && prepared_.always_runs.empty()) {
        lock = FileLock::try_lock(cache.lock_file(key_));
        if (!lock && on_wait) on_wait();
        if (!lock) lock.emplace(cache.lock(key_));
    }
    std::optional<StepResult> result = look_up();
    if (!reason_.empty()) {
        if (before_work) before_work(reason_);
        context_.log.line("Why this step runs: " + reason_);
        context_.log.begin_part();
        cache.remember(context_.run.plan.name, seal(record_));
    }
    if (prepared_.find) {
        result = with_record(prepared_.run({}));
    } else if (result) {
        context_.log.write("Taken from the cache. This is the log of the run that made it.\n" + cache.log_of(key_));
    } else {
        result = with_record(run_and_store(log_file));
    }
    cache.remember(context_.run.plan.name, result->record);
    return *result;
}

}  // namespace slipway
