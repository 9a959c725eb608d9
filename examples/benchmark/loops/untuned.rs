//! Loops that were written after the compiler was tuned, and that it has not been changed for.

use gpu_runtime::{Array, gpu};

use super::{Loop, plain_loop};
use crate::samples::random;

pub fn all() -> Vec<Loop> {
    let (sides, lengths) = ([200, 4000], [10_000, 10_000_000]);
    vec![
        plain_loop!(mandelbrot, n in sides, steps = random(n * n, 1) => mandelbrot(steps, n)),
        plain_loop!(advect, n in sides, u = random(n * n, 1), v = random(n * n, 2), old = random(n * n, 3), new = random(n * n, 4)
            => advect(u, v, old, new, n)),
        plain_loop!(softmax, n in sides, x = random(n * n, 1), y = random(n * n, 2) => softmax(x, y, n)),
        plain_loop!(fir, n in lengths, taps = random(50, 1), x = random(n + 49, 2), y = random(n, 3) => fir(taps, x, y)),
        plain_loop!(interpolate, n in lengths, knots = knots(), values = random(1000, 1), x = random(n, 2), y = random(n, 3)
            => interpolate(knots, values, x, y)),
    ]
}

#[gpu]
fn mandelbrot(steps: &mut [u32], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            let (re, im) = (3.0 * j as f32 / n as f32 - 2.0, 3.0 * i as f32 / n as f32 - 1.5);
            let (mut x, mut y, mut count) = (0.0, 0.0, 0);
            while count < 200 && x * x + y * y <= 4.0 {
                (x, y, count) = (x * x - y * y + re, 2.0 * x * y + im, count + 1);
            }
            steps[i * n + j] = count;
        }
    }
}

/// Each cell takes the value at the point that the flow has brought to it.
#[gpu]
fn advect(u: &[f32], v: &[f32], old: &[f32], new: &mut [f32], n: usize) {
    let edge = n as f32 - 1.5;
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            let y = (i as f32 - 3.0 * v[i * n + j]).max(0.0).min(edge);
            let x = (j as f32 - 3.0 * u[i * n + j]).max(0.0).min(edge);
            let (k, down, right) = (y as usize * n + x as usize, y.fract(), x.fract());
            let along = |k: usize| old[k] + right * (old[k + 1] - old[k]);
            let (above, below) = (along(k), along(k + n));
            new[i * n + j] = above + down * (below - above);
        }
    }
}

#[gpu]
fn softmax(x: &[f64], y: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        let mut greatest = f64::NEG_INFINITY;
        #[parallel]
        for j in 0..n {
            greatest = greatest.max(x[i * n + j]);
        }
        let mut total = 0.0;
        #[parallel]
        for j in 0..n {
            y[i * n + j] = (x[i * n + j] - greatest).exp();
            total += y[i * n + j];
        }
        #[parallel]
        for j in 0..n {
            y[i * n + j] /= total;
        }
    }
}

#[gpu]
fn fir(taps: &[f32], x: &[f32], y: &mut [f32]) {
    #[parallel]
    for (y, window) in y.iter_mut().zip(x.windows(taps.len())) {
        *y = window.iter().zip(taps).map(|(x, tap)| x * tap).sum();
    }
}

/// From 0 to 1, and closer together near 0.
fn knots() -> Array<f64> {
    (0..1000).map(|k| (f64::from(k) / 999.0).powi(2)).collect()
}

/// Looks each `x` up in a table, by bisection.
#[gpu]
fn interpolate(knots: &[f64], values: &[f64], x: &[f64], y: &mut [f64]) {
    #[parallel]
    for i in 0..y.len() {
        let (mut low, mut high) = (0, knots.len() - 1);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if knots[middle] <= x[i] { low = middle } else { high = middle }
        }
        let part = (x[i] - knots[low]) / (knots[high] - knots[low]);
        y[i] = values[low] + part * (values[high] - values[low]);
    }
}
