#pragma once

#include <stddef.h>

// x = a * x
void scale(size_t count, float a, float* x);
