#pragma once

#include <cstddef>
#include <functional>

namespace slipway {

// The cores that this process may use.
int core_count();

// Calls `work` for 0 to count - 1 on up to `jobs` threads. After an exception no new call starts, and the exception
// of the lowest index is rethrown.
void parallel_for(std::size_t count, int jobs, const std::function<void(std::size_t)>& work);

}  // namespace slipway
