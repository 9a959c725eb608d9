//! One restart cycle of GMRES: Arnoldi's process, Givens rotations, and the update of the solution.
//!
//! Each vector is made orthogonal to the basis twice, since one pass of Gram-Schmidt can lose orthogonality. Its second
//! pass is delayed, and shares the next vector's first, so an iteration reads the basis twice and not four times
//! (DCGS2, arXiv 2104.01253). The matrix is therefore applied to drafts U = Q S of the basis Q, with S triangular. The
//! cycle finds the best combination of the drafts, and S turns that into one of the basis.

use gpu_runtime::gpu;

use super::projection::project;
use crate::operator::Operator;
use crate::reduce::norm_from_squares;

/// The longest cycle. Its rotations are kept in each block's shared memory.
pub const LONGEST_RESTART: usize = 1000;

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
/// `basis` has room for `steps + 2` vectors. `triangles` takes the factor R of the Hessenberg matrix and then S, each a
/// column of `steps` values at a time. `projections` has `steps + 1` elements, and then room for [`project`].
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
    triangles: &mut [f64],
    projections: &mut [[f64; 2]],
    residual: f64,
    steps: usize,
    target: f64,
) -> Outcome {
    let n = b.len();
    let (triangle, drafts) = triangles.split_at_mut(steps * steps);
    let (totals, partials) = projections.split_at_mut(steps + 1);
    let mut cosines = [0.0_f64; LONGEST_RESTART];
    let mut sines = [0.0_f64; LONGEST_RESTART];
    // The rotated right-hand side of the least-squares problem. Its last element is the residual so far.
    let mut g = [0.0_f64; LONGEST_RESTART + 1];
    let mut h = [0.0_f64; LONGEST_RESTART];
    // The projections of the draft, and of its product with the matrix.
    let mut s = [0.0_f64; LONGEST_RESTART + 1];
    let mut t = [0.0_f64; LONGEST_RESTART + 1];
    g[0] = residual;

    let (mut iterations, mut scale, mut is_singular) = (0, 1.0, false);
    if steps > 0 {
        divide(&mut basis[..n], residual);
        for next in 0..=steps {
            let (known, rest) = basis.split_at_mut((next + 1) * n);
            let product = &mut rest[..n];
            if next < steps {
                a.apply(&known[next * n..], product);
            }
            let peak = project(known, product, partials, &mut totals[..next + 1]);
            for k in 0..next + 1 {
                [s[k], t[k]] = totals[k];
            }
            let (mut squares, mut overlap) = (0.0, 0.0);
            for k in 0..next {
                squares += s[k] * s[k];
                overlap += s[k] * t[k];
            }
            // If the second pass takes most of what the first left, that was rounding error.
            let length = if 2.0 * squares < s[next] { (s[next] - squares).sqrt() } else { 0.0 };

            if next > 0 {
                // The second pass completes the last column. Each rotation needs the one before it.
                let (j, norm) = (next - 1, scale * length);
                let (mut lower, mut largest) = (h[0] + scale * s[0], norm);
                for k in 0..j {
                    let below = h[k + 1] + scale * s[k + 1];
                    (h[k], lower) = (cosines[k] * lower + sines[k] * below, cosines[k] * below - sines[k] * lower);
                    largest = largest.max(h[k].abs());
                }
                let diagonal = lower.hypot(norm);
                (cosines[j], sines[j], h[j]) = (lower / diagonal, norm / diagonal, diagonal);
                is_singular = !(diagonal > NEGLIGIBLE * largest && diagonal.is_finite());
                if is_singular {
                    break;
                }
                (g[j], g[next]) = (cosines[j] * g[j], -sines[j] * g[j]);
                triangle[j * steps..j * steps + next].copy_from_slice(&h[..next]);
                iterations = next;
                if next == steps || g[next].abs() <= target || norm <= NEGLIGIBLE * largest.max(diagonal) {
                    break;
                }
            }

            (s[next], t[next]) = (length, (t[next] - overlap) / length);
            h[..next + 1].copy_from_slice(&t[..next + 1]);
            drafts[next * steps..next * steps + next + 1].copy_from_slice(&s[..next + 1]);
            // Drafts whose elements are near 1 have squares that neither overflow nor underflow.
            scale = if peak > 0.0 { peak } else { 1.0 };
            orthogonalise(known, product, &s[..next + 1], &t[..next + 1], scale);
        }
    }

    for row in (0..iterations).rev() {
        let mut sum = g[row];
        for column in row + 1..iterations {
            sum -= triangle[column * steps + row] * g[column];
        }
        g[row] = sum / triangle[row * steps + row];
    }
    for row in 0..iterations {
        let mut sum = 0.0;
        for column in row..iterations {
            sum += drafts[column * steps + row] * g[column];
        }
        g[row] = sum;
    }
    add_combination(x, &basis[..iterations * n], &g[..iterations]);
    Outcome {
        iterations: iterations + usize::from(is_singular),
        residual: compute_residual(a, b, x, &mut basis[..n]),
        is_singular,
    }
}

/// Makes the draft, which is the last of `vectors`, a vector of the basis, and `w` the next draft, divided by `scale`.
/// `s` and `t` are their coordinates in that basis.
#[gpu]
fn orthogonalise(vectors: &mut [f64], w: &mut [f64], s: &[f64], t: &[f64], scale: f64) {
    let (n, last) = (w.len(), s.len() - 1);
    let (basis, draft) = vectors.split_at_mut(last * n);
    // Backwards, because the ends of the vectors are still in the cache.
    #[parallel]
    for i in (0..n).rev() {
        let (mut second_pass, mut first_pass) = (draft[i], w[i]);
        for k in 0..last {
            second_pass -= s[k] * basis[k * n + i];
            first_pass -= t[k] * basis[k * n + i];
        }
        let finished = second_pass / s[last];
        (draft[i], w[i]) = (finished, (first_pass - t[last] * finished) / scale);
    }
}

#[gpu]
fn divide(v: &mut [f64], by: f64) {
    #[parallel]
    for value in v {
        *value /= by;
    }
}

/// Adds to `v` the combination of `vectors` with these `weights`.
#[gpu]
fn add_combination(v: &mut [f64], vectors: &[f64], weights: &[f64]) {
    let n = v.len();
    #[parallel]
    for i in 0..n {
        let mut combination = 0.0;
        for k in 0..weights.len() {
            combination += weights[k] * vectors[k * n + i];
        }
        v[i] += combination;
    }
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
