//! Inputs that are made, and outputs that are checked, where they are used. `peers.py` makes the same.

use gpu_runtime::{Array, Zeroable, gpu};

/// An element of a benchmark's data.
#[gpu]
pub trait Sample: Zeroable {
    /// How far apart, relative to their size, two ways of rounding may leave a result.
    const TOLERANCE: f64;

    /// From 32 random bits. Floats are between 0 and 1.
    fn from_hash(hash: u64) -> Self;

    fn number(self) -> f64;
}

macro_rules! samples {
    ($($ty:ident, $tolerance:literal, $range:literal;)*) => {$(
        #[gpu]
        #[allow(clippy::unnecessary_cast)]
        impl Sample for $ty {
            const TOLERANCE: f64 = $tolerance;

            fn from_hash(hash: u64) -> Self {
                (hash as f64 * ($range / 4294967296.0)) as $ty
            }

            fn number(self) -> f64 {
                self as f64
            }
        }
    )*};
}

samples! { f64, 1e-11, 1.0; f32, 1e-4, 1.0; u8, 0.0, 256.0; i32, 0.0, 256.0; u32, 0.0, 4294967296.0; }

#[gpu]
pub fn hash(key: u64) -> u64 {
    let mixed = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
}

pub fn random<T: Sample>(len: usize, seed: u64) -> Array<T> {
    #[gpu]
    fn fill<T: Sample>(x: &mut [T], seed: u64) {
        #[parallel]
        for i in 0..x.len() {
            x[i] = T::from_hash(hash((seed << 40) + i as u64));
        }
    }
    let mut x = Array::zeros(len);
    fill(&mut x, seed);
    x
}

/// Random indices into something as long.
pub fn indices(len: usize) -> Array<u32> {
    #[gpu]
    fn wrap(x: &mut [u32]) {
        #[parallel]
        for i in 0..x.len() {
            x[i] %= x.len() as u32;
        }
    }
    let mut x = random(len, 0);
    wrap(&mut x);
    x
}

/// A sum that depends on where each element is.
#[gpu]
pub fn checksum<T: Sample>(x: &[T]) -> f64 {
    let mut total = 0.0;
    #[parallel]
    for i in 0..x.len() {
        total += x[i].number() * (i % 7 + 1) as f64;
    }
    total
}

#[gpu]
pub fn count_differences<T: Sample>(x: &[T], y: &[T]) -> usize {
    let mut differences = 0;
    #[parallel]
    for i in 0..x.len() {
        let (a, b) = (x[i].number(), y[i].number());
        let is_close = (a - b).abs() <= T::TOLERANCE * a.abs().max(1.0);
        differences += usize::from(!is_close);
    }
    differences
}
