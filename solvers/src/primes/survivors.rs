//! Turns the bits of a sieved window into twins, or into numbers in order.

use std::ops::Range;

use gpu_runtime::{Array, Output, gpu};

use super::wheel::{CLASSES, RESIDUES};
use super::window::Window;
use crate::reduce::exclusive_scan;

pub(super) struct Survivors {
    pub window: Window,
    pub bits: Array<u32>,
}

impl Survivors {
    pub fn count_twins(&self) -> u64 {
        count_twins(self.window, &self.bits)
    }

    pub fn ranked(self) -> Ranked {
        let (mut counts, mut before) = (Array::zeros(self.window.stripes()), Array::zeros(self.window.stripes()));
        let total = rank_stripes(self.window, &self.bits, &mut counts, &mut before);
        Ranked { survivors: self, before, total }
    }
}

/// Survivors that know their places in order.
pub(super) struct Ranked {
    survivors: Survivors,
    /// How many come before each stripe.
    before: Array<usize>,
    total: usize,
}

impl Ranked {
    pub fn stripes(&self) -> Range<usize> {
        0..self.survivors.window.stripes()
    }

    pub fn count(&self, stripes: Range<usize>) -> usize {
        // The usual cases need nothing from the device.
        let before = |stripe| match stripe {
            0 => 0,
            _ if stripe == self.before.len() => self.total,
            _ => self.before.view(stripe..=stripe)[0],
        };
        before(stripes.end) - before(stripes.start)
    }

    /// Fills `numbers`, which must be as long as [`Ranked::count`] says.
    pub fn list(&self, stripes: Range<usize>, numbers: &mut impl Output<u64>) {
        let Survivors { window, bits } = &self.survivors;
        list(*window, bits, stripes.start, &self.before.view(stripes), numbers);
    }
}

#[gpu]
fn count_twins(window: Window, bits: &[u32]) -> u64 {
    let mut twins = 0;
    #[parallel]
    for stripe in 0..window.stripes() {
        for class in 1..CLASSES {
            if RESIDUES[class] == RESIDUES[class - 1] + 2 {
                twins +=
                    u64::from((bits[window.word(stripe, class - 1)] & bits[window.word(stripe, class)]).count_ones());
            }
        }
    }
    twins
}

#[gpu]
fn rank_stripes(window: Window, bits: &[u32], counts: &mut [usize], before: &mut [usize]) -> usize {
    #[parallel]
    for stripe in 0..counts.len() {
        let mut count = 0;
        for class in 0..CLASSES {
            count += bits[window.word(stripe, class)].count_ones();
        }
        counts[stripe] = count as usize;
    }
    exclusive_scan(counts, before)
}

#[gpu]
fn list(window: Window, bits: &[u32], first_stripe: usize, before: &[usize], numbers: &mut [u64]) {
    #[parallel]
    for k in 0..before.len() {
        // The bits are by class and then turn, and numbers are in order of turn and then class.
        let (stripe, mut classes_by_turn) = (first_stripe + k, [0_u64; 32]);
        for class in 0..CLASSES {
            let word = bits[window.word(stripe, class)];
            for turn in 0..32 {
                classes_by_turn[turn] |= u64::from(word >> turn & 1) << class;
            }
        }
        let mut place = before[k] - before[0];
        for turn in 0..32 {
            let mut classes = classes_by_turn[turn];
            while classes != 0 {
                // No two stripes share a place, but only an atomic store needs no proof of that.
                #[atomic]
                numbers[place] = window.number(stripe, classes.trailing_zeros() as usize, turn as u32);
                (place, classes) = (place + 1, classes & (classes - 1));
            }
        }
    }
}
