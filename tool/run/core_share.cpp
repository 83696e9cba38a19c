#include "run/core_share.hpp"

#include "support/parallel.hpp"

namespace slipway {

CoreShare::CoreShare(const Plan& plan, int jobs)
    : jobs_{jobs}, followers_(plan.steps.size()), waiting_for_(plan.steps.size()) {
    std::vector<std::set<std::size_t>> nearest(plan.steps.size());
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        for (const std::size_t need : plan.steps[i].needs)
            nearest[i].insert(nearest[need].begin(), nearest[need].end());
        compiles_.push_back(plan.steps[i].traits().compiles);
        if (!compiles_.back()) continue;
        waiting_for_[i] = nearest[i].size();
        if (nearest[i].empty()) ++ready_;
        for (const std::size_t earlier : std::exchange(nearest[i], {i})) followers_[earlier].push_back(i);
    }
}

int CoreShare::cores_for_one() const { return std::max(1, core_count() / std::clamp(ready_.load(), 1, jobs_)); }

void CoreShare::finish(std::size_t step) {
    if (!compiles_[step]) return;
    for (const std::size_t follower : followers_[step]) {
        if (--waiting_for_[follower] == 0) ++ready_;
    }
    --ready_;
}

}  // namespace slipway
