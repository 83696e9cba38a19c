#include "run/cache_limit.hpp"

#include "cache/holdings.hpp"
#include "support/cancel.hpp"

namespace slipway {

CacheLimit::CacheLimit(const Plan& plan, const Cache& cache, const std::vector<StepResult>& results, Reporter& reporter)
    : plan_{plan}, cache_{cache}, results_{results}, reporter_{reporter}, followers_left_(plan.steps.size()) {
    for (const Step& step : plan.steps) {
        for (const std::size_t need : step.needs) ++followers_left_[need];
    }
}

void CacheLimit::or_warn(const std::function<void()>& work) const {
    try {
        work();
    } catch (const std::exception& error) {
        if (!cancel_requested())
            reporter_.note(fmt::format("warning: the cache may pass its limit: {}", as_error(error).what()));
    }
}

void CacheLimit::release_if_build(std::size_t step) const {
    if (plan_.steps[step].kind() == StepKind::build && !results_[step].key.empty()) cache_.release(results_[step]);
}

// A long run must not keep the trees of all its builds.
void CacheLimit::after_step(const Step& step) {
    constexpr std::uint64_t looks_for_each_limit = 20;
    or_warn([&] {
        for (const std::size_t need : step.needs) {
            if (--followers_left_[need] == 0) release_if_build(need);
        }
        const std::unique_lock lock{freeing_, std::try_to_lock};
        if (!lock || cache_.bytes_added() - bytes_at_last_look_ <= size_limit(cache_) / looks_for_each_limit) return;
        bytes_at_last_look_ = cache_.bytes_added();
        keep_within_limit(cache_, false);
    });
}

void CacheLimit::release_builds() {
    or_warn([&] {
        for (std::size_t step = 0; step < results_.size(); ++step) release_if_build(step);
    });
}

void CacheLimit::at_end(bool has_worked) {
    if (cache_.shared() != nullptr) cache_.shared()->finish();
    if (!has_worked && cache_.bytes_added() == 0 && !cache_.options().max_size) return;
    or_warn([&] {
        const std::uint64_t left = keep_within_limit(cache_, true);
        if (left <= size_limit(cache_) || cache_.has_other_runs()) return;
        reporter_.note(fmt::format(
            "warning: this run's own results keep the cache at {}, above its limit of {}; raise SLIPWAY_CACHE_MAX_SIZE",
            human_size(left), human_size(size_limit(cache_))));
    });
}

}  // namespace slipway
