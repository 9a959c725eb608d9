//! The command line.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use gpu_solvers::gmres::{Options, Precision, Preconditioner};

use crate::number;

#[derive(Args)]
#[command(group(ArgGroup::new("system").required(true)), allow_negative_numbers = true)]
pub struct Arguments {
    /// A square matrix in a Matrix Market file, which may be gzipped
    #[arg(value_name = "A.mtx[.gz]", group = "system")]
    pub(super) file: Option<PathBuf>,
    /// A model problem instead: poisson1d:N, poisson2d:N or convection3d:N
    #[arg(long, value_name = "NAME:N", group = "system")]
    pub(super) problem: Option<String>,
    /// The right-hand side: a file, or `ones` [default: the problem's own, or A·1 for a file]
    #[arg(long, value_name = "B.mtx|ones")]
    pub(super) rhs: Option<PathBuf>,
    /// Write the solution here, converged or not
    #[arg(long, value_name = "X.mtx[.gz]")]
    pub(super) out: Option<PathBuf>,
    /// Draw the residual of each iteration here
    #[arg(long, value_name = "F.svg", value_parser = |name: &str| crate::output::plot_path(name, "svg"))]
    pub(super) plot: Option<PathBuf>,
    /// Stop when ‖b − A x‖ ≤ RTOL ‖b‖
    #[arg(long, default_value = "1e-8")]
    pub(super) rtol: f64,
    /// Or when ‖b − A x‖ ≤ ATOL
    #[arg(long, default_value = "0")]
    atol: f64,
    /// The iterations in a cycle [default: 30, and more if progress is slow]
    #[arg(long, value_name = "M", value_parser = number::parse)]
    pub(super) restart: Option<u64>,
    /// Give up after this many iterations
    #[arg(long, value_name = "K", value_parser = number::parse, default_value_t = Options::default().max_iterations as u64)]
    max_iters: u64,
    /// The preconditioner
    #[arg(long, default_value = "auto", ignore_case = true)]
    pub(super) precond: PreconditionerName,
    /// The precision of the cycles
    #[arg(long, default_value = "auto", ignore_case = true)]
    precision: PrecisionName,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum PreconditionerName {
    /// Jacobi; then, while progress is slow, a polynomial and then ILU
    Auto,
    /// The matrix as it is
    None,
    /// Division by the diagonal
    Jacobi,
    /// A polynomial in the matrix, with Jacobi if that is possible
    Polynomial,
    /// An incomplete LU factorisation with pivoting
    Ilu,
}

#[derive(Clone, Copy, ValueEnum)]
enum PrecisionName {
    /// f32 on a large system, for as long as that gains as much as f64; the solution is always in f64
    Auto,
    /// f64 throughout
    F64,
}

impl Arguments {
    /// Whether the matrix must be a `Csr`.
    pub(super) fn needs_entries(&self) -> bool {
        matches!(self.precond, PreconditionerName::Jacobi | PreconditionerName::Ilu)
    }

    pub(super) fn options(&self) -> Options {
        Options {
            rtol: self.rtol,
            atol: self.atol,
            restart: self.restart.map(|restart| restart as usize),
            max_iterations: self.max_iters as usize,
            preconditioner: match self.precond {
                PreconditionerName::Auto => Preconditioner::Auto,
                PreconditionerName::None => Preconditioner::None,
                PreconditionerName::Jacobi => Preconditioner::Jacobi,
                PreconditionerName::Polynomial => Preconditioner::Polynomial,
                PreconditionerName::Ilu => Preconditioner::Ilu,
            },
            precision: match self.precision {
                PrecisionName::Auto => Precision::Auto,
                PrecisionName::F64 => Precision::Full,
            },
        }
    }
}
