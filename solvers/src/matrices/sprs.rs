//! Conversions from the matrices of `sprs`.

use sprs::{CsMatI, CsMatViewI, SpIndex};

use super::{MatrixError, square};
use crate::{Csr, Scalar};

/// From compressed rows or compressed columns.
impl<T: Scalar, I: SpIndex, P: SpIndex> TryFrom<CsMatViewI<'_, T, I, P>> for Csr<T> {
    type Error = MatrixError;

    fn try_from(matrix: CsMatViewI<'_, T, I, P>) -> Result<Csr<T>, MatrixError> {
        let entries = || matrix.iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
        Csr::from_repeatable(square(matrix.rows(), matrix.cols())?, entries)
    }
}

/// From compressed rows or compressed columns.
impl<T: Scalar, I: SpIndex, P: SpIndex> TryFrom<&CsMatI<T, I, P>> for Csr<T> {
    type Error = MatrixError;

    fn try_from(matrix: &CsMatI<T, I, P>) -> Result<Csr<T>, MatrixError> {
        matrix.view().try_into()
    }
}
