// `#[atomic]` statements, on every primitive type.
#pragma once
#include "operators.cuh"

namespace rs {

template <class T> __forceinline__ T atomic_load(const T& place) { return *static_cast<const volatile T*>(&place); }

// Works for any operator, on the aligned word around the value.
template <class T, class Op> __forceinline__ T compare_and_swap(T& place, Op op, T value) {
    using W = Word<T>;
    u32 offset = u32(reinterpret_cast<usize>(&place) % sizeof(W)), shift = 8 * offset;
    W* word = reinterpret_cast<W*>(reinterpret_cast<u8*>(&place) - offset);
    W seen = atomic_load(*word);
    for (;;) {
        T old = bit_cast<T>(W(seen >> shift));
        W changed = seen ^ (bit_cast<W>(old) ^ bit_cast<W>(op.apply(old, value))) << shift;
        if (changed == seen) return old;
        W found = atomicCAS(word, seen, changed);
        if (found == seen) return old;
        seen = found;
    }
}

// The f32 instruction flushes subnormals to zero. Adding this much neither notices one nor gives one.
template <class T> __forceinline__ bool is_far_from_subnormal(T value) { return magnitude(value) >= 0x1p-100f; }

template <class T, class Op> __forceinline__ T fetch_and_apply(T& place, Op op, T value) {
    using W = Word<T>;
    [[maybe_unused]] W* word = reinterpret_cast<W*>(&place);
    constexpr bool ADDS = SAME<Op, Sum> || SAME<Op, WrappingSum>;
    if constexpr (sizeof(T) < 4) return compare_and_swap(place, op, value);
    else if constexpr (SAME<Op, Replace>) return bit_cast<T>(atomicExch(word, bit_cast<W>(value)));
    else if constexpr (FLOAT<T> && (ADDS || SAME<Op, Difference>)) {
        if (SAME<T, f32> && !is_far_from_subnormal(value)) return compare_and_swap(place, op, value);
        return atomicAdd(&place, ADDS ? value : -value);
    }
    else if constexpr (FLOAT<T>) return compare_and_swap(place, op, value);
    else if constexpr (ADDS) return T(atomicAdd(word, W(value)));
    else if constexpr (SAME<Op, Difference>) return T(atomicAdd(word, W(wrapping_neg(value))));
    else if constexpr (SAME<Op, And>) return T(atomicAnd(word, W(value)));
    else if constexpr (SAME<Op, Or>) return T(atomicOr(word, W(value)));
    else if constexpr (SAME<Op, Xor>) return T(atomicXor(word, W(value)));
    else if constexpr (SAME<Op, Min> || SAME<Op, Least>) return atomicMin(&place, value);
    else if constexpr (SAME<Op, Max> || SAME<Op, Greatest>) return atomicMax(&place, value);
    else return compare_and_swap(place, op, value);
}

// Updates `place` in one indivisible step, and returns its value before.
template <class T, class Op> __forceinline__ T atomic(T& place, Op op, Like<T> value) {
    T old = fetch_and_apply(place, op, value);
    op.apply(old, value);  // panics if the update overflowed at a site that checks
    return old;
}

// The same, and returns nothing, so the thread need not wait for it.
template <class T, class Op> __forceinline__ void atomic_update(T& place, Op op, Like<T> value) {
    constexpr bool ADDS = SAME<Op, Sum> || SAME<Op, WrappingSum>;
    if constexpr (SAME<Op, Replace>) {
        return void(*static_cast<volatile T*>(&place) = value);
    } else if constexpr (SAME<T, f64> && ADDS) {
        return send_add(&place, value);
    } else if constexpr (SAME<T, f32> && ADDS) {
        if (is_far_from_subnormal(value)) return send_add(&place, value);
    } else if constexpr (!FLOAT<T> && sizeof(T) >= 4 && ADDS) {
        if (op.site == WRAPS) return send_add(reinterpret_cast<Word<T>*>(&place), Word<T>(value));
    } else if constexpr (sizeof(T) >= 4 && SAME<Op, Or>) {
        return send_or(reinterpret_cast<Word<T>*>(&place), Word<T>(value));
    }
    atomic(place, op, value);
}

// The same, but returns its value after.
template <class T, class Op> __forceinline__ T atomic_then_read(T& place, Op op, Like<T> value) {
    return op.apply(fetch_and_apply(place, op, value), value);
}

}  // namespace rs
