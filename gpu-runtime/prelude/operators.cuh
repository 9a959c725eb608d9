// The operators of reductions and atomic updates. `reduce.rs` has one of the same name for each reduction.
// `combine` joins two contributions, and `apply` folds one into the place that it is for.
#pragma once
#include "floats.cuh"

namespace rs {

template <class T> __forceinline__ T lowest() {
    if constexpr (FLOAT<T>) return -infinity<T>();
    else return MIN<T>;
}

template <class T> __forceinline__ T highest() {
    if constexpr (FLOAT<T>) return infinity<T>();
    else return MAX<T>;
}

template <class T, class Number> __forceinline__ T in_each_part(Number value) {
    if constexpr (COMPLEX<T>) return {decltype(T::re)(value), decltype(T::im)(value)};
    else return T(value);
}

#define GPU_LOOPS_OPERATOR(Name, Identity, Combine, Apply)                                     \
    struct Name {                                                                              \
        Site site;                                                                             \
        template <class T> __forceinline__ T identity() const { return in_each_part<T>(Identity); } \
        template <class T> __forceinline__ T combine(T a, T b) const { return T(Combine); }    \
        template <class T> __forceinline__ T apply([[maybe_unused]] T a, T b) const { return T(Apply); } \
    };

// Adding -0.0 changes nothing, not even -0.0. `min` and `max` ignore NaN.
GPU_LOOPS_OPERATOR(Sum, -0.0, add(a, b, site), combine(a, b))
GPU_LOOPS_OPERATOR(Difference, 0, add(a, b, site), sub(a, b, site))
GPU_LOOPS_OPERATOR(WrappingSum, 0, wrapping_add(a, b), combine(a, b))
GPU_LOOPS_OPERATOR(Product, 1, mul(a, b, site), combine(a, b))
GPU_LOOPS_OPERATOR(And, -1, a & b, combine(a, b))
GPU_LOOPS_OPERATOR(Or, 0, a | b, combine(a, b))
GPU_LOOPS_OPERATOR(Xor, 0, a ^ b, combine(a, b))
GPU_LOOPS_OPERATOR(Least, highest<T>(), b < a ? b : a, combine(a, b))
GPU_LOOPS_OPERATOR(Greatest, lowest<T>(), b > a ? b : a, combine(a, b))

template <class T> __forceinline__ T ignored_or(T integer) {
    if constexpr (FLOAT<T>) return not_a_number<T>();
    else return integer;
}

GPU_LOOPS_OPERATOR(Min, ignored_or(highest<T>()), min(a, b), combine(a, b))
GPU_LOOPS_OPERATOR(Max, ignored_or(lowest<T>()), max(a, b), combine(a, b))

#undef GPU_LOOPS_OPERATOR

// These are only for atomic updates.
struct Quotient {
    Site site;
    template <class T> __forceinline__ T apply(T a, T b) const {
        if constexpr (FLOAT<T>) return a / b;
        else return div(a, b, site);
    }
};

struct ShiftLeft {
    Site site;
    template <class T> __forceinline__ T apply(T a, T b) const { return shl(a, b, site); }
};

struct ShiftRight {
    Site site;
    template <class T> __forceinline__ T apply(T a, T b) const { return shr(a, b, site); }
};

struct Replace {
    Site site;
    template <class T> __forceinline__ T apply(T, T b) const { return b; }
};

// The value of an accumulator before any contribution.
template <class T, class Op> __forceinline__ T identity(Op op) {
    T accumulator;
    for (usize k = 0; k < Leaves<T>::COUNT; k++) leaves(accumulator)[k] = op.template identity<Leaf<T>>();
    return accumulator;
}

template <class Op, class T> __forceinline__ T applied(T value, Op op, const Like<T>& total) {
    for (usize k = 0; k < Leaves<T>::COUNT; k++) leaves(value)[k] = op.apply(leaves(value)[k], leaves(total)[k]);
    return value;
}

// Keeps an array from being reduced element by element.
template <class T> struct Whole {
    T value;
};

template <class T> __forceinline__ Whole<T>& whole(T& value) { return reinterpret_cast<Whole<T>&>(value); }

// The operator of `#[parallel(reduce(..))]`.
template <class T, class Step> struct Custom {
    T start;
    Step step;
    template <class> __forceinline__ Whole<T> identity() const { return {start}; }
    __forceinline__ Whole<T> combine(Whole<T> a, Whole<T> b) const { return {step(a.value, b.value)}; }
};

template <class T, class Step> __forceinline__ Custom<T, Step> custom(T identity, Step step) { return {identity, step}; }
template <class T, class Step> __forceinline__ T applied(T value, Custom<T, Step> op, const Like<T>& total) { return op.step(value, total); }

}  // namespace rs
