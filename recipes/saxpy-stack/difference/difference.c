#include "difference.h"

#include <saxpy.h>

void difference(size_t count, const float* x, float* y) { saxpy(count, -1, x, y); }
