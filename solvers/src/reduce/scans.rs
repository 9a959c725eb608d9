//! Running totals.

use gpu_runtime::{Number, gpu};

use super::parts::{GROUPS, LANES, PARTS, RUN, TILE, add_groups, part_len, start_runs, total_before};
use super::sum;

/// Sets `sums[i]` to the sum of `x[..=i]`. Floats are added in an order that is fixed, but is not that of a plain loop.
///
/// # Panics
/// If the lengths differ.
#[gpu]
pub fn inclusive_scan<T: Number>(x: &[T], sums: &mut [T]) {
    scan::<T, true>(x, sums);
}

/// As [`inclusive_scan`], but sets `sums[i]` to the sum of `x[..i]`, and returns the sum of all.
///
/// # Panics
/// If the lengths differ.
#[gpu]
pub fn exclusive_scan<T: Number>(x: &[T], sums: &mut [T]) -> T {
    scan::<T, false>(x, sums);
    if x.is_empty() { T::ZERO } else { sums[x.len() - 1] + x[x.len() - 1] }
}

#[gpu]
fn scan<T: Number, const INCLUSIVE: bool>(x: &[T], sums: &mut [T]) {
    assert_eq!(x.len(), sums.len(), "a scan needs equal lengths");
    let len = part_len(x.len());
    let parts = x.len().div_ceil(len);
    let mut totals = [T::ZERO; PARTS];
    let mut groups = [T::ZERO; GROUPS];
    #[parallel]
    for (total, part) in totals.iter_mut().zip(x.chunks(len)) {
        *total = sum(part);
    }
    add_groups(&totals[..parts], &mut groups);
    #[parallel(warp)]
    for (part, (from, to)) in x.chunks(len).zip(sums.chunks_mut(len)).enumerate() {
        scan_part::<T, INCLUSIVE>(from, to, total_before(part, &totals, &groups));
    }
}

#[gpu]
fn scan_part<T: Number, const INCLUSIVE: bool>(x: &[T], sums: &mut [T], mut total: T) {
    let mut tile = [T::ZERO; TILE];
    let mut runs = [T::ZERO; LANES];
    for (from, to) in x.chunks(TILE).zip(sums.chunks_mut(TILE)) {
        tile[..from.len()].copy_from_slice(from);
        if from.len() < TILE {
            tile[from.len()..].fill(T::ZERO);
        }
        #[parallel]
        for lane in 0..LANES {
            let mut own = T::ZERO;
            for k in 0..RUN {
                own += tile[lane * RUN + k];
            }
            runs[lane] = own;
        }
        total = start_runs(&mut runs, total);
        #[parallel]
        for lane in 0..LANES {
            let mut before = runs[lane];
            for k in 0..RUN {
                let after = before + tile[lane * RUN + k];
                tile[lane * RUN + k] = if INCLUSIVE { after } else { before };
                before = after;
            }
        }
        to.copy_from_slice(&tile[..to.len()]);
    }
}
