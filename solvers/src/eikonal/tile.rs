//! Relaxes one tile until it is still, in a copy that has a border of its neighbours' cells.

use gpu_runtime::gpu;

use super::Grid;

pub(super) const CELLS: usize = 64;

/// The cells of the copy: 6³, which is also enough for 10².
pub(super) const BORDERED: usize = 216;

/// Where a cell of the copy is in the grid, which may not contain it.
#[gpu]
#[inline]
pub(super) fn position<const D: usize>(corner: [usize; D], place: usize) -> [usize; D] {
    let width = Grid::<D>::SIDE as u32 + 2;
    std::array::from_fn(|axis| {
        (corner[axis] + (place as u32 / stride::<D>(axis) as u32 % width) as usize).wrapping_sub(1)
    })
}

/// How far apart neighbours along an axis are in the copy.
#[gpu]
#[inline]
pub(super) fn stride<const D: usize>(axis: usize) -> usize {
    let width = Grid::<D>::SIDE + 2;
    if axis == D - 1 {
        1
    } else if axis == D - 2 {
        width
    } else {
        width * width
    }
}

/// A cell's index along an axis of its tile.
#[gpu]
#[inline]
fn offset<const D: usize>(cell: usize, axis: usize) -> usize {
    cell >> (Grid::<D>::SIDE.trailing_zeros() as usize * (D - 1 - axis)) & (Grid::<D>::SIDE - 1)
}

/// Where a cell of the tile is in the copy.
#[gpu]
#[inline]
pub(super) fn place<const D: usize>(cell: usize) -> usize {
    (0..D).fold(0, |place, axis| place + (offset::<D>(cell, axis) + 1) * stride::<D>(axis))
}

/// A bit for each face of the tile that a cell is on, if the cell beyond is later: no other can be changed by it.
#[gpu]
#[inline]
pub(super) fn faces_to_later_cells<const D: usize>(times: &[f64; BORDERED], cell: usize) -> u32 {
    let (place, mut faces) = (place::<D>(cell), 0);
    for axis in 0..D {
        let (offset, stride) = (offset::<D>(cell, axis), stride::<D>(axis));
        faces |= u32::from(offset == 0 && times[place - stride] > times[place]) << (2 * axis);
        faces |= u32::from(offset == Grid::<D>::SIDE - 1 && times[place + stride] > times[place]) << (2 * axis + 1);
    }
    faces
}

/// Lowers `times` until each cell agrees with its neighbours. `crossing` has the time to cross each cell.
#[gpu]
#[allow(clippy::let_and_return, reason = "an atomic read is a `let`")]
pub(super) fn relax<const D: usize>(times: &mut [f64; BORDERED], crossing: &[f64; CELLS]) {
    // Cells are coloured as tiles are, and a sweep changes those of one colour from those of the other.
    let mut sweeps = 0;
    loop {
        let mut has_moved = false;
        #[parallel]
        for pair in 0..CELLS / 2 {
            let cell = 2 * pair + (0..D - 1).fold(sweeps, |sum, axis| sum + offset::<D>(2 * pair, axis)) % 2;
            let time_at = |place: usize| {
                #[atomic]
                let time = times[place];
                time
            };
            let (place, mut nearest) = (place::<D>(cell), [f64::INFINITY; 3]);
            for axis in 0..D {
                nearest[axis] = earlier(time_at(place - stride::<D>(axis)), time_at(place + stride::<D>(axis)));
            }
            let arrival = arrival(nearest, crossing[cell]);
            if arrival < time_at(place) {
                #[atomic]
                times[place] = arrival;
                has_moved = true;
            }
        }
        sweeps += 1;
        if !has_moved && sweeps > 1 {
            return;
        }
    }
}

/// No time is NaN, so this needs none of the work that `min` does for it.
#[gpu]
#[inline]
fn earlier(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[gpu]
#[inline]
fn in_order(a: f64, b: f64) -> (f64, f64) {
    (earlier(a, b), if a < b { b } else { a })
}

/// The time at a cell, from the earlier neighbour along each axis. Those that the front has passed first are `crossing`
/// away, as the sides of a box are from its far corner.
#[gpu]
#[inline]
fn arrival(nearest: [f64; 3], crossing: f64) -> f64 {
    let (early, late) = in_order(nearest[0], nearest[1]);
    let (first, middle) = in_order(early, nearest[2]);
    let (second, third) = in_order(middle, late);
    // Differences from the first keep their digits however late it is.
    let (b, c, square) = (second - first, third - first, crossing * crossing);
    if crossing.is_infinite() || first.is_infinite() || b >= crossing {
        return first + crossing;
    }
    let (axes, sum, spread) = match c * c + (c - b) * (c - b) < square {
        true => (3.0, b + c, b * b + c * c + (c - b) * (c - b)),
        false => (2.0, b, b * b),
    };
    first + (sum + (axes * square - spread).sqrt()) * if axes == 3.0 { 1.0 / 3.0 } else { 0.5 }
}
