//! Model problems, for trying and timing a solver.

use std::f64::consts::PI;

use gpu_runtime::Array;

use crate::{Csr, Dense, MatrixError, Operator, Scalar, Stencil};

/// A system `A x = b`.
#[derive(Debug)]
pub struct Problem<A, T: Scalar = f64> {
    /// A.
    pub matrix: A,
    /// b.
    pub rhs: Array<T>,
    /// The solution of the differential equation at each unknown, if it is known. `x` differs from it by the error of the stencil.
    pub exact: Option<Vec<T>>,
}

impl Problem<Stencil> {
    /// The same system, with its matrix stored as compressed rows.
    ///
    /// # Errors
    /// If it would have 2^32 entries.
    pub fn to_csr(self) -> Result<Problem<Csr>, MatrixError> {
        Ok(Problem { matrix: self.matrix.to_csr()?, rhs: self.rhs, exact: self.exact })
    }

    /// The same system, with every entry of its matrix stored.
    ///
    /// # Errors
    /// If it would have 2^32 entries.
    pub fn to_dense(self) -> Result<Problem<Dense>, MatrixError> {
        let size = self.matrix.size();
        u32::try_from(size * size).map_err(|_| MatrixError::TooLarge)?;
        let (sparse, mut values) = (self.matrix.to_csr()?, vec![0.0; size * size]);
        for row in 0..size {
            let (columns, entries) = sparse.row(row);
            columns.iter().zip(entries).for_each(|(&column, &value)| values[row * size + column as usize] = value);
        }
        Ok(Problem { matrix: Dense::new(size, values.into())?, rhs: self.rhs, exact: self.exact })
    }
}

/// `u'' = f` on (0, π) with `u = x sin x`, at `n` inner points.
///
/// # Errors
/// If there are 2^32 of them.
pub fn poisson1d(n: usize) -> Result<Problem<Stencil>, MatrixError> {
    let (line, weight) = (Line::new(n), inverse_square_spacing(n));
    Ok(Problem {
        matrix: Stencil::new(n, 1, [weight, -2.0 * weight, weight])?,
        rhs: (0..n).map(|i| line.curvature(i)).collect(),
        exact: Some((0..n).map(|i| line.value(i)).collect()),
    })
}

/// `∇²u = f` on (0, π)² with `u = x y sin x sin y`, by the 5-point stencil on `side²` inner points.
///
/// # Errors
/// If there are 2^32 of them.
pub fn poisson2d(side: usize) -> Result<Problem<Stencil>, MatrixError> {
    let (line, weight) = (Line::new(side), inverse_square_spacing(side));
    let matrix = Stencil::new(side, 2, [weight, -4.0 * weight, weight])?;
    let points = || (0..side).flat_map(|i| (0..side).map(move |j| (i, j)));
    let rhs = points().map(|(i, j)| line.curvature(i) * line.value(j) + line.value(i) * line.curvature(j)).collect();
    Ok(Problem { matrix, rhs, exact: Some(points().map(|(i, j)| line.value(i) * line.value(j)).collect()) })
}

/// Convection and diffusion on `side^dimensions` points: `2 · dimensions` on the diagonal, `−1 − convection` to each
/// lower neighbour and `−1 + convection` to each upper one. The right-hand side is all ones.
///
/// # Errors
/// If there are 2^32 points, or `dimensions` is not 1, 2 or 3.
pub fn convection_diffusion(side: usize, dimensions: u32, convection: f64) -> Result<Problem<Stencil>, MatrixError> {
    let matrix = Stencil::new(side, dimensions, [-1.0 - convection, 2.0 * f64::from(dimensions), -1.0 + convection])?;
    Ok(Problem { matrix, rhs: vec![1.0; matrix.size()].into(), exact: None })
}

/// `x sin x` at evenly spaced points inside (0, π).
struct Line {
    spacing: f64,
}

impl Line {
    fn new(points: usize) -> Line {
        Line { spacing: PI / (points as f64 + 1.0) }
    }

    fn value(&self, point: usize) -> f64 {
        let x = (point + 1) as f64 * self.spacing;
        x * x.sin()
    }

    fn curvature(&self, point: usize) -> f64 {
        2.0 * ((point + 1) as f64 * self.spacing).cos() - self.value(point)
    }
}

fn inverse_square_spacing(points: usize) -> f64 {
    Line::new(points).spacing.powi(-2)
}
