//! What a caller asks for.

use super::Error;

/// When to stop, and what the solver may not choose for itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Success means `‖b − A x‖ ≤ max(rtol ‖b‖, atol)`, for a residual that is computed from `x` itself.
    pub rtol: f64,
    /// See `rtol`.
    pub atol: f64,
    /// The most iterations in one cycle, which keeps a vector for each. `None` is 30, and more if progress is slow.
    pub restart: Option<usize>,
    /// The most iterations in all.
    pub max_iterations: usize,
    /// It is applied on the right, so it does not change what the residual means.
    pub preconditioner: Preconditioner,
    /// Of the cycles. The solution and its residual are always in the system's own precision.
    pub precision: Precision,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            rtol: 1e-8,
            atol: 0.0,
            restart: None,
            max_iterations: 200_000,
            preconditioner: Preconditioner::Auto,
            precision: Precision::Auto,
        }
    }
}

impl Options {
    /// The textbook's GMRES(`restart`): no preconditioner, one precision, and nothing chosen by the solver.
    pub fn plain(restart: usize) -> Options {
        let (preconditioner, precision) = (Preconditioner::None, Precision::Full);
        Options { restart: Some(restart), preconditioner, precision, ..Options::default() }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match [("rtol", self.rtol), ("atol", self.atol)]
            .into_iter()
            .find(|(_, value)| !(0.0..=f64::MAX).contains(value))
        {
            Some((name, value)) => Err(Error::Tolerance { name, value }),
            None if self.restart == Some(0) => Err(Error::ZeroRestart),
            None => Ok(()),
        }
    }
}

/// A preconditioner that the solver makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preconditioner {
    /// Jacobi, unless the diagonal has a zero or is uniform. Then, for as long as progress is slow, a polynomial and then ILU.
    Auto,
    /// The matrix is used as it is.
    None,
    /// [`Jacobi`](crate::Jacobi).
    Jacobi,
    /// A polynomial in the matrix, with Jacobi as for `Auto`. Its degree is 7, and up to 31 if progress is slow.
    Polynomial,
    /// [`Ilu`](crate::Ilu). Its fill is 3, and up to 30 if progress is slow.
    Ilu,
}

/// The precision of the cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `Mixed` if the system is large enough to gain by it.
    Auto,
    /// Single precision until a cycle gains less than it expected, and then `Full`. With ILU, or an operator that is not
    /// a [`Csr`](crate::Csr), it is `Full` at once.
    Mixed,
    /// That of the system.
    Full,
}
