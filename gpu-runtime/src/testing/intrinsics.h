// Stands in for what NVRTC has built in, and for `hardware.cuh`. It includes no system header, whose macros could
// collide with the user's names.

#define __device__
#define __global__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)

extern "C" {
void* memcpy(void*, const void*, __SIZE_TYPE__) noexcept;

#define UNARY(name) float name##f(float) noexcept; double name(double) noexcept;
#define BINARY(name) float name##f(float, float) noexcept; double name(double, double) noexcept;
UNARY(fabs) UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log1p) UNARY(log2) UNARY(log10)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint)
BINARY(pow) BINARY(hypot) BINARY(atan2) BINARY(copysign) BINARY(fmod) BINARY(fmin) BINARY(fmax)
#undef UNARY
#undef BINARY
float fmaf(float, float, float) noexcept;
double fma(double, double, double) noexcept;
}

#include "scalars.cuh"

// The scheduler sets these for the thread that it runs.
static struct { u32 x; } threadIdx, blockIdx, gridDim;

u32 __syncthreads_count(bool predicate);
u32 __ballot_sync(u32 lanes, bool predicate);
u32 __shfl_sync(u32 lanes, u32 value, u32 from_lane);
inline void __syncthreads() { __syncthreads_count(true); }
inline void __syncwarp(u32 lanes) { __ballot_sync(lanes, true); }
inline void __threadfence() {}
inline void __threadfence_system() {}

inline f32 __fdividef(f32 x, f32 y) { return x / y; }
#define __expf expf
#define __logf logf
#define __sinf sinf
#define __cosf cosf

inline u32 __popc(u32 x) { return __builtin_popcount(x); }
inline u32 __popcll(u64 x) { return __builtin_popcountll(x); }
inline u32 __clz(u32 x) { return x ? __builtin_clz(x) : 32; }
inline u32 __clzll(u64 x) { return x ? __builtin_clzll(x) : 64; }
inline i64 __mul64hi(i64 a, i64 b) { return i64(__int128(a) * b >> 64); }
inline u64 __umul64hi(u64 a, u64 b) { return u64((unsigned __int128)a * b >> 64); }

inline u64 __brevll(u64 x) {
    u64 reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

// Lets another thread run, sometimes. Aborts if the address is on a thread's stack, where the GPU has no atomics.
void before_atomic(const void* address);

#define ATOMIC(name, result)                                 \
    template <class T> T name(T* place, rs::Like<T> value) { \
        before_atomic(place);                                \
        T old = *place;                                      \
        *place = result;                                     \
        return old;                                          \
    }
ATOMIC(atomicExch, value)
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicMin, value < old ? value : old)
ATOMIC(atomicMax, value > old ? value : old)
ATOMIC(atomicInc, old >= value ? 0 : old + 1)
#undef ATOMIC

template <class T> T atomicCAS(T* place, T expected, T value) {
    before_atomic(place);
    T old = *place;
    if (old == expected) *place = value;
    return old;
}

namespace rs {

[[noreturn]] void leave();
template <class T> T opaque(T value) { return value; }
inline void issue_loads() {}
u64 nanoseconds();
u32 load_acquire(u32* counter);
void* shared_memory();
template <class T> void send_add(T* place, T value) { atomicAdd(place, value); }
template <class T> void send_or(T* place, T value) { atomicOr(place, value); }
inline void add_release(u32* counter, u32 amount) { atomicAdd(counter, amount); }
inline u32 increment_acquire_release(u32* counter) { return atomicAdd(counter, 1); }

}  // namespace rs
