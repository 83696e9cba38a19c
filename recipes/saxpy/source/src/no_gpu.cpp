#include "gpu.hpp"

bool has_gpu() { return false; }

bool saxpy_on_gpu(std::size_t /*count*/, float /*a*/, const float* /*x*/, float* /*y*/) { return false; }
