//! A bounds check that is hoisted, or left out for an index that has been tested, must behave as if it were in place.

use gpu_runtime::gpu;
use gpu_runtime::testing::{matches_serial, portable_cuda_source};

use crate::support::{assert_explains, noise, same_panic};

/// `case` says what comes between the test of an index and its use.
#[gpu]
fn after_a_test(x: &[u32], shorter: &[u32], case: u32) -> u32 {
    let mut total = 0;
    #[parallel]
    for start in 0..1 {
        let (mut k, mut from) = (start, x);
        while k < from.len() {
            total += from[k];
            match case {
                0 => k += 1,
                1 => {
                    k += 1;
                    total += from[k];
                }
                2 => {
                    from = shorter;
                    total += from[k];
                }
                _ => {
                    for _ in 0..5 {
                        total += from[k];
                        k += 1;
                    }
                }
            }
        }
    }
    total
}

#[test]
fn a_tested_index_is_checked_again_once_it_has_changed() {
    matches_serial(|| after_a_test(&[1, 2, 3], &[], 0));
    for case in 1..4 {
        assert!(same_panic(|| after_a_test(&[1, 2, 3], &[], case)).contains("index out of bounds"));
    }
    assert!(portable_cuda_source(|| after_a_test(&[], &[], 0)).contains("from[k]"));
}

#[gpu]
fn sum_rows(table: &[[u32; 4]], x: &[u32], width: usize) -> u32 {
    let (ragged, mut total) = ([x, &x[1..]], 0);
    #[parallel]
    for i in 0..2 {
        for j in 0..width {
            total += table[i][j];
        }
    }
    #[parallel]
    for i in 0..2 {
        for j in 0..width {
            total += ragged[i][j];
        }
    }
    total
}

#[test]
fn the_rows_of_a_table_are_checked_too() {
    let (table, x) = ([[1; 4]; 2], [2; 9]);
    assert_eq!(matches_serial(|| sum_rows(&table, &x, 4)), 24);
    assert!(same_panic(|| sum_rows(&table, &x, 5)).contains("the len is 4 but the index is 4"));
    assert!(same_panic(|| sum_rows(&table, &x[..4], 4)).contains("the len is 3 but the index is 3"));
}

type Length = f64;

/// `case` says how floats make the index.
#[gpu]
fn look_up(table: &[u32], y: &mut [u32], scale: Length, case: u32) {
    if case == 0 {
        #[parallel]
        for i in 0..y.len() {
            y[i] = table[(i as Length * scale) as usize];
        }
    } else if case == 1 {
        #[parallel]
        for i in 0..y.len() {
            y[i] = table[(f64::from(i as u32) * scale) as usize];
        }
    } else if case == 2 {
        #[parallel]
        for i in 0..y.len() {
            y[i] = table[i + (scale * 2f64) as usize];
        }
    } else {
        #[parallel]
        for i in 0..y.len() {
            for k in 0..(scale * scale * scale * scale) as usize {
                y[i] += table[k];
            }
        }
    }
}

#[test]
fn an_index_that_is_made_from_floats_is_checked() {
    let table = noise(100);
    for (case, last) in [(0, 13), (1, 13), (2, 10), (3, 12)] {
        let call = |len: usize| {
            let mut y = [0; 8];
            look_up(&table[..len], &mut y, 1.9, case);
            y
        };
        matches_serial(|| call(last + 1));
        assert!(same_panic(|| call(last)).contains(&format!("the index is {last}")));
    }
    assert_explains(&["checks the index of `table[(i as Length * scale) as usize]` inside"], || {
        look_up(&[], &mut [], 1.0, 0)
    });
}

#[gpu]
fn count_to_a_cast() -> u32 {
    let mut count = 0;
    #[parallel]
    for _ in 0..1e3 as usize {
        count += 1;
    }
    count
}

#[test]
fn a_range_can_end_at_the_cast_of_a_literal() {
    assert_eq!(matches_serial(count_to_a_cast), 1000);
}

#[gpu]
fn count_in_cells(x: &[f64], period: f64, keys: &[usize], counts: &mut [u32]) {
    #[parallel]
    for (x_own, key) in x.iter().zip(keys) {
        counts[((*x_own).rem_euclid(period) / 2.0) as usize] += x[key % x.len()] as u32;
    }
}

#[test]
fn an_index_can_have_the_remainder_of_a_float_or_of_a_reference() {
    let counts = matches_serial(|| {
        let mut counts = [0; 3];
        count_in_cells(&[-0.5, 7.0, 3.0], 5.5, &[4, 2, 5], &mut counts);
        counts
    });
    assert_eq!(counts, [3, 3, 7]);
}

/// The loop's end and the ring's size seem to be equal, and need not be.
#[gpu]
fn around_a_ring(x: &[u32], y: &mut [u32], mut n: usize, resized: usize) {
    let end = n;
    n = resized;
    #[parallel]
    for i in 0..end {
        let before = (i + n - 1) % n;
        y[i] = x[before] + 2 * x[(i + 1) % n] + 3 * x[(i + n + 2) % n];
        for step in -2..=2 {
            y[i] ^= x[(i as i32 + step).rem_euclid(n as i32) as usize];
        }
    }
}

#[test]
fn neighbours_on_a_ring_need_no_division() {
    let x = noise(70);
    for (n, resized) in [(0, 0), (1, 1), (2, 2), (3, 3), (70, 70), (70, 9), (70, 69), (9, 70)] {
        matches_serial(|| {
            let mut y = vec![0; n];
            around_a_ring(&x, &mut y, n, resized);
            y
        });
    }
    assert!(same_panic(|| around_a_ring(&x, &mut [0], 1, 0)).starts_with("attempt to"));
    let source = portable_cuda_source(|| around_a_ring(&[], &mut [], 0, 0));
    let fast_loop = source.split("An index may be out of bounds").next().unwrap();
    assert!(fast_loop.contains("rs::on_ring") && !fast_loop.contains("rs::rem"), "{source}");
}

#[gpu]
fn across_the_join(x: &[u32; 7], y: &mut [u32; 8], n: usize) {
    #[parallel]
    for i in n - 8..n {
        y[n - 1 - i] = x[(i + n + 3) % n % 7] + 1000 * x[(i as i64 - n as i64 + 4).rem_euclid(n as i64) as usize % 7];
    }
}

#[test]
fn a_ring_may_be_too_large_for_32_bits() {
    assert!(portable_cuda_source(|| across_the_join(&[0; 7], &mut [0; 8], 8)).contains("rs::on_ring"));
    for n in [8, 1 << 30, (1 << 30) + 1, (1 << 31) + 5, (1 << 32) - 1, 1 << 32, 1 << 40] {
        matches_serial(|| {
            let mut y = [0; 8];
            across_the_join(&[1, 2, 3, 4, 5, 6, 7], &mut y, n);
            y
        });
    }
}

#[gpu]
fn gather_where_wanted(x: &[i32], wanted: &[bool], y: &mut [i32], repeats: usize) {
    #[parallel]
    for i in 0..y.len() {
        if wanted[i] {
            y[i] = x[i];
        }
        for k in 0..repeats {
            y[i] += x[k + 1_000_000];
        }
    }
}

#[test]
fn a_failed_hoisted_check_is_no_panic() {
    let wanted: Vec<_> = (0..900).map(|i| i < 10).collect();
    let y = matches_serial(|| {
        let mut y = vec![0; 900];
        gather_where_wanted(&[7; 10], &wanted, &mut y, 0);
        y
    });
    assert_eq!(y.iter().sum::<i32>(), 70);
}
