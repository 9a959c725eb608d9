//! What a solver needs of a matrix.

use gpu_runtime::{Array, gpu};

/// A square matrix, or anything else that acts on vectors as one does. A solver's kernel is compiled with it inside.
#[gpu]
pub trait Operator {
    /// The number of rows, which is that of columns.
    fn size(&self) -> usize;

    /// Sets `y` to the product with `x`. Both have `size` elements.
    fn apply(&self, x: &[f64], y: &mut [f64]);
}

/// Why a matrix could not be made.
#[derive(Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MatrixError {
    /// An entry is outside the matrix.
    #[error("the entry in row {row} and column {column}, counted from 0, is outside a matrix of size {size}")]
    OutOfRange {
        /// The entry's row.
        row: u32,
        /// The entry's column.
        column: u32,
        /// The matrix's number of rows.
        size: usize,
    },
    /// It has too many rows or entries to index with 32 bits.
    #[error("the matrix has more than {} rows or entries", u32::MAX)]
    TooLarge,
    /// A dense matrix has the wrong number of values.
    #[error("{values} values do not make a square matrix of size {size}")]
    NotSquare {
        /// How many there are.
        values: usize,
        /// The matrix's number of rows.
        size: usize,
    },
}

/// A square matrix that stores every entry.
#[gpu]
#[derive(Clone, Debug)]
pub struct Dense {
    size: usize,
    values: Array<f64>,
}

impl Dense {
    /// From its values, row by row.
    ///
    /// # Errors
    /// If there are not `size * size` of them.
    pub fn new(size: usize, values: Array<f64>) -> Result<Dense, MatrixError> {
        match size.checked_mul(size) == Some(values.len()) {
            true => Ok(Dense { size, values }),
            false => Err(MatrixError::NotSquare { values: values.len(), size }),
        }
    }
}

#[gpu]
impl Operator for Dense {
    fn size(&self) -> usize {
        self.size
    }

    fn apply(&self, x: &[f64], y: &mut [f64]) {
        let n = self.size;
        #[parallel]
        for row in 0..n {
            y[row] = crate::reduce::dot(&self.values[row * n..(row + 1) * n], x);
        }
    }
}
