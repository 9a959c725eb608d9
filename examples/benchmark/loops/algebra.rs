//! Linear algebra on `n` by `n` matrices, which are stored by rows.

use gpu_runtime::{Array, gpu};

use super::{Loop, plain_loop};
use crate::samples::random;

pub fn all() -> Vec<Loop> {
    let (squares, cubes) = ([200, 8192], [100, 2048]);
    vec![
        plain_loop!(transpose, n in squares, a = random(n * n, 1), b = random(n * n, 2) => transpose(a, b, n)).beside_cupy(),
        plain_loop!(matvec, n in squares, a = random(n * n, 1), x = random(n, 2), y = random(n, 3) => matvec(a, x, y, n))
            .beside_cupy(),
        plain_loop!(csr, n in [20, 256], starts = row_starts(n), columns = stencil_columns(n),
            values = random(7 * n.pow(3), 1), x = random(n.pow(3), 2), y = random(n.pow(3), 3)
            => csr(starts, columns, values, x, y))
        .beside_cupy(),
        plain_loop!(tiled_gemm, n in [256, 4096], a = random(n * n, 1), b = random(n * n, 2), c = random(n * n, 3)
            => tiled_gemm(a, b, c, n))
        .beside_cupy(),
        plain_loop!(gemm, n in cubes, a = random(n * n, 1), b = random(n * n, 2), c = random(n * n, 3) => gemm(a, b, c, n)),
        plain_loop!(gemver, n in squares, a = random(n * n, 1), u = random(n, 2), v = random(n, 3), x = random(n, 4),
            w = random(n, 5) => gemver(a, u, v, x, w, n)),
        plain_loop!(atax, n in squares, a = random(n * n, 1), x = random(n, 2), t = random(n, 3), y = random(n, 4)
            => atax(a, x, t, y, n)),
        plain_loop!(syrk, n in cubes, a = random(n * n, 1), c = random(n * n, 2) => syrk(a, c, n)),
        plain_loop!(covariance, n in cubes, data = random(n * n, 1), mean = random(n, 2), c = random(n * n, 3)
            => covariance(data, mean, c, n)),
        plain_loop!(lu, n in cubes, source = random(n * n, 1), a = random(n * n, 2) => lu(source, a, n)),
    ]
}

#[gpu]
fn transpose(a: &[f64], b: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            b[j * n + i] = a[i * n + j];
        }
    }
}

#[gpu]
pub fn matvec(a: &[f64], x: &[f64], y: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        let mut sum = 0.0;
        #[parallel]
        for j in 0..n {
            sum += a[i * n + j] * x[j];
        }
        y[i] = sum;
    }
}

fn row_starts(side: usize) -> Array<u32> {
    (0..=side.pow(3) as u32).map(|row| 7 * row).collect()
}

/// The 7-point stencil on a cube, with indices that wrap round.
fn stencil_columns(side: usize) -> Array<u32> {
    #[gpu]
    fn fill(columns: &mut [u32], offsets: [usize; 7]) {
        #[parallel]
        for k in 0..columns.len() {
            columns[k] = ((k / 7 + offsets[k % 7]) % (columns.len() / 7)) as u32;
        }
    }
    let (rows, mut columns) = (side.pow(3), Array::zeros(7 * side.pow(3)));
    fill(&mut columns, [rows - side * side, rows - side, rows - 1, 0, 1, side, side * side]);
    columns
}

#[gpu]
fn csr(starts: &[u32], columns: &[u32], values: &[f64], x: &[f64], y: &mut [f64]) {
    #[parallel]
    for row in 0..y.len() {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    }
}

const TILE: usize = 128;
const DEPTH: usize = 32;

/// `n` is a multiple of `TILE`. A block computes a tile of `c`, and a thread 8 by 4 elements in each half of that.
#[gpu(fast_math)]
fn tiled_gemm(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    #[parallel]
    for top in 0..n / TILE {
        #[parallel(block)]
        for left in 0..n / TILE {
            let mut sums = [[0.0_f32; TILE]; TILE];
            // The padding puts each row in other banks of shared memory.
            let mut from_a = [[0.0_f32; TILE + 4]; DEPTH];
            let mut from_b = [[0.0_f32; TILE + 4]; DEPTH];
            for step in 0..n / DEPTH {
                #[parallel]
                for k in 0..DEPTH {
                    #[parallel]
                    for j in 0..TILE {
                        from_a[k][j] = a[(top * TILE + j) * n + step * DEPTH + k];
                        from_b[k][j] = b[(step * DEPTH + k) * n + left * TILE + j];
                    }
                }
                #[parallel]
                for y in 0..16 {
                    #[parallel]
                    for x in 0..16 {
                        let mut own = [[[0.0_f32; 4]; 2]; 8];
                        let mut add_products = |k: usize| {
                            for i in 0..8 {
                                for half in 0..2 {
                                    for j in 0..4 {
                                        own[i][half][j] += from_a[k][8 * y + i] * from_b[k][64 * half + 4 * x + j];
                                    }
                                }
                            }
                        };
                        // Two at a time, so that the loads of one overlap the arithmetic of the other.
                        for pair in 0..DEPTH / 2 {
                            add_products(2 * pair);
                            add_products(2 * pair + 1);
                        }
                        for i in 0..8 {
                            for half in 0..2 {
                                for j in 0..4 {
                                    sums[8 * y + i][64 * half + 4 * x + j] += own[i][half][j];
                                }
                            }
                        }
                    }
                }
            }
            #[parallel]
            for i in 0..TILE {
                #[parallel]
                for j in 0..TILE {
                    c[(top * TILE + i) * n + left * TILE + j] = sums[i][j];
                }
            }
        }
    }
}

#[gpu]
fn gemm(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            c[i * n + j] *= 0.5;
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

#[gpu]
fn gemver(a: &mut [f64], u: &[f64], v: &[f64], x: &mut [f64], w: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            a[i * n + j] += u[i] * v[j] - v[i] * u[j];
        }
    }
    #[parallel]
    for i in 0..n {
        x[i] = v[i];
        for j in 0..n {
            x[i] += 1.5 * a[j * n + i] * u[j];
        }
    }
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            w[i] += 1.2 * a[i * n + j] * x[j];
        }
    }
}

#[gpu]
fn atax(a: &[f64], x: &[f64], t: &mut [f64], y: &mut [f64], n: usize) {
    matvec(a, x, t, n);
    #[parallel]
    for j in 0..n {
        let mut sum = 0.0;
        #[parallel]
        for i in 0..n {
            sum += a[i * n + j] * t[i];
        }
        y[j] = sum;
    }
}

#[gpu]
fn syrk(a: &[f64], c: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..=i {
            let mut sum = 0.0;
            #[parallel]
            for k in 0..n {
                sum += a[i * n + k] * a[j * n + k];
            }
            c[i * n + j] = 0.5 * c[i * n + j] + 1.5 * sum;
        }
    }
}

/// The upper triangle, for the columns of `data`.
#[gpu]
fn covariance(data: &mut [f64], mean: &mut [f64], c: &mut [f64], n: usize) {
    #[parallel]
    for j in 0..n {
        mean[j] = (0..n).map(|k| data[k * n + j]).sum::<f64>() / n as f64;
    }
    #[parallel]
    for k in 0..n {
        #[parallel]
        for j in 0..n {
            data[k * n + j] -= mean[j];
        }
    }
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in i..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += data[k * n + i] * data[k * n + j];
            }
            c[i * n + j] = sum / (n - 1) as f64;
        }
    }
}

/// Of `source` with `n` added to its diagonal, so that it needs no pivoting.
#[gpu]
fn lu(source: &[f64], a: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in 0..n {
            a[i * n + j] = source[i * n + j] + if i == j { n as f64 } else { 0.0 };
        }
    }
    for k in 0..n - 1 {
        #[parallel]
        for i in k + 1..n {
            a[i * n + k] /= a[k * n + k];
        }
        #[parallel]
        for i in k + 1..n {
            #[parallel]
            for j in k + 1..n {
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
            }
        }
    }
}
