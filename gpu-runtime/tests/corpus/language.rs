//! Closures, comparisons, patterns, printing and the options of `#[gpu]`.

use std::cmp::min;

use gpu_runtime::testing::{matches_serial, on_each_backend};
use gpu_runtime::{cuda_source, gpu};

use crate::control::mapped;
use crate::noise;

mapped!(closures, |n| {
    let (offset, mut calls) = (n % 7, 0);
    let mut next = |step: i32| {
        calls += 1;
        if step > 50 {
            return -calls;
        }
        step * calls + offset
    };
    let offset = 1000;
    let scaled = move |x: i32| x * offset;
    let total = next(n) + scaled(next(3)) + [1, 2].map(scaled)[1];
    total + calls + (0..n % 5).map(scaled).map(i32::abs).sum::<i32>()
});

#[gpu]
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    value: f32,
    flags: [bool; 2],
}

mapped!(comparisons, |n| {
    let value = if n % 4 == 0 { f32::NAN } else { (n % 3) as f32 };
    let (a, b) = ((n % 2 == 0, value, n as u64), (true, 1.0, 64));
    let reading = Reading { value, flags: [n > 60, true] };
    let tests = [
        a < b,
        a <= b,
        a == b,
        a != b,
        a >= b,
        reading == Reading { value: 1.0, flags: [true; 2] },
        n.checked_rem(n % 3) > Some(0),
        [n, 5] < [64, n],
    ];
    tests.iter().fold(0, |bits, &test| 2 * bits + i32::from(test))
});

#[gpu]
fn halve_twice(n: i32) -> Option<i32> {
    let half = |n: i32| if n % 2 == 0 { Some(n / 2) } else { None };
    half(half(n)?)
}

const NAMED: [(u8, &[i32]); 2] = [(1, &[10, 20]), (2, &[])];

mapped!(more_patterns, |n| {
    let (first, .., ref last) = (n, 0, 1, n + 2);
    let (mut x, mut y);
    Reading { value: x, flags: [y, _] } = Reading { value: n as f32, flags: [n > 9, false] };
    (x, y) = (x + 1.0, !y);
    let ends = match &[n, 2, 3, 4][..(n % 5) as usize] {
        [] => 0,
        [only] => *only,
        [a, .., b] => a * b,
    };
    first * last
        + x as i32
        + i32::from(y)
        + ends
        + halve_twice(n).unwrap_or(-1)
        + min(n, 50)
        + NAMED[(n % 2) as usize].1.len() as i32
});

mapped!(adaptors_after_a_filter, |n| {
    let kept =
        (0..n).filter(|k| k % 3 != 0).skip(2).enumerate().take(5).map(|(position, k)| position as i32 * k).sum::<i32>();
    kept + (0..n % 9).map(|k| k * k).rev().zip(1..).map(|(square, weight)| square * weight).sum::<i32>()
});

mod own {
    #[gpu_runtime::gpu]
    pub fn min(a: i32, b: i32) -> i32 {
        a - b
    }
}

mapped!(a_users_function_with_a_standard_name, |n| {
    use own::min;
    min(n, 50)
});

#[gpu]
fn scale_and_divide(x: &mut [u32], y: &mut [f32]) {
    #[parallel]
    for i in 0..8 {
        #[atomic]
        x[i % 2] <<= 2;
        #[atomic]
        y[0] /= 2.0;
    }
}

#[test]
fn atomic_shifts_and_quotients() {
    on_each_backend(|_| {
        let (mut x, mut y) = ([1, 3], [512.0]);
        scale_and_divide(&mut x, &mut y);
        assert_eq!((x, y), ([256, 768], [2.0]));
    });
}

#[gpu]
fn subtract_product(x: &mut [f64], a: f64, b: f64) {
    #[parallel]
    for x in x {
        *x -= a * b;
    }
}

#[gpu(fast_math)]
fn subtract_product_fast(x: &mut [f64], a: f64, b: f64) {
    #[parallel]
    for x in x {
        *x -= a * b;
    }
}

#[test]
fn multiplication_and_addition_are_fused_only_on_request() {
    let tiny = 0.5_f64.powi(27);
    on_each_backend(|backend| {
        let mut x = [1.0, 1.0];
        subtract_product(&mut x[..1], 1.0 + tiny, 1.0 - tiny);
        subtract_product_fast(&mut x[1..], 1.0 + tiny, 1.0 - tiny);
        assert_eq!(x, [0.0, if matches!(backend, "gpu" | "shim") { tiny * tiny } else { 0.0 }]);
    });
}

#[gpu]
fn announce(total: u32) {
    println!("printed: total {total:>5}");
}

#[gpu]
fn sum_aloud(x: &[u8]) {
    let mut total = 0;
    #[parallel]
    for (i, value) in x.iter().enumerate() {
        total += u32::from(*value);
        if i == 700 {
            println!("printed: x[{i}] = {:.1}, {}", f32::from(*value) / 2.0, i > 5);
        }
    }
    announce(total);
}

/// Runs itself again, since the harness gives no way to read what a test prints.
#[test]
fn each_line_is_printed_once() {
    if std::env::var_os("PRINT_AND_EXIT").is_some() {
        return on_each_backend(|_| sum_aloud(&[3; 2000]));
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    let output =
        command.args(["each_line_is_printed_once", "--nocapture"]).env("PRINT_AND_EXIT", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("printed: ")).collect();
    assert!(printed.len() >= 4, "{text}");
    assert_eq!(printed, ["x[700] = 1.5, true", "total  6000"].repeat(text.matches("back end: ").count()));
}

#[gpu]
fn check_quotes(x: &[u8]) {
    #[parallel]
    for &value in x {
        assert!(value < 200, "\"); */ \\ {{}}\n#error {value}");
    }
}

#[test]
fn a_message_never_reaches_the_generated_code() {
    assert!(!cuda_source(|| check_quotes(&[1])).contains("#error"));
    matches_serial(|| check_quotes(&noise::<u8>(10)));
}

/// Two versions of one program, alike in all but a helper.
macro_rules! edited {
    ($module:ident, $helper:literal) => {
        mod $module {
            #[gpu_runtime::gpu]
            fn helper() -> u32 {
                $helper
            }

            #[gpu_runtime::gpu]
            pub fn total() -> u32 {
                let mut total = 0;
                #[parallel]
                for _ in 0..10 {
                    total += helper();
                }
                total
            }
        }
    };
}

edited!(before, 1);
edited!(after, 2);

#[test]
fn an_edited_helper_gets_a_new_kernel() {
    assert_eq!(matches_serial(|| (before::total(), after::total())), (10, 20));
}

#[gpu]
fn divide_by_largest(a: &mut [f32]) {
    let mut largest = f32::MIN;
    #[parallel]
    for value in a.iter() {
        largest = largest.max(*value);
    }
    #[parallel]
    for value in a {
        *value /= largest;
    }
}

#[test]
fn a_reduction_ends_before_the_next_loop_starts() {
    matches_serial(|| {
        let mut a = noise::<f32>(5000);
        divide_by_largest(&mut a);
        a
    });
}

#[test]
fn fragments_of_a_macro_keep_their_grouping() {
    macro_rules! define {
        ($sum:expr, $negative:expr, $choice:expr, $block:block, $step:stmt, $slice:ty, $small:pat, $low:literal, $y:ident) => {
            #[gpu]
            fn fill($y: $slice) {
                #[parallel]
                for i in 0..$y.len() / $sum {
                    $block
                    $step;
                    assert!(3 * $sum == 6);
                    let own = $sum;
                    let kind = match i as i32 { $small => 1, $low..=5 => 2, _ => 3 };
                    $y[i * $sum] = [3 * $sum, $negative.abs() as usize, { $choice * own }, $sum.pow(3), kind];
                }
            }
        };
    }
    define!(1_usize + 1, -4_i32, if true { 5 } else { 6 }, { let _unused = 1; }, let _also = 2, &mut [[usize; 5]], 0 | 9, -1, y);
    matches_serial(|| {
        let mut y = [[0; 5]; 4];
        fill(&mut y);
        assert_eq!(y, [[6, 4, 10, 8, 1], [0; 5], [6, 4, 10, 8, 2], [0; 5]]);
    });
}

#[test]
fn a_trait_that_returns_self_needs_no_bound() {
    #[gpu]
    trait Cube {
        fn zero() -> Self;
        fn cube(self) -> Self;
    }
    #[gpu]
    impl Cube for i32 {
        fn zero() -> i32 {
            0
        }
        fn cube(self) -> i32 {
            self * self * self
        }
    }
    #[gpu]
    fn cubes<T: Cube + gpu_runtime::Element>(x: &mut [T]) {
        #[parallel]
        for i in 0..x.len() {
            x[i] = if i == 0 { T::zero() } else { x[i].cube() };
        }
    }
    matches_serial(|| {
        let mut x = [1, 2, 3];
        cubes(&mut x);
        assert_eq!(x, [0, 8, 27]);
    });
}

#[test]
fn a_reduction_takes_several_operands_in_one_statement() {
    #[gpu]
    fn totals(x: &[f64]) -> (f64, (f64, bool)) {
        let (mut sum, mut seen) = (0.5, (0.0_f64, true));
        #[parallel]
        for i in 0..x.len() {
            sum = sum + x[i] * 2.0 - 1.0 + x[0];
            seen.0 = seen.0.max(x[i]).max(-x[i]);
            seen.1 = seen.1 && i + 1 < x.len() && x[i + 1] > -5.0;
        }
        let halves = x.iter().map(|value| value / 2.0);
        (sum + halves.sum::<f64>(), seen)
    }
    matches_serial(|| assert_eq!(totals(&[1.0, -7.0, 4.0]), (-4.5, (7.0, false))));
}
