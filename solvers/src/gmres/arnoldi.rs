//! The two passes over the basis that each iteration makes: one for dot products, and one to subtract projections.
//!
//! Each vector is made orthogonal to the basis twice, since one round of Gram-Schmidt can lose orthogonality. Until its
//! second round it is a *draft*. That round is delayed, and shares the next vector's first, so an iteration reads the
//! basis twice and not four times (DCGS2, arXiv 2104.01253).

use gpu_runtime::gpu;

use crate::Scalar;

/// Along one vector of the basis: the coordinate of the [`DRAFT`], and that of its [`PRODUCT`] with the matrix.
pub(super) type Coordinates<T> = [T; 2];
pub(super) const DRAFT: usize = 0;
pub(super) const PRODUCT: usize = 1;

/// How many vectors are read side by side, to share the loads of the two that they are multiplied with.
const BAND: usize = 4;

/// How many neighbouring elements are updated together, by one wide load or one SIMD instruction. The last group of a
/// vector may reach into the gap after it, which nothing else reads.
const GROUP: usize = 4;

/// The distance between vectors of `n` elements. Each starts on a cache line, and neighbours do not compete for one.
#[gpu]
pub(super) fn stride(n: usize) -> usize {
    (n.div_ceil(32) | 1) * 32
}

/// How many elements of a band one warp takes: few enough to share a short vector among many, and enough
/// that a long one has not too many pieces to add up.
#[gpu]
fn piece_length(n: usize) -> usize {
    (n / 256).clamp(128, 1024).max(n / 4096).next_power_of_two()
}

/// How many partial sums [`project`] needs for up to `count` vectors of `n` elements.
pub(super) fn partial_count(n: usize, count: usize) -> usize {
    n.div_ceil(piece_length(n)) * count.next_multiple_of(BAND)
}

/// Sets `totals` to the dot products of as many `vectors` with the last two of them: the draft, and its product.
#[gpu(fast_math)]
pub(super) fn project<T: Scalar>(
    vectors: &[T],
    n: usize,
    partials: &mut [Coordinates<T>],
    totals: &mut [Coordinates<T>],
) {
    let (count, stride, length) = (totals.len(), stride(n), piece_length(n));
    let (pieces, bands) = (n.div_ceil(length), count.div_ceil(BAND));
    // Neighbouring tasks share a piece of the draft and of the product, which therefore stays in the cache.
    #[parallel]
    for (task, partial) in partials[..pieces * bands * BAND].chunks_exact_mut(BAND).enumerate() {
        let (start, first) = (task / bands * length, task % bands * BAND);
        let len = length.min(n - start);
        // A short band repeats the last vector, which costs less than a branch.
        let piece = |k: usize| &vectors[k.min(count - 1) * stride + start..][..len];
        let (a, b, c, d) = (piece(first), piece(first + 1), piece(first + 2), piece(first + 3));
        let (draft, product) = (piece(count - 2), piece(count - 1));
        let mut sums = [[T::ZERO; 2]; BAND];
        #[parallel]
        for i in 0..len {
            let (band, u, w) = ([a[i], b[i], c[i], d[i]], draft[i], product[i]);
            for k in 0..BAND {
                let q = band[k].conjugate();
                sums[k][DRAFT] += q * u;
                sums[k][PRODUCT] += q * w;
            }
        }
        for k in 0..BAND {
            partial[k] = sums[k];
        }
    }
    #[parallel]
    for k in 0..count {
        let mut total = [T::ZERO; 2];
        #[parallel]
        for piece in 0..pieces {
            let sums = partials[piece * bands * BAND + k];
            for part in 0..2 {
                total[part] += sums[part];
            }
        }
        totals[k] = total;
    }
}

/// What the dot products tell of a draft, beyond its coordinates along the basis so far.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Draft<T: Scalar> {
    /// Of its part outside the basis, which gives the next vector of the basis.
    pub length: f64,
    /// Its product's coordinate along that vector.
    pub along: T,
    /// The length of what then remains of its product. That is a difference of squares, and unknown if they cancel.
    pub remainder: Option<f64>,
}

/// `dots` are the totals of [`project`].
#[gpu(fast_math)]
pub(super) fn measure<T: Scalar>(dots: &[Coordinates<T>]) -> Draft<T> {
    let known = dots.len() - 2;
    let ([draft_squares, with_product], [_, product_squares]) = (dots[known], dots[known + 1]);
    let (mut draft_inside, mut product_inside, mut overlap) = (T::ZERO, T::ZERO, T::ZERO);
    for k in 0..known {
        let [draft, product] = dots[k];
        draft_inside += draft.conjugate() * draft;
        product_inside += product.conjugate() * product;
        overlap += draft.conjugate() * product;
    }
    // If the second round takes most of what the first left, that was rounding error.
    let outside = (draft_squares - draft_inside).real();
    let length = if outside > draft_inside.real() { outside.sqrt() } else { 0.0 };
    let along = (with_product - overlap) * T::from_real(1.0 / length);
    let squares = (product_squares - product_inside).real() - along.modulus_squared();
    let is_accurate = squares > product_squares.real() / 64.0 && squares > T::TINY / T::EPSILON;
    Draft { length, along, remainder: is_accurate.then_some(squares.sqrt()) }
}

/// Makes the draft, which is the last but one of `vectors`, a vector of the basis. Makes its product, which is the last,
/// the next draft, divided by `gain` and by this one's length.
#[gpu(fast_math)]
pub(super) fn orthogonalise<T: Scalar>(
    vectors: &mut [T],
    n: usize,
    dots: &[Coordinates<T>],
    draft: Draft<T>,
    gain: f64,
) {
    let (known, stride) = (dots.len() - 2, stride(n) / GROUP);
    let (basis, rest) = vectors.as_chunks_mut::<GROUP>().0.split_at_mut(known * stride);
    let (this, product) = rest.split_at_mut(stride);
    let (normalise, shrink) = (T::from_real(1.0 / draft.length), T::from_real(1.0 / draft.length * (1.0 / gain)));
    // Backwards, because the ends of the vectors are still in the cache.
    #[parallel]
    for i in (0..n.div_ceil(GROUP)).rev() {
        let (mut u, mut w) = (this[i], product[i]);
        for k in 0..known {
            let q = basis[k * stride + i];
            for e in 0..GROUP {
                u[e] -= dots[k][DRAFT] * q[e];
                w[e] -= dots[k][PRODUCT] * q[e];
            }
        }
        for e in 0..GROUP {
            u[e] *= normalise;
            w[e] = (w[e] - draft.along * u[e]) * shrink;
        }
        (this[i], product[i]) = (u, w);
    }
}

/// Sets the last of `vectors` to the combination of the others with these `weights`.
#[gpu(fast_math)]
pub(super) fn combine<T: Scalar>(vectors: &mut [T], n: usize, weights: &[T]) {
    let (count, stride) = (weights.len(), stride(n) / GROUP);
    let (basis, sum) = vectors.as_chunks_mut::<GROUP>().0.split_at_mut(count * stride);
    #[parallel]
    for i in 0..n.div_ceil(GROUP) {
        let mut combination = [T::ZERO; GROUP];
        for k in 0..count {
            let q = basis[k * stride + i];
            for e in 0..GROUP {
                combination[e] += weights[k] * q[e];
            }
        }
        sum[i] = combination;
    }
}
