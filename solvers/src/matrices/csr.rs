//! Sparse matrices in compressed rows.

use gpu_runtime::{Array, gpu};

use super::MatrixError;
use super::pattern::{Pattern, Rows};
use crate::{Operator, Scalar};

/// A square sparse matrix, stored as compressed rows. Its rows may be of very different lengths.
#[gpu]
#[derive(Clone, Debug)]
pub struct Csr<T: Scalar = f64> {
    pattern: Pattern,
    values: Array<T>,
}

impl<T: Scalar> Csr<T> {
    /// From compressed rows: the entries of row `i` are those from `row_starts[i]` to `row_starts[i + 1]`. They may be
    /// in any order within their row, and those at one position are summed.
    ///
    /// # Errors
    /// If the three do not fit together, a column is outside the matrix, or there are 2^32 rows.
    pub fn new(row_starts: Vec<u32>, columns: Vec<u32>, values: Vec<T>) -> Result<Csr<T>, MatrixError> {
        let spans_entries = row_starts.first() == Some(&0) && row_starts[row_starts.len() - 1] as usize == values.len();
        if !spans_entries || !row_starts.is_sorted() || columns.len() != values.len() {
            return Err(MatrixError::RowStarts);
        }
        let size = row_starts.len() - 1;
        u32::try_from(size).map_err(|_| MatrixError::TooLarge)?;
        if let Some(entry) = columns.iter().position(|&column| column as usize >= size) {
            let row = row_starts.partition_point(|&start| start as usize <= entry) - 1;
            return Err(MatrixError::OutOfRange { row, column: columns[entry] as usize, size });
        }
        Ok(Csr::tidied(row_starts, columns, values))
    }

    /// From `(row, column, value)` entries in any order, counted from 0. Entries at one position are summed.
    ///
    /// # Errors
    /// If an entry is outside the matrix, or there are 2^32 rows or entries.
    pub fn from_entries(size: usize, entries: &[(u32, u32, T)]) -> Result<Csr<T>, MatrixError> {
        Csr::from_repeatable(size, || {
            entries.iter().map(|&(row, column, value)| (row as usize, column as usize, value))
        })
    }

    /// `entries` is called twice: to count each row's, and to place them.
    pub(super) fn from_repeatable<I: Iterator<Item = (usize, usize, T)>>(
        size: usize,
        entries: impl Fn() -> I,
    ) -> Result<Csr<T>, MatrixError> {
        u32::try_from(size).map_err(|_| MatrixError::TooLarge)?;
        // Each row's count goes two places on, so that placing the entries leaves the starts where they belong.
        let (mut row_starts, mut count) = (vec![0_u32; size + 2], 0_u32);
        entries().try_for_each(|(row, column, _)| {
            if row.max(column) >= size {
                return Err(MatrixError::OutOfRange { row, column, size });
            }
            count = count.checked_add(1).ok_or(MatrixError::TooLarge)?;
            row_starts[row + 2] += 1;
            Ok(())
        })?;
        (0..=size).for_each(|row| row_starts[row + 1] += row_starts[row]);
        let (mut columns, mut values) = (vec![0; count as usize], vec![T::ZERO; count as usize]);
        entries().for_each(|(row, column, value)| {
            let next = &mut row_starts[row + 1];
            (columns[*next as usize], values[*next as usize]) = (column as u32, value);
            *next += 1;
        });
        row_starts.pop();
        Ok(Csr::tidied(row_starts, columns, values))
    }

    /// Sorts each row, and sums its duplicates in the order given.
    fn tidied(mut row_starts: Vec<u32>, mut columns: Vec<u32>, mut values: Vec<T>) -> Csr<T> {
        let (mut start, mut kept, mut row) = (0, 0, Vec::new());
        for end in &mut row_starts[1..] {
            row.clear();
            row.extend((start..*end as usize).map(|entry| (columns[entry], values[entry])));
            row.sort_by_key(|&(column, _)| column);
            for same in row.chunk_by(|a, b| a.0 == b.0) {
                (columns[kept], values[kept]) = (same[0].0, same[1..].iter().fold(same[0].1, |sum, next| sum + next.1));
                kept += 1;
            }
            (start, *end) = (*end as usize, kept as u32);
        }
        columns.truncate(kept);
        values.truncate(kept);
        Csr { pattern: Pattern::new(row_starts, columns), values: values.into() }
    }

    /// The number of entries that are stored.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }

    /// The columns of a row's entries, which rise, and their values.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let entries = self.pattern.row_starts[row] as usize..self.pattern.row_starts[row + 1] as usize;
        (&self.pattern.columns[entries.clone()], &self.values[entries])
    }

    /// The values of the entries, row by row.
    pub fn values(&self) -> &Array<T> {
        &self.values
    }

    /// The values, to be changed while the positions stay.
    pub fn values_mut(&mut self) -> gpu_runtime::ViewMut<'_, T> {
        self.values.view_mut(..)
    }

    /// The matrix that has other values at the same positions.
    pub(crate) fn with_values<'a, U: Scalar>(&'a self, values: &'a Array<U>) -> Rows<'a, U> {
        self.pattern.with_values(values)
    }
}

#[gpu]
impl<T: Scalar> Csr<T> {
    /// The entry on the diagonal of a row.
    pub(crate) fn diagonal(&self, row: usize) -> T {
        let (mut low, mut high) = (self.pattern.row_starts[row] as usize, self.pattern.row_starts[row + 1] as usize);
        while low < high {
            let middle = (low + high) / 2;
            match self.pattern.columns[middle] as usize {
                column if column == row => return self.values[middle],
                column if column < row => low = middle + 1,
                _ => high = middle,
            }
        }
        T::ZERO
    }
}

#[gpu]
impl<T: Scalar> Operator<T> for Csr<T> {
    fn size(&self) -> usize {
        self.pattern.row_starts.len() - 1
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        self.pattern.with_values(&self.values).apply(x, y);
    }

    fn as_csr(&self) -> Option<&Csr<T>> {
        Some(self)
    }
}
