//! The sieve against known counts, and against a test of each number.

use std::convert::Infallible;
use std::iter::successors;
use std::ops::RangeInclusive;

use gpu_runtime::testing::{gpu_is_usable, on_each_backend};
use gpu_runtime::{Backend, with_backend};
use gpu_solvers::primes::{count, count_in_parts, count_twins, list, try_for_each};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The numbers that one segment of each class covers.
const SEGMENT: u64 = 210 * 32 * 56 * 1024;

/// Miller and Rabin's test, with bases that no composite under 2^64 passes.
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(n)) as u64;
    let twos = (n - 1).trailing_zeros();
    BASES.iter().all(|&base| {
        let power =
            (twos..64).rev().fold(1, |x, bit| times(times(x, x), if (n - 1) >> bit & 1 == 1 { base } else { 1 }));
        power == 1 || successors(Some(power), |&x| Some(times(x, x))).take(twos as usize).any(|x| x == n - 1)
    })
}

#[track_caller]
fn check(range: RangeInclusive<u64>) {
    let (expected, mut listed): (Vec<_>, _) = (range.clone().filter(|&n| is_prime(n)).collect(), Vec::new());
    let Ok(()) = try_for_each(range.clone(), |prime| {
        listed.push(prime);
        Ok::<(), Infallible>(())
    });
    assert_eq!(list(range.clone()).to_vec(), expected);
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
    fn random_ranges(magnitude in 1..44_u32, offset: u64, length_bits in 0..15_u32, len: u64) {
        let start = offset % (1 << magnitude);
        check(start..=start + len % (1 << length_bits));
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
            assert_eq!(count(billion * billion..=billion * (billion + 10)), 241_272_176);
            assert_eq!(count(u64::MAX - 999_999..=u64::MAX), 22_475);
            check(u64::MAX - 100_000..=u64::MAX);
            let parts = count_in_parts(0..=u64::from(u32::MAX) * 100).collect::<Vec<_>>();
            assert!(parts.len() > 1 && parts[0].count == count(0..=parts[0].last));
            let listed = list(0..=5 * billion);
            assert!(listed.len() == 234_954_223 && listed.is_sorted_by(|a, b| a < b));
        });
    }
}
