//! Conversions from the matrices of `faer`. Its `as_ref` gives the views that they take.

use faer::sparse::{SparseColMatRef, SparseRowMatRef};
use faer::{Index, MatRef};

use super::{MatrixError, square};
use crate::{Csr, Dense, Scalar};

impl<T: Scalar, I: Index> TryFrom<SparseColMatRef<'_, I, T>> for Csr<T> {
    type Error = MatrixError;

    fn try_from(matrix: SparseColMatRef<'_, I, T>) -> Result<Csr<T>, MatrixError> {
        let entries = || matrix.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val));
        Csr::from_repeatable(square(matrix.nrows(), matrix.ncols())?, entries)
    }
}

impl<T: Scalar, I: Index> TryFrom<SparseRowMatRef<'_, I, T>> for Csr<T> {
    type Error = MatrixError;

    fn try_from(matrix: SparseRowMatRef<'_, I, T>) -> Result<Csr<T>, MatrixError> {
        let entries = || matrix.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val));
        Csr::from_repeatable(square(matrix.nrows(), matrix.ncols())?, entries)
    }
}

impl<T: Scalar> TryFrom<MatRef<'_, T>> for Dense<T> {
    type Error = MatrixError;

    fn try_from(matrix: MatRef<'_, T>) -> Result<Dense<T>, MatrixError> {
        let size = square(matrix.nrows(), matrix.ncols())?;
        Dense::new(size, (0..size * size).map(|entry| matrix[(entry / size, entry % size)]).collect())
    }
}
