//! GMRES, its operators and its preconditioners, on every back end.

mod choices;
mod control;
mod known_answers;
mod operators;
mod preconditioners;

use gpu_runtime::testing::gpu_is_usable;
use gpu_runtime::{Backend, with_backend};
use gpu_solvers::gmres::{Options, Report, solve};
use gpu_solvers::{Csr, Operator, Scalar};

const T: &[&[f64]] = &[&[2.0, 1.0], &[0.0, 3.0]];

fn matrix(rows: &[&[f64]]) -> Csr {
    let entries =
        (0..).zip(rows).flat_map(|(row, values)| (0..).zip(*values).map(move |(column, &value)| (row, column, value)));
    Csr::from_entries(rows.len(), &entries.filter(|entry| entry.2 != 0.0).collect::<Vec<_>>()).unwrap()
}

fn from_zero<S: Scalar>(a: &impl Operator<S>, b: &[S], options: &Options) -> (Report, Vec<S>) {
    let mut x = vec![S::ZERO; b.len()];
    (solve(a, b, &mut x, options).unwrap(), x)
}

/// Row by row, with no code of the solver's.
fn product<S: Scalar>(a: &Csr<S>, x: &[S]) -> Vec<S> {
    let row_sum = |(columns, values): (&[u32], &[S])| {
        columns.iter().zip(values).fold(S::ZERO, |sum, (&column, &value)| sum + value * x[column as usize])
    };
    (0..a.size()).map(|row| row_sum(a.row(row))).collect()
}

fn relative_residual<S: Scalar>(a: &Csr<S>, b: &[S], x: &[S]) -> f64 {
    let squares: f64 = product(a, x).into_iter().zip(b).map(|(found, &b)| (found - b).modulus_squared()).sum();
    (squares / b.iter().map(|b| b.modulus_squared()).sum::<f64>()).sqrt()
}

/// Numbers from 0 to 1.
fn random(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// For work that would take the shim minutes.
fn on_cpu_and_gpu(mut test: impl FnMut()) {
    for backend in [Backend::Cpu].into_iter().chain(gpu_is_usable().then_some(Backend::Gpu)) {
        println!("back end: {backend}");
        with_backend(backend, &mut test);
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let agree =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance * expected.abs());
    assert!(agree && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
