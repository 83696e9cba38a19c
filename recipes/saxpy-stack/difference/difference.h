#pragma once

#include <stddef.h>

// y = y - x
void difference(size_t count, const float* x, float* y);
