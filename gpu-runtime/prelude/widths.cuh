// Decides how many threads share an iteration that has parallel loops inside it. `inner` is their greatest length.
#pragma once
#include "exact.cuh"
#include "teams.cuh"

namespace rs {

__forceinline__ u32 longest(Exact len) { return !len.valid ? MANY : len.value < 1 ? 1 : capped(len.value); }

template <class... Others> __forceinline__ u32 longest(Exact len, Exact next, Others... others) {
    return longest(len) > longest(next, others...) ? longest(len) : longest(next, others...);
}

// Enough lanes to give each a few steps, or one if it is the `outer` iterations that are side by side in memory; but
// more if threads would otherwise be idle.
template <class Team> __forceinline__ u32 lanes_for(const Team& team, u32 outer, u32 inner, bool is_across) {
    u32 spare = team.size() >> log2_up(outer | !outer) >> is_across, filling = spare < inner ? spare : inner;
    u32 lanes = is_across || inner / 4 < filling ? filling : inner / 4;
    return 1u << log2_down(lanes < LANES ? lanes | 1 : LANES);
}

// Whether a warp for each iteration would leave most of the grid idle.
__forceinline__ bool needs_blocks(const Grid& grid, u32 outer, u32 inner) {
    return outer <= 4 * grid.blocks() && inner >= 2 * Block::threads;
}

// How many teams share the inner loop of each iteration, so that every team has a turn. If that loop's iterations are
// not `short`, several turns even out the work at little cost.
__forceinline__ u32 parts_for(Share share, u32 width, u32 outer, u32 inner, bool is_short) {
    u32 wanted = (is_short ? 1 : 8) * share.groups * share.members >> log2_up(outer | !outer), useful = (inner - 1 >> log2_down(width < LANES ? width : LANES)) + 1;
    return wanted > useful ? useful : wanted | !wanted;
}

}  // namespace rs
