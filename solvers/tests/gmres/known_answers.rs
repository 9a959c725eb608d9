//! Systems whose answers are known.

use gpu_runtime::testing::on_each_backend;
use gpu_solvers::gmres::{Error, Options, Preconditioner, Status, solve};
use gpu_solvers::problems::{self, Problem};
use gpu_solvers::{Complex, Csr, Operator, Stencil, ZeroDiagonal};

use crate::{T, assert_close, from_zero, matrix, on_cpu_and_gpu, product, relative_residual};

fn plain() -> Options {
    Options::plain(30)
}

/// For what must hold whatever the solver chooses.
fn plain_and_default(mut test: impl FnMut(&Options)) {
    on_each_backend(|_| [plain(), Options::default()].iter().for_each(&mut test));
}

#[test]
fn a_solution_that_is_there_takes_no_iterations() {
    plain_and_default(|options| {
        let mut x = [5.0, 5.0];
        let report = solve(&matrix(T), &[0.0, 0.0], &mut x, options).unwrap();
        assert_eq!((report.status, report.iterations, x), (Status::Converged, 0, [0.0, 0.0]));
        for rtol in [1e-8, 0.0] {
            x = [1.0, 2.0];
            let report = solve(&matrix(T), &[4.0, 6.0], &mut x, &Options { rtol, ..options.clone() }).unwrap();
            assert_eq!((report.status, report.iterations, x), (Status::Converged, 0, [1.0, 2.0]));
        }
    });
}

#[test]
fn small_systems_at_any_scale() {
    plain_and_default(|options| {
        for scale in [1.0, 1e-170, 1e170] {
            let (report, x) = from_zero(&matrix(T), &[4.0 * scale, 6.0 * scale], options);
            assert_eq!((report.status, report.iterations), (Status::Converged, 2));
            assert_close(&x, &[scale, 2.0 * scale], 1e-14);
            let (_, x) = from_zero(&matrix(&[&[2.0 * scale, scale], &[0.0, 3.0 * scale]]), &[4.0, 6.0], options);
            assert_close(&x, &[1.0 / scale, 2.0 / scale], 1e-14);
        }
        let twice = matrix(&[&[2.0, 0.0, 0.0], &[0.0, 2.0, 0.0], &[0.0, 0.0, 2.0]]);
        let (report, x) = from_zero(&twice, &[2.0, 4.0, 6.0], options);
        assert_eq!(report.iterations, 1);
        assert_close(&x, &[1.0, 2.0, 3.0], 1e-14);
    });
}

#[test]
fn a_zero_diagonal_is_solved_but_refused_by_jacobi() {
    let (exchange, jacobi) = (matrix(&[&[0.0, 1.0], &[1.0, 0.0]]), Preconditioner::Jacobi);
    plain_and_default(|options| {
        assert_close(&from_zero(&exchange, &[1.0, 2.0], options).1, &[2.0, 1.0], 1e-14);
        let refusal = |a| solve(a, &[1.0, 2.0], &mut [0.0; 2], &Options { preconditioner: jacobi, ..options.clone() });
        assert_eq!(refusal(&exchange), Err(Error::ZeroDiagonal(ZeroDiagonal { row: 0 })));
        assert!(refusal(&matrix(&[&[1.0, 1.0], &[1.0, 0.0]])).unwrap_err().to_string().contains("zero in row 2 "));
    });
}

#[test]
fn singular_systems_leave_a_finite_solution() {
    plain_and_default(|options| {
        let (report, x) = from_zero(&matrix(&[&[1.0, 0.0], &[0.0, 0.0]]), &[1.0, 1.0], options);
        assert!(report.status != Status::Converged && x.iter().all(|x| x.abs() < 1e6), "{report:?} {x:?}");
        assert_close(&[report.relative_residual], &[0.5_f64.sqrt()], 1e-9);
        let (report, x) = from_zero(&matrix(&[&[0.0, 0.0], &[0.0, 0.0]]), &[1.0, 1.0], options);
        assert_eq!((report.status, x), (Status::Breakdown, vec![0.0, 0.0]));
    });
    on_each_backend(|_| {
        let (report, x) = from_zero(&matrix(&[&[0.0, 1.0], &[0.0, 0.0]]), &[1.0, 0.0], &plain());
        assert_eq!((report.status, x), (Status::Breakdown, vec![0.0, 0.0]));
    });
}

#[test]
fn a_short_restart_stagnates_on_a_cyclic_shift() {
    let shift = matrix(&[&[0.0, 0.0, 0.0, 1.0], &[1.0, 0.0, 0.0, 0.0], &[0.0, 1.0, 0.0, 0.0], &[0.0, 0.0, 1.0, 0.0]]);
    on_each_backend(|_| {
        let status = |restart| from_zero(&shift, &[1.0, 0.0, 0.0, 0.0], &Options::plain(restart)).0.status;
        assert_eq!(
            [status(3), status(4), status(usize::MAX)],
            [Status::Stagnated, Status::Converged, Status::Converged]
        );
    });
}

#[test]
fn the_iteration_limit_can_end_a_cycle() {
    let diagonal = Csr::from_entries(4, &[0, 1, 2, 3].map(|k| (k, k, f64::from(k + 1)))).unwrap();
    on_each_backend(|_| {
        let (report, _) = from_zero(&diagonal, &[1.0; 4], &Options { max_iterations: 3, ..Options::plain(2) });
        assert_eq!((report.status, report.iterations), (Status::IterationLimit, 3));
        assert_close(&[report.relative_residual], &[0.0930175], 1e-6);
    });
}

#[test]
fn a_tolerance_below_rounding_is_not_claimed() {
    let entries: Vec<_> = (0..64).map(|k| (k / 8, k % 8, 1.0 / f64::from(k / 8 + k % 8 + 1))).collect();
    let hilbert = Csr::from_entries(8, &entries).unwrap();
    plain_and_default(|options| {
        let (report, x) = from_zero(&hilbert, &[1.0; 8], &Options { rtol: 1e-20, ..options.clone() });
        assert!(report.status != Status::Converged && relative_residual(&hilbert, &[1.0; 8], &x) < 1e-9);
    });
}

/// With one round of classical Gram-Schmidt the basis is no longer orthogonal by then, and one cycle is not enough.
#[test]
fn the_basis_stays_orthogonal_on_an_ill_conditioned_system() {
    let n = 60;
    let graded: Vec<_> = (0..n).map(|k| (k, k, 1e-10_f64.powf(f64::from(k) / f64::from(n - 1)))).collect();
    let a = Csr::from_entries(60, &graded).unwrap();
    let b = product(&a, &[1.0; 60]);
    on_each_backend(|_| {
        let (report, x) = from_zero(&a, &b, &Options { rtol: 1e-14, max_iterations: 60, ..Options::plain(60) });
        assert!(report.status == Status::Converged && relative_residual(&a, &b, &x) < 1e-14, "{report:?}");
    });
}

/// The iterations, and the largest error against the differential equation's solution.
fn solve_problem(problem: &Problem<impl Operator>, options: &Options) -> (usize, f64) {
    let (report, x) = from_zero(&problem.matrix, &problem.rhs, options);
    assert_eq!(report.status, Status::Converged);
    (report.iterations, x.iter().zip(problem.exact.as_ref().unwrap()).map(|(x, u)| (x - u).abs()).fold(0.0, f64::max))
}

#[test]
fn the_poisson_problem_on_a_line() {
    let dense = problems::poisson1d(100).unwrap().to_dense().unwrap();
    on_each_backend(|_| assert_close(&[solve_problem(&dense, &Options::default()).1], &[1.739e-4], 1e-3));
    on_cpu_and_gpu(|| {
        let (iterations, error) = solve_problem(&dense, &Options::plain(100));
        assert!(iterations <= 100);
        assert_close(&[error], &[1.739e-4], 1e-3);
        // A residual of 1e-8 leaves room for an error of 2e-8, which would show in the third digit.
        let options = Options { rtol: 1e-10, ..Options::default() };
        assert_close(&[solve_problem(&problems::poisson1d(1024).unwrap(), &options).1], &[1.689e-6], 1e-3);
    });
}

#[test]
fn the_poisson_problem_on_a_square() {
    let problem = problems::poisson2d(100).unwrap().to_csr().unwrap();
    on_cpu_and_gpu(|| {
        assert_eq!(solve_problem(&problem, &Options { rtol: 1e-4, ..plain() }).0, 628);
        let (iterations, error) = solve_problem(&problem, &plain());
        assert!(iterations.abs_diff(1316) <= 2, "{iterations}");
        assert_close(&[error, solve_problem(&problem, &Options::default()).1], &[3.351e-4; 2], 1e-3);
    });
}

#[test]
fn complex_and_single_precision_systems() {
    let weights = [Complex::new(-1.0, 0.3), Complex::new(3.0, 1.5), Complex::new(-0.7, -0.2)];
    let waves = Stencil::new(6, 2, weights).unwrap().to_csr().unwrap();
    let expected: Vec<_> = (0..36).map(|k| Complex::cis(f64::from(k))).collect();
    let single = Stencil::new(6, 2, [-1.2_f32, 4.5, -0.8]).unwrap().to_csr().unwrap();
    on_each_backend(|_| {
        let (report, x) = from_zero(&waves, &product(&waves, &expected), &Options::plain(36));
        assert!(report.stages[0].iterations <= 36, "{report:?}");
        assert!(x.iter().zip(&expected).all(|(found, expected)| (found - expected).norm() < 1e-6));
    });
    on_cpu_and_gpu(|| {
        for preconditioner in [Preconditioner::Jacobi, Preconditioner::Polynomial, Preconditioner::Ilu] {
            let (_, x) = from_zero(&waves, &expected, &Options { preconditioner, ..Options::plain(5) });
            assert!(relative_residual(&waves, &expected, &x) <= 1e-8);
        }
        let (report, x) = from_zero(&single, &[1.0; 36], &Options { rtol: 1e-5, ..Options::default() });
        assert!(report.status == Status::Converged && relative_residual(&single, &[1.0; 36], &x) < 1.1e-5);
        assert_ne!(
            from_zero(&single, &[1.0; 36], &Options { rtol: 1e-10, ..Options::default() }).0.status,
            Status::Converged
        );
    });
}
