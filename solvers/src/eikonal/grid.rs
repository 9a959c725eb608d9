//! A grid's cells, and the tiles that they are grouped in.

use gpu_runtime::gpu;

use super::Error;

/// Tiles are numbered by `u32`, and the thinnest grid has only four cells in each.
const MOST_CELLS: usize = (1 << 34) - 4;

/// The shape of a grid in `D` dimensions, 2 or 3, and the distance between its cells.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub struct Grid<const D: usize> {
    shape: [usize; D],
    /// How many there are along each axis.
    tiles: [u32; D],
    pub(super) spacing: f64,
}

impl<const D: usize> Grid<D> {
    /// The cells along each edge of a tile, which has 64: two for each lane of a warp.
    pub(super) const SIDE: usize = if D == 2 { 8 } else { 4 };

    /// # Errors
    /// If it would have no cells or 2^34, or the spacing is not from 1e-50 to 1e50.
    pub fn new(shape: [usize; D], spacing: f64) -> Result<Self, Error> {
        const { assert!(D == 2 || D == 3, "a grid has 2 or 3 dimensions") };
        if !(1..=MOST_CELLS).contains(&shape.into_iter().fold(1, usize::saturating_mul)) {
            return Err(Error::Shape(shape.to_vec()));
        } else if !(1e-50..=1e50).contains(&spacing) {
            return Err(Error::Spacing(spacing));
        }
        Ok(Grid { shape, tiles: shape.map(|len| len.div_ceil(Self::SIDE) as u32), spacing })
    }

    /// The number of cells along each axis.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    pub(super) fn tile_count(&self) -> usize {
        self.tiles.iter().map(|&count| count as usize).product()
    }

    pub(super) fn position(&self, cell: usize) -> [usize; D] {
        std::array::from_fn(|axis| cell / self.shape[axis + 1..].iter().product::<usize>() % self.shape[axis])
    }
}

#[gpu]
impl<const D: usize> Grid<D> {
    #[inline]
    pub(super) fn contains(&self, position: [usize; D]) -> bool {
        (0..D).fold(true, |is_inside, axis| is_inside & (position[axis] < self.shape[axis]))
    }

    /// The index of a position that it contains.
    #[inline]
    pub(super) fn cell(&self, position: [usize; D]) -> usize {
        (0..D).fold(0, |cell, axis| cell * self.shape[axis] + position[axis])
    }

    /// The tile of a position that it contains.
    #[inline]
    pub(super) fn tile(&self, position: [usize; D]) -> u32 {
        (0..D).fold(0, |tile, axis| tile * self.tiles[axis] + (position[axis] / Self::SIDE) as u32)
    }

    /// Tiles are coloured 0 and 1 as a chessboard is, so no two of one colour share a face.
    #[inline]
    pub(super) fn colour(position: [usize; D]) -> usize {
        (0..D).fold(0, |colour, axis| colour ^ (position[axis] / Self::SIDE % 2))
    }

    /// The position of a tile's first cell.
    #[inline]
    pub(super) fn corner(&self, mut tile: u32) -> [usize; D] {
        let mut corner = [0; D];
        for step in 0..D {
            let axis = D - 1 - step;
            corner[axis] = (tile % self.tiles[axis]) as usize * Self::SIDE;
            tile /= self.tiles[axis];
        }
        corner
    }

    /// The corner of the tile across a face, which may be outside. Faces `2 axis` and `2 axis + 1` are before and after.
    #[inline]
    pub(super) fn across(corner: [usize; D], face: usize) -> [usize; D] {
        std::array::from_fn(|axis| match face {
            _ if face == 2 * axis => corner[axis].wrapping_sub(Self::SIDE),
            _ if face == 2 * axis + 1 => corner[axis] + Self::SIDE,
            _ => corner[axis],
        })
    }
}
