// What generated kernels include. They define GPU_LOOPS_THREADS, the size of a block, and GPU_LOOPS_BLOCKS, the most
// blocks of a launch.
#pragma once
#include "atomics.cuh"
#include "exact.cuh"
#include "floats.cuh"
#include "gathering.cuh"
#include "reductions.cuh"
#include "slices.cuh"
#include "widths.cuh"

// The most slices that one step of a streamed call uses. A kernel that is only timed has it too.
#ifdef GPU_LOOPS_WINDOWS
#include "orders.cuh"
#endif
