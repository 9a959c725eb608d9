// Steps through the iterations that one member of a team is dealt.
#pragma once
#include "teams.cuh"

namespace rs {

// The share of a thread that runs a whole loop.
constexpr Share ALONE{0, 1};

// The product of some counts, or `MANY` if that is less.
__forceinline__ u32 capped(usize count) { return count < MANY ? count : MANY; }
template <class... Others> __forceinline__ u32 capped(usize count, usize next, Others... others) {
    return capped(usize(capped(count)) * capped(next), others...);
}

// Whether a member is dealt any iteration. If not, it can skip the tests that come before them.
template <class Sharing, class... Counts> __forceinline__ bool is_dealt_any(Sharing sharing, Counts... counts) {
    return sharing.of(capped(counts...)).rank < capped(counts...);
}

// One member's iterations of a nest of loops, which are dealt out in turn with the last dimension fastest.
template <int Dimensions> struct Deal {
    usize position[Dimensions], count[Dimensions];
    u32 stride[Dimensions];

    // Splits the first position and the stride into digits once, so that stepping needs no division.
    template <class Sharing, class... Counts> __forceinline__ Deal(Sharing sharing, Counts... counts) : count{counts...} {
        Share share = sharing.of(capped(counts...));
        u32 rank = share.rank, members = share.members;
        for (int d = Dimensions - 1; d > 0; d--) {
            u32 radix = count[d] >> 32 || count[d] == 0 ? ~0u : u32(count[d]);
            position[d] = rank % radix, stride[d] = members % radix;
            rank /= radix, members /= radix;
        }
        position[0] = ((counts == 0) || ...) ? count[0] : rank, stride[0] = members;
    }

    __forceinline__ bool more() const { return position[0] < count[0]; }
    __forceinline__ usize operator[](int dimension) const { return position[dimension]; }

    __forceinline__ void next() {
        bool carry = false;
        for (int d = Dimensions - 1; d > 0; d--) {
            position[d] += stride[d] + carry;
            carry = position[d] >= count[d];
            if (carry) position[d] -= count[d];
        }
        position[0] += stride[0] + carry;
    }
};

template <> struct Deal<1> {
    usize position, count;
    u32 stride;

    template <class Sharing> __forceinline__ Deal(Sharing sharing, usize count) : count(count) {
        Share share = sharing.of(capped(count));
        position = share.rank, stride = share.members;
    }

    __forceinline__ bool more() const { return position < count; }
    __forceinline__ usize operator[](int) const { return position; }
    __forceinline__ void next() { position += stride; }
};

// The same iterations, from 2 to `Slots` at a time, until one or none is left in `deal`. A loop that takes only `full`
// batches needs no tests between its loads.
template <int Dimensions, u32 Slots> struct Batches {
    Deal<Dimensions> deal;  // at the first of this batch
    Deal<Dimensions> after;
    Array<usize, Dimensions> positions[Slots];
    u32 len;

    template <class... Arguments> __forceinline__ Batches(Arguments... arguments) : deal(arguments...), after(deal) {}

    __forceinline__ bool more(bool full) {
        after = deal, len = 0;
#pragma unroll
        for (u32 slot = 0; slot < Slots; slot++) {
            if (slot == 1 && !after.more()) return false;
            for (int d = 0; d < Dimensions; d++) positions[slot][d] = after[d];
            len += after.more();
            after.next();
        }
        return !full || len == Slots;
    }

    __forceinline__ bool loads(bool full, u32 slot) const { return full || slot < len; }
    // The same, but the optimiser cannot tell, or it would move each load back to its use.
    __forceinline__ bool runs(bool full, u32 slot) const { return full || slot < opaque(len); }
    __forceinline__ Array<usize, Dimensions> at(bool, u32 slot) const { return positions[slot]; }
    __forceinline__ void next() { deal = after; }
};

// After slot 0 come groups of Slots / 2, Slots / 4, .. 1. The bits of the number of later iterations say which groups
// are used, so a batch of any length needs only a few tests.
template <u32 Slots> struct Batches<1, Slots> {
    Deal<1> deal;
    u32 later;

    template <class... Arguments> __forceinline__ Batches(Arguments... arguments) : deal(arguments...) {}

    static __forceinline__ u32 group_of(u32 slot) { return 1u << (31 - __clz(Slots - slot)); }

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
    __forceinline__ bool runs(bool full, u32 slot) const { return full || slot == 0 || opaque(later) & group_of(slot); }

    __forceinline__ Array<usize, 1> at(bool full, u32 slot) const {
        if (full || slot == 0) return {deal.position + usize(slot) * deal.stride};
        u32 group = group_of(slot), in_larger_groups = later & -(2 * group);
        return {deal.position + usize(in_larger_groups * deal.stride) + usize(slot - (Slots - 2 * group)) * deal.stride};
    }

    __forceinline__ void next() { deal.position += Slots * deal.stride; }
};

}  // namespace rs
