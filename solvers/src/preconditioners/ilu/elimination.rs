//! Gaussian elimination, a row at a time, with small entries dropped and with column pivoting (Saad's ILUTP).
//!
//! Sizes are judged in the scaled matrix, where no entry exceeds 1, but the values are those of the matrix itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::matching::Matching;
use crate::{Csr, Operator, Scalar};

/// The pivot gives way to an entry that is larger by this factor.
const PIVOT_ADVANTAGE: f64 = 100.0;

/// What stands in for a pivot that is lost in rounding error.
const SMALLEST_PIVOT: f64 = 1e-14;
const REPLACEMENT_PIVOT: f64 = 1e-4;

/// Earlier rows leave some of their budget unused. A row may take this many times its even share of that.
const GREED: usize = 8;

/// The rows of one factor, as `(column, value)`, without the diagonal.
pub(super) struct Factor<T> {
    starts: Vec<usize>,
    entries: Vec<(u32, T)>,
}

impl<T> Factor<T> {
    pub fn row(&self, step: usize) -> &[(u32, T)] {
        &self.entries[self.starts[step]..self.starts[step + 1]]
    }
}

/// All are by step of the elimination. An entry of `lower` is in the pivot column of the step that it multiplies.
pub(super) struct Factors<T> {
    pub pivot_columns: Vec<u32>,
    pub inverse_pivots: Vec<T>,
    pub lower: Factor<T>,
    pub upper: Factor<T>,
}

/// The row that is being eliminated.
struct Row<T> {
    /// By column.
    values: Vec<Option<T>>,
    /// The earlier steps in whose pivot columns it has entries.
    steps: BinaryHeap<Reverse<u32>>,
    later_columns: Vec<u32>,
}

impl<T: Scalar> Row<T> {
    fn add(&mut self, column: u32, value: T, step: usize, step_of: &[u32]) {
        match &mut self.values[column as usize] {
            Some(sum) => *sum += value,
            empty => {
                *empty = Some(value);
                match step_of[column as usize] {
                    earlier if (earlier as usize) < step => self.steps.push(Reverse(earlier)),
                    _ => self.later_columns.push(column),
                }
            }
        }
    }

    fn take(&mut self, column: u32) -> T {
        self.values[column as usize].take().expect("a listed column has a value")
    }
}

/// An entry that may be kept.
struct Candidate<T> {
    column: u32,
    value: T,
    size: f64,
}

pub(super) fn eliminate<T: Scalar>(a: &Csr<T>, matching: &Matching, order: &[u32], fill: usize) -> Factors<T> {
    let (n, factor) = (a.size(), || Factor { starts: vec![0], entries: Vec::new() });
    let mut factors = Factors {
        pivot_columns: order.iter().map(|&row| matching.column_of[row as usize]).collect(),
        inverse_pivots: Vec::with_capacity(n),
        lower: factor(),
        upper: factor(),
    };
    let mut step_of = vec![0; n];
    factors.pivot_columns.iter().zip(0..).for_each(|(&column, step)| step_of[column as usize] = step);
    let scale = |logarithm: f64| logarithm.clamp(-700.0, 700.0).exp();
    let column_scales: Vec<_> = matching.column_scales.iter().copied().map(scale).collect();
    let mut column_lens = vec![0.0; n];
    (0..n).flat_map(|row| a.row(row).0).for_each(|&column| column_lens[column as usize] += 1.0);
    let negligible = 0.1 / (fill as f64).powi(4).min(1e12);

    let mut row = Row { values: vec![None; n], steps: BinaryHeap::new(), later_columns: Vec::new() };
    let (mut candidates, mut saved) = (Vec::new(), 0_usize);
    for (step, &source) in order.iter().enumerate() {
        let (columns, values) = a.row(source as usize);
        let row_scale = scale(matching.row_scales[source as usize]);
        let size = |column: u32, value: T| value.modulus() * row_scale * column_scales[column as usize];
        let expected = factors.pivot_columns[step];
        row.add(expected, T::ZERO, step, &step_of);
        columns.iter().zip(values).for_each(|(&column, &value)| row.add(column, value, step, &step_of));

        while let Some(Reverse(earlier)) = row.steps.pop() {
            let column = factors.pivot_columns[earlier as usize];
            let entry = row.take(column);
            if size(column, entry) > negligible {
                let multiplier = entry * factors.inverse_pivots[earlier as usize];
                candidates.push(Candidate { column, value: multiplier, size: size(column, entry) });
                for &(other, value) in factors.upper.row(earlier as usize) {
                    row.add(other, -multiplier * value, step, &step_of);
                }
            }
        }

        let size_in = |column: u32| row.values[column as usize].map_or(0.0, |value| size(column, value));
        let least = row.later_columns.iter().map(|&column| size_in(column)).fold(0.0, f64::max) / PIVOT_ADVANTAGE;
        // Every row with an entry in the pivot's column fills in, so a short column is worth a smaller pivot.
        let merit = |column: u32| size_in(column) / (1.0 + column_lens[column as usize]);
        let large_enough = row.later_columns.iter().copied().filter(|&column| size_in(column) >= least);
        let pivot_column = match size_in(expected) < least {
            true => large_enough.max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(expected),
            false => expected,
        };
        factors.pivot_columns.swap(step, step_of[pivot_column as usize] as usize);
        step_of.swap(expected as usize, pivot_column as usize);
        let pivot = row.take(pivot_column);
        factors.inverse_pivots.push(match size(pivot_column, pivot) > SMALLEST_PIVOT {
            true => pivot.inverse(),
            false => T::from_real(size(pivot_column, T::from_real(1.0 / REPLACEMENT_PIVOT))),
        });
        while let Some(column) = row.later_columns.pop() {
            if column != pivot_column {
                let value = row.take(column);
                let candidate = Candidate { column, value, size: size(column, value) };
                candidates.extend((candidate.size > negligible).then_some(candidate));
            }
        }

        let own = fill.saturating_mul(columns.len());
        let allowed = own.saturating_add(saved.min((saved / (n - step)).saturating_mul(GREED)));
        if candidates.len() > allowed {
            candidates.select_nth_unstable_by(allowed, |a, b| b.size.total_cmp(&a.size));
            candidates.truncate(allowed);
        }
        saved = saved.saturating_add(own) - candidates.len();
        for Candidate { column, value, .. } in candidates.drain(..) {
            let is_lower = (step_of[column as usize] as usize) < step;
            if is_lower { &mut factors.lower } else { &mut factors.upper }.entries.push((column, value));
        }
        for factor in [&mut factors.lower, &mut factors.upper] {
            factor.starts.push(factor.entries.len());
        }
    }
    factors
}
