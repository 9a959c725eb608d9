//! The time at which a front that spreads from some sources first reaches each cell of a 2-D or 3-D grid.
//!
//! It solves the eikonal equation, |∇T| = 1 / speed, by first-order upwind differences, and so gives what fast marching
//! gives. It uses the Fast Iterative Method on small tiles: only those that a neighbour has disturbed are relaxed, and
//! the list of them stays on the device. Results have the same bits on every back end.
//!
//! ```
//! use gpu_runtime::Array;
//! use gpu_solvers::eikonal::{Grid, arrival_times};
//!
//! // The front must go round the obstacle in the middle of the top row.
//! let speed = Array::from(vec![1.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
//! let times = arrival_times(Grid::new([2, 3], 0.5)?, &speed, &[[0, 0]])?;
//! assert_eq!(times[..], [0.0, f64::INFINITY, 2.0, 0.5, 1.0, 1.5]);
//! # Ok::<(), gpu_solvers::eikonal::Error>(())
//! ```

mod error;
mod grid;
mod rounds;
mod tile;

use gpu_runtime::{Array, gpu};

pub use self::error::Error;
pub use self::grid::Grid;
use self::rounds::Queue;

/// The arrival time of each cell, in the order of `speed`. It is infinite where the front never gets to.
///
/// `speed` has the cells in row-major order. A speed of 0 is an obstacle. Each source is a cell, whose time is 0.
///
/// # Errors
/// As for [`Front::new`].
pub fn arrival_times<const D: usize>(
    grid: Grid<D>,
    speed: &Array<f64>,
    sources: &[[usize; D]],
) -> Result<Array<f64>, Error> {
    let mut front = Front::new(grid, speed, sources)?;
    while front.advance() {}
    Ok(front.into_times())
}

/// [`arrival_times`] a launch at a time, for a caller that shows progress or may stop.
pub struct Front<'a, const D: usize> {
    grid: Grid<D>,
    speed: &'a Array<f64>,
    times: Array<f64>,
    queue: Queue,
}

impl<'a, const D: usize> Front<'a, D> {
    /// A front that has not yet left its sources.
    ///
    /// # Errors
    /// If `speed` does not fit the grid or has a bad value, there is no source, a source is outside the grid or on an
    /// obstacle, or there is not enough memory.
    pub fn new(grid: Grid<D>, speed: &'a Array<f64>, sources: &[[usize; D]]) -> Result<Self, Error> {
        if speed.len() != grid.cells() {
            return Err(Error::Length { cells: grid.cells(), speeds: speed.len() });
        } else if sources.is_empty() {
            return Err(Error::NoSource);
        } else if let Some(source) = sources.iter().find(|&&source| !grid.contains(source)) {
            return Err(Error::SourceOutside { at: source.to_vec(), shape: grid.shape().to_vec() });
        }
        let mut times = Array::try_zeros(speed.len())?;
        match start(grid, speed, sources, &mut times) {
            (Some(cell), _) => {
                Err(Error::Speed { cell: grid.position(cell).to_vec(), speed: speed.view(cell..=cell)[0] })
            }
            (_, Some(source)) => Err(Error::SourceOnObstacle(sources[source].to_vec())),
            (None, None) => Ok(Front { grid, speed, times, queue: Queue::around(grid, sources)? }),
        }
    }

    /// Spreads it for one short launch. Returns whether it is still moving.
    pub fn advance(&mut self) -> bool {
        self.queue.run(self.grid, self.speed, &mut self.times)
    }

    /// The times so far. Until the front stops, some are too late or infinite.
    pub fn times(&self) -> &Array<f64> {
        &self.times
    }

    /// The same, to keep.
    pub fn into_times(self) -> Array<f64> {
        self.times
    }
}

/// Sets the times. Returns the first cell that has a bad speed, and the first source that is on an obstacle.
#[gpu]
fn start<const D: usize>(
    grid: Grid<D>,
    speed: &[f64],
    sources: &[[usize; D]],
    times: &mut [f64],
) -> (Option<usize>, Option<usize>) {
    let (mut bad_cell, mut bad_source) = (usize::MAX, usize::MAX);
    #[parallel]
    for cell in 0..speed.len() {
        let is_valid = speed[cell] == 0.0 || speed[cell] >= 1e-100 && speed[cell] <= 1e100;
        bad_cell = bad_cell.min(if is_valid { usize::MAX } else { cell });
        times[cell] = f64::INFINITY;
    }
    #[parallel]
    for (index, &source) in sources.iter().enumerate() {
        bad_source = bad_source.min(if speed[grid.cell(source)] == 0.0 { index } else { usize::MAX });
        times[grid.cell(source)] = 0.0;
    }
    ((bad_cell < speed.len()).then_some(bad_cell), (bad_source < sources.len()).then_some(bad_source))
}
