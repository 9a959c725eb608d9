//! Annotated functions that must give on every back end what they give as plain Rust.

mod array;
mod atomics;
mod batches;
mod complex;
mod control;
mod faults;
mod held;
mod iterators;
mod language;
mod large;
mod loops;
mod neighbours;
mod numbers;
mod origins;
mod programs;
mod reductions;
mod regions;
mod shapes;
mod snapshots;
mod streaming;
mod teams;
mod transfers;
mod traps;
mod types;

/// Around the sizes of a warp, a block and a grid, on the shim and on a GPU.
const SIZES: [usize; 12] = [0, 1, 2, 31, 32, 33, 64, 65, 511, 513, 1025, 4099];

/// Small whole numbers, so that sums of floats are exact in any order.
fn noise<T: From<u8>>(len: usize) -> Vec<T> {
    (0..len as u64).map(|index| T::from((index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57) as u8)).collect()
}
