//! Sieves segments of the wheel's classes, a block for each, in shared memory.

use gpu_runtime::gpu;

use super::presieve::Presieve;
use super::wheel::{CLASSES, Modulus, RESIDUES};
use super::window::{SEGMENT_TURNS, SEGMENT_WORDS, Window};

/// This many of the least primes have enough multiples in a segment to keep a warp busy.
const WARP_PRIMES: usize = 1024;

/// The bits of a word that come before bit `end` of its segment.
#[gpu]
fn bits_before(end: u32, word: usize) -> u32 {
    ((1_u64 << end.saturating_sub(32 * word as u32).min(32)) - 1) as u32
}

/// Counts the numbers in the window that none of the primes divides. Unless `bits` is empty, it comes with a bit set for
/// each number that is crossed out already, and leaves with one for each that survives.
#[gpu]
pub(super) fn sieve(window: Window, presieve: &Presieve, primes: &[Modulus], bits: &mut [u32]) -> u64 {
    let (warp_primes, thread_primes) = primes.split_at(primes.len().min(WARP_PRIMES));
    let (words, mut count) = (window.words.min(SEGMENT_WORDS), 0);
    #[parallel(block)]
    for task in 0..window.segments * CLASSES {
        let residue = u32::from(RESIDUES[task % CLASSES]);
        let turn = window.first_turn + (task / CLASSES) as u64 * SEGMENT_TURNS;

        let mut segment = [0_u32; SEGMENT_WORDS];
        let composite = &mut segment[..words];
        let (a, b) = (presieve.segment(0, residue, turn), presieve.segment(1, residue, turn));
        let (c, d) = (presieve.segment(2, residue, turn), presieve.segment(3, residue, turn));
        #[parallel]
        for word in 0..words {
            composite[word] = a[word] | b[word] | c[word] | d[word];
        }

        // Every 32nd multiple of a prime has the same place in its word, so a lane needs only one mask.
        #[parallel(warp)]
        for &prime in warp_primes {
            let first = prime.next_multiple(residue, turn);
            #[parallel]
            for lane in 0..32 {
                let bit = first + lane * prime.value;
                let mut word = bit / 32;
                while (word as usize) < words {
                    composite[word as usize] |= 1 << (bit % 32);
                    word += prime.value;
                }
            }
        }

        #[parallel]
        for &prime in thread_primes {
            let mut bit = prime.next_multiple(residue, turn);
            while bit as usize / 32 < words {
                composite[bit as usize / 32] |= 1 << (bit % 32);
                bit += prime.value;
            }
        }

        if !bits.is_empty() {
            #[parallel]
            for word in 0..words {
                composite[word] |= bits[task * words + word];
            }
        }
        let (first, end) = window.bits_inside(residue, turn);
        if first > 0 || end < 32 * words as u32 {
            #[parallel]
            for word in 0..words {
                composite[word] |= bits_before(first, word) | !bits_before(end, word);
            }
        }
        #[parallel]
        for word in 0..words {
            count += u64::from(composite[word].count_zeros());
        }
        if !bits.is_empty() {
            #[parallel]
            for word in 0..words {
                bits[task * words + word] = !composite[word];
            }
        }
    }
    count
}
