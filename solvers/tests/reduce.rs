//! The reductions, on every back end.

use gpu_runtime::Array;
use gpu_runtime::testing::{on_each_backend, panic_message};
use gpu_solvers::reduce::{dot, max, min, sum};

#[test]
fn of_floats_and_integers_at_many_lengths() {
    for len in [1, 31, 33, 513, 4097, 20_001] {
        let integers: Array<i64> = (1..=len).map(|k| -k).collect();
        let floats: Vec<f64> = (1..=len).map(|k| k as f64).collect();
        on_each_backend(|_| {
            assert_eq!((sum(&integers), min(&integers), max(&integers)), (-len * (len + 1) / 2, -len, -1));
            assert_eq!(dot(&floats, &floats), (len * (len + 1) * (2 * len + 1) / 6) as f64);
        });
    }
}

#[test]
fn of_nothing_and_of_nan() {
    on_each_backend(|_| {
        assert_eq!((sum::<i64>(&[]), min::<i64>(&[]), max::<f32>(&[])), (0, i64::MAX, f32::NEG_INFINITY));
        assert_eq!(max(&[f32::NAN, -2.0, f32::NAN, -1.0]), -1.0);
    });
}

#[test]
fn a_dot_product_of_unequal_lengths_panics() {
    on_each_backend(|_| {
        assert!(panic_message(|| dot(&[1.0, 2.0], &[1.0])).contains("a dot product needs equal lengths"))
    });
}
