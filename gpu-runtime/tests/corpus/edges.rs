//! Loops that are free of races only because of what happens at an edge: of a tile, of a row, or between two halves.

use gpu_runtime::gpu;
use gpu_runtime::testing::{matches_serial, on_each_backend, panic_message};

use crate::support::noise;

/// Some that tiles of 4 fill exactly, and some that they do not.
const SIDES: [usize; 6] = [0, 1, 4, 7, 18, 32];

/// Defines a test of a loop over a square matrix. Its elements are floats, whose sums get no atomics unasked.
macro_rules! on_squares {
    ($test:ident, |$a:ident, $n:ident| $body:block) => {
        #[test]
        fn $test() {
            #[gpu]
            fn change($a: &mut [f64], $n: usize) $body

            for n in SIDES {
                matches_serial(|| {
                    let mut a = noise(n * n);
                    change(&mut a, n);
                    a
                });
            }
        }
    };
}

on_squares!(tiles_may_be_clamped, |a, n| {
    #[parallel]
    for top in (0..n).step_by(4) {
        #[parallel]
        for left in (0..n).step_by(4) {
            for i in top..(top + 4).min(n) {
                for j in left..n.min(left + 4) {
                    a[i * n + j] += (i + 2 * j) as f64;
                }
            }
        }
    }
});

on_squares!(tiles_may_count_from_their_corner, |a, n| {
    #[parallel]
    for top in (0..n).step_by(4) {
        #[parallel]
        for left in (0..n).step_by(4) {
            for i in 0..4.min(n - top) {
                for j in 0..4.min(n - left) {
                    a[(top + i) * n + left + j] += (i + 2 * j) as f64;
                }
            }
        }
    }
});

on_squares!(tiles_may_test_each_element, |a, n| {
    #[parallel]
    for top in (0..n).step_by(4) {
        #[parallel]
        for left in (0..n).step_by(4) {
            for i in top..top + 4 {
                for j in left..left + 4 {
                    if i < n && j < n {
                        a[i * n + j] += (i + 2 * j) as f64;
                    }
                }
            }
        }
    }
});

on_squares!(the_ends_of_a_row_may_be_left_out_by_equality, |a, n| {
    #[parallel]
    for i in 0..n {
        for j in 0..n {
            let before = if j == 0 { 0.0 } else { a[i * n + j - 1] };
            if j != n - 1 {
                a[i * n + j] += a[i * n + j + 1] - before;
            }
        }
    }
});

on_squares!(a_triangle_may_include_the_diagonal, |a, n| {
    #[parallel]
    for i in 0..n {
        #[parallel]
        for j in i..n {
            let sum = a[i * n + j] + a[j * n + i];
            (a[i * n + j], a[j * n + i]) = (sum, sum);
        }
    }
});

on_squares!(two_halves_may_share_the_middle, |a, n| {
    #[parallel]
    for i in 0..n.div_ceil(2) {
        for j in 0..n {
            a.swap(i * n + j, (n - 1 - i) * n + j);
        }
    }
});

#[gpu]
fn butterflies(a: &mut [f64], n: usize, half: usize) {
    #[parallel]
    for row in 0..n {
        #[parallel]
        for start in (0..n).step_by(2 * half) {
            for j in start..start + half {
                let (x, y) = (a[row * n + j], a[row * n + j + half]);
                (a[row * n + j], a[row * n + j + half]) = (x + y, x - y);
            }
        }
    }
}

#[test]
fn steps_that_are_not_clamped_must_fill_their_row() {
    let transformed = |n: usize, half| {
        let mut a = noise(n * n + 9);
        butterflies(&mut a, n, half);
        a
    };
    for (n, half) in [(2, 1), (18, 3), (32, 4)] {
        matches_serial(|| transformed(n, half));
    }
    on_each_backend(|backend| {
        if backend != "serial" {
            assert!(panic_message(|| transformed(18, 2)).contains("would race"));
        }
    });
}

#[gpu]
fn add_to_odd_ones(a: &mut [f64], distance: usize) {
    #[parallel]
    for i in 0..20 {
        if i % 2 == 1 {
            a[i] += a[i + distance];
        }
    }
}

#[test]
fn a_race_s_message_names_no_iteration_that_a_test_leaves_out() {
    on_each_backend(|backend| {
        if backend != "serial" {
            let message = panic_message(|| add_to_odd_ones(&mut [0.0; 30], 2));
            assert!(message.contains("would race") && !message.contains("can both reach"), "{message}");
        }
    });
}
