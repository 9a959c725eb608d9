//! Where a sparse matrix has its entries, and the product with it.
//!
//! A thread takes each short row. So that a few long rows hold up nothing, a warp takes each of those, and the very
//! longest are cut into pieces.

use std::cmp::Reverse;

use gpu_runtime::{Array, gpu};

use crate::{Operator, Scalar};

const LONGEST_SHORT_ROW: usize = 32;

/// A warp's share is 1 / this of the entries, or [`SHORTEST_SHARE`].
const SHARES: usize = 8192;
const SHORTEST_SHARE: usize = 512;

#[gpu]
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// Where each row's entries start, and then where the last one's end.
    pub row_starts: Array<u32>,
    /// They rise within a row.
    pub columns: Array<u32>,
    /// A row, its first entry, and the entry after its last. The longest come first, which evens out the warps' work.
    long_rows: Array<[u32; 3]>,
    /// A row that is longer than a warp's share, its first piece, and the piece after its last.
    cut_rows: Array<[u32; 3]>,
    /// The first entry of a piece, and the entry after its last.
    pieces: Array<[u32; 2]>,
}

impl Pattern {
    pub fn new(row_starts: Vec<u32>, columns: Vec<u32>) -> Pattern {
        let share = columns.len().div_ceil(SHARES).max(SHORTEST_SHARE);
        let (mut long_rows, mut cut_rows, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
        for (row, &[start, end]) in (0..=u32::MAX).zip(row_starts.array_windows()) {
            let len = (end - start) as usize;
            if len > share {
                let first = pieces.len() as u32;
                pieces
                    .extend((start..end).step_by(share).map(|from| [from, end.min(from.saturating_add(share as u32))]));
                cut_rows.push([row, first, pieces.len() as u32]);
            } else if len > LONGEST_SHORT_ROW {
                long_rows.push([row, start, end]);
            }
        }
        long_rows.sort_by_key(|&[_, start, end]| Reverse((end - start).ilog2()));
        Pattern {
            row_starts: row_starts.into(),
            columns: columns.into(),
            long_rows: long_rows.into(),
            cut_rows: cut_rows.into(),
            pieces: pieces.into(),
        }
    }
}

#[gpu]
impl Pattern {
    pub fn with_values<'a, T: Scalar>(&'a self, values: &'a Array<T>) -> Rows<'a, T> {
        let Pattern { row_starts, columns, long_rows, cut_rows, pieces } = self;
        Rows { short: ShortRows { row_starts, columns, values }, long_rows, cut_rows, pieces }
    }
}

/// A pattern with values, which may be of another precision than its matrix's own.
#[gpu]
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, T> {
    /// The whole matrix, unless it [has long rows](Self::has_long_rows). A kernel that needs no more is faster.
    pub short: ShortRows<'a, T>,
    long_rows: &'a Array<[u32; 3]>,
    cut_rows: &'a Array<[u32; 3]>,
    pieces: &'a Array<[u32; 2]>,
}

/// Its product leaves out the long rows.
#[gpu]
#[derive(Clone, Copy)]
pub(crate) struct ShortRows<'a, T> {
    row_starts: &'a Array<u32>,
    columns: &'a Array<u32>,
    values: &'a Array<T>,
}

#[gpu]
impl<T: Scalar> Operator<T> for ShortRows<'_, T> {
    fn size(&self) -> usize {
        self.row_starts.len() - 1
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        let (row_starts, columns, values) = (&self.row_starts[..], &self.columns[..], &self.values[..]);
        #[parallel]
        for row in 0..y.len() {
            let (start, end) = (row_starts[row] as usize, row_starts[row + 1] as usize);
            if end - start <= LONGEST_SHORT_ROW {
                let mut sum = T::ZERO;
                for entry in start..end {
                    sum += values[entry] * x[columns[entry] as usize];
                }
                y[row] = sum;
            }
        }
    }
}

#[gpu]
impl<T: Scalar> Operator<T> for Rows<'_, T> {
    fn size(&self) -> usize {
        self.short.size()
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        self.short.apply(x, y);
        if self.has_long_rows() {
            self.apply_long_rows(x, y);
        }
    }
}

#[gpu]
impl<T: Scalar> Rows<'_, T> {
    pub fn has_long_rows(&self) -> bool {
        !self.long_rows.is_empty() || !self.cut_rows.is_empty()
    }

    /// A kernel has several products in it, and each would otherwise have a copy of this.
    #[inline(never)]
    fn apply_long_rows(self, x: &[T], y: &mut [T]) {
        let ShortRows { columns, values, .. } = self.short;
        // A row's last piece may be short, but its others are whole shares.
        let mut sums = [T::ZERO; 2 * SHARES];
        // No row is listed twice.
        #[parallel(unsafe(independent))]
        for k in 0..self.long_rows.len() {
            let [row, start, end] = self.long_rows[k];
            y[row as usize] = shared_sum(columns, values, x, start, end);
        }
        if !self.cut_rows.is_empty() {
            #[parallel]
            for piece in 0..self.pieces.len() {
                let [start, end] = self.pieces[piece];
                sums[piece] = shared_sum(columns, values, x, start, end);
            }
            // No row is listed twice.
            #[parallel(unsafe(independent))]
            for k in 0..self.cut_rows.len() {
                let ([row, first, end], mut sum) = (self.cut_rows[k], T::ZERO);
                #[parallel]
                for piece in first as usize..end as usize {
                    sum += sums[piece];
                }
                y[row as usize] = sum;
            }
        }
    }
}

/// The product of some entries with `x`, shared among threads.
#[gpu]
pub(crate) fn shared_sum<T: Scalar>(columns: &[u32], values: &[T], x: &[T], start: u32, end: u32) -> T {
    let mut sum = T::ZERO;
    #[parallel]
    for entry in start as usize..end as usize {
        sum += values[entry] * x[columns[entry] as usize];
    }
    sum
}
