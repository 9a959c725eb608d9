//! Loops that race only with some sizes and strides, which a check finds before they start.

use gpu_runtime::gpu;
use gpu_runtime::testing::{matches_serial, on_each_backend, panic_message};

#[gpu]
fn fill_matrix(a: &mut [u8], rows: usize, columns: usize, ld: usize) {
    #[parallel]
    for i in 0..rows {
        #[parallel]
        for j in 0..columns {
            a[i * ld + j] = 1;
        }
    }
}

#[test]
fn a_short_leading_dimension_panics_before_the_loop() {
    on_each_backend(|backend| {
        let mut a = [0; 100];
        if backend == "serial" {
            fill_matrix(&mut a, 5, 10, 9);
            assert_eq!(a.iter().sum::<u8>(), 46, "as written, the rows just overlap");
        } else {
            assert!(
                panic_message(|| fill_matrix(&mut a, 5, 10, 9))
                    .contains("`a[i * ld + j]` can be the same element in two")
            );
            assert_eq!(a, [0; 100]);
        }
        fill_matrix(&mut a, 10, 10, 10);
        assert_eq!(a, [1; 100]);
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

/// The two colours of a chessboard take turns, on a torus.
#[gpu]
fn sweep_a_torus(spins: &mut [u8], n: usize) {
    for colour in 0..2 {
        #[parallel]
        for i in 0..n {
            #[parallel]
            for j in 0..n {
                if (i + j) % 2 == colour {
                    spins[i * n + j] ^= spins[(i + 1) % n * n + j] & spins[i * n + (j + n - 1) % n];
                }
            }
        }
    }
}

#[test]
fn colours_alternate_on_a_torus_only_if_its_side_is_even() {
    let swept = |n| {
        let mut spins = crate::support::noise(n * n);
        sweep_a_torus(&mut spins, n);
        spins
    };
    for n in [2, 40] {
        matches_serial(|| swept(n));
    }
    on_each_backend(|backend| {
        if backend != "serial" {
            // The search for two iterations does not follow remainders, so it must name none.
            let message = panic_message(|| swept(5));
            assert!(message.contains("would race") && !message.contains("can both reach"), "{message}");
        }
    });
}
