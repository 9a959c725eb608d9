//! A polynomial p that is close to the inverse of B = A M, where M is another preconditioner or none.
//!
//! It is a fixed number of steps of the iteration `d ← α (v − B z) + β d`, `z ← z + d`, from `z = 0`. Each step's α and β
//! are those that leave the least residual for one sample `v`, which is mostly noise. That needs no eigenvalues and no entries of A. For a
//! Hermitian B it gives the best polynomial of its degree, that of MINRES. It saves time because a step costs one
//! product with A, where an iteration of GMRES also reads the whole basis twice.

use gpu_runtime::gpu;

use crate::scalar::converted;
use crate::{Operator, Scalar};

/// How many vectors of scratch [`fit`] and [`precondition`] need.
pub const SCRATCH_VECTORS: usize = 3;

/// How much of the solver's residual is in the sample, relative to the noise. It stresses the part that converges slowly,
/// which saves about a fifth of the iterations on grids. Much more would let the polynomial grow large elsewhere.
const RESIDUAL_SHARE: f64 = 0.3;

/// The α and β of a step.
pub type Term<T> = [T; 2];

/// Returns `M p(A M) v`, and if `multiply` is set leaves A times that in `product`, which is overwritten either way. A
/// preconditioner of size 0, or a polynomial with no terms, is left out.
///
/// A and M are each applied in one place, since a kernel has a copy of an operator for every place.
#[gpu]
pub fn precondition<'a, T: Scalar>(
    a: &impl Operator<T>,
    m: &impl Operator<T>,
    terms: &[Term<T>],
    v: &'a [T],
    multiply: bool,
    product: &mut [T],
    scratch: &'a mut [T],
) -> &'a [T] {
    let n = v.len();
    let (spare, rest) = scratch.split_at_mut(scratch.len() / SCRATCH_VECTORS);
    // d is their difference, which saves storing it.
    let (mut z, mut last_z) = rest.split_at_mut(spare.len());
    if !terms.is_empty() {
        let alpha = terms[0][0];
        #[parallel]
        for i in 0..n {
            (z[i], last_z[i]) = (alpha * v[i], T::ZERO);
        }
    }
    let mut done = 1;
    loop {
        let direction = apply_if_present(m, if terms.is_empty() { v } else { &z[..n] }, &mut spare[..n]);
        if done < terms.len() || multiply {
            a.apply(direction, product);
        }
        if done >= terms.len() {
            break;
        }
        let [alpha, beta] = terms[done];
        #[parallel]
        for i in 0..n {
            last_z[i] = z[i] + (alpha * (v[i] - product[i]) + beta * (z[i] - last_z[i]));
        }
        std::mem::swap(&mut z, &mut last_z);
        done += 1;
    }
    if m.size() > 0 {
        &spare[..n]
    } else if terms.is_empty() {
        v
    } else {
        &z[..n]
    }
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
pub fn fit<S: Scalar, T: Scalar>(
    a: &impl Operator<T>,
    m: &impl Operator<T>,
    residual: &[S],
    residual_norm: f64,
    terms: &mut [Term<T>],
    product: &mut [T],
    scratch: &mut [T],
) -> usize {
    let n = product.len();
    let (spare, rest) = scratch.split_at_mut(scratch.len() / SCRATCH_VECTORS);
    // The residual, and what the last step took from it, which is B d.
    let (r, taken) = rest.split_at_mut(spare.len());
    let weight = T::from_real(RESIDUAL_SHARE * (n as f64 / 3.0).sqrt());
    #[parallel]
    for i in 0..n {
        let slow_part: T = converted(residual[i].over(residual_norm));
        (r[i], taken[i]) = (T::from_real(noise(i)) + weight * slow_part, T::ZERO);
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
