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

template <class T> __forceinline__ T shuffle(T value, u32 from_lane, u32 lanes = ALL_LANES) {
    using Words = Array<u32, (sizeof(T) + 3) / 4>;
    Words words = bit_cast<Words>(value);
    for (u32& word : words.elements) word = __shfl_sync(lanes, word, from_lane);
    return bit_cast<T>(words);
}

// Folds the lanes that are a multiple of `Apart` apart. Only the first one's result counts: an operator may prefer one
// of two equal values, such as 0.0 and -0.0.
template <u32 Apart = 1, class Op, class T> __forceinline__ T fold_lanes(Op op, T value) {
    u32 lane = lane_index();
#pragma unroll
    for (u32 distance = LANES / 2; distance >= Apart; distance /= 2) value = op.combine(value, shuffle(value, lane ^ distance));
    return value;
}

template <class Op, class T> __forceinline__ T fold_row(Op op, const T* row, u32 len) {
    T value = op.template identity<T>();
    for (u32 k = lane_index(); k < len; k += LANES) value = op.combine(value, row[k]);
    return fold_lanes(op, value);
}

// Folds `Width` values across the lanes at once, and leaves the k-th total in lane k. Each round halves the values that
// a lane looks after, so 32 values take 31 shuffles, where folding them one by one takes 160.
template <u32 Width, u32 Left = Width, class Op, class T> __forceinline__ T fold_and_scatter(Op op, T* values) {
    if constexpr (Left == 1) {
        return fold_lanes<Width>(op, values[0]);
    } else {
        constexpr u32 HALF = Left / 2;
        u32 lane = lane_index();
        bool upper = lane & HALF;
#pragma unroll
        for (u32 k = 0; k < HALF; k++) {
            T low = values[k], high = values[k + HALF];
            values[k] = op.combine(upper ? high : low, shuffle(upper ? low : high, lane ^ HALF));
        }
        return fold_and_scatter<Width, HALF>(op, values);
    }
}

// How many of an accumulator's values are folded at once.
template <class A, u32 Width = 1> constexpr u32 WIDTH = Width >= Leaves<A>::COUNT ? Width : WIDTH<A, 2 * Width>;
template <class A> constexpr u32 WIDTH<A, LANES> = LANES;

// Lane k gets the warp's total of value `first + k`.
template <class Op, class A> __forceinline__ Leaf<A> fold_values(Op op, const A& accumulator, u32 first) {
    Leaf<A> values[WIDTH<A>];
#pragma unroll
    for (u32 k = 0; k < WIDTH<A>; k++) values[k] = first + k < Leaves<A>::COUNT ? leaves(accumulator)[first + k] : op.template identity<Leaf<A>>();
    return fold_and_scatter<WIDTH<A>>(op, values);
}

template <class Op, class A> __forceinline__ void offer(Lanes&, Op, A&) {}

template <class Op, class A> __forceinline__ void collect(Lanes& lanes, Op op, A& accumulator) {
    for (u32 k = 0; k < Leaves<A>::COUNT; k++) {
        Leaf<A> value = leaves(accumulator)[k];
#pragma unroll
        for (u32 distance = LANES / 2; distance > 0; distance /= 2) {
            if (distance < lanes.size()) value = op.combine(value, shuffle(value, lane_index() ^ distance, lanes.mask()));
        }
        leaves(accumulator)[k] = shuffle(value, lane_index() - lanes.rank(), lanes.mask());
    }
}

template <class Op, class A> __forceinline__ void offer(Warp&, Op, A&) {}

template <class Op, class A> __forceinline__ void collect(Warp&, Op op, A& accumulator) {
    for (u32 first = 0; first < Leaves<A>::COUNT; first += LANES) {
        Leaf<A> total = fold_values(op, accumulator, first);
#pragma unroll
        for (u32 k = 0; k < WIDTH<A>; k++) {
            if (first + k < Leaves<A>::COUNT) leaves(accumulator)[first + k] = shuffle(total, k);
        }
    }
}

template <class Op, class A, class Stage> __forceinline__ void offer(const Block&, Op op, A& accumulator, Stage& stage) {
    sync_warp();
    for (u32 first = 0; first < Leaves<A>::COUNT; first += LANES) {
        Leaf<A> total = fold_values(op, accumulator, first);
        u32 row = first + lane_index();
        if (row < Leaves<A>::COUNT) leaves_like<A>(stage)[row * STAGE_ROW + warp_index()] = total;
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
