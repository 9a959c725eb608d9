//! Runs a parallel loop on all cores.
//!
//! The macro turns the loop's body into a closure over a range of iterations. The closure is `Fn + Sync`, and only
//! accesses that the race analysis has proved go through [`shared::Shared`], so the borrow checker refuses whatever
//! the analysis could not see.

pub mod exact;
pub mod items;
pub mod reduce;
pub mod shared;

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::backend::{Backend, Choice, Target};

/// The most pieces that a loop is cut into.
const MOST_CHUNKS: usize = 512;

/// Less work than this is done sooner than other threads would wake.
const WORTH_THREADS: Duration = Duration::from_micros(25);

/// Runs `count` iterations in chunks of at least `grain`, and combines the chunks' results.
///
/// The chunks and the order in which they are combined depend on `count` and `grain` alone, so a reduction gives the
/// same bits on any number of threads.
#[inline]
pub fn run<A: Send>(
    count: usize,
    grain: usize,
    body: impl Fn(Range<usize>) -> A + Sync,
    combine: impl Fn(A, A) -> A + Sync,
) -> A {
    let chunks = (count / grain).min(MOST_CHUNKS);
    if chunks < 2 {
        return body(0..count);
    }
    let start = |chunk: usize| (count as u128 * chunk as u128 / chunks as u128) as usize;
    run_chunks(chunks, &|chunk| body(start(chunk)..start(chunk + 1)), &combine)
}

fn run_chunks<A: Send>(chunks: usize, body: &(dyn Fn(usize) -> A + Sync), combine: &(dyn Fn(A, A) -> A + Sync)) -> A {
    // Timing the first chunk delays the others, which matters only if there are few.
    if chunks < 2 * rayon::current_num_threads() {
        let split = Split { body, combine, threads: true };
        let (head, rest) = rayon::join(|| split.fold(0..1), || split.fold(1..chunks));
        return combine(head, rest);
    }
    let start = Instant::now();
    let head = body(0);
    let threads = start.elapsed() * chunks as u32 > WORTH_THREADS;
    combine(head, Split { body, combine, threads }.fold(1..chunks))
}

struct Split<'a, A> {
    body: &'a (dyn Fn(usize) -> A + Sync),
    combine: &'a (dyn Fn(A, A) -> A + Sync),
    threads: bool,
}

impl<A: Send> Split<'_, A> {
    fn fold(&self, chunks: Range<usize>) -> A {
        if chunks.len() == 1 {
            let _choice = Choice::new(Target::Backend(Backend::Cpu));
            return (self.body)(chunks.start);
        }
        let middle = chunks.start.midpoint(chunks.end);
        let (left, right) = (|| self.fold(chunks.start..middle), || self.fold(middle..chunks.end));
        let (left, right) = if self.threads { rayon::join(left, right) } else { (left(), right()) };
        (self.combine)(left, right)
    }
}

/// Runs a loop that is nested in another. Its body has the same bounds, since on the GPU it is parallel too.
#[inline(always)]
pub fn run_nested<A>(count: usize, body: impl Fn(Range<usize>) -> A + Sync) -> A {
    body(0..count)
}
