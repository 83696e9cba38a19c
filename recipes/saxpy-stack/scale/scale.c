#include "scale.h"

#include <saxpy.h>

void scale(size_t count, float a, float* x) { saxpy(count, a - 1, x, x); }
