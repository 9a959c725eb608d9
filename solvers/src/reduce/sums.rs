//! Sums, and what is made of them.

use gpu_runtime::{Number, gpu};

use crate::Scalar;

/// The sum of the elements, in their own type: a sum of integers overflows as `+` does.
#[gpu]
pub fn sum<T: Number>(x: &[T]) -> T {
    let mut total = T::ZERO;
    #[parallel]
    for &value in x {
        total += value;
    }
    total
}

/// The sum of the products of corresponding elements.
///
/// # Panics
/// If the lengths differ.
#[gpu]
pub fn dot<T: Number>(x: &[T], y: &[T]) -> T {
    assert_eq!(x.len(), y.len(), "a dot product needs equal lengths");
    let mut total = T::ZERO;
    #[parallel]
    for (&a, &b) in x.iter().zip(y) {
        total += a * b;
    }
    total
}

/// The Euclidean norm, even where the squares would overflow or underflow.
#[gpu]
pub fn norm<T: Scalar>(x: &[T]) -> f64 {
    let mut scale = 1.0;
    loop {
        let squares = sum_of_squares(x, scale);
        if squares > 1e-280 && squares.is_finite() || scale != 1.0 {
            return squares.sqrt() / scale;
        }
        // Powers of two, which bring any value that went out of range well within it.
        scale = if squares < 1.0 { 2.0_f64.powi(600) } else { 0.5_f64.powi(600) };
    }
}

#[gpu]
fn sum_of_squares<T: Scalar>(x: &[T], scale: f64) -> f64 {
    let mut squares = 0.0_f64;
    #[parallel]
    for i in 0..x.len() {
        let value = x[i];
        let (re, im) = value.parts();
        squares += (re * scale) * (re * scale) + if T::IS_COMPLEX { (im * scale) * (im * scale) } else { 0.0 };
    }
    squares
}
