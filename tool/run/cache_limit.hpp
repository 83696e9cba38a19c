#pragma once

#include "report/reporter.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Keeps the cache within its limit while a run goes on, and at its end. A failure to do so is only a warning.
class CacheLimit {
public:
    // `results` gets those of the plan's steps as they finish.
    CacheLimit(const Plan& plan, const Cache& cache, const std::vector<StepResult>& results, Reporter& reporter);

    // Safe to call from any thread.
    void after_step(const Step& step);
    // Before `at_end`, which one recipe of a run calls for all.
    void release_builds();
    void at_end(bool has_worked);

private:
    void release_if_build(std::size_t step) const;
    void or_warn(const std::function<void()>& work) const;

    const Plan& plan_;
    const Cache& cache_;
    const std::vector<StepResult>& results_;
    Reporter& reporter_;
    std::vector<std::atomic<int>> followers_left_;
    std::mutex freeing_;
    std::uint64_t bytes_at_last_look_ = 0;
};

}  // namespace slipway
