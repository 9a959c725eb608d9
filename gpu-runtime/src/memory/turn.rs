//! One thread at a time takes a device's memory, so that it can count on all of it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Storage;
use crate::device::Device;
use crate::device::buffer::Buffer;
use crate::error::Error;

struct Tenants {
    /// Every array that has a buffer, and some that had one.
    arrays: Vec<Arc<Storage>>,
    /// Counts the turns.
    clock: u64,
}

/// While it lasts, the arrays that it keeps stay on the device, and any other may have to give way.
pub(crate) struct Turn {
    pub device: &'static dyn Device,
    tenants: MutexGuard<'static, Tenants>,
}

impl Turn {
    pub fn take(device: &'static dyn Device) -> Turn {
        static TENANTS: Mutex<Tenants> = Mutex::new(Tenants { arrays: Vec::new(), clock: 0 });
        let mut turn = Turn { device, tenants: TENANTS.lock().unwrap_or_else(PoisonError::into_inner) };
        turn.keep_none();
        turn
    }

    pub fn keep_none(&mut self) {
        self.tenants.clock += 1;
    }

    pub fn keep(&self, array: &Storage) {
        array.last_used.store(self.tenants.clock, Relaxed);
    }

    /// Keeps an array, gives it a buffer unless it has one, and returns the address of that. Copies nothing to it.
    pub fn house(&mut self, array: &Arc<Storage>) -> Result<u64, Error> {
        self.keep(array);
        if let Some(address) = array.address_on(self.device) {
            return Ok(address);
        }
        // The caller has borrowed it, so any loan is over, though it may have been forgotten.
        array.set_lent(false);
        array.give_way()?;
        let buffer = self.allocate(array.len())?;
        let (address, arrays) = (buffer.address(), &mut self.tenants.arrays);
        if arrays.len() == arrays.capacity() {
            arrays.retain(|array| array.has_buffer());
            arrays.reserve(arrays.len());
        }
        array.take_buffer(buffer);
        arrays.push(Arc::clone(array));
        Ok(address)
    }

    /// If there is no room, arrays give way: first the one that has gone unused longest.
    pub fn allocate(&mut self, bytes: usize) -> Result<Buffer, Error> {
        let mut buffer = Buffer::new(self.device, bytes);
        if buffer.is_err() && bytes <= self.device.budget().limit() {
            let Tenants { arrays, clock } = &mut *self.tenants;
            arrays.sort_by_key(|array| array.last_used.load(Relaxed));
            let mut idle = arrays.iter().take_while(|array| array.last_used.load(Relaxed) < *clock);
            while matches!(buffer, Err(Error::OutOfMemory(_)))
                && let Some(array) = idle.next()
            {
                if array.address_on(self.device).is_some() {
                    array.give_way()?;
                }
                // Another thread may also have dropped one.
                buffer = Buffer::new(self.device, bytes);
            }
        }
        buffer
    }
}
