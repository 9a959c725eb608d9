//! Matrices that store nothing but a few weights.

use gpu_runtime::gpu;

use super::MatrixError;
use crate::{Csr, Operator, Scalar};

/// The 3-point, 5-point or 7-point stencil on a line, square or cube of unknowns, with zeros beyond its edges.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub struct Stencil<T: Scalar = f64> {
    /// The number of points in each dimension, the fastest last. One that is not used has 1.
    shape: [u32; 3],
    lower: T,
    diagonal: T,
    upper: T,
}

impl<T: Scalar> Stencil<T> {
    /// On `side^dimensions` points, with a weight for each lower neighbour, for the point, and for each upper neighbour.
    ///
    /// # Errors
    /// If `dimensions` is not 1, 2 or 3, or there are 2^32 points.
    pub fn new(side: usize, dimensions: u32, [lower, diagonal, upper]: [T; 3]) -> Result<Stencil<T>, MatrixError> {
        if !(1..=3).contains(&dimensions) {
            return Err(MatrixError::Dimensions(dimensions));
        }
        side.checked_pow(dimensions).and_then(|size| u32::try_from(size).ok()).ok_or(MatrixError::TooLarge)?;
        let shape = [3, 2, 1].map(|needed| if dimensions >= needed { side as u32 } else { 1 });
        Ok(Stencil { shape, lower, diagonal, upper })
    }

    /// Its entries.
    ///
    /// # Errors
    /// If there are 2^32 of them.
    pub fn to_csr(&self) -> Result<Csr<T>, MatrixError> {
        let neighbours = 2 * self.shape.iter().filter(|&&side| side > 1).count();
        u32::try_from(self.size() * (neighbours + 1)).map_err(|_| MatrixError::TooLarge)?;
        let (mut row_starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..self.size() as u32 {
            for (column, value) in self.entries(row).into_iter().flatten() {
                columns.push(column);
                values.push(value);
            }
            row_starts.push(columns.len() as u32);
        }
        Csr::new(row_starts, columns, values)
    }
}

#[gpu]
impl<T: Scalar> Stencil<T> {
    /// The column and value of each entry of a row that is not beyond an edge.
    #[inline]
    fn entries(&self, row: u32) -> [Option<(u32, T)>; 7] {
        let [planes, lines, points] = self.shape;
        let (plane, line, point) = (row / points / lines, row / points % lines, row % points);
        let below = |position: u32, stride: u32| (position > 0).then_some((row.wrapping_sub(stride), self.lower));
        let above = |later: u32, stride: u32| (later > 1).then_some((row.wrapping_add(stride), self.upper));
        [
            below(plane, lines * points),
            below(line, points),
            below(point, 1),
            Some((row, self.diagonal)),
            above(points - point, 1),
            above(lines - line, points),
            above(planes - plane, lines * points),
        ]
    }
}

#[gpu]
impl<T: Scalar> Operator<T> for Stencil<T> {
    fn size(&self) -> usize {
        (self.shape[0] * self.shape[1] * self.shape[2]) as usize
    }

    fn apply(&self, x: &[T], y: &mut [T]) {
        #[parallel]
        for row in 0..y.len() {
            let mut sum = T::ZERO;
            for entry in self.entries(row as u32) {
                // Beyond an edge, a weight of zero costs less than a branch.
                let (column, value) = entry.unwrap_or((row as u32, T::ZERO));
                sum += value * x[column as usize];
            }
            y[row] = sum;
        }
    }
}
