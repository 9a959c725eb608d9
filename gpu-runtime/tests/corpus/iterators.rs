//! Iterators, in the headers of parallel loops and in plain code.

use gpu_runtime::gpu;
use gpu_runtime::testing::{matches_serial, on_each_backend, panic_message};

use crate::support::{mapped, noise, same_panic};

mapped!(adaptors_of_ranges, |n| {
    let mut hash = 0_i32;
    for k in (-3..n % 20).rev().step_by(3) {
        hash = hash.wrapping_mul(31) + k;
    }
    for (position, k) in (n % 7..13).step_by(2).rev().skip(1).take(3).enumerate() {
        hash = hash.wrapping_mul(31) ^ (k * position as i32);
    }
    hash % 1000 + (1..n % 6).product::<i32>() + (0..n).filter(|k| k % 3 == 0).map(|k| k * k).sum::<i32>()
});

mapped!(adaptors_of_slices, |n| {
    let mut a = [n, 3, n % 7, 9, n / 2, 1, 4];
    for pair in a.chunks_exact_mut(2) {
        pair.swap(0, 1);
    }
    let (low, high) = a.split_at_mut(3);
    for (x, &y) in low.iter_mut().zip(high.iter().rev()) {
        *x += y;
    }
    let rises = a.windows(2).filter(|pair| pair[0] < pair[1]).count() as i32;
    let folded = a.iter().copied().fold(1, |hash, x| (hash * 7 + x) % 1009);
    let mut tails = 0;
    for chunk in a.chunks(3) {
        tails += chunk[chunk.len() - 1];
    }
    for x in a {
        tails ^= x;
    }
    rises + folded + tails + i32::from(a.iter().all(|&x| x > 0)) + 2 * i32::from(a.iter().any(|x| *x % 50 == 13))
});

#[gpu]
fn in_headers(x: &[i32], y: &mut [i32], pairs: &mut [(i32, u8)]) {
    #[parallel]
    for (i, (y, x)) in y.iter_mut().zip(x).enumerate() {
        *y = x + i as i32;
    }
    #[parallel]
    for (row, source) in y.chunks_mut(7).zip(x.windows(3)).skip(1) {
        let sum: i32 = source.iter().sum();
        for value in row {
            *value += sum;
        }
    }
    #[parallel]
    for i in (1..y.len()).step_by(2).rev() {
        y[i] -= y[i - 1];
    }
    #[parallel]
    for (first, second) in pairs.iter_mut() {
        *first += i32::from(*second);
    }
}

#[test]
fn parallel_loops_over_iterators() {
    for n in [0, 1, 10, 4100] {
        matches_serial(|| {
            let (mut y, mut pairs) = (vec![0; n + 3], vec![(5, 6); n]);
            in_headers(&noise::<i32>(n), &mut y, &mut pairs);
            (y, pairs)
        });
    }
}

#[gpu]
fn draw(state: &mut i32) -> i32 {
    *state = *state * 5 % 97;
    *state
}

mapped!(a_map_runs_for_the_items_that_are_passed_over, |n| {
    let mut seed = 1 + n.abs() % 90;
    let state = &mut seed;
    let skipped: i32 = (0..5).map(|_| draw(state)).skip(2).sum();
    let stepped: i32 = (0..8).map(|_| draw(state)).step_by(3).map(|value| value * 2).sum();
    let taken: i32 = (0..).map(|_| draw(state)).filter(|value| value % 2 == 0 || *value > 40).step_by(2).take(2).sum();
    let reversed = (0..4).map(|k| k * draw(state)).rev().take(3).fold(0, |hash, value| hash * 3 + value);
    skipped + 3 * stepped + 5 * taken + reversed + seed
});

#[test]
fn a_map_panics_for_an_item_that_is_passed_over() {
    #[gpu]
    fn quotients(x: &[u32], step: usize, sums: &mut [u32]) {
        #[parallel]
        for sum in sums {
            *sum = x.iter().map(|value| 100 / value).skip(1).step_by(step).sum();
        }
    }
    on_each_backend(|_| {
        let sum = |x: [u32; 3], step| {
            let mut sums = [0];
            std::panic::catch_unwind(move || (quotients(&x, step, &mut sums), sums[0]).1).ok()
        };
        assert_eq!(
            [sum([4, 1, 2], 1), sum([0, 1, 2], 1), sum([4, 1, 0], 2), sum([4, 1, 2], 0)],
            [Some(150), None, None, None]
        );
    });
}

mapped!(adaptors_after_a_filter, |n| {
    let kept =
        (0..n).filter(|k| k % 3 != 0).skip(2).enumerate().take(5).map(|(position, k)| position as i32 * k).sum::<i32>();
    kept + (0..n % 9).map(|k| k * k).rev().zip(1..).map(|(square, weight)| square * weight).sum::<i32>()
});

#[gpu]
fn number_from(start: i8, table: &[u32], y: &mut [u32]) {
    #[parallel]
    for (y, i) in y.iter_mut().zip(start..) {
        *y = i as u32;
    }
    #[parallel]
    for i in (start..).take(table.len()) {
        y[0] += table[i as usize];
    }
}

#[test]
fn an_open_range_overflows_as_its_type_does() {
    for (start, table, len) in [(100, 0, 27), (100, 0, 28), (100, 0, 300), (0, 127, 1), (0, 128, 1)] {
        matches_serial(|| {
            let (table, mut y) = (vec![1; table], vec![7; len]);
            std::panic::catch_unwind(move || (number_from(start, &table, &mut y), y).1).ok()
        });
    }
    // In a release build, the index is -128.
    same_panic(|| number_from(0, &[1; 129], &mut [0]));
}

#[gpu]
fn count_down(from: u64, y: &mut [u64]) {
    #[parallel]
    for (y, i) in y.iter_mut().zip((0..=from).rev()) {
        *y = i;
    }
}

#[test]
fn a_range_that_is_too_long_to_count_gives_no_wrong_item() {
    let items = |from| {
        let mut y = [0; 2];
        count_down(from, &mut y);
        y
    };
    assert_eq!(matches_serial(|| items(u64::MAX - 1)), [u64::MAX - 1, u64::MAX - 2]);
    on_each_backend(|backend| match backend {
        "serial" | "cpu" => assert_eq!(items(u64::MAX), [u64::MAX, u64::MAX - 1]),
        _ => assert!(panic_message(|| items(u64::MAX)).contains("all 2^64 values")),
    });
}
