// What every hand-written loop uses.
#include <cstdio>
#include <cstdlib>
#include <utility>

// Each returns once its kernels have ended, as our calls do, with its result if it has one.
#define RUN extern "C" double

static double finish() {
    cudaError_t launched = cudaGetLastError(), ran = cudaDeviceSynchronize();
    if (launched || ran) fprintf(stderr, "%s\n", cudaGetErrorString(launched ? launched : ran)), abort();
    return 0;
}

// Launch shapes with a thread for each element.
#define LINE(n) ((n) + 255) / 256, 256
#define SQUARE(n) dim3(((n) + 31) / 32, ((n) + 7) / 8), dim3(32, 8)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

template <class T> T* scratch() {
    static void* memory = nullptr;
    if (!memory) cudaMalloc(&memory, 16 << 20);
    return static_cast<T*>(memory);
}

template <class T> T fetch(const T* value) {
    T copy;
    cudaMemcpy(&copy, value, sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
}

__device__ double warp_sum(double value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

