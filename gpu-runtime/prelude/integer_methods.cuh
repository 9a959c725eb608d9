// The methods of integers that are not operators.
#pragma once
#include "integers.cuh"

namespace rs {

template <class T> __forceinline__ T min(T a, Like<T> b) { return b < a ? b : a; }
template <class T> __forceinline__ T max(T a, Like<T> b) { return b > a ? b : a; }
template <class T> __forceinline__ T abs(T a, Site site) { return is_negative(a) ? neg(a, site) : a; }
template <class T> __forceinline__ T signum(T a) { return T((a > 0) - is_negative(a)); }
template <class T> __forceinline__ Unsigned<T> unsigned_abs(T a) { return abs(a, WRAPS); }
template <class T> __forceinline__ Unsigned<T> abs_diff(T a, Like<T> b) { return wrapping_sub(max(a, b), min(a, b)); }

template <class T> __forceinline__ T clamp(T a, Like<T> low, Like<T> high, Site site) {
    if (exits(!(low <= high))) fail(site, Cause::Clamp);
    return a < low ? low : a > high ? high : a;
}

template <class T> __forceinline__ T div_euclid(T a, Like<T> b, Site site) {
    T quotient = div(a, b, site);
    return is_negative(T(a % b)) ? wrapping_sub(quotient, signum(b)) : quotient;
}

template <class T> __forceinline__ T rem_euclid(T a, Like<T> b, Site site) {
    T remainder = rem(a, b, site);
    return is_negative(remainder) ? wrapping_add(remainder, abs(b, WRAPS)) : remainder;
}

// `rem_euclid`, if `a` is at least `-size` and below `(turns + 1) * size`, and `(turns + 2) * size` is at most 2^32.
// Each step is one instruction: whichever of the two candidates has wrapped is the larger.
template <class T> __forceinline__ T on_ring(T a, Like<T> size, usize turns) {
    u32 place = u32(a);
    if constexpr (SIGNED<T>) place = min(place, place + u32(size));
    for (usize turn = 0; turn < turns; turn++) place = min(place, place - u32(size));
    return T(place);
}

template <class T> __forceinline__ T div_ceil(T a, Like<T> b, Site site) {
    T quotient = div(a, b, site);
    return T(quotient + (wrapping_mul(quotient, b) != a));
}

template <class T> __forceinline__ bool is_multiple_of(T a, Like<T> b) { return b == 0 ? a == 0 : a % b == 0; }

template <class T> __forceinline__ T pow(T base, u32 exponent, Site site) {
    T power = 1;
    for (; exponent; exponent /= 2) {
        if (exponent & 1) power = mul(power, base, site);
        if (exponent > 1) base = mul(base, base, site);
    }
    return power;
}

template <class T> __forceinline__ T wrapping_pow(T base, u32 exponent) { return pow(base, exponent, WRAPS); }

template <class T> __forceinline__ Option<T> checked_pow(T base, u32 exponent) {
    Option<T> power = {1, true}, square = {base, true};
    for (; exponent && power.some && square.some; exponent /= 2) {
        if (exponent & 1) power = checked_mul(power.value, square.value);
        if (exponent > 1) square = checked_mul(square.value, square.value);
    }
    return {power.value, power.some && square.some};
}

template <class T> __forceinline__ T saturating_pow(T base, u32 exponent) {
    return unwrap_or(checked_pow(base, exponent), is_negative(base) && exponent % 2 ? +MIN<T> : +MAX<T>);
}

template <class T> __forceinline__ bool is_positive(T a) { return a > 0; }
template <class T> __forceinline__ Option<T> checked_neg(T a) { return checked_sub(T(0), a); }
template <class T> __forceinline__ Option<T> checked_abs(T a) { return is_negative(a) ? checked_neg(a) : Option<T>{a, true}; }
template <class T> __forceinline__ Option<T> checked_shl(T a, u32 by) { return {wrapping_shl(a, by), by < BITS<T>}; }
template <class T> __forceinline__ Option<T> checked_shr(T a, u32 by) { return {wrapping_shr(a, by), by < BITS<T>}; }
template <class T> __forceinline__ T unbounded_shl(T a, u32 by) { return unwrap_or(checked_shl(a, by), T(0)); }
template <class T> __forceinline__ T unbounded_shr(T a, u32 by) { return unwrap_or(checked_shr(a, by), is_negative(a) ? T(-1) : T(0)); }
template <class T> __forceinline__ Unsigned<T> cast_unsigned(T a) { return Unsigned<T>(a); }
template <class T> __forceinline__ Signed<T> cast_signed(T a) { return Signed<T>(a); }
template <class T> __forceinline__ Option<T> checked_div_euclid(T a, Like<T> b) { return checked_div(a, b).some ? Option<T>{div_euclid(a, b, WRAPS), true} : Option<T>{}; }
template <class T> __forceinline__ Option<T> checked_rem_euclid(T a, Like<T> b) { return checked_rem(a, b).some ? Option<T>{rem_euclid(a, b, WRAPS), true} : Option<T>{}; }
template <class T> __forceinline__ T wrapping_abs(T a) { return abs(a, WRAPS); }
template <class T> __forceinline__ T wrapping_div(T a, Like<T> b, Site site) { return quotient_overflows(a, b) ? a : div(a, b, site); }
template <class T> __forceinline__ T wrapping_rem(T a, Like<T> b, Site site) { return quotient_overflows(a, b) ? T(0) : rem(a, b, site); }
template <class T> __forceinline__ T saturating_neg(T a) { return saturating_sub(T(0), a); }
template <class T> __forceinline__ T saturating_abs(T a) { return unwrap_or(checked_abs(a), +MAX<T>); }
template <class T> __forceinline__ T saturating_div(T a, Like<T> b, Site site) { return quotient_overflows(a, b) ? +MAX<T> : div(a, b, site); }
template <class T, class S> __forceinline__ T wrapping_add_signed(T a, S b) { return wrapping_add(a, T(b)); }
template <class T, class S> __forceinline__ Option<T> checked_add_signed(T a, S b) { return b < 0 ? checked_sub(a, unsigned_abs(b)) : checked_add(a, T(b)); }
template <class T, class S> __forceinline__ T saturating_add_signed(T a, S b) { return unwrap_or(checked_add_signed(a, b), b < 0 ? T(0) : +MAX<T>); }

template <class T> __forceinline__ T next_multiple_of(T a, Like<T> b, Site site, Site overflow) {
    T remainder = rem(a, b, site);
    return remainder ? add(a, wrapping_sub(b, remainder), overflow) : a;
}

template <class T> __forceinline__ u32 count_ones(T a) { return sizeof(T) == 8 ? __popcll(a) : __popc(Unsigned<T>(a)); }
template <class T> __forceinline__ u32 count_zeros(T a) { return BITS<T> - count_ones(a); }
template <class T> __forceinline__ u32 leading_zeros(T a) { return sizeof(T) == 8 ? __clzll(a) : __clz(Unsigned<T>(a)) + BITS<T> - 32; }
template <class T> __forceinline__ u32 trailing_zeros(T a) { return count_ones(T(~a & wrapping_sub(a, 1))); }
template <class T> __forceinline__ u32 leading_ones(T a) { return leading_zeros(T(~a)); }
template <class T> __forceinline__ u32 trailing_ones(T a) { return trailing_zeros(T(~a)); }
template <class T> __forceinline__ u32 bit_width(T a) { return BITS<T> - leading_zeros(a); }
template <class T> __forceinline__ Option<u32> highest_one(T a) { return {bit_width(a) - 1, a != 0}; }
template <class T> __forceinline__ Option<u32> lowest_one(T a) { return {trailing_zeros(a), a != 0}; }
template <class T> __forceinline__ T isolate_highest_one(T a) { return T(a & wrapping_shl(T(1), bit_width(a) - 1)); }
template <class T> __forceinline__ T isolate_lowest_one(T a) { return T(a & wrapping_neg(a)); }
template <class T> __forceinline__ T next_power_of_two(T a, Site site) { return a <= 1 ? T(1) : add(wrapping_shr(MAX<T>, leading_zeros(T(a - 1))), 1, site); }
template <class T> __forceinline__ bool is_power_of_two(T a) { return count_ones(a) == 1; }
template <class T> __forceinline__ T reverse_bits(T a) { return T(__brevll(Unsigned<T>(a)) >> (64 - BITS<T>)); }
template <class T> __forceinline__ T rotate_left(T a, u32 by) { return T(wrapping_shl(a, by) | wrapping_shr(Unsigned<T>(a), 0u - by)); }
template <class T> __forceinline__ T rotate_right(T a, u32 by) { return rotate_left(a, 0u - by); }

template <class T> __forceinline__ T swap_bytes(T a) {
    u64 swapped = 0;
    for (u32 shift = 0; shift < BITS<T>; shift += 8) swapped = swapped << 8 | u8(a >> shift);
    return T(swapped);
}

template <class T> __forceinline__ u32 ilog2(T a, Site site) {
    if (exits(!(a > 0))) fail(site, Cause::Logarithm);
    return BITS<T> - 1 - leading_zeros(a);
}

template <class T> __forceinline__ u32 ilog10(T a, Site site) {
    if (exits(!(a > 0))) fail(site, Cause::Logarithm);
    u32 logarithm = 0;
    for (; a >= 10; a /= 10) logarithm++;
    return logarithm;
}

template <class T> __forceinline__ T isqrt(T a, Site site) {
    if (exits(is_negative(a))) fail(site, Cause::NegativeRoot);
    // Rounding to a double can only make the root too large, by one.
    u64 root = min(u64(::sqrt(f64(a))), 0xffffffffull);
    return T(root - (root * root > u64(a)));
}

}  // namespace rs
