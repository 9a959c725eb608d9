//! Whole programs, written as they would be with no GPU in mind.

mod combinatorial;
mod grids;
mod linear_algebra;
mod simulation;
mod statistics;

/// Repeatable numbers from 0 to 1.
fn uniform(len: usize, seed: u64) -> Vec<f64> {
    let states = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407))
    });
    states.skip(2).take(len).map(|state| (state >> 11) as f64 / (1_u64 << 53) as f64).collect()
}

/// Equal to within rounding, for results that depend on the order of a sum or the last bits of `exp`.
#[derive(Debug)]
struct About(Vec<f64>);

impl PartialEq for About {
    fn eq(&self, other: &About) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| (a - b).abs() <= 1e-9 * (1.0 + b.abs()))
    }
}
