//! Division by the diagonal.

use gpu_runtime::{Array, gpu};

use crate::scalar::convert;
use crate::{Csr, Operator, Scalar};

/// The inverse of a matrix's diagonal.
#[gpu]
#[derive(Clone, Debug)]
pub struct Jacobi<T: Scalar = f64> {
    inverses: Array<T>,
    is_uniform: bool,
}

/// Why there is no [`Jacobi`] preconditioner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the Jacobi preconditioner divides by the diagonal, which is zero in row {} (counted from 1); ILU copes with that", row + 1)]
pub struct ZeroDiagonal {
    /// The first such row, counted from 0.
    pub row: usize,
}

impl<T: Scalar> Jacobi<T> {
    /// Made on the device.
    ///
    /// # Errors
    /// If the diagonal has a zero.
    pub fn new(a: &Csr<T>) -> Result<Jacobi<T>, ZeroDiagonal> {
        let mut inverses = Array::zeros(a.size());
        match invert_diagonal(a, &mut inverses) {
            (usize::MAX, is_uniform) => Ok(Jacobi { inverses, is_uniform }),
            (row, _) => Err(ZeroDiagonal { row }),
        }
    }

    /// Whether the diagonal is one number, so that dividing by it achieves nothing.
    pub(crate) fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    /// One of size 0, which the solver takes for none at all.
    pub(crate) fn absent() -> Jacobi<T> {
        Jacobi { inverses: Array::zeros(0), is_uniform: true }
    }

    pub(crate) fn rounded(&self) -> Jacobi<T::Single> {
        let mut inverses = Array::zeros(self.inverses.len());
        convert(&self.inverses, &mut inverses);
        Jacobi { inverses, is_uniform: self.is_uniform }
    }
}

/// Returns the first row whose diagonal is zero, or `usize::MAX`, and whether all rows have the same.
#[gpu]
fn invert_diagonal<T: Scalar>(a: &Csr<T>, inverses: &mut [T]) -> (usize, bool) {
    let (mut first_zero, mut is_uniform) = (usize::MAX, true);
    let first = if inverses.is_empty() { T::ZERO } else { a.diagonal(0) };
    #[parallel]
    for row in 0..inverses.len() {
        let diagonal = a.diagonal(row);
        inverses[row] = diagonal.inverse();
        is_uniform &= diagonal == first;
        if diagonal == T::ZERO {
            first_zero = first_zero.min(row);
        }
    }
    (first_zero, is_uniform)
}

#[gpu]
impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn size(&self) -> usize {
        self.inverses.len()
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        #[parallel]
        for i in 0..y.len() {
            y[i] = self.inverses[i] * x[i];
        }
    }
}
