//! One restart cycle of GMRES: Arnoldi's process, Givens rotations, and the update of the solution.

use gpu_runtime::gpu;

use crate::operator::Operator;
use crate::reduce::norm_from_squares;

/// The longest cycle. Its rotations are kept in each block's shared memory.
pub const LONGEST_RESTART: usize = 1000;

/// How many basis vectors one pass over memory projects onto.
const GROUP: usize = 32;

/// A part of a column that is smaller than this, relative to the whole, is rounding error.
const NEGLIGIBLE: f64 = 4.0 * f64::EPSILON;

#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub iterations: usize,
    /// The norm of the new residual, which is the first vector of the basis.
    pub residual: f64,
    /// The last iteration added nothing to what the matrix can reach.
    pub is_singular: bool,
}

/// Takes up to `steps` iterations from the residual in the first vector of `basis`, whose norm is `residual`.
/// With no steps it only computes the residual.
///
/// `triangle` takes the factor R of the Hessenberg matrix, a column of `steps` values at a time.
#[gpu]
#[expect(
    clippy::too_many_arguments,
    reason = "a slice is passed by value, where a struct of them would be uploaded for each cycle"
)]
pub(super) fn run_cycle(
    a: &impl Operator,
    b: &[f64],
    x: &mut [f64],
    basis: &mut [f64],
    triangle: &mut [f64],
    residual: f64,
    steps: usize,
    target: f64,
) -> Outcome {
    let n = b.len();
    let mut cosines = [0.0_f64; LONGEST_RESTART];
    let mut sines = [0.0_f64; LONGEST_RESTART];
    // The rotated right-hand side of the least-squares problem. Its last element is the residual so far.
    let mut g = [0.0_f64; LONGEST_RESTART + 1];
    let mut h = [0.0_f64; LONGEST_RESTART];
    g[0] = residual;

    let (mut j, mut norm, mut is_singular) = (0, residual, false);
    while j < steps {
        divide(&mut basis[j * n..(j + 1) * n], norm);
        let (known, next) = basis.split_at_mut((j + 1) * n);
        let w = &mut next[..n];
        a.apply(&known[j * n..], w);

        // Classical Gram-Schmidt, twice: one pass can lose orthogonality, and the modified form needs a barrier for each vector.
        let mut squares = 0.0;
        for pass in 0..2 {
            for first in (0..j + 1).step_by(GROUP) {
                let count = GROUP.min(j + 1 - first);
                let group = &known[first * n..(first + count) * n];
                let mut projections = [0.0; GROUP];
                #[parallel]
                for i in 0..n {
                    for k in 0..count {
                        projections[k] += group[k * n + i] * w[i];
                    }
                }
                squares = add_combination(w, -1.0, group, &projections[..count]);
                for k in 0..count {
                    h[first + k] = projections[k] + if pass == 0 { 0.0 } else { h[first + k] };
                }
            }
        }
        norm = norm_from_squares(w, squares);

        // Each rotation needs the one before it, so this loop cannot be parallel.
        let mut largest = norm;
        for k in 0..j {
            (h[k], h[k + 1]) = (cosines[k] * h[k] + sines[k] * h[k + 1], cosines[k] * h[k + 1] - sines[k] * h[k]);
            largest = largest.max(h[k].abs());
        }
        let diagonal = h[j].hypot(norm);
        (cosines[j], sines[j], h[j]) = (h[j] / diagonal, norm / diagonal, diagonal);
        is_singular = !(diagonal > NEGLIGIBLE * largest && diagonal.is_finite());
        if is_singular {
            break;
        }
        (g[j], g[j + 1]) = (cosines[j] * g[j], -sines[j] * g[j]);
        triangle[j * steps..j * steps + j + 1].copy_from_slice(&h[..j + 1]);
        j += 1;
        if g[j].abs() <= target || norm <= NEGLIGIBLE * largest.max(diagonal) {
            break;
        }
    }

    for column in (0..j).rev() {
        g[column] /= triangle[column * steps + column];
        for row in 0..column {
            g[row] -= triangle[column * steps + row] * g[column];
        }
    }
    add_combination(x, 1.0, &basis[..j * n], &g[..j]);
    Outcome {
        iterations: j + usize::from(is_singular),
        residual: compute_residual(a, b, x, &mut basis[..n]),
        is_singular,
    }
}

#[gpu]
fn divide(v: &mut [f64], by: f64) {
    #[parallel]
    for value in v {
        *value /= by;
    }
}

/// Adds to `v` the combination of `vectors` with these `weights`, times `sign`. Returns the sum of its squares.
#[gpu]
fn add_combination(v: &mut [f64], sign: f64, vectors: &[f64], weights: &[f64]) -> f64 {
    let (n, mut squares) = (v.len(), 0.0);
    #[parallel]
    for i in 0..n {
        let mut combination = 0.0;
        for k in 0..weights.len() {
            combination += weights[k] * vectors[k * n + i];
        }
        v[i] += sign * combination;
        squares += v[i] * v[i];
    }
    squares
}

/// Sets `r` to `b − A x`, and returns its norm.
#[gpu]
fn compute_residual(a: &impl Operator, b: &[f64], x: &[f64], r: &mut [f64]) -> f64 {
    a.apply(x, r);
    let mut squares = 0.0;
    #[parallel]
    for i in 0..r.len() {
        r[i] = b[i] - r[i];
        squares += r[i] * r[i];
    }
    norm_from_squares(r, squares)
}
