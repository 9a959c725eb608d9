//! Arithmetic for the check before a loop, which must not be fooled by overflow. `prelude/exact.cuh` is its twin.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

use crate::holes::Hole;
use crate::number::Integer;

/// An `i64`, or nothing if computing it overflowed. Every test of that is false.
#[derive(Clone, Copy)]
pub struct Exact(Option<i64>);

/// An integer, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    label = "the proof that this loop cannot race needs an integer here"
)]
pub trait Whole {
    fn value(&self) -> i128;
}

macro_rules! whole {
    ($($ty:ty)*) => {$(
        impl Whole for $ty {
            #[inline]
            fn value(&self) -> i128 {
                self.wide()
            }
        }
    )*};
}

whole!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl<T: Whole> Whole for &T {
    fn value(&self) -> i128 {
        T::value(self)
    }
}

impl<T: Whole> Whole for &mut T {
    fn value(&self) -> i128 {
        T::value(self)
    }
}

#[inline]
pub fn exact(value: &impl Whole) -> Exact {
    Exact(value.value().try_into().ok())
}

impl Exact {
    #[inline]
    pub fn is_known(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn is_not_zero(self) -> bool {
        self.0.is_some_and(|value| value != 0)
    }

    #[inline]
    pub fn is_multiple_of(self, divisor: Exact) -> bool {
        self.0.zip(divisor.0).is_some_and(|(value, divisor)| divisor > 0 && value % divisor == 0)
    }

    #[inline]
    pub fn not_below<T: Integer>(self, _: Hole<T>) -> bool {
        self.0.is_some_and(|value| i128::from(value) >= T::LOWEST.wide())
    }

    #[inline]
    pub fn not_above<T: Integer>(self, _: Hole<T>) -> bool {
        self.0.is_some_and(|value| i128::from(value) <= T::HIGHEST.wide())
    }
}

/// The value of an atom, for a message.
pub fn wide(value: &impl Whole) -> i128 {
    value.value()
}

impl<T: Integer> Hole<T> {
    /// For any other type, rustc refuses the call.
    #[inline]
    pub fn is_integer(self) -> bool {
        true
    }

    #[inline]
    pub fn is_unsigned(self) -> bool {
        T::LOWEST == T::ZERO
    }

    /// Whether arithmetic in `T` wraps just where that of an index does.
    #[inline]
    pub fn is_64_bit(self) -> bool {
        size_of::<T>() == 8
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Exact) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Exact {
    #[inline]
    fn partial_cmp(&self, other: &Exact) -> Option<Ordering> {
        Some(self.0?.cmp(&other.0?))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $checked:ident;)*) => {$(
        impl $operator for Exact {
            type Output = Exact;

            #[inline]
            fn $method(self, other: Exact) -> Exact {
                Exact(self.0.zip(other.0).and_then(|(a, b)| a.$checked(b)))
            }
        }
    )*};
}

arithmetic! { Add add checked_add; Sub sub checked_sub; Mul mul checked_mul; }
