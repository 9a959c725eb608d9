//! Which side holds the current value of each part of an array.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Host,
    Device,
    Both,
    /// Never written. The host has zeros, and the device can make its own.
    Zeros,
}

/// Covers an array with runs of bytes that are on the same side.
pub(super) struct Residence {
    /// In order, with no two neighbours on the same side.
    runs: Vec<(Range<usize>, Side)>,
}

impl Residence {
    pub fn new(len: usize, side: Side) -> Residence {
        Residence { runs: vec![(0..len, side)] }
    }

    /// The parts of `range`, each with its side.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Side)> {
        let first = self.runs.partition_point(|(run, _)| run.end <= range.start);
        let clipped = self.runs[first..]
            .iter()
            .map(move |(run, side)| (run.start.max(range.start)..run.end.min(range.end), *side));
        clipped.take_while(|(part, _)| !part.is_empty())
    }

    pub fn is_all(&self, side: Side) -> bool {
        matches!(self.runs[..], [(_, only)] if only == side)
    }

    pub fn any(&self, side: Side) -> bool {
        self.runs.iter().any(|(_, found)| *found == side)
    }

    pub fn set(&mut self, range: Range<usize>, side: Side) {
        if self.within(range.clone()).all(|(_, found)| found == side) {
            return;
        }
        let (before, after) = (self.within(0..range.start), self.within(range.end..usize::MAX));
        let mut runs: Vec<_> = before.chain([(range, side)]).chain(after).collect();
        runs.dedup_by(|(next, next_side), (run, side)| {
            let joins = next_side == side;
            if joins {
                run.end = next.end;
            }
            joins
        });
        self.runs = runs;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_side_for_each_element(changes in prop::collection::vec((0..=12_usize, 0..=12_usize, 0..3_usize), 0..12)) {
            let (mut residence, mut model) = (Residence::new(12, Side::Zeros), [Side::Zeros; 12]);
            for (a, b, side) in changes {
                let (range, side) = (a.min(b)..a.max(b), [Side::Host, Side::Device, Side::Both][side]);
                residence.set(range.clone(), side);
                model[range].fill(side);
                let found: Vec<_> = residence.within(0..12).flat_map(|(run, side)| run.map(move |_| side)).collect();
                prop_assert_eq!(&found[..], &model[..]);
                prop_assert_eq!(residence.runs.len(), model.chunk_by(|a, b| a == b).count());
            }
        }
    }
}
