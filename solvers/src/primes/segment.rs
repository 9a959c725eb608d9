//! Sieves segments of the wheel's classes, a block for each, in shared memory.

use gpu_runtime::gpu;

use super::presieve::Presieve;
use super::wheel::{CLASSES, Modulus, RESIDUES, WHEEL};

/// 224 KiB: the more turns a segment has, the more multiples each prime crosses out for the cost of finding the first.
pub(super) const SEGMENT_WORDS: usize = 56 * 1024;
pub(super) const SEGMENT_TURNS: u64 = 32 * SEGMENT_WORDS as u64;

/// Primes below this have enough multiples in a segment to keep a warp busy.
pub(super) const WARP_PRIMES_BELOW: u32 = 8192;

/// The numbers `low..=high`, as some segments of each class.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub low: u64,
    pub high: u64,
    pub first_turn: u64,
    pub segments: usize,
    /// Of each segment. Fewer than fit, if the window is short.
    pub words: usize,
}

#[gpu]
impl Window {
    /// The turns from `turn` on at which a class is inside the window, as a range of bits.
    fn bits_inside(self, residue: u64, turn: u64) -> (u64, u64) {
        let first = self.low.saturating_sub(residue).div_ceil(WHEEL);
        let end = if self.high < residue { 0 } else { (self.high - residue) / WHEEL + 1 };
        (first.saturating_sub(turn), end.saturating_sub(turn))
    }
}

/// The bits of a word that come before bit `end` of its segment.
#[gpu]
fn bits_before(end: u64, word: usize) -> u32 {
    ((1_u64 << end.saturating_sub(32 * word as u64).min(32)) - 1) as u32
}

/// Counts the numbers in the window that none of the primes divides. Unless `survivors` is empty, it takes a bit for
/// each number: `window.words` words for each class of the first segment, then of the next.
#[gpu]
pub(super) fn sieve(
    window: Window,
    presieve: &Presieve,
    warp_primes: &[Modulus],
    thread_primes: &[Modulus],
    survivors: &mut [u32],
) -> u64 {
    let (words, mut count) = (window.words.min(SEGMENT_WORDS), 0);
    #[parallel(block)]
    for task in 0..window.segments * CLASSES {
        let residue = u64::from(RESIDUES[task % CLASSES]);
        let turn = window.first_turn + (task / CLASSES) as u64 * SEGMENT_TURNS;

        let mut composite = [0_u32; SEGMENT_WORDS];
        let (a, b) = (presieve.segment(0, residue, turn), presieve.segment(1, residue, turn));
        let (c, d) = (presieve.segment(2, residue, turn), presieve.segment(3, residue, turn));
        #[parallel]
        for word in 0..words {
            composite[word] = a[word] | b[word] | c[word] | d[word];
        }

        // Every 32nd multiple of a prime has the same place in its word, so a lane needs only one mask.
        #[parallel(warp)]
        for prime in warp_primes {
            let first = prime.next_multiple(residue, turn);
            #[parallel]
            for lane in 0..32 {
                let bit = first + lane * prime.value;
                let mut word = bit / 32;
                while word < words as u32 {
                    composite[word as usize] |= 1 << (bit % 32);
                    word += prime.value;
                }
            }
        }

        #[parallel]
        for prime in thread_primes {
            let (mut bit, step) = (prime.next_multiple(residue, turn), prime.value.min(SEGMENT_TURNS as u32));
            while bit < 32 * words as u32 {
                composite[bit as usize / 32] |= 1 << (bit % 32);
                bit += step;
            }
        }

        let (first, end) = window.bits_inside(residue, turn);
        #[parallel]
        for word in 0..words {
            let primes = !composite[word] & bits_before(end, word) & !bits_before(first, word);
            count += u64::from(primes.count_ones());
            if !survivors.is_empty() {
                survivors[task * words + word] = primes;
            }
        }
    }
    count
}

/// Counts the survivors whose successor but one survives too.
#[gpu]
pub(super) fn count_twin_survivors(survivors: &[u32], words: usize) -> u64 {
    let mut twins = 0;
    #[parallel]
    for task in 0..survivors.len() / words {
        #[parallel]
        for word in 0..words {
            let class = task % CLASSES;
            if class + 1 < CLASSES && RESIDUES[class + 1] == RESIDUES[class] + 2 {
                twins +=
                    u64::from((survivors[task * words + word] & survivors[(task + 1) * words + word]).count_ones());
            }
        }
    }
    twins
}
