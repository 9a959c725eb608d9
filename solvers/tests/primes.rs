//! The sieve against known counts, and against a test of each number.

use std::convert::Infallible;
use std::iter::successors;
use std::ops::RangeInclusive;
use std::process::Command;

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

/// Random ranges at every magnitude, and ranges that start or end beside something awkward.
fn ranges_for_primesieve() -> Vec<RangeInclusive<u64>> {
    let mut state = 1_u64;
    let mut random = |bits: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state ^ state >> 32) >> (64 - bits)
    };
    let primes = [59, 61, 8219, 65_521, 65_537, 1_835_003, 1_835_017, 7_340_033, 4_294_967_291];
    let edges =
        (1..=12).map(|k| k * SEGMENT + 11).chain(primes.map(|prime| prime * prime)).chain([2, 1 << 32, u64::MAX]);
    let mut ranges = Vec::new();
    for (edge, beside) in edges.flat_map(|edge| [-1, 0, 1].map(|beside| (edge, beside))) {
        let (end, len) = (edge.saturating_add_signed(beside), random(22));
        ranges.extend(
            [end.saturating_sub(len)..=end, end..=end.saturating_add(len)].into_iter().take(if edge >> 60 == 0 {
                2
            } else {
                1
            }),
        );
        ranges.extend((edge <= 12 * SEGMENT && beside == 0).then_some(0..=end));
    }
    for k in 0..3000 {
        let start = random(1 + k % if k < 128 { 64 } else { 52 });
        ranges.push(start..=start.saturating_add(random(1 + k % if k % 10 == 0 { 31 } else { 23 })));
    }
    ranges
}

#[test]
#[ignore = "needs primesieve, and minutes without a GPU"]
fn thousands_of_ranges_agree_with_primesieve() {
    let check = |range: &RangeInclusive<u64>| {
        let ends = [range.start(), range.end()].map(u64::to_string);
        let output = Command::new("primesieve").args(ends).args(["--count=12", "--quiet"]).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let theirs: Vec<u64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        assert_eq!(theirs, [count(range.clone()), count_twins(range.clone())], "{range:?}");
    };
    let ranges = ranges_for_primesieve();
    std::thread::scope(|scope| {
        for thread in 0..12 {
            let ranges = &ranges;
            scope.spawn(move || ranges.iter().skip(thread).step_by(12).for_each(check));
        }
    });
}
