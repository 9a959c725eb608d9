//! One restart cycle of GMRES, which is one launch. Across MPI ranks, each of its steps is one.
//!
//! The system is in the type `T`. The cycle finds a correction in the type `U`, which may be narrower.

use gpu_runtime::gpu;

use super::arnoldi::{Coordinates, DRAFT, Draft, combine, measure, orthogonalise, project, stride};
use super::givens::{Column, Fit, Growth, Pivot, add_column, best_combination};
use super::workspace::{BasisParts, FitParts, VectorParts};
use crate::preconditioners::polynomial::{Term, precondition};
use crate::reduce::norm;
use crate::scalar::converted;
use crate::{Operator, Scalar};

#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The norm of the residual.
    pub residual: f64,
    /// The cycle ends when it expects the residual to have shrunk by this factor.
    pub reduction: f64,
    /// The most iterations.
    pub steps: usize,
}

#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub fit: Fit,
    /// The norm of the trial solution's residual.
    pub residual: f64,
}

/// What one iteration hands to the next.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Arnoldi<U: Scalar> {
    pub fit: Fit,
    /// The length of the first product. Drafts are divided by it, so that their squares neither overflow nor underflow.
    pub gain: f64,
    /// How many drafts have become vectors of the basis.
    finished: usize,
    previous: Draft<U>,
    pub is_over: bool,
}

#[gpu]
impl<U: Scalar> Arnoldi<U> {
    pub fn new() -> Arnoldi<U> {
        let previous = Draft { length: 0.0, along: U::ZERO, remainder: None };
        Arnoldi { fit: Fit::EMPTY, gain: 1.0, finished: 0, previous, is_over: false }
    }
}

/// Sets `trial` to an improvement of `x`, and replaces the residual `r` by that of `trial`. `inner` is `a` in the type
/// `U`. `dots` takes a column for each draft, and `estimates` the expected reduction after each iteration.
#[gpu]
#[expect(clippy::too_many_arguments, reason = "steps that change different arguments need no barrier between them")]
pub(super) fn run_cycle<T: Scalar, U: Scalar>(
    a: &impl Operator<T>,
    inner: &impl Operator<U>,
    m: &impl Operator<U>,
    VectorParts { b, x, trial, r }: VectorParts<'_, T>,
    BasisParts { basis, scratch, partials }: BasisParts<'_, U>,
    dots: &mut [Coordinates<U>],
    FitParts { pivots, triangle, weights }: FitParts<'_, U>,
    terms: &[Term<U>],
    estimates: &mut [f64],
    plan: Plan,
) -> Outcome {
    let (n, stride, height) = (b.len(), stride(b.len()), plan.steps + 2);
    start(r, plan, basis);
    let mut arnoldi = Arnoldi::new();
    for j in 0..plan.steps + 1 {
        let vectors = &mut basis[..(j + 2) * stride];
        let (known, rest) = vectors.split_at_mut((j + 1) * stride);
        let product = &mut rest[..n];
        if j < plan.steps {
            precondition(inner, m, terms, &known[j * stride..][..n], true, product, scratch);
        }
        if j == 0 {
            arnoldi.gain = norm(product);
        }
        project(vectors, n, partials, &mut dots[j * height..][..j + 2]);
        arnoldi = advance(arnoldi, j, plan, vectors, n, dots, pivots, triangle, estimates);
        if arnoldi.is_over {
            break;
        }
    }
    let count = arnoldi.fit.columns;
    let (used, spare) = basis[..].split_at_mut((count + 1) * stride);
    combine_drafts(arnoldi, plan, used, n, dots, pivots, triangle, weights);
    let correction = precondition(inner, m, terms, &used[count * stride..][..n], false, &mut spare[..n], scratch);
    correct(x, correction, plan, trial);
    Outcome { fit: arnoldi.fit, residual: compute_residual(a, b, trial, r) }
}

/// Makes the residual the first draft.
#[gpu]
pub(super) fn start<T: Scalar, U: Scalar>(r: &[T], plan: Plan, basis: &mut [U]) {
    #[parallel]
    for i in 0..r.len() {
        basis[i] = converted(r[i].over(plan.residual));
    }
}

/// Finishes iteration `j`, whose dot products are in its column of `dots`.
#[gpu]
#[expect(clippy::too_many_arguments, reason = "steps that change different arguments need no barrier between them")]
pub(super) fn advance<U: Scalar>(
    Arnoldi { mut fit, gain, mut finished, previous, .. }: Arnoldi<U>,
    j: usize,
    plan: Plan,
    vectors: &mut [U],
    n: usize,
    dots: &[Coordinates<U>],
    pivots: &mut [Pivot<U>],
    triangle: &mut [U],
    estimates: &mut [f64],
) -> Arnoldi<U> {
    let (height, gain) = (plan.steps + 2, gain.max(U::TINY));
    let column = &dots[j * height..][..j + 2];
    let draft = measure(column);
    // The last draft is needed only for its length. If that is known, two passes over the basis are saved.
    let last_length = if j + 1 == plan.steps { draft.remainder } else { None };
    if j < plan.steps && last_length.is_none() {
        orthogonalise(vectors, n, column, draft, gain);
        finished = j + 1;
    }

    if j > 0 {
        let (first, scale) = (&dots[(j - 1) * height..], previous.length * gain);
        let complete = Column { draft: previous, first, second: column, scale, below: scale * draft.length };
        fit = add_column(fit, complete, pivots, triangle, estimates);
        if fit.growth != Growth::Open || fit.residual <= plan.reduction {
            return Arnoldi { fit, gain, finished, previous, is_over: true };
        }
    }
    if let Some(below) = last_length {
        let last = Column { draft, first: column, second: column, scale: 0.0, below };
        fit = add_column(fit, last, pivots, triangle, estimates);
        return Arnoldi { fit, gain, finished, previous, is_over: true };
    }
    Arnoldi { fit, gain, finished, previous: draft, is_over: false }
}

/// Sets the last of `vectors` to the best combination of the drafts.
#[gpu]
#[expect(clippy::too_many_arguments, reason = "steps that change different arguments need no barrier between them")]
pub(super) fn combine_drafts<U: Scalar>(
    Arnoldi { fit, finished, .. }: Arnoldi<U>,
    plan: Plan,
    vectors: &mut [U],
    n: usize,
    dots: &[Coordinates<U>],
    pivots: &[Pivot<U>],
    triangle: &[U],
    weights: &mut [U],
) {
    let (count, height) = (fit.columns, plan.steps + 2);
    let (y, weights) = weights.split_at_mut(count);
    best_combination(pivots, triangle, y);
    // The drafts that were finished are now known by their coordinates in the basis.
    #[parallel]
    for row in 0..count {
        let mut weight = if row < finished { pivots[row].length * y[row] } else { y[row] };
        for column in row + 1..count.min(finished) {
            weight += dots[column * height + row][DRAFT] * y[column];
        }
        weights[row] = weight;
    }
    combine(vectors, n, &weights[..count]);
}

/// The correction is for a residual of length 1.
#[gpu]
pub(super) fn correct<T: Scalar, U: Scalar>(x: &[T], correction: &[U], plan: Plan, trial: &mut [T]) {
    #[parallel]
    for i in 0..x.len() {
        trial[i] = x[i] + T::from_real(plan.residual) * converted::<U, T>(correction[i]);
    }
}

/// Copies a caller's vectors, and sets `r` to the residual. Returns the norms of the three.
#[gpu]
pub(super) fn load<T: Scalar>(
    a: &impl Operator<T>,
    rhs: &[T],
    guess: &[T],
    b: &mut [T],
    x: &mut [T],
    r: &mut [T],
) -> [f64; 3] {
    b.copy_from_slice(rhs);
    x.copy_from_slice(guess);
    [norm(b), norm(x), compute_residual(a, b, x, r)]
}

/// Sets `r` to `b − A x`, and returns its norm.
#[gpu]
pub(super) fn compute_residual<T: Scalar>(a: &impl Operator<T>, b: &[T], x: &[T], r: &mut [T]) -> f64 {
    a.apply(x, r);
    subtract_from(b, r)
}

/// Sets `r` to `b − r`, and returns its norm.
#[gpu]
pub(super) fn subtract_from<T: Scalar>(b: &[T], r: &mut [T]) -> f64 {
    #[parallel]
    for i in 0..r.len() {
        r[i] = b[i] - r[i];
    }
    norm(r)
}
