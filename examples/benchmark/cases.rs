//! What is timed: the call that a user makes, warm, with its data on the device unless it is a slice.

use gpu_runtime::{Array, Input, gpu};
use gpu_solvers::{primes, reduce};

use crate::peers::Peer;
use crate::samples::{checksum, random};
use crate::{cores, fronts, loops, median, meshes, systems, transfers};

pub struct Case {
    pub name: String,
    pub run: Box<dyn Fn() -> Measurement>,
    pub peers: Vec<Peer>,
    /// How far a peer's result may be from ours, relative to it.
    pub tolerance: f64,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    pub seconds: f64,
    pub result: f64,
    /// The name and time of a peer that ran in this process, and whose result has been checked.
    pub rival: Option<(&'static str, f64)>,
}

impl Measurement {
    pub fn new(seconds: f64, result: f64) -> Measurement {
        Measurement { seconds, result, rival: None }
    }
}

const CUB: &str = "CUB, through CuPy";
pub const HOST_FLAG: &str = "CUDA C, flag read by host";

const JACOBI_STEPS: u32 = 1000;

pub fn all(is_on_gpu: bool) -> Vec<Case> {
    let sums = [("7,500", 7500), ("2^20", 1 << 20), ("2^28", 1 << 28)].map(|(name, len)| Case {
        name: format!("sum, {name}"),
        run: Box::new(move || sum::<Array<f64>>(len)),
        peers: vec![Peer::Python(CUB, format!("sum {len}"))],
        tolerance: 0.0,
    });
    let slice_sums = [("7,500", 7500), ("2^24", 1 << 24)].map(|(name, len)| Case {
        name: format!("sum of a slice, {name}"),
        run: Box::new(move || sum::<Vec<f64>>(len)),
        peers: vec![Peer::Python(CUB, format!("sum_from_host {len}"))],
        tolerance: 0.0,
    });
    let histogram = Case {
        name: "reduce::histogram, 2^27".to_owned(),
        run: Box::new(|| histogram(1 << 27)),
        peers: vec![Peer::Python("CuPy", format!("loop histogram {}", 1 << 27))],
        tolerance: 0.0,
    };
    let jacobis = [87, 1024, 4096].map(|side| Case {
        name: format!("Jacobi, a step, {side}²"),
        run: Box::new(move || jacobi(side)),
        peers: vec![Peer::Python(HOST_FLAG, format!("jacobi {side} {JACOBI_STEPS}"))],
        tolerance: 1e-12,
    });
    let from_zero = [(9, 50_847_534), (10, 455_052_511), (12, 37_607_912_018), (13, 346_065_536_839)]
        .map(|(exponent, count)| (format!("primes to 1e{exponent}"), 0, 10_u64.pow(exponent), count));
    let high_up = [(15, 289_531_946), (18, 241_272_176)].map(|(exponent, count)| {
        let start = 10_u64.pow(exponent);
        (format!("primes from 1e{exponent} to 1e{exponent}+1e10"), start, start + 10_u64.pow(10), count)
    });
    let sieves = from_zero.into_iter().chain(high_up).map(|(name, start, stop, count)| Case {
        name,
        run: Box::new(move || sieve(start, stop, count)),
        // It would take minutes over the longest.
        peers: (stop - start <= 1 << 40).then_some(Peer::Primesieve { start, stop }).into_iter().collect(),
        tolerance: 0.0,
    });
    let others = [
        transfers::cases(),
        systems::cases(is_on_gpu),
        fronts::cases(),
        meshes::cases(),
        loops::cases(is_on_gpu),
        cores::cases(),
    ];
    sums.into_iter()
        .chain(slice_sums)
        .chain([histogram])
        .chain(jacobis)
        .chain(sieves)
        .chain(others.into_iter().flatten())
        .collect()
}

fn sum<Values: Input<f64> + FromIterator<f64>>(len: usize) -> Measurement {
    let values = || (0..len).map(|index| (index % 1000) as f64);
    let x: Values = values().collect();
    let (seconds, result) = median(|| reduce::sum(&x));
    assert_eq!(result, values().sum::<f64>());
    Measurement::new(seconds, result)
}

fn histogram(len: usize) -> Measurement {
    let (x, mut counts) = (random::<i32>(len, 1), Array::zeros(256));
    let (seconds, ()) = median(|| reduce::histogram(&x, &reduce::Indices, &mut counts));
    assert_eq!((reduce::sum(&counts), counts[77]), (len as u64, reduce::count(&x, &reduce::Equal(77)) as u64));
    Measurement::new(seconds, checksum(&counts.iter().map(|&count| count as f64).collect::<Vec<_>>()))
}

/// Sweeps a heated plate until it stops changing, or `most` times. Returns the number of sweeps.
#[gpu]
fn sweep_until_still<'a>(mut u: &'a mut [f64], mut next: &'a mut [f64], m: usize, most: u32) -> u32 {
    for sweeps in 1..=most {
        let mut moving = false;
        #[parallel]
        for i in 1..m - 1 {
            #[parallel]
            for j in 1..m - 1 {
                let k = i * m + j;
                next[k] = 0.25 * (u[k - 1] + u[k + 1] + u[k - m] + u[k + m]) + 1.0;
                moving |= (next[k] - u[k]).abs() > 1e-12;
            }
        }
        std::mem::swap(&mut u, &mut next);
        if !moving {
            return sweeps;
        }
    }
    most
}

fn jacobi(side: usize) -> Measurement {
    let (seconds, (sweeps, u)) = median(|| {
        let (mut u, mut next) = (Array::zeros(side * side), Array::zeros(side * side));
        (sweep_until_still(&mut u, &mut next, side, JACOBI_STEPS), u)
    });
    // Heat that has not yet met an edge adds 1 in each sweep, and the plate is symmetric.
    let (centre, steps) = (u[side / 2 * side + side / 2], f64::from(JACOBI_STEPS));
    assert!(sweeps == JACOBI_STEPS && centre <= steps && centre > if side > 1000 { steps - 1e-9 } else { steps / 2.0 });
    assert!((u[side + 1] - u[side * side - side - 2]).abs() < 1e-9);
    Measurement::new(seconds / steps, reduce::sum(&u))
}

fn sieve(start: u64, stop: u64, expected: u64) -> Measurement {
    let (seconds, count) = median(|| primes::count(start..=stop));
    assert_eq!(count, expected);
    Measurement::new(seconds, count as f64)
}
