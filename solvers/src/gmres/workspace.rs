//! The memory of a solve, which the next solve of that size uses again.

use gpu_runtime::{Array, Error, gpu};

use super::arnoldi::{Coordinates, partial_count, stride};
use super::givens::Pivot;
use super::strategy::MOST_TERMS;
use crate::Scalar;
use crate::preconditioners::polynomial::{SCRATCH_VECTORS, Term};

/// The vectors of the system, in its own precision.
pub(super) struct Vectors<T> {
    pub b: Array<T>,
    /// The best solution so far.
    pub x: Array<T>,
    pub trial: Array<T>,
    pub r: Array<T>,
}

/// Borrows go to a kernel among its arguments, where a `&mut Vectors` would be copied there and back.
#[gpu]
pub(super) struct VectorParts<'a, T> {
    pub b: &'a Array<T>,
    pub x: &'a Array<T>,
    pub trial: &'a mut Array<T>,
    pub r: &'a mut Array<T>,
}

impl<T: Scalar> Vectors<T> {
    /// Those in `slot`, unless they are of another size.
    pub fn reuse(slot: &mut Option<Vectors<T>>, n: usize) -> Result<&mut Vectors<T>, Error> {
        let vector = || Array::try_zeros(n);
        let vectors = match slot.take().filter(|vectors| vectors.b.len() == n) {
            Some(vectors) => vectors,
            None => Vectors { b: vector()?, x: vector()?, trial: vector()?, r: vector()? },
        };
        Ok(slot.insert(vectors))
    }

    pub fn parts(&mut self) -> VectorParts<'_, T> {
        VectorParts { b: &self.b, x: &self.x, trial: &mut self.trial, r: &mut self.r }
    }
}

/// What a cycle works in, in the cycle's precision.
pub(super) struct Krylov<T: Scalar> {
    n: usize,
    pub long: LongVectors<T>,
    pub dots: Array<Coordinates<T>>,
    pub small: SmallProblem<T>,
    pub terms: Array<Term<T>>,
}

pub(super) struct LongVectors<T> {
    basis: Array<T>,
    scratch: Array<T>,
    partials: Array<Coordinates<T>>,
}

#[gpu]
pub(super) struct BasisParts<'a, T: Scalar> {
    /// Two more vectors than there are iterations.
    pub basis: &'a mut Array<T>,
    /// For the preconditioners.
    pub scratch: &'a mut Array<T>,
    pub partials: &'a mut Array<Coordinates<T>>,
}

impl<T: Scalar> LongVectors<T> {
    pub fn parts(&mut self) -> BasisParts<'_, T> {
        BasisParts { basis: &mut self.basis, scratch: &mut self.scratch, partials: &mut self.partials }
    }
}

pub(super) struct SmallProblem<T: Scalar> {
    pivots: Array<Pivot<T>>,
    triangle: Array<T>,
    weights: Array<T>,
}

#[gpu]
pub(super) struct FitParts<'a, T: Scalar> {
    pub pivots: &'a mut Array<Pivot<T>>,
    pub triangle: &'a mut Array<T>,
    /// Of the drafts in the correction, and then of the basis.
    pub weights: &'a mut Array<T>,
}

impl<T: Scalar> SmallProblem<T> {
    pub fn parts(&mut self) -> FitParts<'_, T> {
        FitParts { pivots: &mut self.pivots, triangle: &mut self.triangle, weights: &mut self.weights }
    }
}

impl<T: Scalar> Krylov<T> {
    /// That in `slot`, unless it is for another size or a shorter restart.
    pub fn reuse(slot: &mut Option<Krylov<T>>, n: usize, restart: usize) -> Result<&mut Krylov<T>, Error> {
        let krylov = match slot.take().filter(|krylov| krylov.n == n && krylov.small.pivots.len() >= restart) {
            Some(krylov) => krylov,
            None => Krylov {
                n,
                long: LongVectors {
                    basis: Array::try_zeros((restart + 2).saturating_mul(stride(n)))?,
                    scratch: Array::try_zeros(SCRATCH_VECTORS * stride(n))?,
                    partials: Array::try_zeros(partial_count(n, restart + 2))?,
                },
                dots: Array::try_zeros((restart + 1) * (restart + 2))?,
                small: SmallProblem {
                    pivots: Array::try_zeros(restart)?,
                    triangle: Array::try_zeros(restart * restart)?,
                    weights: Array::try_zeros(2 * restart)?,
                },
                terms: Array::try_zeros(MOST_TERMS)?,
            },
        };
        Ok(slot.insert(krylov))
    }
}

/// A Krylov space for each precision. Asking for one frees the other.
pub(super) struct Spaces<T: Scalar> {
    full: Option<Krylov<T>>,
    single: Option<Krylov<T::Single>>,
}

impl<T: Scalar> Spaces<T> {
    pub const EMPTY: Spaces<T> = Spaces { full: None, single: None };

    pub fn full(&mut self) -> &mut Option<Krylov<T>> {
        self.single = None;
        &mut self.full
    }

    pub fn single(&mut self) -> &mut Option<Krylov<T::Single>> {
        self.full = None;
        &mut self.single
    }
}
