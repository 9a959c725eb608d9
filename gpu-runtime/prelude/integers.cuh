// Integer operators with Rust's meaning. C leaves signed overflow, long shifts and division by zero undefined.
#pragma once
#include "containers.cuh"

namespace rs {

// The low bits of a wider integer. The assembler's 16-bit `neg` and `abs` give 32768 for -32768, so the optimiser must not
// see that 16 bits of a computation would do.
template <class T, class Wide> __forceinline__ T truncate(Wide value) {
    if constexpr (sizeof(T) == 2) return T(opaque(u32(value)));
    else return T(value);
}

template <class T> __forceinline__ T wrapping_add(T a, Like<T> b) { return truncate<T>(Word<T>(a) + Word<T>(b)); }
template <class T> __forceinline__ T wrapping_sub(T a, Like<T> b) { return truncate<T>(Word<T>(a) - Word<T>(b)); }
template <class T> __forceinline__ T wrapping_mul(T a, Like<T> b) { return truncate<T>(Word<T>(a) * Word<T>(b)); }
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
    else if constexpr (COMPLEX<T>) return {a.re + b.re, a.im + b.im};
    else return overflowing(checked_add(a, b), site, Cause::Add);
}

template <class T> __forceinline__ T sub(T a, Like<T> b, Site site) {
    if constexpr (FLOAT<T>) return a - b;
    else if constexpr (COMPLEX<T>) return {a.re - b.re, a.im - b.im};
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

}  // namespace rs
