//! Several GPUs and machines, on MPI. Needs the `mpi` feature.
//!
//! Everything here but [`Ranks::number`], [`Ranks::count`] and [`Ranks::share`] is collective: all ranks call it, in the
//! same order.
//!
//! ```no_run
//! use gpu_solvers::gmres::{Options, Solver};
//! use gpu_solvers::problems;
//! use gpu_solvers::ranks::{Ranks, SplitCsr, mpi};
//!
//! let universe = mpi::initialize().expect("MPI starts once");
//! let ranks = Ranks::new(&universe.world());
//! assert_eq!(ranks.count_primes(0..=100), 25);
//!
//! let whole = problems::poisson2d(100)?.to_csr()?.matrix;
//! let rows = ranks.share(10_000);
//! let a = SplitCsr::new(&ranks, rows.clone().map(|row| whole.row(row)))?;
//! let mut x = vec![0.0; rows.len()];
//! Solver::new(Options::default()).solve_split(&a, &vec![1.0; rows.len()], &mut x)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod matrix;

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

/// The version of the `mpi` crate whose communicators [`Ranks::new`] takes.
pub use mpi;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};

pub use self::matrix::SplitCsr;
use crate::{Scalar, primes};

/// The first rank that failed, and its message. Every rank has the same.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rank {rank}: {message}")]
#[non_exhaustive]
pub struct RankError {
    /// Its number.
    pub rank: usize,
    /// What went wrong there.
    pub message: String,
}

/// The processes that share some work. It must be dropped before MPI ends.
pub struct Ranks(SimpleCommunicator);

impl Ranks {
    /// Has each rank prefer the GPU of its own number on its machine, so it should come before any call on a GPU.
    pub fn new(communicator: &impl Communicator) -> Ranks {
        gpu_runtime::prefer_device(communicator.split_shared(communicator.rank()).rank() as usize);
        Ranks(communicator.duplicate())
    }

    /// This rank's, from 0.
    pub fn number(&self) -> usize {
        self.0.rank() as usize
    }

    /// How many ranks there are.
    pub fn count(&self) -> usize {
        self.0.size() as usize
    }

    /// This rank's even share of `0..len`.
    pub fn share(&self, len: usize) -> Range<usize> {
        let part = self.part_of(len as u128);
        part.start as usize..part.end as usize
    }

    fn part_of(&self, len: u128) -> Range<u128> {
        let start = |rank: usize| len * rank as u128 / self.count() as u128;
        start(self.number())..start(self.number() + 1)
    }

    /// Lets all ranks go on, or none.
    ///
    /// # Errors
    /// If any rank's `result` is one.
    pub fn agree<T>(&self, result: Result<T, impl Display>) -> Result<T, RankError> {
        let mut message = result.as_ref().err().map(|error| format!("{error:#}").into_bytes());
        let lengths = self.all_gather(&[message.as_ref().map_or(-1, |message| message.len() as i64)]);
        let Some(rank) = lengths.iter().position(|&len| len >= 0) else {
            return Ok(result.ok().expect("no rank has failed"));
        };
        let message = message.get_or_insert_default();
        message.resize(lengths[rank] as usize, 0);
        self.0.process_at_rank(rank as i32).broadcast_into(&mut message[..]);
        Err(RankError { rank, message: String::from_utf8_lossy(message).into_owned() })
    }

    /// As [`primes::count`]. Each rank takes a part of the range.
    pub fn count_primes(&self, range: RangeInclusive<u64>) -> u64 {
        self.all_gather(&[self.own_numbers(&range).map_or(0, primes::count)]).into_iter().sum()
    }

    /// As [`primes::count_twins`]. Each rank takes the pairs that start in its part of the range.
    pub fn count_twins(&self, range: RangeInclusive<u64>) -> u64 {
        let count = |own: RangeInclusive<u64>| {
            primes::count_twins(*own.start()..=own.end().saturating_add(2).min(*range.end()))
        };
        self.all_gather(&[self.own_numbers(&range).map_or(0, count)]).into_iter().sum()
    }

    fn own_numbers(&self, range: &RangeInclusive<u64>) -> Option<RangeInclusive<u64>> {
        let part = self.part_of(u128::from(range.end().checked_sub(*range.start())?) + 1);
        (!part.is_empty()).then(|| range.start() + part.start as u64..=range.start() + (part.end - 1) as u64)
    }

    /// On rank 0, all ranks' parts of a vector, in order. Elsewhere, nothing.
    pub fn gather<T: Scalar>(&self, own: &[T]) -> Option<Vec<T>> {
        if self.number() > 0 {
            self.0.process_at_rank(0).send(&to_floats(own)[..]);
            return None;
        }
        let mut whole = own.to_vec();
        for rank in 1..self.0.size() {
            whole.extend(from_floats::<T>(&self.0.process_at_rank(rank).receive_vec().0));
        }
        Some(whole)
    }

    /// Each rank's values, in order. Combining them in that order gives every rank the same bits, which MPI's own
    /// reductions do not promise.
    pub(crate) fn all_gather<T: Equivalence + Copy + Default>(&self, own: &[T]) -> Vec<T> {
        let mut all = vec![T::default(); own.len() * self.count()];
        self.0.all_gather_into(own, &mut all[..]);
        all
    }

    pub(crate) fn any(&self, holds: bool) -> bool {
        self.all_gather(&[u8::from(holds)]).contains(&1)
    }

    /// Of a whole vector, from that of each rank's part.
    pub(crate) fn norm(&self, own: f64) -> f64 {
        let norms = self.all_gather(&[own]);
        let scale = norms.iter().fold(f64::MIN_POSITIVE, |most, &norm| most.max(norm));
        scale * norms.iter().map(|norm| (norm / scale) * (norm / scale)).sum::<f64>().sqrt()
    }

    /// Replaces each value by its total over the ranks.
    pub(crate) fn add_up<T: Scalar>(&self, values: &mut [T]) {
        let all = self.all_gather(&to_floats(values));
        values.fill(T::ZERO);
        from_floats::<T>(&all).zip((0..values.len()).cycle()).for_each(|(part, position)| values[position] += part);
    }

    /// Sends each of the `outgoing` ranks its part, and fills each part of `received` from its rank.
    fn exchange<T: Equivalence>(
        &self,
        outgoing: &[(i32, Range<usize>)],
        sent: &[T],
        incoming: &[(i32, Range<usize>)],
        received: &mut [T],
        width: usize,
    ) {
        let elements = |part: &Range<usize>| width * part.start..width * part.end;
        mpi::request::scope(|scope| {
            let send =
                |(rank, part): &(i32, _)| self.0.process_at_rank(*rank).immediate_send(scope, &sent[elements(part)]);
            let requests: Vec<_> = outgoing.iter().map(send).collect();
            for (rank, part) in incoming {
                self.0.process_at_rank(*rank).receive_into(&mut received[elements(part)]);
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }
}

/// How many floats a number is sent as.
fn width<T: Scalar>() -> usize {
    1 + usize::from(T::IS_COMPLEX)
}

fn to_floats<T: Scalar>(values: &[T]) -> Vec<f64> {
    values.iter().flat_map(|value| <[f64; 2]>::from(value.parts()).into_iter().take(width::<T>())).collect()
}

fn from_floats<T: Scalar>(floats: &[f64]) -> impl Iterator<Item = T> {
    floats.chunks_exact(width::<T>()).map(|parts| T::from_parts(parts[0], parts.get(1).copied().unwrap_or(0.0)))
}
