//! Operators that are close to a matrix's inverse, and are applied on the device.

mod ilu;
mod jacobi;
pub(crate) mod polynomial;

pub use self::ilu::Ilu;
pub use self::jacobi::{Jacobi, ZeroDiagonal};
