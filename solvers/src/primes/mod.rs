//! Counts and lists the primes in any range of `u64`, with a segmented sieve of Eratosthenes.
//!
//! It keeps 16 bytes for each prime up to the square root of the range's end: 1.3 MB at 10^12, and 3.3 GB at 2^64.

mod presieve;
mod segment;
mod wheel;

use std::convert::Infallible;
use std::ops::RangeInclusive;

use gpu_runtime::Array;

use self::presieve::{PRESIEVE, PRESIEVED};
use self::segment::{SEGMENT_TURNS, WARP_PRIMES_BELOW, Window, count_twin_survivors};
use self::wheel::{CLASSES, Modulus, RESIDUES, WHEEL};

/// The most segments of each class in a launch that keeps its survivors, which then take 118 MB.
const KEPT_SEGMENTS: usize = 11;

/// The number of primes in `range`.
pub fn count(range: RangeInclusive<u64>) -> u64 {
    let sieve = Sieve::new(range);
    let survivors: u64 = sieve.windows(usize::MAX).map(|window| sieve.run(window, &mut Array::zeros(0))).sum();
    sieve.own_primes().count() as u64 + survivors
}

/// The number of pairs of primes `p` and `p + 2` that are both in `range`.
pub fn count_twins(range: RangeInclusive<u64>) -> u64 {
    let sieve = Sieve::new(range);
    let surviving: u64 =
        sieve.windows(KEPT_SEGMENTS).map(|window| count_twin_survivors(&sieve.survivors(window), window.words)).sum();
    let own = sieve.own_primes().zip(sieve.own_primes().skip(1)).filter(|(p, q)| q - p == 2).count() as u64;
    // The largest prime that sieves may have a twin that survives.
    let straddling =
        sieve.own_primes().last().filter(|p| sieve.range.contains(&(p + 2))).map_or(0, |p| count(p + 2..=p + 2));
    own + straddling + surviving
}

/// Calls `visit` with each prime in `range`, in order, until it fails.
///
/// # Errors
/// The first error of `visit`.
pub fn try_for_each<E>(range: RangeInclusive<u64>, mut visit: impl FnMut(u64) -> Result<(), E>) -> Result<(), E> {
    let sieve = Sieve::new(range);
    sieve.own_primes().try_for_each(&mut visit)?;
    for window in sieve.windows(1) {
        let survivors = sieve.survivors(window);
        for word in 0..window.words {
            // The bits are by class and then turn, and numbers are in order of turn and then class.
            let mut classes_by_turn = [0_u64; 32];
            for class in 0..CLASSES {
                set_bits(survivors[class * window.words + word].into())
                    .for_each(|turn| classes_by_turn[turn] |= 1 << class);
            }
            for (turn, classes) in (window.first_turn + 32 * word as u64..).zip(classes_by_turn) {
                set_bits(classes).try_for_each(|class| visit(turn * WHEEL + u64::from(RESIDUES[class])))?;
            }
        }
    }
    Ok(())
}

fn set_bits(bits: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

/// The primes up to the square root of a range's end. They cross out themselves too, so what survives is the rest.
struct Sieve {
    range: RangeInclusive<u64>,
    /// Above the presieved ones.
    primes: Array<Modulus>,
    /// How many of them get a warp each.
    warp_primes: usize,
}

impl Sieve {
    fn new(range: RangeInclusive<u64>) -> Sieve {
        let (mut primes, beyond_presieve) = (Vec::new(), PRESIEVED[PRESIEVED.len() - 1] + 1..=range.end().isqrt());
        if !range.is_empty() && !beyond_presieve.is_empty() {
            let Ok(()) = try_for_each(beyond_presieve, |prime| {
                primes.push(Modulus::new(prime as u32));
                Ok::<(), Infallible>(())
            });
        }
        Sieve {
            range,
            warp_primes: primes.partition_point(|prime| prime.value < WARP_PRIMES_BELOW),
            primes: primes.into(),
        }
    }

    /// Those of its own primes that are in the range.
    fn own_primes(&self) -> impl Iterator<Item = u64> {
        let first = self.primes.partition_point(|prime| u64::from(prime.value) < *self.range.start());
        let sieving = self.primes[first..].iter().map(|prime| u64::from(prime.value));
        PRESIEVED.into_iter().chain(sieving).filter(|prime| self.range.contains(prime))
    }

    /// Cuts the range into launches. Each is kept short, since a GPU that drives a display ends a long kernel.
    fn windows(&self, most_segments: usize) -> impl Iterator<Item = Window> {
        const PRIME_VISITS_PER_CLASS: usize = 1 << 26;
        const LONGEST_LAUNCH: usize = 704;

        let (low, high) = (*self.range.start(), *self.range.end());
        let turn_of = |number: u64| number.saturating_sub(RESIDUES[0].into()) / WHEEL;
        let turns = if self.range.is_empty() { 0..0 } else { turn_of(low)..turn_of(high) + 1 };
        let segments =
            (PRIME_VISITS_PER_CLASS / self.primes.len().max(1)).clamp(KEPT_SEGMENTS, LONGEST_LAUNCH).min(most_segments);
        let step = segments as u64 * SEGMENT_TURNS;
        turns.clone().step_by(step as usize).map(move |first_turn| {
            let len = step.min(turns.end - first_turn);
            Window {
                low,
                high,
                first_turn,
                segments: len.div_ceil(SEGMENT_TURNS) as usize,
                words: len.min(SEGMENT_TURNS).div_ceil(32) as usize,
            }
        })
    }

    fn run(&self, window: Window, survivors: &mut Array<u32>) -> u64 {
        segment::sieve(
            window,
            &PRESIEVE,
            &self.primes.view(..self.warp_primes),
            &self.primes.view(self.warp_primes..),
            survivors,
        )
    }

    fn survivors(&self, window: Window) -> Array<u32> {
        let mut survivors = Array::zeros(window.segments * CLASSES * window.words);
        self.run(window, &mut survivors);
        survivors
    }
}
