//! Model problems, for trying and timing a solver.

use std::f64::consts::PI;

use gpu_runtime::Array;

use crate::{Csr, Dense, MatrixError};

/// A system `A x = b`.
#[derive(Debug)]
pub struct Problem<A> {
    /// A.
    pub matrix: A,
    /// b.
    pub rhs: Array<f64>,
    /// The solution of the differential equation at each unknown, if it is known. `x` differs from it by the error of the stencil.
    pub exact: Option<Vec<f64>>,
}

/// `u'' = f` on (0, π) with `u = x sin x`, at `n` inner points. The matrix is dense.
///
/// # Errors
/// If it would have 2^32 entries.
pub fn poisson1d(n: usize) -> Result<Problem<Dense>, MatrixError> {
    let (line, weight) = (Line::new(n), inverse_square_spacing(n));
    let entries = n.checked_mul(n).filter(|&entries| u32::try_from(entries).is_ok()).ok_or(MatrixError::TooLarge)?;
    let stencil = |entry: usize| [-2.0 * weight, weight].get((entry / n).abs_diff(entry % n)).copied().unwrap_or(0.0);
    let matrix = Dense::new(n, (0..entries).map(stencil).collect())?;
    Ok(Problem {
        matrix,
        rhs: (0..n).map(|i| line.curvature(i)).collect(),
        exact: Some((0..n).map(|i| line.value(i)).collect()),
    })
}

/// `∇²u = f` on (0, π)² with `u = x y sin x sin y`, by the 5-point stencil on `side²` inner points.
///
/// # Errors
/// If it would have 2^32 entries.
pub fn poisson2d(side: usize) -> Result<Problem<Csr>, MatrixError> {
    let (line, weight) = (Line::new(side), inverse_square_spacing(side));
    let matrix = stencil(side, 2, [weight, -4.0 * weight, weight])?;
    let points = || (0..side).flat_map(|i| (0..side).map(move |j| (i, j)));
    let rhs = points().map(|(i, j)| line.curvature(i) * line.value(j) + line.value(i) * line.curvature(j)).collect();
    Ok(Problem { matrix, rhs, exact: Some(points().map(|(i, j)| line.value(i) * line.value(j)).collect()) })
}

/// Convection and diffusion on `side^dimensions` points: `2 · dimensions` on the diagonal, `−1 − convection` to each
/// lower neighbour and `−1 + convection` to each upper one. The right-hand side is all ones.
///
/// # Errors
/// If it would have 2^32 entries.
pub fn convection_diffusion(side: usize, dimensions: u32, convection: f64) -> Result<Problem<Csr>, MatrixError> {
    let matrix = stencil(side, dimensions, [-1.0 - convection, 2.0 * f64::from(dimensions), -1.0 + convection])?;
    Ok(Problem { matrix, rhs: vec![1.0; side.pow(dimensions)].into(), exact: None })
}

fn stencil(side: usize, dimensions: u32, [lower, diagonal, upper]: [f64; 3]) -> Result<Csr, MatrixError> {
    let most_entries = side.checked_pow(dimensions).and_then(|size| size.checked_mul(2 * dimensions as usize + 1));
    let mut entries = Vec::with_capacity(
        most_entries.filter(|&entries| u32::try_from(entries).is_ok()).ok_or(MatrixError::TooLarge)?,
    );
    let (size, strides) =
        (side.pow(dimensions), (0..dimensions).map(|dimension| side.pow(dimension)).collect::<Vec<_>>());
    for row in 0..size {
        let below = strides.iter().rev().filter(|&stride| row / stride % side > 0).map(|stride| (row - stride, lower));
        let above = strides.iter().filter(|&stride| row / stride % side < side - 1).map(|stride| (row + stride, upper));
        entries.extend(
            below.chain([(row, diagonal)]).chain(above).map(|(column, value)| (row as u32, column as u32, value)),
        );
    }
    Csr::from_entries(size, entries)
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
