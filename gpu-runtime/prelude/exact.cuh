// Arithmetic for the checks before a loop, which must not be fooled by overflow. `cpu/exact.rs` is its twin.
#pragma once
#include "integers.cuh"

namespace rs {

template <class T> struct Type {
    __forceinline__ bool is_integer() const { return !FLOAT<T>; }
    __forceinline__ bool is_unsigned() const { return !SIGNED<T>; }
    // Whether its arithmetic wraps just where that of an index does.
    __forceinline__ bool is_64_bit() const { return sizeof(T) == 8; }
};

// Every test is false if computing the value overflowed.
struct Exact {
    i64 value;
    bool valid;

    __forceinline__ bool is_known() const { return valid; }
    __forceinline__ bool is_not_zero() const { return valid & (value != 0); }
    __forceinline__ bool is_multiple_of(Exact other) const { return valid & other.valid & (other.value > 0 && value % other.value == 0); }
    __forceinline__ bool operator>=(Exact other) const { return valid & other.valid & (value >= other.value); }
    template <class T> __forceinline__ bool not_below(Type<T>) const { return valid & (value >= i64(MIN<T>)); }
    template <class T> __forceinline__ bool not_above(Type<T>) const { return valid & (sizeof(T) == 8 || value <= i64(MAX<T>)); }

    __forceinline__ Exact with(Exact other, Option<i64> result) const { return {result.value, bool(valid & other.valid & result.some)}; }
    __forceinline__ Exact operator+(Exact other) const { return with(other, checked_add(value, other.value)); }
    __forceinline__ Exact operator-(Exact other) const { return with(other, checked_sub(value, other.value)); }
    __forceinline__ Exact operator*(Exact other) const { return with(other, checked_mul(value, other.value)); }
};

template <class T> __forceinline__ Exact exact(T value) {
    if constexpr (FLOAT<T>) return {0, false};
    else return {i64(value), SIGNED<T> || i64(value) >= 0};
}

}  // namespace rs
