//! Counts and lists the primes in any range of `u64`, with a segmented sieve of Eratosthenes.
//!
//! Apart from a list that is asked for, it needs at most 350 MB.

mod large;
mod presieve;
mod segment;
mod sieve;
mod survivors;
mod wheel;
mod window;

use std::mem::take;
use std::ops::RangeInclusive;

use gpu_runtime::Array;

use self::sieve::Sieve;

/// How many stripes of 6,720 numbers are listed at once for a visitor.
const STRIPES_VISITED: usize = 4096;

/// A count of the numbers after the last part, up to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// The greatest number that it covers.
    pub last: u64,
    /// Of primes, or of twins.
    pub count: u64,
}

/// The number of primes in `range`.
pub fn count(range: RangeInclusive<u64>) -> u64 {
    count_in_parts(range).map(|part| part.count).sum()
}

/// The number of pairs of primes `p` and `p + 2` that are both in `range`.
pub fn count_twins(range: RangeInclusive<u64>) -> u64 {
    count_twins_in_parts(range).map(|part| part.count).sum()
}

/// As [`count`], a launch at a time, for a caller that shows progress or may stop.
pub fn count_in_parts(range: RangeInclusive<u64>) -> impl Iterator<Item = Part> {
    let sieve = Sieve::new(range);
    let mut own = sieve.own_in_range().len() as u64;
    sieve.counts().map(move |(window, count)| Part { last: window.high, count: count + take(&mut own) })
}

/// As [`count_twins`], a launch at a time. No pair is cut in two.
pub fn count_twins_in_parts(range: RangeInclusive<u64>) -> impl Iterator<Item = Part> {
    let sieve = Sieve::new(range.clone());
    let own = &sieve.own[sieve.own_in_range()];
    // The largest prime that crosses itself out may have a twin that survives.
    let straddling = own.last().filter(|&p| range.contains(&(p + 2))).map_or(0, |p| count(p + 2..=p + 2));
    let mut own = own.windows(2).filter(|pair| pair[1] - pair[0] == 2).count() as u64 + straddling;
    sieve.survivors().map(move |found| Part { last: found.window.high, count: found.count_twins() + take(&mut own) })
}

/// The primes in `range`, in order. They are on the device, if they were found there.
pub fn list(range: RangeInclusive<u64>) -> Array<u64> {
    Sieve::new(range).list()
}

/// Calls `visit` with each prime in `range`, in order, until it fails.
///
/// # Errors
/// The first error of `visit`.
pub fn try_for_each<E>(range: RangeInclusive<u64>, mut visit: impl FnMut(u64) -> Result<(), E>) -> Result<(), E> {
    let sieve = Sieve::new(range);
    sieve.own[sieve.own_in_range()].iter().copied().try_for_each(&mut visit)?;
    for survivors in sieve.prompt_survivors() {
        let ranked = survivors.ranked();
        for first in ranked.stripes().step_by(STRIPES_VISITED) {
            let stripes = first..ranked.stripes().end.min(first + STRIPES_VISITED);
            let mut primes = Array::zeros(ranked.count(stripes.clone()));
            ranked.list(stripes, &mut primes);
            primes.iter().copied().try_for_each(&mut visit)?;
        }
    }
    Ok(())
}
