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

// Keeps the loads before it apart from their uses after it. To save registers, both compilers would move loads down, which
// the warp's barrier prevents, and the assembler would move arithmetic up, which a branch that is never taken does.
__forceinline__ void issue_loads() {
    __syncwarp(__activemask());
    if (__activemask() == 0) leave();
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

__forceinline__ u64 nanoseconds() {
    u64 time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
    return time;
}

// Atomics that send nothing back. The assembler picks these by itself only in a kernel that has no fence.
#define GPU_LOOPS_SEND(name, T, operation, constraint)                                                                    \
    __forceinline__ void name(T* place, T value) {                                                                        \
        if (__isShared(place)) asm volatile("red.shared." operation " [%0], %1;" ::"r"(u32(__cvta_generic_to_shared(place))), constraint(value) : "memory"); \
        else asm volatile("red.global." operation " [%0], %1;" ::"l"(__cvta_generic_to_global(place)), constraint(value) : "memory"); \
    }
GPU_LOOPS_SEND(send_add, u32, "add.u32", "r")
GPU_LOOPS_SEND(send_add, u64, "add.u64", "l")
GPU_LOOPS_SEND(send_add, f32, "add.f32", "f")
GPU_LOOPS_SEND(send_add, f64, "add.f64", "d")
GPU_LOOPS_SEND(send_or, u32, "or.b32", "r")
GPU_LOOPS_SEND(send_or, u64, "or.b64", "l")
#undef GPU_LOOPS_SEND

extern __shared__ __align__(128) u8 dynamic_shared[];

__forceinline__ void* shared_memory() { return dynamic_shared; }

}  // namespace rs
