//! A large prime misses most segments, so it is not offered each: it crosses out its multiples in the whole window.

use gpu_runtime::gpu;

use super::segment;
use super::wheel::{CLASS_OF, CLASSES, GAPS, Modulus, RESIDUES, WHEEL};
use super::window::Window;

/// Offers the primes each class's whole row. A core keeps that in its cache, and has it to itself.
#[gpu]
pub(super) fn cross_out_by_rows(window: Window, composite: &mut [u32], primes: &[Modulus]) {
    #[parallel]
    for (row, &residue) in composite.chunks_exact_mut(window.stripes()).zip(&RESIDUES) {
        segment::cross_out(row, primes, u32::from(residue), window.first_turn);
    }
}

/// Sets the bits of `composite` for the multiples of some primes, from their squares on. The primes are the set bits of
/// another window, which takes a sixteenth of the memory that a list would.
#[gpu]
pub(super) fn cross_out(window: Window, composite: &mut [u32], of_primes: Window, primes: &[u32]) {
    let (origin, first_residue) = (window.number(0, 0, 0), u64::from(RESIDUES[0]));
    let span = window.high - origin;
    assert!(span >> 32 == 0, "a window that keeps its bits is short");
    #[parallel]
    for class in 0..CLASSES {
        #[parallel]
        for stripe in 0..of_primes.stripes() {
            let mut remaining = primes[of_primes.word(stripe, class)];
            while remaining != 0 {
                let prime = of_primes.number(stripe, class, remaining.trailing_zeros());
                remaining &= remaining - 1;
                // A multiple is sieved only if its other factor is in some class too.
                let least = origin.div_ceil(prime).max(prime) - first_residue;
                let mut of_factor = usize::from(CLASS_OF[(least % WHEEL) as usize]);
                let factor = least
                    + (u64::from(RESIDUES[of_factor]) + WHEEL - first_residue - least % WHEEL) % WHEEL
                    + first_residue;
                // The multiple may be past 2^64, but its offset is not.
                let mut offset = factor.wrapping_mul(prime).wrapping_sub(origin);
                while offset <= span {
                    let (turn, its_class) =
                        (offset as u32 / WHEEL as u32, CLASS_OF[(offset as u32 % WHEEL as u32) as usize]);
                    composite[window.word(turn as usize / 32, usize::from(its_class))] |= 1 << (turn % 32);
                    offset += u64::from(GAPS[of_factor]) * prime;
                    of_factor = if of_factor + 1 == CLASSES { 0 } else { of_factor + 1 };
                }
            }
        }
    }
}
