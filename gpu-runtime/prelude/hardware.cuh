// The instructions that CUDA C has no function for. The host shim has its own file of this name.
#pragma once
#include "scalars.cuh"

namespace rs {

// Ends this thread. Barriers and shuffles do not wait for a thread that has ended.
[[noreturn]] __forceinline__ void leave() {
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

// Hides a value from the optimiser, and costs no instruction.
__forceinline__ u32 opaque(u32 value) {
    asm("" : "+r"(value));
    return value;
}

__forceinline__ u64 opaque(u64 value) {
    asm("" : "+l"(value));
    return value;
}

__forceinline__ void increment_release(u64* counter) {
    asm volatile("red.add.release.gpu.global.u64 [%0], 1;" ::"l"(__cvta_generic_to_global(counter)) : "memory");
}

__forceinline__ u32 increment_acquire_release(u32* counter) {
    u32 old;
    asm volatile("atom.add.acq_rel.gpu.global.u32 %0, [%1], 1;" : "=r"(old) : "l"(__cvta_generic_to_global(counter)) : "memory");
    return old;
}

__forceinline__ u64 load_acquire(u64* counter) {
    u64 value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(counter)) : "memory");
    return value;
}

extern __shared__ __align__(128) u8 dynamic_shared[];

__forceinline__ void* shared_memory() { return dynamic_shared; }

}  // namespace rs
