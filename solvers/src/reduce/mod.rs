//! Reductions, scans and compaction of a slice or an `Array`. Each can be called from the host, or from a `#[gpu]`
//! function, where it becomes a part of that function's kernel.
//!
//! ```
//! use gpu_solvers::reduce::{self, Below};
//!
//! let x = [0.7, 0.1, 0.9, 0.1, 0.4];
//! assert_eq!(reduce::argmin(&x), Some(1));
//!
//! let mut small = [0.0; 5];
//! let len = reduce::compact(&x, &Below(0.5), &mut small);
//! assert_eq!(small[..len], [0.1, 0.1, 0.4]);
//! ```

mod compaction;
mod extremes;
mod histograms;
mod parts;
mod predicates;
mod scans;
mod sums;

pub use self::compaction::compact;
pub use self::extremes::{argmax, argmin, max, min};
pub use self::histograms::{Between, Binning, Indices, histogram};
pub use self::predicates::{Above, Below, Equal, IsTrue, Predicate, all, any, count};
pub use self::scans::{exclusive_scan, inclusive_scan};
pub use self::sums::{dot, norm, sum};
