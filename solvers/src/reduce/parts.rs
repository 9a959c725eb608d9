//! What scans and compaction share. Each cuts its input into *parts* and finds the total of each. A warp then goes through
//! a part, from the total of those before it, a *tile* at a time; each of its lanes has a *run* of the tile.

use gpu_runtime::{Number, gpu};

use super::sum;

pub(super) const LANES: usize = 32;
/// It is odd, so that the lanes' runs start in different banks of shared memory, and a tile is loaded in one batch.
pub(super) const RUN: usize = 7;
pub(super) const TILE: usize = LANES * RUN;

/// Totals are added in this many groups of this many, so that no part has to add all those before it.
pub(super) const GROUPS: usize = 64;
pub(super) const PARTS: usize = GROUPS * GROUPS;

#[gpu]
pub(super) fn part_len(len: usize) -> usize {
    len.div_ceil(PARTS * TILE).max(1) * TILE
}

/// Leaves out a last group that is short, or the only one: no part comes after it.
#[gpu]
pub(super) fn add_groups<T: Number>(totals: &[T], groups: &mut [T]) {
    if totals.len() > GROUPS {
        #[parallel]
        for (group, members) in groups.iter_mut().zip(totals.chunks_exact(GROUPS)) {
            *group = sum(members);
        }
    }
}

#[gpu]
pub(super) fn total_before<T: Number>(part: usize, totals: &[T], groups: &[T]) -> T {
    let (whole_groups, mut total) = (part / GROUPS, T::ZERO);
    #[parallel]
    for k in 0..whole_groups + part % GROUPS {
        total += if k < whole_groups { groups[k] } else { totals[part - 1 - (k - whole_groups)] };
    }
    total
}

/// Turns the total of each run into the total before it, and returns the total after the last.
#[gpu]
#[inline]
pub(super) fn start_runs<T: Number>(runs: &mut [T; LANES], mut total: T) -> T {
    for run in runs {
        (*run, total) = (total, total + *run);
    }
    total
}
