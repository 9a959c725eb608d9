// Steps through the iterations that one member of a team is dealt.
#pragma once
#include "teams.cuh"

namespace rs {

// The share of a thread that runs a whole loop.
constexpr Share ALONE{0, 1};

// One member's iterations of a loop, which are dealt out in turn.
struct Deal {
    usize position, count;
    u32 stride;

    Deal() = default;

    __forceinline__ Deal(Share share, usize count) : count(count) {
        u32 used = share.used_for(capped(count));
        position = share.rank < used ? share.group * used + share.rank : MANY, stride = share.groups * used;
    }

    __forceinline__ bool more() const { return position < count; }
    __forceinline__ void next() { position += stride; }
};

// The same iterations, from 2 to `Slots` at a time, until one or none is left in `deal`. A loop that takes only `full`
// batches needs no tests between its loads.
//
// After slot 0 come groups of Slots / 2, Slots / 4, .. 1. The bits of the number of later iterations say which groups
// are used, so a batch of any length needs only a few tests.
template <u32 Slots> struct Batches {
    Deal deal;  // at the first of this batch
    u32 later;

    __forceinline__ Batches(Deal deal) : deal(deal) {}

    static __forceinline__ u32 group_of(u32 slot) { return 1u << log2_down(Slots - slot); }

    __forceinline__ bool more(bool full) {
        if (full) return deal.position + (Slots - 1) * deal.stride < deal.count;
        if (deal.position + deal.stride >= deal.count) return false;
        u32 room = capped(deal.count - deal.position) - 1;
        later = 0;
#pragma unroll
        for (u32 group = Slots / 2; group > 0; group /= 2) later += (later + group) * deal.stride <= room ? group : 0;
        if (deal.stride == 1) later = room < Slots ? room : Slots - 1;
        return true;
    }

    __forceinline__ bool loads(bool full, u32 slot) const { return full || slot == 0 || later & group_of(slot); }
    // The same, but the optimiser cannot tell, or it would move each load back to its use.
    __forceinline__ bool runs(bool full, u32 slot) const { return full || slot == 0 || opaque(later) & group_of(slot); }

    __forceinline__ Deal at(bool full, u32 slot) const {
        u32 group = group_of(slot), in_larger_groups = later & -(2 * group);
        Deal at = deal;
        if (full || slot == 0) at.position += usize(slot) * deal.stride;
        else at.position += usize(in_larger_groups * deal.stride) + usize(slot - (Slots - 2 * group)) * deal.stride;
        return at;
    }

    __forceinline__ void next() { deal.position += Slots * deal.stride; }
};

}  // namespace rs
