#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace slipway {

struct Task {
    // Indexes of earlier tasks.
    std::vector<std::size_t> needs;
    // A guess at how long it takes. Long chains start first.
    std::int64_t weight = 1;
};

// Calls `run` for each task whose needs returned true, up to `jobs` at once, and `skip` for the others.
// Neither may throw.
void schedule(const std::vector<Task>& tasks, int jobs, const std::function<bool(std::size_t)>& run,
              const std::function<void(std::size_t)>& skip);

}  // namespace slipway
