//! Restarted GMRES for `A x = b`. Each restart cycle is one launch.

mod cycle;
mod projection;

use gpu_runtime::Array;

pub use self::cycle::LONGEST_RESTART;
use self::cycle::run_cycle;
use crate::operator::Operator;
use crate::reduce::norm;

/// When to restart, and when to stop.
#[derive(Clone, Debug)]
pub struct Options {
    /// Success means `‖b − A x‖ ≤ rtol ‖b‖`, for a residual that is computed from `x` itself.
    pub rtol: f64,
    /// The most iterations in one cycle, from 1 to [`LONGEST_RESTART`]. A cycle keeps one vector for each.
    pub restart: usize,
    /// The most iterations in all.
    pub max_iterations: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { rtol: 1e-8, restart: 30, max_iterations: 200_000 }
    }
}

/// Why the solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The tolerance is met.
    Converged,
    /// [`Options::max_iterations`] were made.
    IterationLimit,
    /// A whole cycle did not reduce the residual, so no later one would.
    Stagnated,
    /// No progress is possible, because the matrix is singular on the vectors that it reaches from the residual.
    Breakdown,
}

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Why it stopped.
    pub status: Status,
    /// Each is one product with the matrix.
    pub iterations: usize,
    /// `‖b − A x‖ / ‖b‖`.
    pub relative_residual: f64,
}

/// Why a solve was not started.
#[derive(Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector has the wrong length.
    #[error("the matrix has {size} rows, but `{name}` has {len} elements")]
    Length {
        /// `b` or `x`.
        name: &'static str,
        /// Its length.
        len: usize,
        /// The matrix's number of rows.
        size: usize,
    },
    /// The restart length is out of range.
    #[error("the restart length is {0}, but must be from 1 to {LONGEST_RESTART}")]
    Restart(usize),
    /// The tolerance is negative or not a number.
    #[error("the tolerance is {0}, but must be a number that is not negative")]
    Tolerance(f64),
    /// The system holds NaN or an infinity.
    #[error("{0} holds NaN or an infinity, or its norm overflows")]
    NotFinite(&'static str),
}

/// Improves `x`, which holds the initial guess. Whatever the status, `x` is then the last cycle's result.
///
/// # Errors
/// If the lengths do not match, an option is out of range, or the system is not finite. `x` is then unchanged.
pub fn solve(a: &impl Operator, b: &Array<f64>, x: &mut Array<f64>, options: &Options) -> Result<Report, Error> {
    let size = a.size();
    check(size, b, x, options)?;
    let b_norm = norm(b);
    if !b_norm.is_finite() {
        return Err(Error::NotFinite("the right-hand side"));
    } else if b_norm == 0.0 {
        *x = Array::zeros(size);
        return Ok(Report { status: Status::Converged, iterations: 0, relative_residual: 0.0 });
    }

    let (restart, target) = (options.restart.min(size), options.rtol * b_norm);
    let (mut basis, mut triangles) = (Array::zeros((restart + 2) * size), Array::zeros(2 * restart * restart));
    let mut projections = Array::zeros(restart + 1 + projection::partial_count(size, restart + 1));
    let mut cycle =
        |residual, steps| run_cycle(a, b, x, &mut basis, &mut triangles, &mut projections, residual, steps, target);
    let (mut residual, mut iterations) = (cycle(0.0, 0).residual, 0);
    if !residual.is_finite() {
        return Err(Error::NotFinite("the matrix or the initial guess"));
    }
    let mut stuck = None;
    let status = loop {
        match stuck {
            _ if residual <= target => break Status::Converged,
            _ if iterations == options.max_iterations => break Status::IterationLimit,
            Some(status) => break status,
            None => {}
        }
        let outcome = cycle(residual, restart.min(options.max_iterations - iterations));
        if outcome.residual >= residual || !outcome.residual.is_finite() {
            stuck = Some(if outcome.is_singular { Status::Breakdown } else { Status::Stagnated });
        }
        (residual, iterations) = (outcome.residual, iterations + outcome.iterations);
    };
    Ok(Report { status, iterations, relative_residual: residual / b_norm })
}

fn check(size: usize, b: &Array<f64>, x: &Array<f64>, options: &Options) -> Result<(), Error> {
    if let Some((name, len)) = [("b", b.len()), ("x", x.len())].into_iter().find(|&(_, len)| len != size) {
        Err(Error::Length { name, len, size })
    } else if !(1..=LONGEST_RESTART).contains(&options.restart) {
        Err(Error::Restart(options.restart))
    } else if options.rtol.is_nan() || options.rtol < 0.0 {
        Err(Error::Tolerance(options.rtol))
    } else {
        Ok(())
    }
}
