//! The sieve against known counts, and against trial division.

use std::convert::Infallible;
use std::ops::RangeInclusive;

use gpu_runtime::testing::{gpu_is_usable, on_each_backend};
use gpu_runtime::{Backend, with_backend};
use gpu_solvers::primes::{count, count_twins, try_for_each};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The numbers that one segment of each class covers.
const SEGMENT: u64 = 210 * 32 * 56 * 1024;

fn is_prime(n: u64) -> bool {
    n >= 2 && (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor))
}

#[track_caller]
fn check(range: RangeInclusive<u64>) {
    let (expected, mut listed): (Vec<_>, _) = (range.clone().filter(|&n| is_prime(n)).collect(), Vec::new());
    let Ok(()) = try_for_each(range.clone(), |prime| {
        listed.push(prime);
        Ok::<(), Infallible>(())
    });
    let twins = expected.windows(2).filter(|pair| pair[1] - pair[0] == 2).count();
    assert_eq!(
        (listed, count(range.clone()), count_twins(range)),
        (expected.clone(), expected.len() as u64, twins as u64)
    );
}

#[test]
#[expect(clippy::reversed_empty_ranges)]
fn small_and_awkward_ranges() {
    on_each_backend(|_| {
        for range in [
            0..=0,
            0..=2,
            5..=3,
            3..=7,
            59..=61,
            0..=5300,
            8209 * 8209 - 9..=8209 * 8209,
            (1 << 32) - 99..=(1 << 32) + 99,
        ] {
            check(range);
        }
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_ranges(magnitude in 1..34_u32, offset: u64, len in 0..700_u64) {
        let start = offset % (1 << magnitude);
        check(start..=start + len);
    }
}

#[test]
fn known_counts() {
    let counts = [4, 25, 168, 1229, 9592, 78498, 664_579, 5_761_455];
    assert_eq!((1..=8).map(|exponent| count(0..=10_u64.pow(exponent))).collect::<Vec<_>>(), counts);
}

#[test]
fn counts_add_up_across_the_end_of_a_segment() {
    let (start, middle, stop) = (1000, SEGMENT / 2, SEGMENT + 100_000);
    assert_eq!(count(start..=stop), count(start..=middle) + count(middle + 1..=stop));
}

#[test]
fn known_counts_of_billions() {
    if gpu_is_usable() {
        with_backend(Backend::Gpu, || {
            let (trillion, billion) = (10_u64.pow(12), 10_u64.pow(9));
            assert_eq!([count(0..=1 << 32), count(0..=10 * billion)], [203_280_221, 455_052_511]);
            assert_eq!(count_twins(0..=billion), 3_424_506);
            assert_eq!(
                [count(trillion..=trillion + billion), count_twins(trillion..=trillion + billion)],
                [36_190_991, 1_730_012]
            );
        });
    }
}
