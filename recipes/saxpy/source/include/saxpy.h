#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// y = a * x + y, on the GPU if there is one.
void saxpy(size_t count, float a, const float* x, float* y);

// "GPU" or "CPU".
const char* saxpy_device(void);

#ifdef __cplusplus
}
#endif
