#pragma once

#include <mutex>

#include "cache/cache.hpp"
#include "plan/plan.hpp"

namespace slipway {

// What is known of how long the steps of a run take: from the cache, the shared cache and the plan. Safe to share
// between threads.
class Timetable {
public:
    using Clock = std::chrono::steady_clock;

    Timetable(const Plan& plan, const Cache& cache);

    // As last time, or else a guess.
    [[nodiscard]] std::chrono::milliseconds expected(std::size_t step) const;

    // The step is not cached, and starts its work.
    void begin_work(std::size_t step);
    void finish(const StepEvent& event);
    // If all that is left runs, and takes as long as last time. Nothing before the first work, or if a step that
    // compiles has never been timed.
    [[nodiscard]] std::optional<std::chrono::milliseconds> time_left(int jobs) const;

    // To the caches, and to the output folder.
    void save(const fs::path& out) const;

private:
    // Those of this machine go before those of others.
    [[nodiscard]] Durations stored(bool shared_first) const;

    const Plan& plan_;
    const Cache& cache_;
    std::string key_;
    Durations known_;
    mutable std::mutex mutex_;
    Durations measured_;
    std::map<std::size_t, Clock::time_point> began_;
    std::vector<bool> finished_;
};

}  // namespace slipway
