//! Moves ordinary memory at the speed of the link.
//!
//! The GPU copies only to and from pinned memory, and pinning a slice takes longer than copying it. The driver therefore
//! copies through a pinned buffer, but on one core, which is several times slower than the link. Here many cores do.

use std::ops::{Range, RangeInclusive};
use std::ptr::copy_nonoverlapping;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys;

use crate::error::Error;

/// The driver is as fast with less.
pub(super) const FEWEST_BYTES: usize = 4 << 20;

/// Each copy costs the GPU about 15 µs, in which the link could move 1 MiB.
const PIECE_BYTES: RangeInclusive<usize> = 1 << 20..=4 << 20;

/// More gain nothing.
const MOST_LANES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// One direction's threads. They are not rayon's global ones, whose other jobs may wait for this transfer.
pub(super) struct Staging {
    direction: Direction,
    threads: rayon::ThreadPool,
    /// Each is made when it is first needed, since pinning is slow.
    lanes: Vec<Mutex<Option<Lane>>>,
}

/// A core copies one stage's piece while the GPU copies the other's.
struct Lane([Stage; 2]);

struct Stage {
    pinned: *mut u8,
    stream: sys::CUstream,
}

// SAFETY: it owns its memory, and a stream may be used from any thread.
unsafe impl Send for Stage {}

struct Transfer {
    context: sys::CUcontext,
    host: *mut u8,
    device: u64,
    bytes: usize,
    piece: usize,
    taken: AtomicUsize,
}

// SAFETY: each piece is taken by one thread, and `Staging::copy` waits for them all.
unsafe impl Send for Transfer {}
// SAFETY: as above.
unsafe impl Sync for Transfer {}

impl Staging {
    /// None if threads cannot be started.
    pub fn new(direction: Direction) -> Option<Staging> {
        let count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_LANES);
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "gpu-loops copy".into()).build();
        Some(Staging { direction, threads: threads.ok()?, lanes: (0..count).map(|_| Mutex::default()).collect() })
    }

    /// Returns when the copy is made.
    ///
    /// # Safety
    /// Both sides must be valid for `bytes`, and nothing else may be using the side that is written.
    pub unsafe fn copy(
        &'static self,
        context: sys::CUcontext,
        host: *mut u8,
        device: u64,
        bytes: usize,
    ) -> Result<(), Error> {
        let piece = (bytes / self.lanes.len() / 2).next_power_of_two().clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end());
        let transfer = Arc::new(Transfer { context, host, device, bytes, piece, taken: AtomicUsize::new(0) });
        let (sender, results) = mpsc::channel();
        for lane in self.lanes.iter().take(bytes.div_ceil(piece)) {
            let (transfer, sender) = (Arc::clone(&transfer), sender.clone());
            self.threads.spawn(move || {
                let mut lane = lane.lock().unwrap_or_else(PoisonError::into_inner);
                // SAFETY: as the caller promises, who is kept waiting.
                let _ = sender.send(unsafe { transfer.work(&mut lane, self.direction) });
            });
        }
        drop(sender);
        results.into_iter().fold(Ok(()), Result::and)
    }
}

impl Stage {
    fn new() -> Result<Stage, Error> {
        // SAFETY: the memory is written before it is read. Neither it nor the stream is ever freed.
        let pinned = unsafe { result::malloc_host(*PIECE_BYTES.end(), 0) }?.cast();
        Ok(Stage { pinned, stream: result::stream::create(StreamKind::NonBlocking)? })
    }

    fn wait(&self) -> Result<(), Error> {
        // SAFETY: the stream is never destroyed.
        unsafe { result::stream::synchronize(self.stream) }.map_err(Error::from)
    }
}

impl Transfer {
    fn next_piece(&self) -> Option<Range<usize>> {
        let start = self.taken.fetch_add(self.piece, Ordering::Relaxed);
        (start < self.bytes).then(|| start..self.bytes.min(start + self.piece))
    }

    /// # Safety
    /// As for [`Staging::copy`].
    unsafe fn work(&self, lane: &mut Option<Lane>, direction: Direction) -> Result<(), Error> {
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.context)? };
        let Lane(stages) = match lane {
            Some(lane) => lane,
            None => lane.insert(Lane([Stage::new()?, Stage::new()?])),
        };
        // SAFETY: as the caller promises.
        let copied = unsafe { if direction == Direction::Up { self.upload(stages) } else { self.download(stages) } };
        copied.and(stages.iter().try_for_each(Stage::wait))
    }

    /// # Safety
    /// As for [`Staging::copy`].
    unsafe fn upload(&self, stages: &[Stage; 2]) -> Result<(), Error> {
        for (stage, piece) in stages.iter().cycle().zip(std::iter::from_fn(|| self.next_piece())) {
            stage.wait()?;
            // SAFETY: the piece is in bounds on both sides and fits the stage, which the GPU has finished with.
            unsafe {
                copy_nonoverlapping(self.host.add(piece.start), stage.pinned, piece.len());
                let to = self.device + piece.start as u64;
                sys::cuMemcpyHtoDAsync_v2(to, stage.pinned.cast(), piece.len(), stage.stream).result()?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Staging::copy`].
    unsafe fn download(&self, stages: &[Stage; 2]) -> Result<(), Error> {
        let mut arriving: Option<(&Stage, Range<usize>)> = None;
        for stage in stages.iter().cycle() {
            let next = self.next_piece();
            if let Some(piece) = &next {
                let from = self.device + piece.start as u64;
                // SAFETY: the piece is in bounds and fits the stage, which has been emptied.
                unsafe { sys::cuMemcpyDtoHAsync_v2(stage.pinned.cast(), from, piece.len(), stage.stream).result()? };
            }
            if let Some((other, piece)) = arriving {
                other.wait()?;
                // SAFETY: the piece is in bounds, and has arrived.
                unsafe { copy_nonoverlapping(other.pinned, self.host.add(piece.start), piece.len()) };
            }
            let Some(piece) = next else { break };
            arriving = Some((stage, piece));
        }
        Ok(())
    }
}
