//! The four ways in which a whole function in one kernel is most easily got wrong.

use gpu_runtime::testing::{matches_serial, on_each_backend, panic_message};
use gpu_runtime::{Array, gpu};

#[gpu]
fn divide_by_first(a: &mut [f64]) {
    let pivot = a[0];
    #[parallel]
    for j in 0..a.len() {
        a[j] /= pivot;
    }
}

#[gpu]
fn first_after_loop(a: &[f64]) -> f64 {
    let mut total = 0.0;
    #[parallel]
    for j in 0..a.len() {
        total += a[j];
    }
    a[0] + 0.0 * total
}

#[gpu]
fn divide_across_calls(a: &mut [f64]) {
    let pivot = first_after_loop(a);
    #[parallel]
    for j in 0..a.len() {
        a[j] /= pivot;
    }
}

#[test]
fn a_store_waits_for_every_replicated_read() {
    on_each_backend(|_| {
        for _ in 0..4 {
            let (mut a, mut b) = (vec![4.0; 3000], vec![4.0; 3000]);
            divide_by_first(&mut a);
            divide_across_calls(&mut b);
            assert!(a.iter().chain(&b).all(|&quotient| quotient == 1.0));
        }
    });
}

#[gpu]
fn fault_between_barriers(x: &mut [u32], level: u8, culprit: usize) {
    // Nothing but the fault ends this loop.
    loop {
        let mut total = 0_u32;
        #[parallel(block)]
        for outer in 0..8 {
            assert!(level != 0 || outer != culprit, "block {outer}");
            #[parallel(warp)]
            for middle in 0..4 {
                assert!(level != 1 || outer != culprit || middle != 1, "warp of block {outer}");
                let mut sum = 0_u32;
                #[parallel]
                for inner in 0..40 {
                    assert!(level != 2 || outer != culprit || middle != 1 || inner != 7, "thread of block {outer}");
                    sum ^= x[inner];
                }
                total ^= sum;
            }
        }
        x[0] = total;
        assert!(level != 3, "everyone");
    }
}

#[test]
fn every_team_leaves_on_a_fault() {
    on_each_backend(|_| {
        let mut x = Array::from(vec![1; 40]);
        for (level, expected) in [(0, "block 4"), (1, "warp of block 4"), (2, "thread of block 4"), (3, "everyone")] {
            assert!(panic_message(|| fault_between_barriers(&mut x, level, 4)).starts_with(expected));
        }
    });
}

#[gpu]
fn store_at_doubled_byte(a: &mut [u8], count: u8) {
    #[parallel]
    for i in 0..count {
        a[(i * 2) as usize] = i;
    }
}

#[test]
fn an_index_that_wraps_is_no_proof() {
    matches_serial(|| {
        let mut a = [0; 256];
        store_at_doubled_byte(&mut a, 128);
        a
    });
    on_each_backend(|backend| {
        if backend != "serial" {
            let mut a = [9; 256];
            assert!(panic_message(|| store_at_doubled_byte(&mut a, 129)).contains("would race"));
            assert_eq!(a, [9; 256], "the loop must not have started");
        }
    });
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
