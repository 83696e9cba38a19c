#pragma once

#include <atomic>
#include <vector>

#include "plan/plan.hpp"

namespace slipway {

// Divides the cores among the steps that compile. One that waits for another of them does not count yet.
class CoreShare {
public:
    // The plan is flattened.
    CoreShare(const Plan& plan, int jobs);

    [[nodiscard]] int cores_for_one() const;
    // Safe to call from any thread.
    void finish(std::size_t step);

private:
    int jobs_;
    std::vector<bool> compiles_;
    // By step: the nearest later ones that compile, and how many earlier ones it still waits for.
    std::vector<std::vector<std::size_t>> followers_;
    std::vector<std::atomic<std::size_t>> waiting_for_;
    std::atomic<int> ready_ = 0;
};

}  // namespace slipway
