//! Updates that several iterations make to one place.

use gpu_runtime::gpu;
use gpu_runtime::testing::{matches_serial, on_each_backend};

use crate::support::noise;

#[gpu]
fn add_forces(elements: &[[u32; 8]], forces: &mut [f64]) {
    forces.fill(0.0);
    #[parallel]
    for e in 0..elements.len() {
        for j in 0..8 {
            let node = elements[e][j] as usize - 1;
            #[atomic]
            forces[node] += (10 * (e + 1) + j + 1) as f64;
        }
    }
}

#[test]
fn finite_element_forces() {
    let elements = [
        [1, 3, 9, 7, 2, 4, 10, 8],
        [3, 5, 11, 9, 4, 6, 12, 10],
        [7, 9, 15, 13, 8, 10, 16, 14],
        [9, 11, 17, 15, 10, 12, 18, 16],
    ];
    let expected = [11, 15, 33, 41, 22, 26, 45, 53, 110, 126, 65, 73, 34, 38, 77, 85, 43, 47].map(f64::from);
    on_each_backend(|_| {
        let mut forces = [f64::NAN; 18];
        for _ in 0..2 {
            add_forces(&elements, &mut forces);
            assert_eq!(forces, expected);
        }
    });
}

#[gpu]
fn tally(x: &[u8], bins: &mut [u64], bytes: &mut [u8], bits: &mut [u32], seen: &mut [bool]) -> [i16; 5] {
    let mut local = [0; 5];
    #[parallel]
    for &value in x {
        let value = usize::from(value);
        bins[value % 16] += 1;
        bytes[value % 7] = bytes[value % 7].wrapping_add(3);
        bits[value >> 5] |= 1 << (value & 31);
        seen[value / 2] = true;
        local[value % 5] -= 1;
    }
    local
}

#[test]
fn integers_need_no_attribute() {
    matches_serial(|| {
        let (mut bins, mut bytes, mut bits, mut seen) = ([0; 16], [0; 7], [0; 4], [false; 70]);
        (tally(&noise::<u8>(3000), &mut bins, &mut bytes, &mut bits, &mut seen), bins, bytes, bits, seen)
    });
}

#[gpu]
fn gather_extremes(x: &[u8], wide: &mut [i64], least: &mut [i32], rounds: u32) {
    for _ in 0..rounds {
        #[parallel]
        for i in 0..x.len() {
            wide[i * 7 % wide.len()] += (i64::from(x[i]) - 60) * 0x0123_4567;
            least[i % least.len()] = least[i % least.len()].min(i32::from(x[i]) - i as i32);
        }
    }
}

#[test]
fn gathered_updates_carry_and_may_not_fit() {
    for len in [1, 5, 4096, 4097] {
        matches_serial(|| {
            let (mut wide, mut least) = (vec![-3; len], vec![-9; len]);
            gather_extremes(&noise::<u8>(9000), &mut wide, &mut least, 2);
            (wide, least)
        });
    }
}

/// Its inner loop makes each iteration long enough to be a chunk of its own on the CPU.
#[gpu]
fn count_by_rows(x: &[u32], width: usize, bins: &mut [u32]) {
    #[parallel]
    for row in x.chunks(width) {
        for &value in row {
            bins[value as usize * 7919 % bins.len()] += 1;
        }
    }
}

#[test]
fn threads_add_to_what_an_array_of_any_length_holds() {
    for len in [1, 300, 4096, 4097, 300_000] {
        matches_serial(|| {
            let mut bins = noise(len);
            count_by_rows(&noise(5000), 17, &mut bins);
            bins
        });
    }
}

#[gpu]
fn keep_odd(x: &[u32], kept: &mut [u32]) -> usize {
    let mut len = 0;
    #[parallel]
    for i in 0..x.len() {
        if x[i] % 2 == 1 {
            let slot;
            #[atomic]
            {
                slot = len;
                len += 1;
            }
            #[atomic]
            kept[slot] = x[i];
        }
    }
    len
}

#[test]
fn a_capture_gives_each_iteration_its_own_slot() {
    matches_serial(|| {
        let mut kept = vec![0; 5000];
        let len = keep_odd(&noise::<u32>(5000), &mut kept);
        kept.truncate(len);
        kept.sort_unstable();
        kept
    });
}

#[gpu]
fn shortest_paths(edges: &[(u16, u16, f32)], distance: &mut [f32]) {
    let mut changed = true;
    while changed {
        changed = false;
        #[parallel]
        for &(from, to, weight) in edges {
            #[atomic]
            let start = distance[from as usize];
            let before;
            #[atomic]
            {
                before = distance[to as usize];
                distance[to as usize] = distance[to as usize].min(start + weight);
            }
            if start + weight < before {
                changed = true;
            }
        }
    }
}

#[test]
fn atomic_reads_and_minima() {
    let edges: Vec<_> = (0..900_u16).map(|k| (k % 300, (k * 7 + k / 300 + 1) % 300, f32::from(k % 11 + 1))).collect();
    let distance = matches_serial(|| {
        let mut distance = vec![f32::INFINITY; 300];
        distance[0] = 0.0;
        shortest_paths(&edges, &mut distance);
        distance
    });
    assert!(distance.iter().all(|distance| distance.is_finite()));
}

#[gpu]
fn add_to_both_ends(edges: &[(usize, usize)], weights: &mut [f64]) {
    #[parallel]
    for &(from, to) in edges {
        let mut add = |node: usize| {
            #[atomic]
            weights[node] += 0.5;
        };
        add(from);
        add(to);
    }
}

#[test]
fn a_closure_is_atomic_at_each_call() {
    let edges: Vec<_> = (0..3000).map(|k| (k % 3, k % 5)).collect();
    on_each_backend(|_| {
        let mut weights = [0.0; 5];
        add_to_both_ends(&edges, &mut weights);
        assert_eq!(weights, [800.0, 800.0, 800.0, 300.0, 300.0]);
    });
}

#[gpu]
fn add_tiny(sums: &mut [f32], tiny: f32) {
    #[parallel]
    for i in 0..1000 {
        #[atomic]
        sums[i % 2] += tiny;
    }
}

#[test]
fn subnormals_are_not_flushed() {
    on_each_backend(|_| {
        let mut sums = [0.0; 2];
        add_tiny(&mut sums, f32::from_bits(1));
        assert_eq!(sums.map(f32::to_bits), [500; 2]);
    });
}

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
