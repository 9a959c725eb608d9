//! Sums a `Vec` of any size, and smooths a tenth of it. Nothing here knows how much memory the GPU has.
//!
//! ```sh
//! GPU_LOOPS_MEMORY=8GB cargo run --release --example larger_than_the_gpu -- 50   # gigabytes
//! ```

use std::time::Instant;

use gpu_runtime::{Backend, gpu, time_compiling, with_backend};
use rayon::prelude::*;

#[gpu]
fn total(x: &[u32]) -> u64 {
    let mut total = 0;
    #[parallel]
    for &value in x {
        total += u64::from(value);
    }
    total
}

#[gpu]
fn smooth(x: &[u32], y: &mut [u32]) {
    #[parallel]
    for i in 0..y.len() {
        y[i] = (x[i] + 2 * x[i + 1] + x[i + 2]) / 4;
    }
}

fn timed<R>(name: &str, bytes: usize, work: impl FnOnce() -> R) -> R {
    let (start, compiling) = (Instant::now(), time_compiling());
    let result = work();
    let seconds = (start.elapsed() - (time_compiling() - compiling)).as_secs_f64();
    println!("{name}: {:.1} GB in {seconds:.2} s, {:.1} GB/s", bytes as f64 / 1e9, bytes as f64 / 1e9 / seconds);
    result
}

fn run(gigabytes: f64) {
    const PERIOD: usize = 1_000_003;
    let len = (gigabytes * 1e9) as usize / size_of::<u32>();
    let x: Vec<_> = (0..len).into_par_iter().map(|i| (i % PERIOD) as u32).collect();
    // Setting up the GPU is not a part of the time.
    gpu_runtime::current_backend().expect("the settings are valid");

    let below = |end: usize| (end * end.saturating_sub(1) / 2) as u64;
    let sum = timed("sum", size_of_val(&x[..]), || total(&x));
    assert_eq!(sum, (len / PERIOD) as u64 * below(PERIOD) + below(len % PERIOD));

    let [mut y, mut expected] = [(); 2].map(|()| (0..len / 10).into_par_iter().map(|_| 1).collect::<Vec<_>>());
    timed("stencil, up and down", 2 * size_of_val(&y[..]), || smooth(&x, &mut y));
    with_backend(Backend::Serial, || smooth(&x, &mut expected));
    assert!(y == expected);
}

fn main() {
    run(std::env::args().nth(1).map_or(1.0, |size| size.parse().expect("the size is a number of gigabytes")));
}

#[test]
fn it_checks_its_answers() {
    run(0.01);
}
