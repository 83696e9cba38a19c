#pragma once

#include <cstddef>

bool has_gpu();
// False, with `y` unchanged, if the GPU could not do it.
bool saxpy_on_gpu(std::size_t count, float a, const float* x, float* y);
