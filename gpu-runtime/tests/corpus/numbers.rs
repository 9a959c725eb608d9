//! Arithmetic has Rust's meaning, bit for bit.

use gpu_runtime::gpu;
use gpu_runtime::testing::matches_serial;

macro_rules! integer_tests {
    ($($name:ident: $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            #[gpu]
            fn apply(pairs: &[($ty, $ty)], results: &mut [[$ty; 37]]) {
                #[parallel]
                for (result, &(a, b)) in results.iter_mut().zip(pairs) {
                    let (by, can_divide) = (b as u32, a.checked_div(b).is_some());
                    *result = [
                        a.wrapping_add(b) / 2,
                        a.wrapping_sub(b) >> 1,
                        a.wrapping_mul(b) % 7,
                        a.wrapping_neg(),
                        a.wrapping_shl(by),
                        a.wrapping_shr(by),
                        a.wrapping_pow(by % 9),
                        a.saturating_add(b),
                        a.saturating_sub(b),
                        a.saturating_mul(b),
                        a.checked_add(b).unwrap_or(1),
                        a.checked_sub(b).unwrap_or(2),
                        a.checked_mul(b).unwrap_or(3),
                        a.checked_rem(b).unwrap_or(4),
                        if can_divide { a / b } else { 5 },
                        if can_divide { a.div_euclid(b) } else { 6 },
                        if can_divide { a.rem_euclid(b) } else { 7 },
                        (a & b) ^ (!a | b) << 3,
                        a.min(b) ^ a.max(1).clamp(2, 100),
                        a.rotate_left(by) ^ b.rotate_right(3),
                        a.reverse_bits() ^ b.swap_bytes(),
                        (a.count_ones() + 2 * b.count_zeros()) as $ty,
                        (a.leading_zeros() + 2 * b.trailing_zeros()) as $ty,
                        a.isolate_highest_one(),
                        a.isolate_lowest_one(),
                        (a.highest_one().unwrap_or(70) + 2 * b.lowest_one().unwrap_or(9)) as $ty,
                        a.unbounded_shl(by),
                        a.unbounded_shr(by),
                        (a as u16).bit_width() as $ty,
                        ((a as u8).cast_signed() as $ty) ^ ((b as i16).cast_unsigned() as $ty),
                        a.abs_diff(b) as $ty,
                        a.max(0).isqrt(),
                        a.max(1).ilog2() as $ty,
                        (a < b) as $ty + (a == b) as $ty * 2,
                        (a as f32 * 1.5) as $ty,
                        (a as f64 - b as f64) as $ty,
                        (a as i8 as u64 >> 40) as $ty,
                    ];
                }
            }

            let edges = [0, 1, 2, 7, 64, 100, (0 as $ty).wrapping_sub(1), (0 as $ty).wrapping_sub(3), <$ty>::MIN, <$ty>::MAX, <$ty>::MAX / 2 + 1];
            let pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
            matches_serial(|| {
                let mut results = vec![[0; 37]; pairs.len()];
                apply(&pairs, &mut results);
                results
            });
        }
    )*};
}

integer_tests! { on_i8: i8; on_u8: u8; on_i16: i16; on_u16: u16; on_i32: i32; on_u32: u32; on_i64: i64; on_usize: usize; }

macro_rules! float_tests {
    ($($name:ident: $ty:ident;)*) => {$(
        #[test]
        fn $name() {
            #[gpu]
            fn apply(pairs: &[($ty, $ty)], exact: &mut [[$ty; 25]], close: &mut [[$ty; 8]]) {
                #[parallel]
                for (i, &(a, b)) in pairs.iter().enumerate() {
                    exact[i] = [
                        a * b - 1.0,
                        a / b,
                        a % b,
                        -a + 0.1,
                        a.mul_add(b, -1.0),
                        a.sqrt(),
                        a.min(b) + 0.0,
                        a.max(b) + 0.0,
                        a.abs().copysign(if b < 0.0 { -1.0 } else { 1.0 }),
                        a.signum(),
                        a.floor() + b.ceil(),
                        a.round() - b.round_ties_even(),
                        a.trunc() * b.fract(),
                        a.recip(),
                        a.clamp(-1.0, 2.0),
                        a.rem_euclid(b),
                        a.div_euclid(b),
                        a.to_degrees() + b.to_radians(),
                        $ty::algebraic_add(4.0, 3.0).algebraic_mul(5.0).algebraic_sub(1.0).algebraic_div(2.0).algebraic_rem(10.0),
                        a as i32 as $ty,
                        a as u8 as $ty,
                        a as u64 as $ty,
                        a as i64 as f32 as $ty,
                        $ty::from(u8::from(a.is_nan()) + 2 * u8::from(a.is_finite()) + 4 * u8::from(a <= b)),
                        $ty::from_bits((0.5 as $ty).to_bits() + 1),
                    ];
                    let x = (i as $ty + 1.0) / 200.0;
                    close[i] = [x.sin() + x.cos(), x.tan() + x.atan2(2.0), x.exp() + x.exp2(), x.ln() + x.log10(), x.powf(1.5), x.powi(-3), x.hypot(2.0), x.tanh() + x.cbrt()];
                }
            }

            let tiny = $ty::EPSILON.sqrt() / 2.0;
            let edges = [0.0, -0.0, 2.5, -3.5, 1.0 + tiny, 1.0 - tiny, 300.7, 1e30, -1e30, $ty::from_bits(3), $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN];
            let pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
            let first = std::sync::OnceLock::new();
            matches_serial(|| {
                let (mut exact, mut close) = (vec![[0.0; 25]; pairs.len()], vec![[0.0; 8]; pairs.len()]);
                apply(&pairs, &mut exact, &mut close);
                for (found, expected) in close.as_flattened().iter().zip(first.get_or_init(|| close.clone()).as_flattened()) {
                    assert!((found - expected).abs() <= 8.0 * $ty::EPSILON * expected.abs(), "{found} is not {expected}");
                }
                exact.iter().map(|row| row.map(|value| (!value.is_nan()).then(|| value.to_bits()))).collect::<Vec<_>>()
            });
        }
    )*};
}

float_tests! { on_f32: f32; on_f64: f64; }

const TABLE: [f64; 3] = [0.1, f64::INFINITY, -2.0];
const LIMIT: u64 = 1 << 40;

#[gpu]
#[expect(clippy::unnecessary_cast)]
fn literals(out: &mut [(f64, u64, i64)]) {
    const LOCAL: i64 = i64::MIN;
    #[parallel]
    for i in 0..out.len() {
        let mut inferred = 0.0;
        inferred += TABLE[i] + 0.1_f32 as f64 + std::f64::consts::PI;
        out[i] = (
            inferred,
            3_000_000_000 as u64 + LIMIT + u64::from(b'a'),
            LOCAL + [1, 2, 3][i] - -2_147_483_648_i32 as i64,
        );
    }
}

#[test]
fn literals_and_constants_keep_their_types() {
    matches_serial(|| {
        let mut out = [(0.0, 0, 0); 3];
        literals(&mut out);
        out
    });
}

#[test]
fn negating_the_least_value_wraps_at_each_width() {
    macro_rules! check {
        ($($ty:ident $unsigned:ident),*) => {$({
            #[gpu]
            fn negations(values: &[$ty], results: &mut [[(i64, bool); 10]]) {
                #[parallel]
                for (result, &a) in results.iter_mut().zip(values) {
                    let negated = [
                        a.wrapping_neg(),
                        a.wrapping_abs(),
                        a.wrapping_mul(-1),
                        (!a).wrapping_add(1),
                        a.saturating_abs(),
                        a.saturating_neg(),
                        a.checked_abs().unwrap_or(7),
                        (a as $unsigned).wrapping_neg() as $ty,
                        (a as i64).wrapping_neg() as $ty,
                        (a as i64).wrapping_abs() as $ty,
                    ];
                    *result = negated.map(|value| (value as i64, value > 3));
                }
            }
            matches_serial(|| {
                let mut results = [[(0, false); 10]; 5];
                negations(&[$ty::MIN, $ty::MIN + 1, -5, 0, $ty::MAX], &mut results);
                results
            });
        })*};
    }
    check!(i8 u8, i16 u16, i32 u32, i64 u64);
}
