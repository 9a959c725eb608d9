//! Reductions of a slice or an `Array`. They can be called from the host, or from a `#[gpu]` function.

use gpu_runtime::{Number, gpu};

/// The sum of the elements.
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

/// The least element, not counting NaN. If there is none, [`Number::HIGHEST`].
#[gpu]
pub fn min<T: Number>(x: &[T]) -> T {
    let mut least = T::HIGHEST;
    #[parallel]
    for &value in x {
        if value < least {
            least = value;
        }
    }
    least
}

/// The greatest element, not counting NaN. If there is none, [`Number::LOWEST`].
#[gpu]
pub fn max<T: Number>(x: &[T]) -> T {
    let mut greatest = T::LOWEST;
    #[parallel]
    for &value in x {
        if value > greatest {
            greatest = value;
        }
    }
    greatest
}

/// The Euclidean norm, even where the squares would overflow or underflow.
#[gpu]
pub(crate) fn norm(x: &[f64]) -> f64 {
    norm_from_squares(x, dot(x, x))
}

/// The same, given the plain sum of the squares. That is nearly always enough.
#[gpu]
pub(crate) fn norm_from_squares(x: &[f64], squares: f64) -> f64 {
    if squares > 1e-280 && squares.is_finite() {
        return squares.sqrt();
    }
    // Powers of two, which bring any value that went out of range well within it.
    let scale = if squares < 1.0 { 2.0_f64.powi(600) } else { 0.5_f64.powi(600) };
    let mut scaled = 0.0_f64;
    #[parallel]
    for &value in x {
        scaled += (value * scale) * (value * scale);
    }
    scaled.sqrt() / scale
}
