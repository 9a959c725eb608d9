//! The least and the greatest element, and where they are.

use gpu_runtime::{Number, gpu};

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

/// The first index of the least element, not counting NaN.
#[gpu]
pub fn argmin<T: Number>(x: &[T]) -> Option<usize> {
    first_extreme::<T, false>(x)
}

/// The first index of the greatest element, not counting NaN.
#[gpu]
pub fn argmax<T: Number>(x: &[T]) -> Option<usize> {
    first_extreme::<T, true>(x)
}

#[gpu]
fn first_extreme<T: Number, const GREATEST: bool>(x: &[T]) -> Option<usize> {
    let mut best = (if GREATEST { T::LOWEST } else { T::HIGHEST }, usize::MAX);
    #[parallel(reduce(best = (if GREATEST { T::LOWEST } else { T::HIGHEST }, usize::MAX)))]
    for i in 0..x.len() {
        best = better::<T, GREATEST>(best, (x[i], i));
    }
    (best.1 < x.len()).then_some(best.1)
}

/// A NaN on the right never wins, so none gets to the left.
#[gpu]
#[inline]
fn better<T: Number, const GREATEST: bool>(a: (T, usize), b: (T, usize)) -> (T, usize) {
    let is_beyond = if GREATEST { b.0 > a.0 } else { b.0 < a.0 };
    if is_beyond | (b.0 == a.0) & (b.1 < a.1) { b } else { a }
}
