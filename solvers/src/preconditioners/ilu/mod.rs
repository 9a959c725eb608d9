//! An incomplete LU factorisation, made on the host and applied on the device.
//!
//! 1. `matching` puts large entries on the diagonal, and scales them to 1 and the others to at most that.
//! 2. Approximate minimum degree orders the rows, so that little fill is wanted and few rows wait for each other.
//! 3. `elimination` factors the result, and drops what is small or over its budget.
//! 4. `triangle` groups the rows of each factor into levels that can be solved in parallel.

mod elimination;
mod matching;
mod triangle;

use gpu_runtime::{Array, gpu};

use self::elimination::{Factors, eliminate};
use self::matching::Matching;
use self::triangle::Triangle;
use crate::{Csr, Operator, Scalar};

/// An incomplete LU factorisation with pivoting. The matrix may have zeros on its diagonal, or be singular.
#[gpu]
#[derive(Clone, Debug)]
pub struct Ilu<T: Scalar = f64> {
    /// For each column, the row that is its pivot.
    pivot_rows: Array<u32>,
    lower: Triangle<T>,
    upper: Triangle<T>,
}

impl<T: Scalar> Ilu<T> {
    /// Factors that together have at most `fill` times the entries of `a`, besides their diagonal. More fill also keeps
    /// smaller entries, so it gives a better preconditioner that takes longer to make and to apply.
    pub fn new(a: &Csr<T>, fill: usize) -> Ilu<T> {
        let matching = Matching::new(a);
        let order = minimum_degree_order(a, &matching);
        let Factors { pivot_columns, inverse_pivots, lower, upper } = eliminate(a, &matching, &order, fill);
        let mut pivot_rows = vec![0; a.size()];
        pivot_columns.iter().zip(&order).for_each(|(&column, &row)| pivot_rows[column as usize] = row);
        let steps = 0..a.size();
        Ilu {
            pivot_rows: pivot_rows.into(),
            lower: Triangle::new(steps.clone().map(|k| (pivot_columns[k], T::from_real(1.0), lower.row(k)))),
            upper: Triangle::new(steps.rev().map(|k| (pivot_columns[k], inverse_pivots[k], upper.row(k)))),
        }
    }

    /// The number of entries in the factors, besides their diagonal.
    pub fn nonzeros(&self) -> usize {
        self.lower.nonzeros() + self.upper.nonzeros()
    }
}

/// The rows, in the order in which to eliminate them with their matched columns.
fn minimum_degree_order<T: Scalar>(a: &Csr<T>, matching: &Matching) -> Vec<u32> {
    let (mut starts, mut neighbours) = (vec![0], Vec::with_capacity(a.nonzeros() + a.size()));
    for row in 0..a.size() {
        // `amd` needs at least as many entries as rows, so the diagonal is always listed.
        let others = a.row(row).0.iter().map(|&column| matching.row_of[column as usize] as usize);
        neighbours.extend(others.filter(|&other| other != row).chain([row]));
        neighbours[starts[row]..].sort_unstable();
        starts.push(neighbours.len());
    }
    let (order, ..) =
        amd::order(a.size(), &starts, &neighbours, &amd::Control::default()).expect("the pattern is valid");
    order.into_iter().map(|row| row as u32).collect()
}

#[gpu]
impl<T: Scalar> Operator<T> for Ilu<T> {
    fn size(&self) -> usize {
        self.pivot_rows.len()
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        #[parallel]
        for column in 0..y.len() {
            y[column] = x[self.pivot_rows[column] as usize];
        }
        self.lower.solve(y);
        self.upper.solve(y);
    }
}
