// Combines the accumulators of a team's members: each `offer`s its own, the team syncs, and each `collect`s the total.
// The order depends on the shape of the launch alone, so the bits repeat.
//
// For an accumulator of N values, `stage` is N rows of WARPS + 1 in shared memory, and `partials` is two buffers of
// N rows of GPU_LOOPS_BLOCKS in global memory.
#pragma once
#include "operators.cuh"
#include "teams.cuh"

namespace rs {

constexpr u32 STAGE_ROW = WARPS + 1;

// A buffer as a row of what the accumulator `A` is made of.
template <class A, class Buffer> __forceinline__ Leaf<A>* leaves_like(Buffer& buffer) { return reinterpret_cast<Leaf<A>*>(&buffer); }

template <class T> __forceinline__ T shuffle(T value, u32 from_lane) {
    using Words = Array<u32, (sizeof(T) + 3) / 4>;
    Words words = bit_cast<Words>(value);
    for (u32& word : words.elements) word = __shfl_sync(ALL_LANES, word, from_lane);
    return bit_cast<T>(words);
}

// Only the first lane's result counts: an operator may prefer one of two equal values, such as 0.0 and -0.0.
template <class Op, class T> __forceinline__ T fold_lanes(Op op, T value) {
#pragma unroll
    for (u32 distance = LANES / 2; distance; distance /= 2) value = op.combine(value, shuffle(value, lane_index() ^ distance));
    return value;
}

template <class Op, class T> __forceinline__ T fold_row(Op op, const T* row, u32 len) {
    T value = op.template identity<T>();
    for (u32 k = lane_index(); k < len; k += LANES) value = op.combine(value, row[k]);
    return fold_lanes(op, value);
}

// Folds 32 values across the lanes at once, and leaves the k-th total in lane k. Each round halves the values that a
// lane looks after, so this takes 31 shuffles where folding them one by one takes 160.
template <u32 Half, class Op, class T> __forceinline__ T fold_and_scatter(Op op, T* values) {
    bool upper = lane_index() & Half;
#pragma unroll
    for (u32 k = 0; k < Half; k++) {
        T low = values[k], high = values[k + Half];
        values[k] = op.combine(upper ? high : low, shuffle(upper ? low : high, lane_index() ^ Half));
    }
    if constexpr (Half == 1) return values[0];
    else return fold_and_scatter<Half / 2>(op, values);
}

template <class Op, class A> __forceinline__ void offer(Warp&, Op, A&) {}

template <class Op, class A> __forceinline__ void collect(Warp&, Op op, A& accumulator) {
    // An index that is not a constant would move the accumulator out of registers.
#pragma unroll(Leaves<A>::COUNT <= LANES ? LANES : 1)
    for (usize k = 0; k < Leaves<A>::COUNT; k++) leaves(accumulator)[k] = shuffle(fold_lanes(op, leaves(accumulator)[k]), 0);
}

template <class Op, class A, class Stage> __forceinline__ void offer(const Block&, Op op, A& accumulator, Stage& stage) {
    using T = Leaf<A>;
    constexpr u32 N = Leaves<A>::COUNT;
    T* column = leaves_like<A>(stage) + warp_index();
    sync_warp();
    if constexpr (N <= 6) {
#pragma unroll
        for (u32 k = 0; k < N; k++) {
            T total = fold_lanes(op, leaves(accumulator)[k]);
            if (lane_index() == 0) column[k * STAGE_ROW] = total;
        }
    } else {
        for (u32 first = 0; first < N; first += LANES) {
            T values[LANES];
#pragma unroll
            for (u32 k = 0; k < LANES; k++) values[k] = first + k < N ? leaves(accumulator)[first + k] : op.template identity<T>();
            T total = fold_and_scatter<LANES / 2>(op, values);
            if (first + lane_index() < N) column[(first + lane_index()) * STAGE_ROW] = total;
        }
    }
}

// Folds each of `rows` rows with a warp, and puts the totals `spacing` apart.
template <class Op, class T> __forceinline__ void fold_rows(Op op, u32 rows, const T* from, u32 pitch, u32 len, T* to, u32 spacing) {
    for (u32 k = warp_index(); k < rows; k += WARPS) {
        T total = fold_row(op, from + k * pitch, len);
        if (lane_index() == 0) to[k * spacing] = total;
    }
}

// Gives every thread of the block the total of each row.
template <class Op, class A, class T> __forceinline__ void share_totals(Op op, A& accumulator, T* stage, const T* rows, u32 pitch, u32 len) {
    fold_rows(op, Leaves<A>::COUNT, rows, pitch, len, stage + WARPS, STAGE_ROW);
    sync_block();
    for (u32 k = 0; k < Leaves<A>::COUNT; k++) leaves(accumulator)[k] = stage[k * STAGE_ROW + WARPS];
}

template <class Op, class A, class Stage> __forceinline__ void collect(Block&, Op op, A& accumulator, Stage& stage) {
    share_totals(op, accumulator, leaves_like<A>(stage), leaves_like<A>(stage), STAGE_ROW, WARPS);
}

// A fast block may offer again while a slow one still collects, so the barrier's parity picks the buffer.
template <class Op, class A, class Stage, class Partials>
__forceinline__ void offer(Grid& grid, Op op, A& accumulator, Stage& stage, Partials& partials) {
    offer(Block(), op, accumulator, stage);
    if (gridDim.x == 1) return;
    sync_block();
    fold_rows(op, Leaves<A>::COUNT, leaves_like<A>(stage), STAGE_ROW, WARPS, leaves_like<A>(partials[grid.parity]) + blockIdx.x, GPU_LOOPS_BLOCKS);
}

template <class Op, class A, class Stage, class Partials>
__forceinline__ void collect(Grid& grid, Op op, A& accumulator, Stage& stage, Partials& partials) {
    if (gridDim.x == 1) share_totals(op, accumulator, leaves_like<A>(stage), leaves_like<A>(stage), STAGE_ROW, WARPS);
    else share_totals(op, accumulator, leaves_like<A>(stage), leaves_like<A>(partials[grid.parity ^ 1]), GPU_LOOPS_BLOCKS, gridDim.x);
}

}  // namespace rs
