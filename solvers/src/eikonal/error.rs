//! What can be wrong with a problem.

/// Why arrival times cannot be found. Positions count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The grid has no cells, or too many.
    #[error("the grid's shape is {0:?}, but it must have from 1 to 2^34 cells")]
    Shape(Vec<usize>),
    /// The distance between cells is not a positive number.
    #[error("the spacing is {0}, but must be from 1e-50 to 1e50")]
    Spacing(f64),
    /// There is not one speed for each cell.
    #[error("the grid has {cells} cells, but there are {speeds} speeds")]
    Length {
        /// Of the grid.
        cells: usize,
        /// That were given.
        speeds: usize,
    },
    /// A speed is negative, NaN, or so extreme that its square cannot be computed with.
    #[error("the speed at {cell:?} is {speed:?}, but must be from 1e-100 to 1e100, or 0 for an obstacle")]
    Speed {
        /// The first cell that has such a speed.
        cell: Vec<usize>,
        /// Its speed.
        speed: f64,
    },
    /// No source was given.
    #[error("there must be at least one source")]
    NoSource,
    /// A source is outside the grid.
    #[error("the source {at:?} is outside the grid, whose shape is {shape:?}; indices count from 0")]
    SourceOutside {
        /// Its position.
        at: Vec<usize>,
        /// Of the grid.
        shape: Vec<usize>,
    },
    /// A source's cell has a speed of 0.
    #[error("the source {0:?} is on an obstacle: the speed there is 0")]
    SourceOnObstacle(Vec<usize>),
    /// There is not enough memory, or the back end cannot be used.
    #[error(transparent)]
    Backend(#[from] gpu_runtime::Error),
}
