//! A large prime misses most segments, so it is not offered each: it crosses out its multiples in the whole window.

use gpu_runtime::gpu;

use super::wheel::{CLASS_OF, CLASSES, NO_CLASS, WHEEL};
use super::window::Window;

/// Sets the bits of `composite` for the multiples of some primes, from their squares on. The primes are the set bits of
/// another window, which takes a sixteenth of the memory that a list would.
#[gpu]
pub(super) fn cross_out(window: Window, composite: &mut [u32], of_primes: Window, primes: &[u32]) {
    let origin = window.number(0, 0, 0);
    #[parallel]
    for class in 0..CLASSES {
        #[parallel]
        for stripe in 0..of_primes.stripes() {
            let mut remaining = primes[of_primes.word(stripe, class)];
            while remaining != 0 {
                let prime = of_primes.number(stripe, class, remaining.trailing_zeros());
                remaining &= remaining - 1;
                // The multiple may be past 2^64, but its offset is not.
                let mut offset = (origin.div_ceil(prime).max(prime) | 1).wrapping_mul(prime).wrapping_sub(origin);
                while offset <= window.high - origin {
                    let (turn, its_class) = ((offset / WHEEL) as usize, CLASS_OF[(offset % WHEEL) as usize]);
                    if its_class != NO_CLASS {
                        composite[window.word(turn / 32, usize::from(its_class))] |= 1 << (turn % 32);
                    }
                    offset += 2 * prime;
                }
            }
        }
    }
}
