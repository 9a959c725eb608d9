// Integer arithmetic with Rust's meaning. C leaves signed overflow, long shifts and division by zero undefined.
#pragma once
#include "containers.cuh"

namespace rs {

template <class T> __forceinline__ T wrapping_add(T a, Like<T> b) { return T(Word<T>(a) + Word<T>(b)); }
template <class T> __forceinline__ T wrapping_sub(T a, Like<T> b) { return T(Word<T>(a) - Word<T>(b)); }
template <class T> __forceinline__ T wrapping_mul(T a, Like<T> b) { return T(Word<T>(a) * Word<T>(b)); }
template <class T> __forceinline__ T wrapping_neg(T a) { return wrapping_sub(T(0), a); }
template <class T> __forceinline__ T wrapping_shl(T a, u32 by) { return T(Word<T>(a) << (by % BITS<T>)); }
template <class T> __forceinline__ T wrapping_shr(T a, u32 by) { return T(a >> (by % BITS<T>)); }

template <class T> __forceinline__ bool is_negative(T a) {
    if constexpr (SIGNED<T>) return a < 0;
    else return false;
}

template <class T> __forceinline__ Option<T> checked_add(T a, Like<T> b) {
    T sum = wrapping_add(a, b);
    return {sum, (sum < a) == is_negative(b)};
}

template <class T> __forceinline__ Option<T> checked_sub(T a, Like<T> b) {
    T difference = wrapping_sub(a, b);
    return {difference, (difference > a) == is_negative(b)};
}

template <class T> __forceinline__ Option<T> checked_mul(T a, Like<T> b) {
    T product = wrapping_mul(a, b);
    if constexpr (sizeof(T) < 8) return {product, u64(a) * u64(b) == u64(product)};
    else if constexpr (SIGNED<T>) return {product, __mul64hi(a, b) == product >> 63};
    else return {product, __umul64hi(a, b) == 0};
}

template <class T> __forceinline__ bool quotient_overflows(T a, T b) { return SIGNED<T> && a == MIN<T> && b == T(-1); }

template <class T> __forceinline__ Option<T> checked_div(T a, Like<T> b) {
    return b == 0 || quotient_overflows(a, b) ? Option<T>{} : Option<T>{T(a / b), true};
}

template <class T> __forceinline__ Option<T> checked_rem(T a, Like<T> b) {
    return b == 0 || quotient_overflows(a, b) ? Option<T>{} : Option<T>{T(a % b), true};
}

template <class T> __forceinline__ T saturating_add(T a, Like<T> b) { return unwrap_or(checked_add(a, b), is_negative(b) ? +MIN<T> : +MAX<T>); }
template <class T> __forceinline__ T saturating_sub(T a, Like<T> b) { return unwrap_or(checked_sub(a, b), is_negative(b) ? +MAX<T> : +MIN<T>); }

template <class T> __forceinline__ T saturating_mul(T a, Like<T> b) {
    return unwrap_or(checked_mul(a, b), is_negative(a) != is_negative(b) ? +MIN<T> : +MAX<T>);
}

// The wrapped value, unless it overflowed at a site that checks.
template <class T> __forceinline__ T overflowing(Option<T> result, Site site, Cause cause) {
    if (site != WRAPS && exits(!result.some)) fail(site, cause);
    return result.value;
}

template <class T> __forceinline__ T add(T a, Like<T> b, Site site) {
    if constexpr (FLOAT<T>) return a + b;
    else return overflowing(checked_add(a, b), site, Cause::Add);
}

template <class T> __forceinline__ T sub(T a, Like<T> b, Site site) {
    if constexpr (FLOAT<T>) return a - b;
    else return overflowing(checked_sub(a, b), site, Cause::Subtract);
}

template <class T> __forceinline__ T mul(T a, Like<T> b, Site site) {
    if constexpr (FLOAT<T>) return a * b;
    else return overflowing(checked_mul(a, b), site, Cause::Multiply);
}

template <class T> __forceinline__ T neg(T a, Site site) { return overflowing(checked_sub(T(0), a), site, Cause::Negate); }

template <class T, class By> __forceinline__ T shl(T a, By by, Site site) {
    return overflowing(Option<T>{wrapping_shl(a, u32(by)), u64(by) < BITS<T>}, site, Cause::ShiftLeft);
}

template <class T, class By> __forceinline__ T shr(T a, By by, Site site) {
    return overflowing(Option<T>{wrapping_shr(a, u32(by)), u64(by) < BITS<T>}, site, Cause::ShiftRight);
}

template <class T> __forceinline__ T div(T a, Like<T> b, Site site) {
    if (b == 0) fail(site, Cause::DivideByZero);
    if (quotient_overflows(a, b)) fail(site, Cause::Divide);
    return T(a / b);
}

template <class T> __forceinline__ T rem(T a, Like<T> b, Site site) {
    if (b == 0) fail(site, Cause::RemainderByZero);
    if (quotient_overflows(a, b)) fail(site, Cause::Remainder);
    return T(a % b);
}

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

template <class T> __forceinline__ u32 count_ones(T a) { return sizeof(T) == 8 ? __popcll(a) : __popc(Unsigned<T>(a)); }
template <class T> __forceinline__ u32 count_zeros(T a) { return BITS<T> - count_ones(a); }
template <class T> __forceinline__ u32 leading_zeros(T a) { return sizeof(T) == 8 ? __clzll(a) : __clz(Unsigned<T>(a)) + BITS<T> - 32; }
template <class T> __forceinline__ u32 trailing_zeros(T a) { return count_ones(T(~a & wrapping_sub(a, 1))); }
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

template <class T> __forceinline__ T isqrt(T a, Site site) {
    if (exits(is_negative(a))) fail(site, Cause::NegativeRoot);
    // Rounding to a double can only make the root too large, by one.
    u64 root = min(u64(::sqrt(f64(a))), 0xffffffffull);
    return T(root - (root * root > u64(a)));
}

}  // namespace rs
