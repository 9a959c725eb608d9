//! Pairs each row with a column so that the product of the paired entries is as large as it can be.
//!
//! With `−ln |a|` as an entry's cost this is the assignment problem, which is solved by shortest augmenting paths. Its
//! dual variables scale the paired entries to 1 and the others to at most 1 (the method of Olschowka and Neumaier).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Csr, Operator, Scalar};

const NONE: u32 = u32::MAX;

pub(super) struct Matching {
    pub column_of: Vec<u32>,
    pub row_of: Vec<u32>,
    /// The logarithms of the scale factors.
    pub row_scales: Vec<f64>,
    pub column_scales: Vec<f64>,
}

/// The state of Dijkstra's search, by column. Only what a search has touched is reset after it.
struct Search {
    distances: Vec<f64>,
    reached_from: Vec<u32>,
    /// No unpaired column can be reached through it, now or later.
    is_dead_end: Vec<bool>,
    touched: Vec<u32>,
    /// The bits of a float that is not negative are in the order of its value.
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
}

/// The columns and costs of a row's entries that can be pivots.
fn costs<T: Scalar>(a: &Csr<T>, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let (columns, values) = a.row(row);
    let costs = columns.iter().zip(values).map(|(&column, value)| (column as usize, -value.modulus().ln()));
    costs.filter(|(_, cost)| cost.is_finite())
}

impl Matching {
    /// If the matrix is structurally singular, the rows and columns that are left over are paired in order.
    pub fn new<T: Scalar>(a: &Csr<T>) -> Matching {
        let n = a.size();
        let or_zero = |cost: f64| if cost.is_finite() { cost } else { 0.0 };
        let row_scales: Vec<_> =
            (0..n).map(|row| or_zero(costs(a, row).map(|(_, cost)| cost).fold(f64::INFINITY, f64::min))).collect();
        let mut column_scales = vec![f64::INFINITY; n];
        for (row, row_scale) in row_scales.iter().enumerate() {
            costs(a, row)
                .for_each(|(column, cost)| column_scales[column] = column_scales[column].min(cost - row_scale));
        }
        let column_scales = column_scales.into_iter().map(or_zero).collect();
        let mut matching = Matching { column_of: vec![NONE; n], row_of: vec![NONE; n], row_scales, column_scales };

        // The diagonal goes first, so that among equals it stays where it is.
        for row in 0..n {
            if costs(a, row).any(|(column, cost)| column == row && matching.slack(row, column, cost) == 0.0) {
                matching.pair(row as u32, row as u32);
            }
        }
        let mut search = Search {
            distances: vec![f64::INFINITY; n],
            reached_from: vec![NONE; n],
            is_dead_end: vec![false; n],
            touched: Vec::new(),
            frontier: BinaryHeap::new(),
        };
        let left_over: Vec<_> = (0..n as u32)
            .filter(|&row| matching.column_of[row as usize] == NONE && !matching.augment(a, row, &mut search))
            .collect();
        let free: Vec<_> = (0..n as u32).filter(|&column| matching.row_of[column as usize] == NONE).collect();
        left_over.into_iter().zip(free).for_each(|(row, column)| matching.pair(row, column));
        matching
    }

    fn pair(&mut self, row: u32, column: u32) {
        (self.column_of[row as usize], self.row_of[column as usize]) = (column, row);
    }

    /// Minus the logarithm of an entry's size once it is scaled.
    fn slack(&self, row: usize, column: usize, cost: f64) -> f64 {
        let slack = cost - self.row_scales[row] - self.column_scales[column];
        if slack > 0.0 { slack } else { 0.0 }
    }

    /// Finds `root` a column by the cheapest chain of exchanges, if there is any.
    fn augment<T: Scalar>(&mut self, a: &Csr<T>, root: u32, search: &mut Search) -> bool {
        let (mut free, mut length) = (NONE, f64::INFINITY);
        let mut next = Some((root, 0.0));
        while let Some((row, so_far)) = next {
            for (column, cost) in costs(a, row as usize).filter(|&(column, _)| !search.is_dead_end[column]) {
                let distance = so_far + self.slack(row as usize, column, cost);
                if distance >= search.distances[column].min(length) {
                    continue;
                }
                if search.distances[column] == f64::INFINITY {
                    search.touched.push(column as u32);
                }
                (search.distances[column], search.reached_from[column]) = (distance, row);
                match self.row_of[column] {
                    NONE => (free, length) = (column as u32, distance),
                    _ => search.frontier.push(Reverse((distance.to_bits(), column as u32))),
                }
            }
            next = std::iter::from_fn(|| search.frontier.pop())
                .find(|&Reverse((bits, column))| bits == search.distances[column as usize].to_bits())
                .map(|Reverse((bits, column))| (self.row_of[column as usize], f64::from_bits(bits)))
                .filter(|&(_, distance)| distance < length);
        }

        search.frontier.clear();
        for column in search.touched.drain(..).map(|column| column as usize) {
            let shortfall = length - std::mem::replace(&mut search.distances[column], f64::INFINITY);
            if free == NONE {
                search.is_dead_end[column] = true;
            } else if shortfall > 0.0 {
                self.column_scales[column] -= shortfall;
                self.row_scales[self.row_of[column] as usize] += shortfall;
            }
        }
        if free == NONE {
            return false;
        }
        self.row_scales[root as usize] += length;
        while free != NONE {
            let row = search.reached_from[free as usize];
            let released = self.column_of[row as usize];
            self.pair(row, free);
            free = released;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const N: usize = 5;

    /// Over every way to pair the rows from `row` on with the columns that are not in `taken`.
    fn best_product(values: &[f64], row: usize, taken: u32) -> f64 {
        let choices = (0..N).filter(|column| taken >> column & 1 == 0);
        let products =
            choices.map(|column| values[row * N + column].abs() * best_product(values, row + 1, taken | 1 << column));
        products.reduce(f64::max).unwrap_or(1.0)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_is_the_best_permutation_and_its_scales_bound_every_entry(
            values in prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), -9.0..9.0_f64], N * N)
        ) {
            let a = crate::Dense::new(N, values.clone().into()).unwrap().to_csr().unwrap();
            let Matching { column_of, row_of, row_scales, column_scales } = Matching::new(&a);
            prop_assert!((0..N).all(|row| row_of[column_of[row] as usize] as usize == row));
            let product: f64 = (0..N).map(|row| values[row * N + column_of[row] as usize].abs()).product();
            prop_assert!((product - best_product(&values, 0, 0)).abs() <= 1e-12 * product);
            for (entry, value) in values.iter().enumerate().filter(|_| product > 0.0) {
                let scaled = value.abs() * (row_scales[entry / N] + column_scales[entry % N]).exp();
                let is_paired = column_of[entry / N] as usize == entry % N;
                prop_assert!(scaled < 1.0 + 1e-12 && (!is_paired || scaled > 1.0 - 1e-12));
            }
        }
    }
}
