//! Cuts a streamed step into chunks of iterations whose windows fit on the device.

use std::ops::Range;

use super::placement::paged;
use crate::device::buffer::Buffer;
use crate::protocol::orders::{Reach, Request};

/// With this much in a chunk, its launch and the start of its transfers cost about 1%.
const ENOUGH_BYTES: usize = 256 << 20;

/// A slice that a step uses.
pub(super) struct Slice {
    reaches: Vec<Reach>,
    pub address: u64,
    element_size: usize,
    pub is_stored: bool,
}

/// The bytes of a paged slice that a chunk uses.
#[derive(Clone, PartialEq)]
pub(super) struct Window {
    pub bytes: Range<usize>,
    pub is_overwritten: bool,
}

pub(super) struct Step {
    pub request: Request,
    pub slices: Vec<Slice>,
}

impl Step {
    pub fn new(request: Request, reaches: &[Reach]) -> Step {
        let slices = reaches.chunk_by(|a, b| a.window == b.window).map(|reaches| {
            let Reach { address, element_size, is_stored, .. } = reaches[0];
            Slice { reaches: reaches.to_vec(), address, element_size, is_stored: is_stored != 0 }
        });
        Step { request, slices: slices.collect() }
    }

    /// For each slice, unless it is on the device whole.
    pub fn windows(&self, chunk: &Range<usize>) -> impl Iterator<Item = Option<Window>> {
        self.slices.iter().map(|slice| paged(slice.address).map(|_| self.window(slice, chunk)))
    }

    fn window(&self, Slice { reaches, element_size, .. }: &Slice, chunk: &Range<usize>) -> Window {
        let known: Option<Vec<_>> = reaches.iter().map(|reach| self.elements(reach, chunk)).collect();
        let is_overwritten = known.is_some() && reaches[0].is_overwritten != 0;
        let hull = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let elements = known.map_or(0..reaches[0].len, |parts| {
            parts.into_iter().filter(|part| !part.is_empty()).reduce(hull).unwrap_or(0..0)
        });
        Window { bytes: elements.start * element_size..elements.end * element_size, is_overwritten }
    }

    /// An index outside the slice is never followed, since it fails its check. None if an index may have wrapped.
    fn elements(&self, reach: &Reach, chunk: &Range<usize>) -> Option<Range<usize>> {
        let Some(last) = chunk.clone().last() else { return Some(0..0) };
        let at = |[constant, step]: [i64; 2], position: usize| {
            self.request.start.checked_add_unsigned(position as u64)?.checked_mul(step)?.checked_add(constant)
        };
        let least = at(reach.least, chunk.start)?.min(at(reach.least, last)?);
        let end = at(reach.greatest, chunk.start)?.max(at(reach.greatest, last)?).checked_add(1)?;
        let [least, end] = [least, end].map(|index| (index.max(0) as usize).min(reach.len));
        (reach.is_known != 0 && self.request.start_is_known != 0).then_some(least..end)
    }

    pub fn cost(&self, chunk: &Range<usize>) -> usize {
        self.windows(chunk).flatten().map(|window| Buffer::cost(window.bytes.len())).sum()
    }

    /// The iterations from `first` on, in chunks that take no more than `room`, and half of it if they can so that two fit.
    /// There is always one. Gives instead an iteration that takes more by itself, if there is one.
    pub fn chunks(&self, mut first: usize, room: usize) -> Result<Vec<Range<usize>>, Range<usize>> {
        let (all, mut chunks) = (self.request.iterations, Vec::new());
        while first < all || chunks.is_empty() {
            let (mut fits, mut too_far) = (all.min(first + 1), all);
            let least = self.cost(&(first..fits));
            if least > room {
                return Err(first..fits);
            }
            let most = if 2 * least < room { room / 2 } else { room }.min(least + ENOUGH_BYTES);
            if self.cost(&(first..all)) <= most {
                fits = all;
            }
            while too_far - fits > 1 {
                let middle = fits.midpoint(too_far);
                *(if self.cost(&(first..middle)) <= most { &mut fits } else { &mut too_far }) = middle;
            }
            chunks.push(first..fits);
            first = fits;
        }
        Ok(chunks)
    }

    /// Whether the second may read what the first stores, or store it back as it was.
    pub fn overlap(&self, first: &Range<usize>, second: &Range<usize>) -> bool {
        self.slices.iter().zip(self.windows(first).zip(self.windows(second))).any(|(slice, windows)| match windows {
            (Some(Window { bytes: a, .. }), Some(Window { bytes: b, .. })) => {
                slice.is_stored && a.start.max(b.start) < a.end.min(b.end)
            }
            _ => false,
        })
    }
}
