//! Solves u″ = f on (0, π) as a dense system. A whole cycle of GMRES is one kernel, so its small matrix has one home.

use std::f64::consts::PI;

use gpu_runtime::Array;
use gpu_solvers::Dense;
use gpu_solvers::gmres::{self, Options, Status};

fn main() {
    let n = 100_usize;
    let h = PI / (n + 1) as f64;
    let points = || (1..=n).map(|i| i as f64 * h);
    let entry = |k: usize| [-2.0, 1.0].get((k / n).abs_diff(k % n)).unwrap_or(&0.0) / (h * h);
    let a = Dense::new(n, (0..n * n).map(entry).collect()).expect("it is square");
    let f: Array<f64> = points().map(|x| 2.0 * x.cos() - x * x.sin()).collect();

    let mut u = Array::zeros(n);
    let report = gmres::solve(&a, &f, &mut u, &Options::default()).expect("the sizes match");

    let error = points().zip(u.iter()).map(|(x, u)| (u - x * x.sin()).abs()).fold(0.0, f64::max);
    println!("{} iterations; the largest error against x sin x is {error:.3e}", report.iterations);
    assert!(report.status == Status::Converged && (error - 1.739e-4).abs() < 1e-7);
}

#[test]
fn it_checks_its_answer() {
    main();
}
