//! Keeps a list of the tiles that may change. A *round* relaxes those of one colour, which lists some of the other.
//!
//! Tiles of one colour use none of each other's cells, so the order within a round does not matter. Their accesses are
//! atomic only because that needs no proof.

use gpu_runtime::{Array, Error, gpu};

use super::Grid;
use super::tile::{self, BORDERED, CELLS};

/// A launch ends after about this many visits to tiles, since a GPU that drives a display ends a long kernel.
const VISITS_IN_A_LAUNCH: usize = 1 << 20;

/// What a round costs, in visits, however few it makes.
const LEAST_VISITS: usize = 256;

#[gpu]
#[derive(Clone, Copy)]
struct Round {
    colour: usize,
    /// Of the list of its colour, and of the other.
    len: u32,
    next_len: u32,
}

/// The tiles that are waiting.
pub(super) struct Queue {
    /// A list for each colour, side by side.
    lists: Array<[u32; 2]>,
    is_listed: Array<bool>,
    round: Round,
}

impl Queue {
    pub fn around<const D: usize>(grid: Grid<D>, sources: &[[usize; D]]) -> Result<Queue, Error> {
        // A source does not change when its tile is relaxed, so it would not disturb the tiles beside it.
        let beside = |&source: &[usize; D]| {
            let corner = grid.corner(grid.tile(source));
            (0..2 * D).map(move |face| Grid::across(corner, face)).chain([corner])
        };
        let corners = sources.iter().flat_map(beside).filter(|&corner| grid.contains(corner));
        let mut tiles: Vec<_> = corners.map(|corner| (Grid::colour(corner), grid.tile(corner))).collect();
        tiles.sort_unstable();
        tiles.dedup();
        let len = tiles.partition_point(|&(colour, _)| colour == 0);
        let round = Round { colour: 0, len: len as u32, next_len: (tiles.len() - len) as u32 };
        let (mut lists, mut is_listed) =
            (Array::try_zeros(grid.tile_count().div_ceil(2))?, Array::try_zeros(grid.tile_count())?);
        list(&tiles, len, &mut lists, &mut is_listed);
        Ok(Queue { lists, is_listed, round })
    }

    /// Returns whether any tile is still waiting.
    pub fn run<const D: usize>(&mut self, grid: Grid<D>, speed: &Array<f64>, times: &mut Array<f64>) -> bool {
        self.round = run_rounds(grid, speed, times, &mut self.lists, &mut self.is_listed, self.round);
        self.round.len > 0
    }
}

/// `tiles` has each one's colour too, and the first `len` are of colour 0.
#[gpu]
fn list(tiles: &[(usize, u32)], len: usize, lists: &mut [[u32; 2]], is_listed: &mut [bool]) {
    #[parallel]
    for (k, &(colour, tile)) in tiles.iter().enumerate() {
        #[atomic]
        lists[k - colour * len][colour] = tile;
        is_listed[tile as usize] = true;
    }
}

#[gpu]
fn run_rounds<const D: usize>(
    grid: Grid<D>,
    speed: &[f64],
    times: &mut [f64],
    lists: &mut [[u32; 2]],
    is_listed: &mut [bool],
    mut round: Round,
) -> Round {
    let mut visits = 0;
    while visits < VISITS_IN_A_LAUNCH && round.len + round.next_len > 0 {
        let Round { colour, len, mut next_len } = round;
        #[parallel(warp)]
        for k in 0..len as usize {
            #[atomic]
            let tile = lists[k][colour];
            let corner = grid.corner(tile);
            let mut copy = [f64::INFINITY; BORDERED];
            let mut crossing = [f64::INFINITY; CELLS];
            let mut before = [f64::INFINITY; CELLS];
            #[parallel]
            for place in 0..(Grid::<D>::SIDE + 2) * tile::stride::<D>(0) {
                let position = tile::position(corner, place);
                if grid.contains(position) {
                    #[atomic]
                    let time = times[grid.cell(position)];
                    copy[place] = time;
                }
            }
            #[parallel]
            for cell in 0..CELLS {
                let position = tile::position(corner, tile::place::<D>(cell));
                if grid.contains(position) {
                    crossing[cell] = grid.spacing / speed[grid.cell(position)].abs();
                    before[cell] = copy[tile::place::<D>(cell)];
                }
            }

            tile::relax::<D>(&mut copy, &crossing);

            let mut disturbed = 0;
            #[parallel]
            for cell in 0..CELLS {
                let place = tile::place::<D>(cell);
                if copy[place] < before[cell] {
                    #[atomic]
                    times[grid.cell(tile::position(corner, place))] = copy[place];
                    disturbed |= tile::faces_to_later_cells::<D>(&copy, cell);
                }
            }
            #[parallel]
            for face in 0..2 * D {
                let neighbour = Grid::across(corner, face);
                if disturbed >> face & 1 == 1 && grid.contains(neighbour) {
                    let other = grid.tile(neighbour) as usize;
                    let (was_listed, slot);
                    #[atomic]
                    {
                        was_listed = is_listed[other];
                        is_listed[other] = true;
                    }
                    if !was_listed {
                        #[atomic]
                        {
                            slot = next_len;
                            next_len += 1;
                        }
                        #[atomic]
                        lists[slot as usize][1 - colour] = other as u32;
                    }
                }
            }
            #[atomic]
            is_listed[tile as usize] = false;
        }
        visits += LEAST_VISITS.max(len as usize);
        round = Round { colour: 1 - colour, len: next_len, next_len: 0 };
    }
    round
}
