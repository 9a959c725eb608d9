//! Heat in a plate with one hot edge. However many sweeps it takes, it is one launch.
//!
//! With `--source` it prints the CUDA C instead, and with `--explain` how that is mapped to the GPU.

use gpu_runtime::{Array, Backend, cuda_source, explain, gpu, with_backend};

/// Relaxes `u` until no cell moves by `tol`, and returns the number of sweeps.
#[gpu]
fn relax(u: &mut [f64], next: &mut [f64], m: usize, tol: f64) -> u32 {
    let mut sweeps = 0;
    loop {
        let mut change = 0.0_f64;
        #[parallel]
        for i in 1..m - 1 {
            #[parallel]
            for j in 1..m - 1 {
                let k = i * m + j;
                next[k] = 0.25 * (u[k - 1] + u[k + 1] + u[k - m] + u[k + m]);
                change = change.max((next[k] - u[k]).abs());
            }
        }
        u.copy_from_slice(next);
        sweeps += 1;
        if change < tol {
            return sweeps;
        }
    }
}

/// The number of sweeps, and the temperature at the centre.
fn solve_plate(m: usize) -> (u32, f64) {
    let plate: Vec<f64> = (0..m * m).map(|cell| if cell < m { 100.0 } else { 0.0 }).collect();
    let (mut u, mut next) = (Array::from(plate.clone()), Array::from(plate));
    let sweeps = relax(&mut u, &mut next, m, 1e-9);
    // `u` comes back here. `next` never does.
    (sweeps, u[m * m / 2])
}

fn check_plate(m: usize) {
    let (sweeps, centre) = solve_plate(m);
    println!("{sweeps} sweeps, centre {centre}");
    assert_eq!((sweeps, centre), with_backend(Backend::Serial, || solve_plate(m)));
    // By symmetry, each edge gives the centre a quarter of its temperature.
    assert!((centre - 25.0).abs() < 1e-4);
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("--source") => print!("{}", cuda_source(|| solve_plate(3))),
        Some("--explain") => print!("{}", explain(|| solve_plate(3))),
        _ => check_plate(101),
    }
}

#[test]
fn the_centre_is_a_quarter_as_hot() {
    check_plate(21);
}
