// Rust's primitive types, and what templates need to know of them.
#pragma once

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using isize = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using usize = unsigned long long;
using f32 = float;
using f64 = double;

namespace rs {

template <class A, class B> constexpr bool SAME = false;
template <class A> constexpr bool SAME<A, A> = true;

template <class T> constexpr bool FLOAT = SAME<T, f32> || SAME<T, f64>;
template <class T, class = void> constexpr bool COMPLEX = false;
template <class T> constexpr bool COMPLEX<T, decltype(void(T::im))> = true;
template <class T> constexpr bool SIGNED = T(-1) < T(0);
template <class T> constexpr u32 BITS = 8 * sizeof(T);

template <int Size> struct OfSize;
template <> struct OfSize<1> { using Unsigned = u8; using Signed = i8; using Word = u32; };
template <> struct OfSize<2> { using Unsigned = u16; using Signed = i16; using Word = u32; };
template <> struct OfSize<4> { using Unsigned = u32; using Signed = i32; using Word = u32; };
template <> struct OfSize<8> { using Unsigned = u64; using Signed = i64; using Word = u64; };

template <class T> using Unsigned = typename OfSize<sizeof(T)>::Unsigned;
template <class T> using Signed = typename OfSize<sizeof(T)>::Signed;
// The unsigned type that arithmetic on a T is done in: C promotes anything narrower to a signed int.
template <class T> using Word = typename OfSize<sizeof(T)>::Word;

// Keeps a parameter out of template argument deduction.
template <class T> struct Identity { using Type = T; };
template <class T> using Like = typename Identity<T>::Type;

template <bool First, class A, class B> struct Either : Identity<B> {};
template <class A, class B> struct Either<true, A, B> : Identity<A> {};

template <class T> constexpr T MAX = T(Unsigned<T>(-1) >> SIGNED<T>);
template <class T> constexpr T MIN = SIGNED<T> ? T(-MAX<T> - 1) : T(0);

// Zero-extends or truncates the bytes of a value.
template <class To, class From> __forceinline__ To bit_cast(From from) {
    To to{};
    memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

template <class T> __forceinline__ T infinity() { return T(bit_cast<f32>(0x7f800000u)); }
template <class T> __forceinline__ T not_a_number() { return T(bit_cast<f32>(0x7fc00000u)); }

// The address of a temporary, which lives to the end of the statement.
template <class T> __forceinline__ T* borrow(const T& value) { return const_cast<T*>(&value); }

}  // namespace rs
