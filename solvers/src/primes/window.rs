//! The numbers that one launch sieves, and where each has its bit.
//!
//! A window's bits are a segment of each class, then the next segment of each. A *stripe* is the 48 words, one from each
//! class, that cover the same 32 turns.

use gpu_runtime::gpu;

use super::wheel::{CLASSES, RESIDUES, WHEEL};

/// 224 KiB: the more turns a segment has, the more multiples each prime crosses out for the cost of finding the first.
pub(super) const SEGMENT_WORDS: usize = 56 * 1024;
pub(super) const SEGMENT_TURNS: u64 = 32 * SEGMENT_WORDS as u64;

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

impl Window {
    /// Cuts `low..=high` into windows of up to `segments` segments.
    pub fn cover(low: u64, high: u64, segments: usize) -> impl Iterator<Item = Window> {
        let turn_of = |number: u64| number.saturating_sub(RESIDUES[0].into()) / WHEEL;
        let turns = if low > high { 0..0 } else { turn_of(low)..turn_of(high) + 1 };
        let step = segments as u64 * SEGMENT_TURNS;
        turns.clone().step_by(step as usize).map(move |first_turn| {
            let len = step.min(turns.end - first_turn);
            Window {
                low,
                high: if first_turn + len < turns.end {
                    (first_turn + len) * WHEEL + u64::from(RESIDUES[0]) - 1
                } else {
                    high
                },
                first_turn,
                segments: len.div_ceil(SEGMENT_TURNS) as usize,
                words: len.min(SEGMENT_TURNS).div_ceil(32) as usize,
            }
        })
    }
}

#[gpu]
impl Window {
    pub fn stripes(self) -> usize {
        self.segments * self.words
    }

    /// Where a class has its word of a stripe.
    pub fn word(self, stripe: usize, class: usize) -> usize {
        (stripe / SEGMENT_WORDS * CLASSES + class) * self.words + stripe % SEGMENT_WORDS
    }

    /// The number that a bit of that word stands for.
    pub fn number(self, stripe: usize, class: usize, bit: u32) -> u64 {
        (self.first_turn + 32 * stripe as u64 + u64::from(bit)) * WHEEL + u64::from(RESIDUES[class])
    }

    /// The bits of a class's segment that are inside the window, if it starts at `turn`.
    pub fn bits_inside(self, residue: u32, turn: u64) -> (u32, u32) {
        let residue = u64::from(residue);
        let first = self.low.saturating_sub(residue).div_ceil(WHEEL);
        let end = if self.high < residue { 0 } else { (self.high - residue) / WHEEL + 1 };
        (first.saturating_sub(turn).min(SEGMENT_TURNS) as u32, end.saturating_sub(turn).min(SEGMENT_TURNS) as u32)
    }
}
