//! Loops that pass once over long arrays.

use gpu_runtime::{Array, gpu};
use gpu_solvers::reduce::{self, Below};

use super::{Loop, plain_loop};
use crate::samples::random;

pub fn all() -> Vec<Loop> {
    let (stream, long) = ([10_000, 1 << 28], [10_000, 1 << 27]);
    vec![
        plain_loop!(copy, n in stream, a = random(n, 1), c = random(n, 2) => copy(a, c)),
        plain_loop!(scale, n in stream, c = random(n, 1), b = random(n, 2) => scale(c, b)),
        plain_loop!(add, n in stream, a = random(n, 1), b = random(n, 2), c = random(n, 3) => add(a, b, c)),
        plain_loop!(triad, n in stream, b = random(n, 1), c = random(n, 2), a = random(n, 3) => triad(b, c, a)),
        plain_loop!(dot, n in stream, a = random(n, 1), b = random(n, 2) => dot(a, b)),
        plain_loop!(argmin, n in long, x = random::<f64>(n, 1) => reduce::argmin(x).unwrap() as f64).beside_cupy(),
        plain_loop!(scan, n in long, x = random::<f64>(n, 1), sums = random(n, 2) => reduce::inclusive_scan(x, sums))
            .beside_cupy(),
        plain_loop!(compaction, n in long, x = random(n, 1), kept = Array::zeros(n)
            => reduce::compact(x, &Below(0.5), kept) as f64)
        .beside_cupy(),
        plain_loop!(histogram, n in long, x = random(n, 1), counts = random(256, 2) => histogram(x, counts))
            .beside_cupy(),
    ]
}

#[gpu]
fn copy(a: &[f64], c: &mut [f64]) {
    c.copy_from_slice(a);
}

#[gpu]
fn scale(c: &[f64], b: &mut [f64]) {
    #[parallel]
    for (b, &c) in b.iter_mut().zip(c) {
        *b = 3.0 * c;
    }
}

#[gpu]
fn add(a: &[f64], b: &[f64], c: &mut [f64]) {
    #[parallel]
    for i in 0..c.len() {
        c[i] = a[i] + b[i];
    }
}

#[gpu]
pub fn triad(b: &[f64], c: &[f64], a: &mut [f64]) {
    #[parallel]
    for i in 0..a.len() {
        a[i] = b[i] + 3.0 * c[i];
    }
}

#[gpu]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    #[parallel]
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[gpu]
pub fn histogram(x: &[i32], counts: &mut [u32]) {
    counts.fill(0);
    #[parallel]
    for i in 0..x.len() {
        counts[x[i] as usize] += 1;
    }
}
