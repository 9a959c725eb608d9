//! The numbers that a linear system is made of.

use gpu_runtime::{RealOrComplex, gpu};
use num_complex::Complex;

/// `f32`, `f64`, `Complex<f32>` or `Complex<f64>`.
#[gpu]
pub trait Scalar: RealOrComplex {
    /// The same kind of number in single precision.
    type Single: Scalar;

    /// 0.
    const ZERO: Self;
    /// The gap between 1 and the next number.
    const EPSILON: f64;
    /// The least positive number that has all its digits.
    const TINY: f64;
    /// Whether it has an imaginary part.
    const IS_COMPLEX: bool;

    /// The nearest to `re + im i`.
    fn from_parts(re: f64, im: f64) -> Self;

    /// The real and the imaginary part.
    fn parts(self) -> (f64, f64);

    /// The complex conjugate.
    fn conjugate(self) -> Self;

    /// The nearest to `re`.
    fn from_real(re: f64) -> Self {
        Self::from_parts(re, 0.0)
    }

    /// The real part.
    fn real(self) -> f64 {
        self.parts().0
    }

    /// The absolute value.
    fn modulus(self) -> f64 {
        let (re, im) = self.parts();
        if Self::IS_COMPLEX { re.hypot(im) } else { re.abs() }
    }

    /// The square of the absolute value.
    fn modulus_squared(self) -> f64 {
        let (re, im) = self.parts();
        if Self::IS_COMPLEX { re * re + im * im } else { re * re }
    }

    /// The quotient by a real number. Unlike `/` of complex numbers, this squares nothing, so it holds at any scale.
    fn over(self, divisor: f64) -> Self {
        let (re, im) = self.parts();
        Self::from_parts(re / divisor, im / divisor)
    }

    /// The reciprocal, at any scale.
    fn inverse(self) -> Self {
        let modulus = self.modulus();
        self.conjugate().over(modulus).over(modulus)
    }
}

macro_rules! scalars {
    ($($real:ident)*) => {$(
        #[gpu]
        #[allow(clippy::unnecessary_cast)]
        impl Scalar for $real {
            type Single = f32;

            const ZERO: Self = 0.0;
            const EPSILON: f64 = $real::EPSILON as f64;
            const TINY: f64 = $real::MIN_POSITIVE as f64;
            const IS_COMPLEX: bool = false;

            #[inline]
            fn from_parts(re: f64, _: f64) -> Self {
                re as $real
            }

            #[inline]
            fn parts(self) -> (f64, f64) {
                (self as f64, 0.0)
            }

            #[inline]
            fn conjugate(self) -> Self {
                self
            }
        }

        #[gpu]
        #[allow(clippy::unnecessary_cast)]
        impl Scalar for Complex<$real> {
            type Single = Complex<f32>;

            const ZERO: Self = Complex::new(0.0, 0.0);
            const EPSILON: f64 = $real::EPSILON as f64;
            const TINY: f64 = $real::MIN_POSITIVE as f64;
            const IS_COMPLEX: bool = true;

            #[inline]
            fn from_parts(re: f64, im: f64) -> Self {
                Complex::new(re as $real, im as $real)
            }

            #[inline]
            fn parts(self) -> (f64, f64) {
                (self.re as f64, self.im as f64)
            }

            #[inline]
            fn conjugate(self) -> Self {
                self.conj()
            }
        }
    )*};
}

scalars!(f32 f64);

/// The nearest number of another type.
#[gpu]
#[inline]
pub(crate) fn converted<T: Scalar, U: Scalar>(value: T) -> U {
    let (re, im) = value.parts();
    U::from_parts(re, im)
}

/// Copies a vector, and rounds it if `U` is the narrower type.
#[gpu]
pub(crate) fn convert<T: Scalar, U: Scalar>(from: &[T], to: &mut [U]) {
    #[parallel]
    for i in 0..to.len() {
        to[i] = converted(from[i]);
    }
}
