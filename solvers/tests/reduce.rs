//! The reductions, on every back end.

use gpu_runtime::testing::{gpu_is_usable, on_each_backend, panic_message};
use gpu_runtime::{Array, Backend, gpu, with_backend};
use gpu_solvers::reduce::*;

/// Around a run, a tile, and a group of parts.
const LENGTHS: [usize; 9] = [0, 1, 7, 8, 223, 224, 225, 3000, 29_000];

/// From -128 to 127.
fn noise(len: usize) -> Vec<i32> {
    (0..len as u64).map(|index| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64 >> 56) as i32).collect()
}

fn running_sums(x: &[i32]) -> Vec<i32> {
    x.iter().scan(0, |sum, value| Some(*sum + value).inspect(|next| *sum = *next)).collect()
}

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

#[test]
fn a_norm_neither_overflows_nor_underflows() {
    on_each_backend(|_| {
        for scale in [1.0, 2_f64.powi(900), 0.5_f64.powi(900), f64::from_bits(1), 0.0] {
            assert_eq!(norm(&[3.0 * scale, 0.0, -4.0 * scale]), 5.0 * scale);
        }
        assert!(norm(&[1.0, f64::NAN]).is_nan() && norm(&[f64::INFINITY]).is_infinite());
    });
}

#[test]
fn the_first_of_equal_extremes_is_found() {
    on_each_backend(|_| {
        for x in LENGTHS.map(noise) {
            let first = |extreme: Option<&i32>| x.iter().position(|value| Some(value) == extreme);
            assert_eq!((argmin(&x), argmax(&x)), (first(x.iter().min()), first(x.iter().max())));
        }
        assert_eq!((argmin(&[i32::MAX; 70]), argmax(&[i32::MIN; 70])), (Some(0), Some(0)));
        assert_eq!(argmin(&[f64::NAN, f64::INFINITY, f64::NAN, f64::INFINITY]), Some(1));
        assert_eq!((argmin(&[f64::NAN; 3]), argmin(&[1.0, 0.0, -0.0])), (None, Some(1)));
    });
}

#[test]
fn tests_of_elements() {
    let x = noise(3000);
    on_each_backend(|_| {
        assert_eq!(count(&x, &Equal(7)), x.iter().filter(|&&value| value == 7).count());
        assert!(any(&x, &Above(126)) && !any(&x, &Above(127)) && !any(&[], &Above(0)));
        assert!(all(&x, &Below(128)) && !all(&x, &Below(127)) && all(&[], &Below(0)));
        assert!(any(&[false, true], &IsTrue) && !any(&[false], &IsTrue));
    });
}

#[test]
fn histograms_leave_out_what_has_no_bin() {
    let x = noise(3000);
    let expected: Vec<_> = (0..100).map(|bin| x.iter().filter(|&&value| value == bin).count() as u64).collect();
    on_each_backend(|_| {
        let mut counts = vec![9; 100];
        histogram(&x, &Indices, &mut counts);
        assert_eq!(counts, expected);
        let (mut counts, edges) = ([9; 4], Between::new(-1.0, 1.0).unwrap());
        histogram(&[-1.0, -0.5, -0.51, 1.0, 0.9, 1.01, -2.0, f64::NAN, f64::INFINITY], &edges, &mut counts);
        assert_eq!(counts, [2, 1, 0, 2]);
        histogram(&[0.0], &edges, &mut []);
    });
    assert!(
        [(1.0, 1.0), (0.0, f64::NAN), (f64::MIN, f64::MAX)]
            .iter()
            .all(|&(low, high)| Between::new(low, high).is_none())
    );
}

fn check_scans_and_compaction(x: &[i32]) {
    let (expected, mut out) = (running_sums(x), vec![7; x.len()]);
    inclusive_scan(x, &mut out);
    assert!(out == expected, "{} elements", x.len());
    let total = exclusive_scan(x, &mut out);
    assert!(out.iter().chain([&total]).eq([&0].into_iter().chain(&expected)), "{} elements", x.len());
    for limit in [-200, -120, 0, 200] {
        out.fill(999);
        let len = compact(x, &Below(limit), &mut out);
        assert!(out[..len].iter().eq(x.iter().filter(|&&value| value < limit)), "{} elements", x.len());
        assert!(out[len..].iter().all(|&value| value == 999));
    }
}

#[test]
fn scans_and_compaction_keep_the_order() {
    on_each_backend(|_| LENGTHS.into_iter().for_each(|len| check_scans_and_compaction(&noise(len))));
}

#[test]
fn parts_of_several_tiles() {
    let x = noise(4_000_003);
    with_backend(Backend::Cpu, || check_scans_and_compaction(&x));
    if gpu_is_usable() {
        with_backend(Backend::Gpu, || check_scans_and_compaction(&x));
    }
}

#[test]
fn an_output_of_the_wrong_length_panics() {
    on_each_backend(|_| {
        assert!(panic_message(|| inclusive_scan(&[1, 2], &mut [0])).contains("a scan needs equal lengths"));
        let message = panic_message(|| compact(&[1, 2, 3], &Below(3), &mut [0]));
        assert!(message.contains("2 elements pass the test, and there is room for 1"), "{message}");
    });
}

#[gpu]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ray {
    energy: f32,
    pixel: u16,
}

#[gpu]
struct IsAlive;

#[gpu]
impl Predicate<Ray> for IsAlive {
    fn holds(&self, ray: Ray) -> bool {
        ray.energy >= 1.0
    }
}

/// Halves every ray until few are left. Returns the rounds, and the pixel of the strongest.
#[gpu]
fn fade<'a>(mut rays: &'a mut [Ray], mut spare: &'a mut [Ray], energies: &mut [f32]) -> (u32, u16) {
    let (mut len, mut rounds) = (rays.len(), 0);
    while len > 100 {
        #[parallel]
        for i in 0..len {
            rays[i].energy *= 0.5;
        }
        len = compact(&rays[..len], &IsAlive, spare);
        std::mem::swap(&mut rays, &mut spare);
        rounds += 1;
    }
    #[parallel]
    for i in 0..len {
        energies[i] = rays[i].energy;
    }
    (rounds, rays[argmax(&energies[..len]).unwrap()].pixel)
}

#[gpu]
fn scan_rows(x: &[i32], sums: &mut [i32], width: usize) {
    #[parallel]
    for (from, to) in x.chunks(width).zip(sums.chunks_mut(width)) {
        inclusive_scan(from, to);
    }
}

#[test]
fn they_are_called_from_a_kernel() {
    let rays: Vec<_> = (0..1100).map(|pixel| Ray { energy: f32::from(pixel * 3 % 1100), pixel }).collect();
    let x = noise(2000);
    on_each_backend(|_| {
        assert_eq!(fade(&mut rays.clone(), &mut rays.clone(), &mut [0.0; 100]), (10, 733));
        let mut sums = vec![0; x.len()];
        scan_rows(&x, &mut sums, 600);
        assert_eq!(sums, x.chunks(600).flat_map(running_sums).collect::<Vec<_>>());
    });
}
