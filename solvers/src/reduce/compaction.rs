//! Keeps some elements, in their order.

use gpu_runtime::{Element, gpu};

use super::parts::{GROUPS, LANES, PARTS, RUN, TILE, add_groups, part_len, start_runs, total_before};
use super::{Predicate, count};

/// Copies the elements that pass the test to the start of `kept`, in order, and returns how many they are. The rest of
/// `kept` stays as it was.
///
/// # Panics
/// If they do not fit. [`count`] tells how much room they need.
#[gpu]
pub fn compact<T: Element>(x: &[T], test: &impl Predicate<T>, kept: &mut [T]) -> usize {
    let len = part_len(x.len());
    let parts = x.len().div_ceil(len);
    let mut totals = [0; PARTS];
    let mut groups = [0; GROUPS];
    let mut passed = 0;
    #[parallel]
    for (total, part) in totals.iter_mut().zip(x.chunks(len)) {
        let own = count(part, test);
        *total = own;
        passed += own;
    }
    add_groups(&totals[..parts], &mut groups);
    assert!(passed <= kept.len(), "{passed} elements pass the test, and there is room for {}", kept.len());
    // SAFETY: each part's range starts where that of the part before it ends.
    #[parallel(warp, unsafe(independent))]
    for (part, from) in x.chunks(len).enumerate() {
        let start = total_before(part, &totals, &groups);
        compact_part(from, test, &mut kept[start..start + totals[part]]);
    }
    passed
}

#[gpu]
fn compact_part<T: Element>(x: &[T], test: &impl Predicate<T>, kept: &mut [T]) {
    let mut passes = [false; TILE];
    let mut runs = [0_u32; LANES];
    let mut order = [0_u16; TILE];
    let mut start = 0;
    for tile in x.chunks(TILE) {
        #[parallel]
        for k in 0..tile.len() {
            passes[k] = test.holds(tile[k]);
        }
        if tile.len() < TILE {
            passes[tile.len()..].fill(false);
        }
        #[parallel]
        for lane in 0..LANES {
            runs[lane] = bits_of_run(&passes, lane).count_ones();
        }
        let len = start_runs(&mut runs, 0) as usize;
        #[parallel]
        for lane in 0..LANES {
            let (mut bits, mut place) = (bits_of_run(&passes, lane), runs[lane] as usize);
            while bits != 0 {
                // No two lanes share a place, but only an atomic store needs no proof of that.
                #[atomic]
                order[place] = (lane * RUN) as u16 + bits.trailing_zeros() as u16;
                (bits, place) = (bits & (bits - 1), place + 1);
            }
        }
        #[parallel]
        for (to, &from) in kept[start..start + len].iter_mut().zip(&order[..len]) {
            *to = tile[usize::from(from)];
        }
        start += len;
    }
}

#[gpu]
#[inline]
fn bits_of_run(passes: &[bool; TILE], lane: usize) -> u32 {
    (0..RUN).fold(0, |bits, k| bits | u32::from(passes[lane * RUN + k]) << k)
}
