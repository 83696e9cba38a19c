#include "run/timetable.hpp"

namespace slipway {
namespace {

using std::chrono::milliseconds;

milliseconds guessed_duration(const Step& step) {
    const std::size_t rocm = step.name.find("+rocm");
    if (rocm != std::string::npos && !contains(step.name.substr(rocm + 1), "+")) return Seconds{200};
    return Seconds{step.traits().compiles || step.kind() == StepKind::image ? 50 : 10};
}

}  // namespace

Timetable::Timetable(const Plan& plan, const Cache& cache)
    : plan_{plan},
      cache_{cache},
      key_{fingerprint("durations", plan.name)},
      known_{stored(false)},
      finished_(plan.steps.size()) {
    known_.insert(plan.durations.begin(), plan.durations.end());
}

Durations Timetable::stored(bool shared_first) const {
    const fs::path file = cache_.root() / "history" / key_;
    Durations first = durations_or_none(fs::exists(file) ? read_file(file) : "");
    Durations second =
        durations_or_none(cache_.shared() != nullptr ? cache_.shared()->read("durations/" + key_).value_or("") : "");
    if (shared_first) std::swap(first, second);
    first.merge(second);
    return first;
}

milliseconds Timetable::expected(std::size_t step) const {
    const auto known = known_.find(plan_.steps[step].planned_id);
    return known != known_.end() ? known->second : guessed_duration(plan_.steps[step]);
}

void Timetable::begin_work(std::size_t step) {
    const std::scoped_lock lock{mutex_};
    began_[step] = Clock::now();
}

void Timetable::finish(const StepEvent& event) {
    const std::scoped_lock lock{mutex_};
    finished_[event.index] = true;
    if (event.state != StepState::done || !began_.contains(event.index)) return;
    measured_[plan_.steps[event.index].planned_id] = duration_cast<milliseconds>(Clock::now() - began_.at(event.index));
}

std::optional<milliseconds> Timetable::time_left(int jobs) const {
    const std::scoped_lock lock{mutex_};
    // A source that is only written out again leaves the later steps cached.
    const auto is_source = [&](const auto& step) { return plan_.steps[step.first].kind() == StepKind::source; };
    if (std::ranges::all_of(began_, is_source)) return std::nullopt;
    std::vector<milliseconds> ends(plan_.steps.size());
    milliseconds work{};
    for (std::size_t i = 0; i < ends.size(); ++i) {
        const Step& step = plan_.steps[i];
        // Images are seldom made again.
        if (finished_[i] || (step.kind() == StepKind::image && !began_.contains(i))) continue;
        const auto known = known_.find(step.planned_id);
        if (known == known_.end() && step.traits().compiles) return std::nullopt;
        milliseconds left = known == known_.end() ? milliseconds{} : known->second;
        if (began_.contains(i)) left -= std::min(left, duration_cast<milliseconds>(Clock::now() - began_.at(i)));
        for (const std::size_t need : step.needs) ends[i] = std::max(ends[i], ends[need]);
        ends[i] += left;
        work += left;
    }
    return std::max(std::ranges::max(ends), work / std::max(jobs, 1));
}

void Timetable::save(const fs::path& out) const {
    const std::scoped_lock lock{mutex_};
    Durations of_plan;
    for (const Step& step : plan_.steps) {
        const Durations& from = measured_.contains(step.planned_id) ? measured_ : known_;
        if (from.contains(step.planned_id)) of_plan[step.planned_id] = from.at(step.planned_id);
    }
    // `verify` after `build`, or a run of other cells, adds to the file.
    if (fs::is_regular_file(out / durations_file)) of_plan.merge(durations_or_none(read_file(out / durations_file)));
    write_file(out / durations_file, to_json_text(of_plan));
    if (measured_.empty()) return;

    const FileLock saving = cache_.lock(key_);
    Durations all = measured_;
    // Another machine may have added its steps meanwhile.
    all.merge(stored(true));
    write_file(cache_.root() / "history" / key_, to_json_text(all));
    if (cache_.shared() != nullptr) cache_.shared()->write("durations/" + key_, to_json_text(all));
}

}  // namespace slipway
