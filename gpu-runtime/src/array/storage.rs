//! An array's two copies, and the transfers that keep them from going stale.

use std::alloc::{Layout, alloc_zeroed};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::residence::{Residence, Side};
use crate::device::{Buffer, Device, Error};
use crate::marshal::Writer;
use crate::value::{Element, Zeroable};

/// Ranges of it are borrowed separately, so the host copy is only ever reached through a raw pointer.
///
/// A transfer writes only elements that are stale on the side it writes to. No reference to those can exist: making
/// one refreshes them, and making them stale again takes a mutable borrow.
pub(super) struct Storage<T> {
    /// The start of an owned `Box<[T]>`. An array of zeros has none until the host needs one, and it is then null.
    host: AtomicPtr<T>,
    len: usize,
    /// The host has its copy, and no element is only on the device. Lets indexing skip the lock.
    host_is_current: AtomicBool,
    state: Mutex<State>,
}

struct State {
    residence: Residence,
    buffer: Option<Buffer>,
}

// SAFETY: it owns its elements as a `Box` does, and all else is behind the lock.
unsafe impl<T: Send> Send for Storage<T> {}
// SAFETY: as above. Shared access writes only elements that nobody can be reading.
unsafe impl<T: Send + Sync> Sync for Storage<T> {}

impl<T> Storage<T> {
    pub fn len(&self) -> usize {
        self.len
    }
}

impl<T: Element> Storage<T> {
    pub fn new(host: Box<[T]>) -> Storage<T> {
        Storage::with(host.len(), Box::into_raw(host).cast(), Side::Host)
    }

    pub fn zeros(len: usize) -> Result<Storage<T>, Error>
    where
        T: Zeroable,
    {
        Layout::array::<T>(len).map_err(|_| Error::OutOfHostMemory(usize::MAX))?;
        Ok(Storage::with(len, ptr::null_mut(), Side::Zeros))
    }

    fn with(len: usize, host: *mut T, side: Side) -> Storage<T> {
        let state = Mutex::new(State { residence: Residence::new(len, side), buffer: None });
        Storage { host: AtomicPtr::new(host), len, host_is_current: AtomicBool::new(!host.is_null()), state }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Panics
    /// If `range` is out of bounds.
    #[inline]
    fn pointer(&self, range: Range<usize>) -> *mut [T] {
        assert!(range.start <= range.end && range.end <= self.len());
        ptr::slice_from_raw_parts_mut(self.host.load(Ordering::Relaxed).wrapping_add(range.start), range.len())
    }

    /// Brings `range` to the host for reading.
    #[inline]
    pub fn read(&self, range: Range<usize>) -> *const [T] {
        if !self.host_is_current.load(Ordering::Acquire) {
            self.refresh_host(&mut self.lock(), range.clone());
        }
        self.pointer(range)
    }

    /// Brings `range` to the host, and makes the device's copy of it stale.
    pub fn write(&self, range: Range<usize>) -> *mut [T] {
        let mut state = self.lock();
        self.refresh_host(&mut state, range.clone());
        state.residence.set(range.clone(), Side::Host);
        self.pointer(range)
    }

    /// As [`write`](Self::write) of every element, with no lock to take.
    #[inline]
    pub fn write_all(&mut self) -> *mut [T] {
        let on_host = self.state.get_mut().is_ok_and(|state| state.residence.is_all(Side::Host));
        if on_host && self.len > 0 { self.pointer(0..self.len) } else { self.write(0..self.len()) }
    }

    /// Makes the host's copy, unless it is there. The `State` shows that the lock is held.
    fn allocate_host(&self, _: &mut State) -> Result<(), Error> {
        if self.host.load(Ordering::Relaxed).is_null() {
            let layout = Layout::array::<T>(self.len).expect("`zeros` has checked it");
            let start = match layout.size() {
                0 => Some(NonNull::dangling()),
                // SAFETY: the size is not zero. Only `zeros` leaves out the copy, so zero is a valid `T`.
                _ => NonNull::new(unsafe { alloc_zeroed(layout) }.cast()),
            };
            self.host.store(start.ok_or(Error::OutOfHostMemory(layout.size()))?.as_ptr(), Ordering::Relaxed);
        }
        Ok(())
    }

    #[cold]
    fn refresh_host(&self, state: &mut State, range: Range<usize>) {
        self.allocate_host(state).unwrap_or_else(|error| panic!("{error}"));
        let stale: Vec<_> = state.residence.within(range).filter(|(_, side)| *side == Side::Device).collect();
        for (part, _) in stale {
            let buffer = state.buffer.as_ref().expect("elements on the device are in a buffer");
            // SAFETY: `part` is in bounds on both sides, and stale on the host, so nothing refers to it.
            let copied = unsafe { buffer.download(bytes::<T>(&part), self.pointer(part.clone()).cast()) };
            copied.unwrap_or_else(|error| panic!("{error}"));
            state.residence.set(part, Side::Both);
        }
        self.host_is_current.store(!state.residence.any(Side::Device), Ordering::Release);
    }

    /// Brings `range` to the device, and writes it as a kernel's argument.
    pub fn send(&self, range: Range<usize>, kernel_stores: bool, writer: &mut Writer) {
        let address = self.on_device(range.clone(), kernel_stores, writer.device());
        writer.resident(address.unwrap_or_else(|error| panic!("{error}")), range.len());
    }

    /// Brings `range` to the device, and returns its address there.
    pub fn on_device(&self, range: Range<usize>, may_change: bool, device: &'static dyn Device) -> Result<u64, Error> {
        let mut state = self.lock();
        let address = self.refresh_device(&mut state, range.clone(), device)?;
        if may_change {
            state.residence.set(range.clone(), Side::Device);
            self.host_is_current.store(false, Ordering::Release);
        }
        Ok(address + bytes::<T>(&range).start as u64)
    }

    /// Takes the memory of the device, or else of the host, and moves nothing.
    pub fn reserve(&self, device: Option<&'static dyn Device>) -> Result<(), Error> {
        let state = &mut self.lock();
        match device {
            Some(device) => self.refresh_device(state, 0..0, device).map(drop),
            None => self.allocate_host(state),
        }
    }

    fn refresh_device(
        &self,
        state: &mut State,
        range: Range<usize>,
        device: &'static dyn Device,
    ) -> Result<u64, Error> {
        if state.buffer.as_ref().is_some_and(|buffer| !buffer.is_on(device)) {
            self.refresh_host(state, 0..self.len());
            *state = State { residence: Residence::new(self.len(), Side::Host), buffer: None };
        }
        let buffer = match &mut state.buffer {
            Some(buffer) => buffer,
            empty => empty.insert(Buffer::new(device, self.len() * size_of::<T>())?),
        };
        let stale: Vec<_> =
            state.residence.within(range).filter(|(_, side)| matches!(side, Side::Host | Side::Zeros)).collect();
        for (part, side) in stale {
            match side {
                Side::Zeros => buffer.zero(bytes::<T>(&part))?,
                // SAFETY: the caller's borrow covers `part`, so nobody is writing it.
                _ => unsafe { buffer.upload(bytes::<T>(&part), self.pointer(part.clone()).cast())? },
            }
            state.residence.set(part, Side::Both);
        }
        Ok(buffer.address())
    }
}

fn bytes<T>(elements: &Range<usize>) -> Range<usize> {
    elements.start * size_of::<T>()..elements.end * size_of::<T>()
}

impl<T> Drop for Storage<T> {
    fn drop(&mut self) {
        if let Some(start) = NonNull::new(*self.host.get_mut()) {
            // SAFETY: it was allocated as a box of this length is, and no view outlives the array.
            drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(start.as_ptr(), self.len)) });
        }
    }
}
