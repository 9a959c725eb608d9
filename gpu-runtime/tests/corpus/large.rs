//! Trip counts and indices that do not fit 32 bits. Only a GPU gets through so many in good time.

use gpu_runtime::testing::{gpu_is_usable, matches_serial};
use gpu_runtime::{Array, Backend, gpu, with_backend};

#[gpu]
fn count_and_sum(rows: u32, columns: u32) -> (u64, u64) {
    let (mut count, mut sum) = (0, 0);
    #[parallel]
    for i in 0..rows {
        #[parallel]
        for j in 0..columns {
            count += 1;
            sum += u64::from(i) + u64::from(j);
        }
    }
    (count, sum)
}

#[gpu]
fn mark_and_find(x: &mut [u8]) -> (u64, usize) {
    #[parallel]
    for i in 0..x.len() {
        x[i] += (i >> 30) as u8;
    }
    let (mut sum, mut last) = (0, 0);
    #[parallel]
    for (i, &value) in x.iter().enumerate() {
        sum += u64::from(value);
        last = std::cmp::max(last, i);
    }
    (sum, last)
}

#[test]
fn billions_of_iterations_and_elements() {
    if gpu_is_usable() {
        with_backend(Backend::Gpu, || {
            assert_eq!(count_and_sum(65536, 65536), (1 << 32, 65535 << 32));
            assert_eq!(count_and_sum(1, u32::MAX).0, u64::from(u32::MAX));
            assert_eq!(count_and_sum(u32::MAX, 2).0, 2 * u64::from(u32::MAX));
            assert_eq!(mark_and_find(&mut Array::zeros((1 << 32) + 5)), ((6 << 30) + 4 * 5, (1 << 32) + 4));
        });
    }
}

#[gpu]
fn near_the_ends_of_types(len: u16) -> [u64; 4] {
    let mut sums = [0_u64; 4];
    #[parallel]
    for i in i32::MAX - i32::from(len)..=i32::MAX {
        sums[0] += i as u64;
    }
    #[parallel]
    for i in u64::MAX - u64::from(len)..u64::MAX {
        sums[1] ^= i;
    }
    #[parallel]
    for i in (i64::MIN..i64::MAX).step_by(1 << 54) {
        sums[2] = sums[2].wrapping_add(i as u64 >> 50);
    }
    #[parallel]
    for i in (i16::MIN..=i16::MAX).rev().step_by(100) {
        sums[3] += i.unsigned_abs() as u64;
    }
    sums
}

#[test]
fn a_step_past_the_end_of_a_type_does_not_wrap() {
    matches_serial(|| near_the_ends_of_types(3001));
}
