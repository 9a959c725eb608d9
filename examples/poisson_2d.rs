//! Solves ∇²u = f on (0, π)² with no stored matrix. No dot product goes through the host.

use gpu_runtime::Array;
use gpu_solvers::gmres::{self, Options};
use gpu_solvers::problems::{Problem, poisson2d};

fn main() {
    let Problem { matrix, rhs, exact } = poisson2d(100).expect("it is small");

    let mut u = Array::zeros(rhs.len());
    let report = gmres::solve(&matrix, &rhs, &mut u, &Options::plain(30)).expect("the sizes match");

    let error = exact.iter().flatten().zip(u.iter()).map(|(exact, u)| (u - exact).abs()).fold(0.0, f64::max);
    println!("{} iterations; the largest error against x y sin x sin y is {error:.3e}", report.iterations);
    assert!(report.iterations.abs_diff(1316) <= 2 && (error - 3.351e-4).abs() < 1e-7);
}

#[test]
fn it_checks_its_answer() {
    main();
}
