//! Loops that were written after the compiler was tuned, and that it has not been changed for.

use gpu_runtime::gpu;

use super::{Loop, plain_loop};
use crate::samples::random;

pub fn all() -> Vec<Loop> {
    let (sides, lengths) = ([200, 4000], [10_000, 10_000_000]);
    vec![
        plain_loop!(mandelbrot, n in sides, steps = random(n * n, 1) => mandelbrot(steps, n)),
        plain_loop!(life, n in sides, cells = random(n * n, 1), next = random(n * n, 2) => life(cells, next, n)),
        plain_loop!(softmax, n in sides, x = random(n * n, 1), y = random(n * n, 2) => softmax(x, y, n)),
        plain_loop!(fir, n in lengths, taps = random(50, 1), x = random(n + 49, 2), y = random(n, 3) => fir(taps, x, y)),
        plain_loop!(nearest, n in lengths, centres = random(3 * 20, 1), points = random(3 * n, 2), labels = random(n, 3)
            => nearest(centres, points, labels)),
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

/// On a torus. A cell is alive if it is odd.
#[gpu]
fn life(cells: &[u8], next: &mut [u8], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            let mut alive = 0;
            for y in 0..3 {
                for x in 0..3 {
                    alive += cells[(i + n + y - 1) % n * n + (j + n + x - 1) % n] & 1;
                }
            }
            next[i * n + j] = u8::from(alive == 3 || alive == 4 && cells[i * n + j] & 1 == 1);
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

/// The step of k-means that labels points in three dimensions.
#[gpu]
fn nearest(centres: &[f64], points: &[f64], labels: &mut [u32]) {
    #[parallel]
    for i in 0..labels.len() {
        let mut least = f64::INFINITY;
        for k in 0..centres.len() / 3 {
            let mut distance = 0.0;
            for axis in 0..3 {
                let gap = points[3 * i + axis] - centres[3 * k + axis];
                distance += gap * gap;
            }
            if distance < least {
                (least, labels[i]) = (distance, k as u32);
            }
        }
    }
}
