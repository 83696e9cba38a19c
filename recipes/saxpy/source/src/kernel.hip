#include <hip/hip_runtime.h>

#include "gpu.hpp"

__global__ void saxpy_kernel(std::size_t count, float a, const float* x, float* y) {
    const std::size_t i = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}

bool has_gpu() {
    int devices = 0;
    return hipGetDeviceCount(&devices) == hipSuccess && devices > 0;
}

bool saxpy_on_gpu(std::size_t count, float a, const float* x, float* y) {
    constexpr unsigned block = 256;
    const std::size_t bytes = count * sizeof(float);
    float* both = nullptr;
    if (hipMalloc(&both, 2 * bytes) != hipSuccess) return false;
    bool done = hipMemcpy(both, x, bytes, hipMemcpyHostToDevice) == hipSuccess &&
                hipMemcpy(both + count, y, bytes, hipMemcpyHostToDevice) == hipSuccess;
    if (done) {
        saxpy_kernel<<<(count + block - 1) / block, block>>>(count, a, both, both + count);
        done =
            hipGetLastError() == hipSuccess && hipMemcpy(y, both + count, bytes, hipMemcpyDeviceToHost) == hipSuccess;
    }
    static_cast<void>(hipFree(both));
    return done;
}
