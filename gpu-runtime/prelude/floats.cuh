// The methods of `f32` and `f64`, and casts from them.
#pragma once
#include "integer_methods.cuh"

namespace rs {

#define GPU_LOOPS_UNARY(rust, c)                      \
    __forceinline__ f32 rust(f32 x) { return ::c##f(x); } \
    __forceinline__ f64 rust(f64 x) { return ::c(x); }

#define GPU_LOOPS_BINARY(rust, c)                               \
    __forceinline__ f32 rust(f32 x, f32 y) { return ::c##f(x, y); } \
    __forceinline__ f64 rust(f64 x, f64 y) { return ::c(x, y); }

GPU_LOOPS_UNARY(magnitude, fabs)
GPU_LOOPS_UNARY(sqrt, sqrt)
GPU_LOOPS_UNARY(cbrt, cbrt)
GPU_LOOPS_UNARY(exp, exp)
GPU_LOOPS_UNARY(exp2, exp2)
GPU_LOOPS_UNARY(exp_m1, expm1)
GPU_LOOPS_UNARY(ln, log)
GPU_LOOPS_UNARY(ln_1p, log1p)
GPU_LOOPS_UNARY(log2, log2)
GPU_LOOPS_UNARY(log10, log10)
GPU_LOOPS_UNARY(sin, sin)
GPU_LOOPS_UNARY(cos, cos)
GPU_LOOPS_UNARY(tan, tan)
GPU_LOOPS_UNARY(asin, asin)
GPU_LOOPS_UNARY(acos, acos)
GPU_LOOPS_UNARY(atan, atan)
GPU_LOOPS_UNARY(sinh, sinh)
GPU_LOOPS_UNARY(cosh, cosh)
GPU_LOOPS_UNARY(tanh, tanh)
GPU_LOOPS_UNARY(asinh, asinh)
GPU_LOOPS_UNARY(acosh, acosh)
GPU_LOOPS_UNARY(atanh, atanh)
GPU_LOOPS_UNARY(floor, floor)
GPU_LOOPS_UNARY(ceil, ceil)
GPU_LOOPS_UNARY(trunc, trunc)
GPU_LOOPS_UNARY(round, round)
GPU_LOOPS_UNARY(round_ties_even, rint)
GPU_LOOPS_BINARY(powf, pow)
GPU_LOOPS_BINARY(hypot, hypot)
GPU_LOOPS_BINARY(atan2, atan2)
GPU_LOOPS_BINARY(copysign, copysign)
GPU_LOOPS_BINARY(rem, fmod)

#undef GPU_LOOPS_UNARY
#undef GPU_LOOPS_BINARY

// For `#[gpu(fast_math)]`.
__forceinline__ f32 fast_div(f32 x, f32 y) { return __fdividef(x, y); }
__forceinline__ f32 fast_exp(f32 x) { return __expf(x); }
__forceinline__ f32 fast_ln(f32 x) { return __logf(x); }
__forceinline__ f32 fast_sin(f32 x) { return __sinf(x); }
__forceinline__ f32 fast_cos(f32 x) { return __cosf(x); }

__forceinline__ f32 mul_add(f32 x, f32 y, f32 z) { return ::fmaf(x, y, z); }
__forceinline__ f64 mul_add(f64 x, f64 y, f64 z) { return ::fma(x, y, z); }

// These names are integers' too, so they specialise the templates there.
#define GPU_LOOPS_SHARED(T, c_min, c_max)                                                                 \
    template <> __forceinline__ T min(T x, T y) { return ::c_min(x, y); }                                 \
    template <> __forceinline__ T max(T x, T y) { return ::c_max(x, y); }                                 \
    template <> __forceinline__ T abs(T x, Site) { return magnitude(x); }                                 \
    template <> __forceinline__ T signum(T x) { return x != x ? x : copysign(T(1), x); }                  \
    template <> __forceinline__ T rem_euclid(T x, T y, Site) {                                            \
        T remainder = rem(x, y);                                                                          \
        return remainder < 0 ? remainder + magnitude(y) : remainder;                                      \
    }                                                                                                     \
    template <> __forceinline__ T div_euclid(T x, T y, Site) {                                            \
        T quotient = trunc(x / y);                                                                        \
        return rem(x, y) < 0 ? (y > 0 ? quotient - 1 : quotient + 1) : quotient;                          \
    }

GPU_LOOPS_SHARED(f32, fminf, fmaxf)
GPU_LOOPS_SHARED(f64, fmin, fmax)

#undef GPU_LOOPS_SHARED

// Rust allows these to round in other ways, and does not ask for that.
template <class T> __forceinline__ T algebraic_add(T x, T y) { return x + y; }
template <class T> __forceinline__ T algebraic_sub(T x, T y) { return x - y; }
template <class T> __forceinline__ T algebraic_mul(T x, T y) { return x * y; }
template <class T> __forceinline__ T algebraic_div(T x, T y) { return x / y; }
template <class T> __forceinline__ T algebraic_rem(T x, T y) { return rem(x, y); }

template <class T> __forceinline__ T log(T x, T base) { return ln(x) / ln(base); }
template <class T> __forceinline__ T fract(T x) { return x - trunc(x); }
template <class T> __forceinline__ T recip(T x) { return 1 / x; }
template <class T> __forceinline__ T to_degrees(T x) { return x * T(57.29577951308232); }
template <class T> __forceinline__ T to_radians(T x) { return x * (T(3.141592653589793) / 180); }
template <class T> __forceinline__ bool is_nan(T x) { return x != x; }
template <class T> __forceinline__ bool is_finite(T x) { return magnitude(x) < infinity<T>(); }
template <class T> __forceinline__ bool is_infinite(T x) { return magnitude(x) == infinity<T>(); }
template <class T> __forceinline__ bool is_normal(T x) { return is_finite(x) && magnitude(x) >= T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022); }
template <class T> __forceinline__ bool is_subnormal(T x) { return is_finite(x) && x != 0 && !is_normal(x); }
template <class T> __forceinline__ Unsigned<T> to_bits(T x) { return bit_cast<Unsigned<T>>(x); }
template <class T> __forceinline__ bool is_sign_negative(T x) { return to_bits(x) >> (BITS<T> - 1); }
template <class T> __forceinline__ bool is_sign_positive(T x) { return !is_sign_negative(x); }
__forceinline__ f32 from_bits(u32 bits) { return bit_cast<f32>(bits); }
__forceinline__ f64 from_bits(u64 bits) { return bit_cast<f64>(bits); }

template <class T> __forceinline__ T powi(T x, i32 exponent) {
    T power = pow(x, unsigned_abs(exponent), WRAPS);
    return exponent < 0 ? 1 / power : power;
}

// `x as T`, which saturates and takes NaN to 0.
template <class T, class F> __forceinline__ T saturate(F x) {
    return x >= F(MAX<T>) ? +MAX<T> : x > F(MIN<T>) ? T(x) : x != x ? T(0) : +MIN<T>;
}

}  // namespace rs
