//! Reductions, however they are spelled and wherever they are nested.

use gpu_runtime::testing::{matches_serial, on_each_backend};
use gpu_runtime::{Backend, gpu, with_backend};

use crate::support::{SIZES, noise};

type Totals = ((i64, i64, u32, u8), (u32, u32, u16, i32), (i32, f64, bool, bool));

#[gpu]
#[expect(clippy::assign_op_pattern)]
fn every_operator(x: &[i32]) -> Totals {
    let (mut sum, mut net, mut product, mut wrapped) = (7_i64, 0_i64, 3_u32, 0_u8);
    let (mut and, mut or, mut xor, mut least) = (!0_u32, 0_u32, 5_u16, 1000_i32);
    let (mut greatest, mut peak, mut all, mut found) = (-1000, f64::NEG_INFINITY, true, false);
    #[parallel]
    for i in 0..x.len() {
        let value = x[i];
        sum = sum + i64::from(value);
        net += 3;
        net -= value as i64;
        product *= if i % 500 == 1 { 2 } else { 1 };
        wrapped = wrapped.wrapping_add(value as u8);
        and &= !(1 << (value % 20));
        or |= 1 << (value % 25);
        xor ^= value as u16;
        least = least.min(value + 1);
        if -value - 5 > greatest {
            greatest = -value - 5;
        }
        peak = f64::max(peak, -1.0 - value as f64);
        all = all && is_small(value);
        if value == 100 {
            found = true;
        }
    }
    ((sum, net, product, wrapped), (and, or, xor, least), (greatest, peak, all, found))
}

#[gpu]
fn is_small(value: i32) -> bool {
    value < 127
}

#[test]
fn every_operator_at_every_size() {
    for n in SIZES {
        matches_serial(|| every_operator(&noise::<i32>(n)));
    }
}

#[gpu]
fn at_each_level(a: &[f64], by_block: &mut [f64], by_warp: &mut [f64], width: usize) -> f64 {
    let mut total = 0.0;
    #[parallel(block)]
    for row in 0..by_block.len() {
        #[parallel]
        for j in 0..width {
            by_block[row] += a[row * width + j];
        }
        total += by_block[row];
    }
    #[parallel(warp)]
    for row in 0..by_warp.len() {
        let mut peak = 0.0_f64;
        #[parallel]
        for j in 0..width {
            peak = peak.max(a[row * width + j]);
            total += 1.0;
        }
        by_warp[row] = peak;
    }
    total
}

#[test]
fn blocks_and_warps_reduce_their_own_rows() {
    for width in [0, 1, 31, 33, 65, 600] {
        matches_serial(|| {
            let (mut by_block, mut by_warp) = (vec![0.5; 19], vec![0.0; 19]);
            (at_each_level(&noise::<f64>(19 * width), &mut by_block, &mut by_warp, width), by_block, by_warp)
        });
    }
}

#[gpu]
fn substitute_forward(lower: &[f64], b: &mut [f64]) {
    let n = b.len();
    for row in 0..n {
        #[parallel]
        for j in 0..row {
            b[row] -= lower[row * n + j] * b[j];
        }
        b[row] %= 16.0;
    }
}

#[test]
fn into_an_element_of_the_array_that_is_read() {
    matches_serial(|| {
        let mut b = noise::<f64>(40);
        substitute_forward(&noise::<f64>(1600), &mut b);
        b
    });
}

#[gpu]
fn add_positive_into(x: &[i32], totals: &mut [i32], slot: usize) {
    #[parallel]
    for i in 0..x.len() {
        if x[i] > 0 {
            totals[slot] += x[i];
        }
    }
}

#[test]
fn a_place_that_is_never_reached_need_not_exist() {
    on_each_backend(|_| {
        let mut totals = [1];
        add_positive_into(&[-1; 700], &mut totals, 9);
        add_positive_into(&[2; 700], &mut totals, 0);
        assert_eq!(totals, [1401]);
    });
}

const NO_MOMENTS: [[f32; 2]; 2] = [[0.0; 2]; 2];

#[gpu]
fn project(basis: &[f64], w: &[f64], columns: usize) -> ([f64; 40], [[f32; 2]; 2]) {
    let n = w.len();
    let mut h = [1.0; 40];
    let mut moments: [[f32; 2]; 2] = NO_MOMENTS;
    #[parallel]
    for i in 0..n {
        for k in 0..columns {
            h[k] += basis[k * n + i] * w[i];
        }
        moments[i % 2][usize::from(w[i] > 60.0)] -= 1.0;
    }
    (h, moments)
}

#[test]
fn floats_accumulate_into_local_arrays() {
    for n in [0, 5, 900] {
        matches_serial(|| project(&noise::<f64>(37 * n), &noise::<f64>(n), 37));
    }
}

#[gpu]
fn extremes(x: &[f32]) -> [u32; 4] {
    let (mut min, mut max, mut stuck, mut zero) = (f32::NAN, f32::NAN, f32::NAN, -0.0_f32);
    #[parallel]
    for &value in x {
        min = min.min(value);
        max = max.max(value);
        if value < stuck {
            stuck = value;
        }
        zero += -0.0;
    }
    [min.to_bits(), max.to_bits(), u32::from(stuck.is_nan()), zero.to_bits()]
}

#[test]
fn nan_and_negative_zero() {
    let x: Vec<f32> = (0..700).map(|i| if i % 3 == 0 { f32::NAN } else { -1.0 - i as f32 }).collect();
    assert_eq!(
        matches_serial(|| extremes(&x)),
        [(-699.0_f32).to_bits(), (-2.0_f32).to_bits(), 1, (-0.0_f32).to_bits()]
    );
}

#[gpu]
fn harmonic(n: u32) -> f64 {
    let mut sum = 0.0;
    #[parallel]
    for k in 1..=n {
        sum += 1.0 / f64::from(k);
    }
    sum
}

#[test]
fn bits_repeat_on_one_back_end() {
    on_each_backend(|_| {
        assert_eq!([harmonic(50_000), harmonic(50_000)].map(f64::to_bits), [harmonic(50_000).to_bits(); 2])
    });
}

#[test]
fn bits_repeat_for_any_number_of_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| with_backend(Backend::Cpu, || harmonic(300_000)))
    };
    assert_eq!([on(2), on(7), on(200)].map(f64::to_bits), [on(1).to_bits(); 3]);
}

/// Defines a function that applies OpenACC's nine operators to each row, and to all rows together.
macro_rules! nine_operators {
    ($name:ident, $(#[$owner:meta])*) => {
        #[gpu]
        fn $name(x: &[u32], width: usize, rows: &mut [([u32; 7], bool, bool)]) -> ([u32; 7], bool, bool) {
            let mut all = ([1, 1, 3, 900, !0, 0, 5], true, false);
            $(#[$owner])*
            for row in 0..rows.len() {
                let mut own = ([1, 1, 3, 900, !0, 0, 5], true, false);
                #[parallel]
                for &value in &x[row * width..(row + 1) * width] {
                    let (sum, factor) = (value % 9, if value == 77 { 0 } else { 1 });
                    own.0[0] += sum;
                    all.0[0] += sum;
                    own.0[1] *= factor;
                    all.0[1] *= factor;
                    own.0[2] = own.0[2].max(value);
                    all.0[2] = all.0[2].max(value);
                    own.0[3] = own.0[3].min(value + 1);
                    all.0[3] = all.0[3].min(value + 1);
                    own.0[4] &= value | 0x70;
                    all.0[4] &= !(1 << (value % 31));
                    own.0[5] |= value;
                    all.0[5] |= value << 3;
                    own.0[6] ^= value;
                    all.0[6] ^= value;
                    own.1 = own.1 && value != 100;
                    all.1 = all.1 && value != 3;
                    own.2 = own.2 || value == 30;
                    all.2 = all.2 || value == 127;
                }
                rows[row] = own;
            }
            all
        }
    };
}

nine_operators!(by_the_grid,);
nine_operators!(by_blocks, #[parallel(block)]);
nine_operators!(by_warps, #[parallel(warp)]);

#[gpu]
fn by_threads(x: &[u32], width: usize, rows: &mut [([u32; 7], bool, bool)]) {
    #[parallel(warp)]
    for (x, rows) in x.chunks(width.max(1)).zip(rows.chunks_mut(1)) {
        #[parallel]
        for rows in rows.chunks_mut(1) {
            by_the_grid(x, width, rows);
        }
    }
}

#[test]
fn nine_operators_at_each_level() {
    for width in SIZES.into_iter().chain([127, 129, 191, 193, 1023, 70_000]) {
        let count = if width > 5000 { 1 } else { 4 };
        matches_serial(|| {
            let (x, mut rows) = (noise::<u32>(count * width), [[([0; 7], false, false); 4]; 4]);
            let [grid, blocks, warps, threads] = rows.each_mut().map(|rows| &mut rows[..count]);
            by_threads(&x, width, threads);
            ([by_the_grid(&x, width, grid), by_blocks(&x, width, blocks), by_warps(&x, width, warps)], rows)
        });
    }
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
