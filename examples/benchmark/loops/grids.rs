//! Stencils and sweeps on grids of side `n`.

use gpu_runtime::gpu;

use super::{Loop, plain_loop};
use crate::samples::random;

/// Of each loop that steps in time.
const STEPS: usize = 4;

pub fn all() -> Vec<Loop> {
    let sides = [100, 4000];
    vec![
        plain_loop!(jacobi_2d, n in sides, b = random(n * n, 1), a = random(n * n, 2) => jacobi_2d(b, a, n)),
        plain_loop!(heat_3d, n in [24, 300], b = random(n.pow(3), 1), a = random(n.pow(3), 2) => heat_3d(b, a, n)),
        plain_loop!(fdtd_2d, n in sides, ex = random(n * n, 1), ey = random(n * n, 2), hz = random(n * n, 3)
            => fdtd_2d(ex, ey, hz, n)),
        plain_loop!(adi, n in sides, p = random(n * n, 1), v = random(n * n, 2), u = random(n * n, 3) => adi(p, v, u, n)),
        plain_loop!(blur, n in [256, 10_000], image = random(n * n, 1), blurred = random(n * n, 2) => blur(image, blurred, n)),
        plain_loop!(life, n in [200, 4000], cells = random(n * n, 1), next = random(n * n, 2) => life(cells, next, n)),
    ]
}

#[gpu]
pub fn average(a: &[f64], b: &mut [f64], n: usize) {
    #[parallel]
    for i in 1..n - 1 {
        #[parallel]
        for j in 1..n - 1 {
            let k = i * n + j;
            b[k] = 0.2 * (a[k] + a[k - 1] + a[k + 1] + a[k + n] + a[k - n]);
        }
    }
}

#[gpu]
fn jacobi_2d(b: &mut [f64], a: &mut [f64], n: usize) {
    for _ in 0..STEPS {
        average(a, b, n);
        average(b, a, n);
    }
}

/// The loops are nested as a Fortran programmer would, with the unit stride outermost.
#[gpu]
fn diffuse(a: &[f64], b: &mut [f64], n: usize) {
    #[parallel]
    for i in 1..n - 1 {
        #[parallel]
        for j in 1..n - 1 {
            #[parallel]
            for k in 1..n - 1 {
                let c = i + n * (j + n * k);
                let around = a[c - 1] + a[c + 1] + a[c - n] + a[c + n] + a[c - n * n] + a[c + n * n];
                b[c] = a[c] + 0.125 * (around - 6.0 * a[c]);
            }
        }
    }
}

#[gpu]
fn heat_3d(b: &mut [f64], a: &mut [f64], n: usize) {
    for _ in 0..STEPS {
        diffuse(a, b, n);
        diffuse(b, a, n);
    }
}

#[gpu]
fn fdtd_2d(ex: &mut [f64], ey: &mut [f64], hz: &mut [f64], n: usize) {
    for step in 0..STEPS {
        #[parallel]
        for j in 0..n {
            ey[j] = step as f64;
        }
        #[parallel]
        for i in 1..n {
            #[parallel]
            for j in 0..n {
                ey[i * n + j] -= 0.5 * (hz[i * n + j] - hz[(i - 1) * n + j]);
            }
        }
        #[parallel]
        for i in 0..n {
            #[parallel]
            for j in 1..n {
                ex[i * n + j] -= 0.5 * (hz[i * n + j] - hz[i * n + j - 1]);
            }
        }
        #[parallel]
        for i in 0..n - 1 {
            #[parallel]
            for j in 0..n - 1 {
                hz[i * n + j] -= 0.7 * (ex[i * n + j + 1] - ex[i * n + j] + ey[(i + 1) * n + j] - ey[i * n + j]);
            }
        }
    }
}

/// One implicit step of diffusion: a tridiagonal solve down each column, and then along each row. `p` is scratch.
#[gpu]
fn adi(p: &mut [f64], v: &mut [f64], u: &mut [f64], n: usize) {
    #[parallel]
    for j in 0..n {
        let (mut factor, mut value) = (0.0, 0.0);
        for i in 0..n {
            factor = 1.0 / (3.0 - factor);
            value = (u[i * n + j] + value) * factor;
            (p[i * n + j], v[i * n + j]) = (factor, value);
        }
        for i in (0..n - 1).rev() {
            value = v[i * n + j] + p[i * n + j] * value;
            v[i * n + j] = value;
        }
    }
    #[parallel]
    for i in 0..n {
        let (mut factor, mut value) = (0.0, 0.0);
        for j in 0..n {
            factor = 1.0 / (3.0 - factor);
            value = (v[i * n + j] + value) * factor;
            (p[i * n + j], u[i * n + j]) = (factor, value);
        }
        for j in (0..n - 1).rev() {
            value = u[i * n + j] + p[i * n + j] * value;
            u[i * n + j] = value;
        }
    }
}

#[gpu]
fn blur(image: &[u8], blurred: &mut [u8], n: usize) {
    const WEIGHTS: [u32; 3] = [1, 2, 1];
    #[parallel]
    for i in 1..n - 1 {
        #[parallel]
        for j in 1..n - 1 {
            let mut sum = 8;
            for y in 0..3 {
                for x in 0..3 {
                    sum += WEIGHTS[y] * WEIGHTS[x] * u32::from(image[(i + y - 1) * n + j + x - 1]);
                }
            }
            blurred[i * n + j] = (sum / 16) as u8;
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
