#include "saxpy.h"

#include "gpu.hpp"

void saxpy(size_t count, float a, const float* x, float* y) {
    if (has_gpu() && saxpy_on_gpu(count, a, x, y)) return;
    for (size_t i = 0; i < count; ++i) y[i] += a * x[i];
}

const char* saxpy_device() { return has_gpu() ? "GPU" : "CPU"; }
