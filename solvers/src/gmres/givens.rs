//! The small least-squares problem of a cycle, kept triangular by Givens rotations. One thread runs all of this.
//!
//! The matrix is applied to the drafts U, so Arnoldi's relation is `A U = Q H`, for the basis Q and a Hessenberg H. The
//! best combination of the drafts minimises `‖e₁ − H y‖`.

use gpu_runtime::gpu;

use super::arnoldi::{Coordinates, DRAFT, Draft, PRODUCT};
use crate::Scalar;

/// A part of a column that is under this many roundings of the whole is rounding error.
const NEGLIGIBLE: f64 = 4.0;

/// What is kept of a column besides its entries above the diagonal.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Pivot<T: Scalar> {
    /// Of the rotation that cleared the entry below the diagonal.
    cosine: T,
    sine: T,
    inverse_diagonal: T,
    /// What that rotation left on the right-hand side.
    rhs: T,
    /// Of the column's draft.
    pub length: T,
}

#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// Of H, so far.
    pub columns: usize,
    /// The least residual with those, relative to the cycle's first.
    pub residual: f64,
    pub growth: Growth,
}

/// Whether the space that is searched can grow.
#[gpu]
#[derive(Clone, Copy, PartialEq)]
#[repr(u64)]
pub(super) enum Growth {
    Open,
    /// The matrix leads nowhere outside it.
    Closed,
    /// The last column added nothing to what the matrix can reach, and was left out.
    Singular,
}

impl Fit {
    pub const EMPTY: Fit = Fit { columns: 0, residual: 1.0, growth: Growth::Open };
}

/// A column of H: the coordinates of a draft's product, as both rounds of Gram-Schmidt have found them.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Column<'a, T: Scalar> {
    pub draft: Draft<T>,
    /// The dot products of this draft, and of the next, which is what the first round left, divided by `scale`.
    pub first: &'a [Coordinates<T>],
    pub second: &'a [Coordinates<T>],
    pub scale: f64,
    /// The entry below the diagonal.
    pub below: f64,
}

/// Rotates a new column, and puts it in `triangle`, which has a row for each pivot. Records the residual in `estimates`.
#[gpu(fast_math)]
pub(super) fn add_column<T: Scalar>(
    fit: Fit,
    Column { draft, first, second, scale, below }: Column<'_, T>,
    pivots: &mut [Pivot<T>],
    triangle: &mut [T],
    estimates: &mut [f64],
) -> Fit {
    let (j, width, scale) = (fit.columns, pivots.len(), T::from_real(scale));
    let entry = |row: usize| {
        let (projection, correction) = (first[row][PRODUCT], scale * second[row][DRAFT]);
        correction + if row < j { projection } else { draft.along }
    };
    let (mut upper, mut largest) = (entry(0), below);
    // Each rotation needs the one before it.
    for k in 0..j {
        let (cosine, sine, lower) = (pivots[k].cosine, pivots[k].sine, entry(k + 1));
        let rotated = cosine.conjugate() * upper + sine * lower;
        (triangle[k * width + j], upper) = (rotated, sine * upper - cosine * lower);
        largest = largest.max(rotated.modulus());
    }
    let diagonal = upper.modulus().hypot(below);
    let noise = NEGLIGIBLE * T::EPSILON * largest.max(diagonal);
    let is_usable = diagonal > noise && diagonal.is_finite();
    if !is_usable {
        estimates[j] = fit.residual;
        return Fit { growth: Growth::Singular, ..fit };
    }
    let inverse = 1.0 / diagonal;
    let (cosine, sine) = (upper * T::from_real(inverse), below * inverse);
    pivots[j] = Pivot {
        cosine,
        sine: T::from_real(sine),
        inverse_diagonal: T::from_real(inverse),
        rhs: cosine.conjugate() * T::from_real(fit.residual),
        length: T::from_real(draft.length),
    };
    let residual = sine * fit.residual;
    estimates[j] = residual;
    Fit { columns: j + 1, residual, growth: if below > noise { Growth::Open } else { Growth::Closed } }
}

/// Sets `y` to the best combination of as many drafts, by back substitution.
#[gpu(fast_math)]
pub(super) fn best_combination<T: Scalar>(pivots: &[Pivot<T>], triangle: &[T], y: &mut [T]) {
    for row in (0..y.len()).rev() {
        let (Pivot { rhs, inverse_diagonal, .. }, entries) = (pivots[row], &triangle[row * pivots.len()..]);
        let mut sum = rhs;
        for column in row + 1..y.len() {
            sum -= entries[column] * y[column];
        }
        y[row] = sum * inverse_diagonal;
    }
}
