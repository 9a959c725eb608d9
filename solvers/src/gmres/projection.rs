//! The dot products of many vectors with two, in one pass over memory.

use gpu_runtime::gpu;

/// How many vectors are read side by side. Memory reaches its speed only with several loads in flight.
const BAND: usize = 4;

/// How many elements of a band one warp takes: few enough to share a short vector among many.
#[gpu]
fn piece_length(n: usize) -> usize {
    (n / 2048).next_power_of_two().clamp(128, 1024)
}

/// How many partial sums [`project`] needs for up to `count` vectors of `n` elements.
pub(super) fn partial_count(n: usize, count: usize) -> usize {
    n.div_ceil(piece_length(n)) * count.next_multiple_of(BAND)
}

/// Sets `totals` to the dot products of `vectors` with the last of them, and with `w`. Returns the largest magnitude in `w`.
#[gpu]
pub(super) fn project(vectors: &[f64], w: &[f64], partials: &mut [[f64; 2]], totals: &mut [[f64; 2]]) -> f64 {
    let (n, count, mut peak) = (w.len(), totals.len(), 0.0_f64);
    let (last, length) = (&vectors[vectors.len() - n..], piece_length(n));
    let (pieces, bands) = (n.div_ceil(length), count.div_ceil(BAND));
    // Neighbouring tasks share a piece of `last` and of `w`, which therefore stays in the cache.
    #[parallel]
    for task in 0..pieces * bands {
        let (first, start) = (task % bands * BAND, task / bands * length);
        let end = n.min(start + length);
        // A short band repeats a vector, which costs less than a branch.
        let piece = |k: usize| {
            let vector = (first + k).min(count - 1) * n;
            &vectors[vector + start..vector + end]
        };
        let (a, b, c, d) = (piece(0), piece(1), piece(2), piece(3));
        let (last, w) = (&last[start..end], &w[start..end]);
        let mut sums = [[0.0; 2]; BAND];
        #[parallel]
        for i in 0..end - start {
            let band = [a[i], b[i], c[i], d[i]];
            for k in 0..BAND {
                sums[k][0] += band[k] * last[i];
                sums[k][1] += band[k] * w[i];
            }
            peak = peak.max(w[i].abs());
        }
        partials[task * BAND..(task + 1) * BAND].copy_from_slice(&sums);
    }
    #[parallel(block)]
    for k in 0..count {
        let (mut with_last, mut with_w) = (0.0, 0.0);
        #[parallel]
        for piece in 0..pieces {
            let sums = partials[piece * bands * BAND + k];
            with_last += sums[0];
            with_w += sums[1];
        }
        totals[k] = [with_last, with_w];
    }
    peak
}
