//! Matrices that store every entry.

use gpu_runtime::{Array, gpu};

use super::MatrixError;
use crate::{Csr, Operator, Scalar};

/// A square matrix that stores every entry.
#[gpu]
#[derive(Clone, Debug)]
pub struct Dense<T: Scalar = f64> {
    size: usize,
    values: Array<T>,
}

impl<T: Scalar> Dense<T> {
    /// From its values, row by row.
    ///
    /// # Errors
    /// If there are not `size * size` of them.
    pub fn new(size: usize, values: Array<T>) -> Result<Dense<T>, MatrixError> {
        match size.checked_mul(size) == Some(values.len()) {
            true => Ok(Dense { size, values }),
            false => Err(MatrixError::ValueCount { values: values.len(), size }),
        }
    }

    /// Its entries that are not zero.
    ///
    /// # Errors
    /// If there are 2^32 of them.
    pub fn to_csr(&self) -> Result<Csr<T>, MatrixError> {
        let (size, values) = (self.size, self.values.as_slice());
        let nonzeros = || values.iter().enumerate().filter(|(_, value)| **value != T::ZERO);
        Csr::from_repeatable(size, || nonzeros().map(|(entry, &value)| (entry / size, entry % size, value)))
    }
}

#[gpu]
impl<T: Scalar> Operator<T> for Dense<T> {
    fn size(&self) -> usize {
        self.size
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        let n = self.size;
        #[parallel]
        for row in 0..n {
            let mut sum = T::ZERO;
            #[parallel]
            for column in 0..n {
                sum += self.values[row * n + column] * x[column];
            }
            y[row] = sum;
        }
    }
}
