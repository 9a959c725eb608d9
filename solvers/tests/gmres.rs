//! GMRES on systems whose answers are known, on every back end.

use gpu_runtime::testing::on_each_backend;
use gpu_runtime::{Array, Backend, with_backend};
use gpu_solvers::gmres::{Error, Options, Report, Status, solve};
use gpu_solvers::problems::{self, Problem};
use gpu_solvers::{Csr, MatrixError, Operator};

const T: &[&[f64]] = &[&[2.0, 1.0], &[0.0, 3.0]];

fn matrix(rows: &[&[f64]]) -> Csr {
    let entries =
        (0..).zip(rows).flat_map(|(row, values)| (0..).zip(*values).map(move |(column, &value)| (row, column, value)));
    Csr::from_entries(rows.len(), entries.filter(|entry| entry.2 != 0.0).collect()).unwrap()
}

fn solved(rows: &[&[f64]], b: &[f64], guess: &[f64], options: Options) -> (Report, Vec<f64>) {
    let mut x = Array::from(guess);
    (solve(&matrix(rows), &b.into(), &mut x, &options).unwrap(), x.to_vec())
}

fn from_zero(rows: &[&[f64]], b: &[f64], options: Options) -> (Report, Vec<f64>) {
    solved(rows, b, &vec![0.0; b.len()], options)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let agree =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance * expected.abs());
    assert!(agree, "{found:?} is not {expected:?}");
}

#[test]
fn a_solution_that_is_there_takes_no_iterations() {
    on_each_backend(|_| {
        let (report, x) = solved(T, &[0.0, 0.0], &[5.0, 5.0], Options::default());
        assert_eq!((report.status, report.iterations, x), (Status::Converged, 0, vec![0.0, 0.0]));
        let (report, x) = solved(T, &[4.0, 6.0], &[1.0, 2.0], Options { rtol: 0.0, ..Options::default() });
        assert_eq!((report.status, report.iterations, x), (Status::Converged, 0, vec![1.0, 2.0]));
    });
}

#[test]
fn small_systems_at_any_scale() {
    on_each_backend(|_| {
        for scale in [1.0, 1e-170, 1e170] {
            let (report, x) = from_zero(T, &[4.0 * scale, 6.0 * scale], Options::default());
            assert_eq!((report.status, report.iterations), (Status::Converged, 2));
            assert_close(&x, &[scale, 2.0 * scale], 1e-14);
            let (_, x) = from_zero(&[&[2.0 * scale, scale], &[0.0, 3.0 * scale]], &[4.0, 6.0], Options::default());
            assert_close(&x, &[1.0 / scale, 2.0 / scale], 1e-14);
        }
        let (report, x) =
            from_zero(&[&[2.0, 0.0, 0.0], &[0.0, 2.0, 0.0], &[0.0, 0.0, 2.0]], &[2.0, 4.0, 6.0], Options::default());
        assert_eq!(report.iterations, 1);
        assert_close(&x, &[1.0, 2.0, 3.0], 1e-14);
        assert_close(&from_zero(&[&[0.0, 1.0], &[1.0, 0.0]], &[1.0, 2.0], Options::default()).1, &[2.0, 1.0], 1e-14);
    });
}

#[test]
fn singular_systems_leave_a_finite_solution() {
    on_each_backend(|_| {
        let (report, x) = from_zero(&[&[1.0, 0.0], &[0.0, 0.0]], &[1.0, 1.0], Options::default());
        assert!(report.status != Status::Converged && x.iter().all(|x| x.is_finite()));
        assert_close(&[report.relative_residual], &[0.5_f64.sqrt()], 1e-9);
        let (report, x) = from_zero(&[&[0.0, 1.0], &[0.0, 0.0]], &[1.0, 0.0], Options::default());
        assert_eq!((report.status, x), (Status::Breakdown, vec![0.0, 0.0]));
    });
}

#[test]
fn a_short_restart_stagnates_on_a_cyclic_shift() {
    let shift: &[&[f64]] =
        &[&[0.0, 0.0, 0.0, 1.0], &[1.0, 0.0, 0.0, 0.0], &[0.0, 1.0, 0.0, 0.0], &[0.0, 0.0, 1.0, 0.0]];
    on_each_backend(|_| {
        let status =
            |restart| from_zero(shift, &[1.0, 0.0, 0.0, 0.0], Options { restart, ..Options::default() }).0.status;
        assert_eq!([status(3), status(4)], [Status::Stagnated, Status::Converged]);
    });
}

#[test]
fn the_iteration_limit_can_end_a_cycle() {
    let diagonal: &[&[f64]] =
        &[&[1.0, 0.0, 0.0, 0.0], &[0.0, 2.0, 0.0, 0.0], &[0.0, 0.0, 3.0, 0.0], &[0.0, 0.0, 0.0, 4.0]];
    on_each_backend(|_| {
        let (report, _) =
            from_zero(diagonal, &[1.0; 4], Options { restart: 2, max_iterations: 3, ..Options::default() });
        assert_eq!((report.status, report.iterations), (Status::IterationLimit, 3));
        assert_close(&[report.relative_residual], &[0.0930175], 1e-6);
    });
}

#[test]
fn a_tolerance_below_rounding_is_not_claimed() {
    let hilbert: Vec<Vec<f64>> =
        (1..=8).map(|row| (0..8).map(|column| 1.0 / f64::from(row + column)).collect()).collect();
    on_each_backend(|_| {
        let (report, x) = from_zero(
            &hilbert.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            &[1.0; 8],
            Options { rtol: 1e-20, ..Options::default() },
        );
        assert!(report.status != Status::Converged && x.iter().all(|x| x.is_finite()));
    });
}

#[test]
fn bad_arguments_are_errors() {
    let attempt =
        |rows, b: &[f64], options| solve(&matrix(rows), &b.into(), &mut Array::zeros(2), &options).unwrap_err();
    on_each_backend(|_| {
        assert_eq!(attempt(T, &[f64::NAN, 1.0], Options::default()), Error::NotFinite("the right-hand side"));
        assert!(matches!(
            attempt(&[&[f64::INFINITY, 0.0], &[0.0, 1.0]], &[1.0, 1.0], Options::default()),
            Error::NotFinite(_)
        ));
    });
    assert_eq!(attempt(T, &[1.0], Options::default()), Error::Length { name: "b", len: 1, size: 2 });
    assert_eq!(attempt(T, &[1.0, 1.0], Options { restart: 0, ..Options::default() }), Error::Restart(0));
    assert_eq!(attempt(T, &[1.0, 1.0], Options { rtol: -1.0, ..Options::default() }), Error::Tolerance(-1.0));
    assert_eq!(
        Csr::from_entries(2, vec![(0, 2, 1.0)]).unwrap_err(),
        MatrixError::OutOfRange { row: 0, column: 2, size: 2 }
    );
}

/// The iterations, and the largest error against the differential equation's solution.
fn solve_problem(problem: &Problem<impl Operator>, options: Options) -> (usize, f64) {
    let mut x = Array::zeros(problem.rhs.len());
    let report = solve(&problem.matrix, &problem.rhs, &mut x, &options).unwrap();
    assert_eq!(report.status, Status::Converged);
    (report.iterations, x.iter().zip(problem.exact.as_ref().unwrap()).map(|(x, u)| (x - u).abs()).fold(0.0, f64::max))
}

#[test]
fn the_dense_poisson_problem_with_a_long_cycle() {
    let problem = problems::poisson1d(100).unwrap();
    on_each_backend(|_| {
        let (iterations, error) = solve_problem(&problem, Options { restart: 100, ..Options::default() });
        assert!(iterations <= 100);
        assert_close(&[error], &[1.739e-4], 1e-3);
    });
}

#[test]
fn the_sparse_poisson_problem_over_several_cycles() {
    let problem = problems::poisson2d(16).unwrap();
    let options = Options { restart: 10, rtol: 1e-5, ..Options::default() };
    let (expected_iterations, expected_error) =
        with_backend(Backend::Serial, || solve_problem(&problem, options.clone()));
    assert!(expected_iterations > 30);
    on_each_backend(|_| {
        let (iterations, error) = solve_problem(&problem, options.clone());
        assert_eq!(iterations, expected_iterations);
        assert_close(&[error], &[expected_error], 1e-8);
    });
}
