// Gathers a block's updates to a short array of integers in shared memory. In global memory, those to one place queue.
#pragma once
#include "atomics.cuh"
#include "teams.cuh"

namespace rs {

template <class T, class Op> struct Gathering {
    // Shared memory has no 64-bit sum, so only the low halves are added there, and what they carry goes straight on.
    static constexpr bool HALVES = sizeof(T) == 8 && (SAME<Op, Sum> || SAME<Op, WrappingSum>);
    using Part = typename Either<HALVES, u32, T>::Type;

    Slice<T> whole;
    Op op;
    Part* parts;
    u32 len;  // of `parts`: none, if the array is too long

    template <class Room> __forceinline__ Gathering(Slice<T> whole, Op op, Room& room)
        : whole(whole), op(op), parts(reinterpret_cast<Part*>(&room)), len(whole.len <= sizeof room / sizeof(Part) ? whole.len : 0) {
        if (!len) return;
        for (u32 k = threadIdx.x; k < len; k += Block::threads) parts[k] = op.template identity<Part>();
        sync_block();
    }

    __forceinline__ void update(T& place, T value) {
        if (!len) return atomic_update(place, op, value);
        Part& part = parts[u32(reinterpret_cast<usize>(&place) - reinterpret_cast<usize>(whole.start)) / sizeof(T)];
        if constexpr (HALVES) {
            u64 high = (u64(value) + atomicAdd(&part, u32(value))) >> 32 << 32;
            if (high) atomic_update(place, op, T(high));
        } else {
            atomic_update(part, op, value);
        }
    }

    // Each thread passes on the parts that it cleared, so the next use needs no barrier.
    __forceinline__ void finish() {
        if (!len) return;
        sync_block();
        for (u32 k = threadIdx.x; k < len; k += Block::threads) {
            if (parts[k] != op.template identity<Part>()) atomic_update(whole[k], op, T(parts[k]));
        }
    }
};

template <class T, class Op> __forceinline__ void gather(Gathering<T, Op>& gathering, T& place, Like<T> value) {
    gathering.update(place, value);
}

}  // namespace rs
