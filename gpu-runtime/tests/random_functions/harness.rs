// The start of each generated file.
#![allow(warnings, arithmetic_overflow, unconditional_panic, overflowing_literals)]

use gpu_runtime::testing::matches_serial;
use gpu_runtime::{Element, gpu};

trait Sample: Element + std::fmt::Debug {
    /// Often a value at which arithmetic is special.
    fn sample(random: u64) -> Self;
}

impl Sample for bool {
    fn sample(random: u64) -> bool {
        random % 3 == 0
    }
}

macro_rules! samples {
    ($($integer:ident)*; $($float:ident)*) => {
        $(impl Sample for $integer {
            fn sample(random: u64) -> Self {
                let special = [0, 1, !0, Self::MIN, Self::MAX, (random >> 8) as Self % 100];
                special.get(random as usize % 12).copied().unwrap_or(random.rotate_right(20) as Self)
            }
        })*
        $(impl Sample for $float {
            fn sample(random: u64) -> Self {
                let special = [0.0, -0.0, Self::NAN, Self::INFINITY, Self::MIN, Self::MIN_POSITIVE / 8.0, 2.5, (random >> 8) as Self];
                special.get(random as usize % 40).copied().unwrap_or((random >> 8) as i16 as Self / 97.0)
            }
        })*
    };
}

samples!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize; f32 f64);

fn samples<T: Sample>(len: usize, salt: u64) -> Vec<T> {
    (0..len as u64).map(|index| T::sample((index + 7919 * salt).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))).collect()
}

/// `Debug` tells all numbers apart, but not one NaN from another. No generated function panics.
fn check<A: Sample, B: Sample, C: Sample, R: std::fmt::Debug>(function: impl Fn(&[A], &mut [B], &mut [C], &mut [u32], usize, usize) -> R) {
    for (n, m) in [(37, 18), (3, 3)] {
        matches_serial(|| {
            let len = 2 * n * n + 2;
            let (x, mut y, mut z, mut bins) = (samples(len, 1), samples(len, 2), samples(len, 3), [1; 16]);
            let result = function(&x, &mut y, &mut z, &mut bins, n, m);
            format!("{result:?} {bins:?} {y:?} {z:?}")
        });
    }
}

#[gpu]
fn rotate<T: Element>(row: &mut [T], last: T) {
    for k in 1..row.len() {
        row[k - 1] = row[k];
    }
    row[row.len() - 1] = last;
}

#[gpu]
fn rotate_and_mark<T: Element>(row: &mut [T], mark: T) -> u64 {
    rotate(row, mark);
    let mut count = 0;
    #[parallel]
    for k in (0..row.len()).step_by(3) {
        row[k] = mark;
        count += k as u64;
    }
    count
}

#[gpu]
fn better(a: (i64, usize), b: (i64, usize)) -> (i64, usize) {
    if b > a { b } else { a }
}
