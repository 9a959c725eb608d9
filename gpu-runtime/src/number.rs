//! Bounds for generic numerical code.

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use crate::operator::{Operand, Operator, operators};
use crate::reduce::{self, Reduce, Tallied};
use crate::value::Zeroable;

/// Names the integers of the same size.
#[doc(hidden)]
pub trait Bits: Sized {
    type Unsigned;
    type Signed;
}

macro_rules! bits {
    ($($unsigned:ty, $signed:ty: $($ty:ty)*;)*) => {$($(
        impl Bits for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
        }
    )*)*};
}

bits! { u8, i8: u8 i8; u16, i16: u16 i16; u32, i32: u32 i32 f32; u64, i64: u64 i64 f64; usize, isize: usize isize; }

/// A primitive integer or float.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a primitive number")]
pub trait Number:
    Zeroable
    + Operand
    + Bits
    + reduce::Arithmetic
    + Debug
    + Display
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + Product
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// No value is less: the type's minimum, or negative infinity.
    const LOWEST: Self;
    /// No value is greater: the type's maximum, or infinity.
    const HIGHEST: Self;
}

/// A primitive integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    label = "the proof that this loop cannot race needs an integer here"
)]
#[doc(hidden)]
pub trait Integer: Number + Ord {
    fn wide(self) -> i128;
    /// Keeps the low bits.
    fn truncate(wide: i128) -> Self;
}

/// A type whose sums do not depend on their order.
#[diagnostic::on_unimplemented(
    message = "iterations of this `#[parallel]` loop may update the same `{Self}` at the same time",
    label = "nothing shows that only one iteration reaches this element",
    note = "an index shows that if it is a sum of loop variables times values that are fixed before the loop",
    note = "otherwise mark the statement `#[atomic]`: unlike a sum of integers, a sum of floats depends on its order, so the loop must allow any order",
    note = "a local array of up to 256 floats needs no attribute, if its `let` shows that it is one: `let mut sums: [f64; 3] = ..`"
)]
#[doc(hidden)]
pub trait Accumulates {}

#[diagnostic::do_not_recommend]
impl Accumulates for bool {}

macro_rules! numbers {
    ($($ty:ident)*: $lowest:ident $highest:ident) => {$(
        impl Operand for $ty {}

        #[diagnostic::do_not_recommend]
        impl Number for $ty {
            const ZERO: Self = 0 as $ty;
            const ONE: Self = 1 as $ty;
            const LOWEST: Self = $ty::$lowest;
            const HIGHEST: Self = $ty::$highest;
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident)*) => {
        numbers!($($ty)*: MIN MAX);
        $(
            #[diagnostic::do_not_recommend]
            impl Accumulates for $ty {}

            #[diagnostic::do_not_recommend]
            impl Integer for $ty {
                #[inline]
                fn wide(self) -> i128 {
                    self as i128
                }

                #[inline]
                fn truncate(wide: i128) -> Self {
                    wide as $ty
                }
            }
        )*
    };
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
numbers!(f32 f64: NEG_INFINITY INFINITY);

gpu_macros::real_trait! {
    /// `f32` or `f64`, with the methods that they share.
    pub trait Real: Number + Neg<Output = Self>
}

macro_rules! real_or_complex {
    ($($op:ident $assign:ident),*) => {
        /// `f32`, `f64`, or with the `complex` feature a `Complex` of either: the four operations, and sums in parallel.
        #[diagnostic::on_unimplemented(message = "`{Self}` is not a float or a `Complex` of floats")]
        pub trait RealOrComplex:
            Zeroable
            + Debug
            + PartialEq
            + Operator<operators::Equal, Self>
            + Neg<Output = Self>
            + Operator<operators::Neg, Self>
            + Reduce<reduce::Sum>
            + Reduce<reduce::Difference>
            + Tallied
            $(+ $op<Output = Self> + Operator<operators::$op, Self> + $assign + Operator<operators::$assign, Self>)*
        {
        }
    };
}

real_or_complex!(Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign);

impl RealOrComplex for f32 {}
impl RealOrComplex for f64 {}
