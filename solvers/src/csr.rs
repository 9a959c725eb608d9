//! Sparse matrices in compressed rows.

use gpu_runtime::{Array, gpu};

use crate::operator::{MatrixError, Operator};

/// A square sparse matrix, stored as compressed rows.
#[gpu]
#[derive(Clone, Debug)]
pub struct Csr {
    /// Where each row's entries start, and then where the last one's end.
    row_starts: Array<u32>,
    columns: Array<u32>,
    values: Array<f64>,
}

impl Csr {
    /// From `(row, column, value)` entries in any order, counted from 0. Entries at one position are summed.
    ///
    /// # Errors
    /// If an entry is outside the matrix, or there are 2^32 rows or entries.
    pub fn from_entries(size: usize, mut entries: Vec<(u32, u32, f64)>) -> Result<Csr, MatrixError> {
        if u32::try_from(size.max(entries.len())).is_err() {
            return Err(MatrixError::TooLarge);
        }
        if let Some(&(row, column, _)) = entries.iter().find(|&&(row, column, _)| row.max(column) as usize >= size) {
            return Err(MatrixError::OutOfRange { row, column, size });
        }
        // Stable, so that duplicates are summed in the order given.
        entries.sort_by_key(|&(row, column, _)| (row, column));
        let (mut row_starts, mut columns, mut values) = (vec![0; size + 1], Vec::new(), Vec::new());
        for same in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            row_starts[same[0].0 as usize + 1] += 1;
            columns.push(same[0].1);
            values.push(same.iter().map(|&(_, _, value)| value).sum());
        }
        (0..size).for_each(|row| row_starts[row + 1] += row_starts[row]);
        Ok(Csr { row_starts: row_starts.into(), columns: columns.into(), values: values.into() })
    }

    /// The number of entries that are stored.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }
}

#[gpu]
impl Operator for Csr {
    fn size(&self) -> usize {
        self.row_starts.len() - 1
    }

    fn apply(&self, x: &[f64], y: &mut [f64]) {
        #[parallel]
        for row in 0..y.len() {
            let mut sum = 0.0;
            for entry in self.row_starts[row] as usize..self.row_starts[row + 1] as usize {
                sum += self.values[entry] * x[self.columns[entry] as usize];
            }
            y[row] = sum;
        }
    }
}
