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

// Keeps the loads before it from being moved down to their uses, which both compilers do to save registers.
__forceinline__ void issue_loads() {
    __syncwarp(__activemask());
}

__forceinline__ void add_release(u32* counter, u32 amount) {
    asm volatile("red.add.release.gpu.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(counter)), "r"(amount) : "memory");
}

__forceinline__ u32 increment_acquire_release(u32* counter) {
    u32 old;
    asm volatile("atom.add.acq_rel.gpu.global.u32 %0, [%1], 1;" : "=r"(old) : "l"(__cvta_generic_to_global(counter)) : "memory");
    return old;
}

__forceinline__ u32 load_acquire(u32* counter) {
    u32 value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(counter)) : "memory");
    return value;
}

extern __shared__ __align__(128) u8 dynamic_shared[];

__forceinline__ void* shared_memory() { return dynamic_shared; }

}  // namespace rs
