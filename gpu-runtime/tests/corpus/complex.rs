//! `num_complex::Complex`, whose operators the runtime has written again for the GPU.

use gpu_runtime::testing::{matches_serial, on_each_backend};
use gpu_runtime::{RealOrComplex, gpu};
use num_complex::{Complex, Complex64};

#[gpu]
fn apply(pairs: &[(Complex64, Complex64)], results: &mut [[Complex64; 21]]) {
    #[parallel]
    for (result, &(a, b)) in results.iter_mut().zip(pairs) {
        let (r, [mut c, mut d, mut e, mut f]) = (b.re, [a; 4]);
        c += b;
        c *= r;
        d -= b;
        d /= r;
        e *= b;
        e += r;
        f /= b;
        f -= r;
        let parts = Complex::new(a.norm_sqr(), f64::from(u8::from(a == b)));
        *result = [
            -a,
            a + b,
            a - b,
            a * b,
            a / b,
            a + r,
            a - r,
            a * r,
            a / r,
            r + a,
            r - a,
            r * a,
            r / a,
            c,
            d,
            e,
            f,
            a.conj(),
            a.inv(),
            a.scale(r).unscale(3.0) * Complex::i(),
            parts,
        ];
    }
}

#[test]
fn arithmetic_has_the_same_bits() {
    let values =
        [Complex::new(0.1, -0.7), Complex::new(-3.3, 0.0), Complex::new(1e-3, 17.9), Complex::new(2.0, 1.0 / 3.0)];
    let pairs: Vec<_> = values.iter().flat_map(|&a| values.map(|b| (a, b))).collect();
    matches_serial(|| {
        let mut results = vec![[Complex::ZERO; 21]; pairs.len()];
        apply(&pairs, &mut results);
        results.as_flattened().iter().map(|z| (z.re.to_bits(), z.im.to_bits())).collect::<Vec<_>>()
    });
}

#[gpu]
fn sum_of_a_half_turn(n: u32) -> (f32, f32) {
    let mut sum = Complex::new(0.0_f32, 0.0);
    #[parallel]
    for k in 0..=n {
        sum += Complex::from_polar(2.0, 0.5) * Complex::cis(std::f32::consts::PI * k as f32 / n as f32);
    }
    (sum.norm() / n as f32, sum.arg())
}

#[test]
fn polar_forms_and_a_reduction() {
    on_each_backend(|_| {
        let (norm, angle) = sum_of_a_half_turn(2000);
        assert!(
            (norm - 4.0 / std::f32::consts::PI).abs() < 1e-4
                && (angle - 0.5 - std::f32::consts::FRAC_PI_2).abs() < 1e-4
        );
    });
}

#[gpu]
#[expect(clippy::assign_op_pattern)]
fn sums<T: RealOrComplex>(x: &[T], start: T) -> (T, T, [T; 3]) {
    let (mut total, mut rest) = (start, start);
    let mut by_position = [start; 3];
    #[parallel]
    for i in 0..x.len() {
        total += x[i] * x[i];
        rest = rest - x[i];
        by_position[i % 3] -= -x[i];
    }
    (total, rest, by_position)
}

#[gpu]
fn less_real_parts(x: &[Complex64]) -> Complex64 {
    let mut rest = Complex::new(0.0, 1.0);
    #[parallel]
    for z in x {
        rest -= z.re;
    }
    rest
}

#[test]
fn complex_numbers_are_summed_as_floats_are() {
    let x: Vec<_> = (0..3000).map(|i| Complex::new(f64::from(i % 7), f64::from(i % 5) - 1.0)).collect();
    matches_serial(|| (sums(&x, Complex::new(1.0, -2.0)), sums(&[1.0_f32, 2.0, 4.0, 8.0], 0.5), less_real_parts(&x)));
}
