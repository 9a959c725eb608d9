//! A polynomial p that is close to the inverse of B = A M, where M is another preconditioner or none.
//!
//! It is a fixed number of steps of the iteration `d ← α (v − B z) + β d`, `z ← z + d`, from `z = 0`. Each step's α and β
//! are those that leave the least residual for one random `v`. That needs no eigenvalues and no entries of A. For a
//! Hermitian B it gives the best polynomial of its degree, that of MINRES. It saves time because a step costs one
//! product with A, where an iteration of GMRES also reads the whole basis twice.

use gpu_runtime::gpu;

use crate::{Operator, Scalar};

/// How many vectors of scratch [`fit`] and [`precondition`] need.
pub const SCRATCH_VECTORS: usize = 3;

/// The α and β of a step.
pub type Term<T> = [T; 2];

/// Returns `M p(A M) v`. A preconditioner of size 0, or a polynomial with no terms, is left out. Overwrites `product`.
#[gpu]
pub fn precondition<'a, T: Scalar>(
    a: &impl Operator<T>,
    m: &impl Operator<T>,
    terms: &[Term<T>],
    v: &'a [T],
    product: &mut [T],
    scratch: &'a mut [T],
) -> &'a [T] {
    if terms.is_empty() && m.size() == 0 {
        return v;
    }
    evaluate(a, m, terms, v, product, scratch);
    &scratch[..v.len()]
}

/// Leaves `M p(A M) v` at the start of `scratch`. A cycle needs this twice, and one copy compiles faster.
#[gpu]
#[inline(never)]
fn evaluate<T: Scalar>(
    a: &impl Operator<T>,
    m: &impl Operator<T>,
    terms: &[Term<T>],
    v: &[T],
    product: &mut [T],
    scratch: &mut [T],
) {
    let n = v.len();
    let (result, rest) = scratch.split_at_mut(scratch.len() / SCRATCH_VECTORS);
    let (spare, d) = rest.split_at_mut(result.len());
    // With M, the result is M z.
    let (z, scaled) = if m.size() == 0 { (result, spare) } else { (spare, result) };
    if !terms.is_empty() {
        let alpha = terms[0][0];
        #[parallel]
        for i in 0..n {
            let step = alpha * v[i];
            (d[i], z[i]) = (step, step);
        }
    }
    for &[alpha, beta] in terms.iter().skip(1) {
        a.apply(apply_if_present(m, &z[..n], &mut scaled[..n]), product);
        #[parallel]
        for i in 0..n {
            let (step, so_far) = (alpha * (v[i] - product[i]) + beta * d[i], z[i]);
            (d[i], z[i]) = (step, so_far + step);
        }
    }
    apply_if_present(m, if terms.is_empty() { v } else { &z[..n] }, &mut scaled[..n]);
}

#[gpu]
fn apply_if_present<'a, T: Scalar>(m: &impl Operator<T>, x: &'a [T], y: &'a mut [T]) -> &'a [T] {
    if m.size() == 0 {
        return x;
    }
    m.apply(x, y);
    y
}

/// Fills `terms` for as long as steps help, and returns how many that is. Overwrites `product`.
#[gpu]
pub fn fit<T: Scalar>(
    a: &impl Operator<T>,
    m: &impl Operator<T>,
    terms: &mut [Term<T>],
    product: &mut [T],
    scratch: &mut [T],
) -> usize {
    let n = product.len();
    let (spare, rest) = scratch.split_at_mut(scratch.len() / SCRATCH_VECTORS);
    // The residual, and what the last step took from it, which is B d.
    let (r, taken) = rest.split_at_mut(spare.len());
    #[parallel]
    for i in 0..n {
        (r[i], taken[i]) = (T::from_real(noise(i)), T::ZERO);
    }
    for k in 0..terms.len() {
        a.apply(apply_if_present(m, &r[..n], &mut spare[..n]), product);
        let (mut pp, mut tt, mut pt, mut pr, mut tr) = (0.0, 0.0, T::ZERO, T::ZERO, T::ZERO);
        #[parallel]
        for i in 0..n {
            let (p, t) = (product[i], taken[i]);
            pp += p.modulus_squared();
            tt += t.modulus_squared();
            pt += p.conjugate() * t;
            pr += p.conjugate() * r[i];
            tr += t.conjugate() * r[i];
        }
        // Least squares for `r ≈ α product + β taken`, by way of the part of `taken` that is orthogonal to `product`.
        let along = pt.over(pp);
        let across = tt - pp * along.modulus_squared();
        let beta = if across > T::EPSILON.sqrt() * tt { (tr - along.conjugate() * pr).over(across) } else { T::ZERO };
        let alpha = pr.over(pp) - along * beta;
        let helps = alpha.modulus() > 0.0 && (alpha.modulus() + beta.modulus()).is_finite();
        if !helps {
            return k;
        }
        terms[k] = [alpha, beta];
        #[parallel]
        for i in 0..n {
            let (step, before) = (alpha * product[i] + beta * taken[i], r[i]);
            (taken[i], r[i]) = (step, before - step);
        }
    }
    terms.len()
}

/// A number from −1 to 1 that has no pattern in `i`.
#[gpu]
fn noise(i: usize) -> f64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut bits = i as u64 + 1;
    for _ in 0..3 {
        bits = (bits ^ bits >> 29).wrapping_mul(GOLDEN);
    }
    bits as i64 as f64 / i64::MAX as f64
}
