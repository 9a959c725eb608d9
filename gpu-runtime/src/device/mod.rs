//! What the runtime needs from something that runs kernels.

pub(crate) mod buffer;
pub(crate) mod cache;
pub(crate) mod cuda;
pub(crate) mod nvrtc;

use self::buffer::Budget;
use crate::error::Error;
use crate::link::{Limits, Program};
use crate::protocol::report::Outcome;
use crate::types::Bytes;

/// Operations on the same memory take effect in the order in which they are made.
pub(crate) trait Device: Send + Sync {
    fn limits(&self) -> Limits;
    fn budget(&self) -> &Budget;
    fn allocate(&self, bytes: usize) -> Result<u64, Error>;
    /// # Safety
    /// `address` must come from `allocate`, and not be used again.
    unsafe fn free(&self, address: u64);
    /// # Safety
    /// Both sides must be valid for `bytes`, and `from` must stay so until a later download or kernel has ended.
    unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Result<(), Error>;
    /// # Safety
    /// Both sides must be valid for `bytes`.
    unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Result<(), Error>;
    /// # Safety
    /// `address` must be valid for `bytes`.
    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<(), Error>;
    fn load(&'static self, program: &Program) -> Result<Box<dyn Kernel>, Error>;
}

pub(crate) trait Kernel: Send + Sync {
    /// How many blocks can run at the same time.
    fn resident_blocks(&self) -> u32;
    /// Runs to the end.
    ///
    /// # Safety
    /// `arguments` must be what the program's entry expects, and `blocks` at most `resident_blocks`.
    unsafe fn run(&self, blocks: u32, arguments: &Bytes) -> Result<Outcome, Error>;
}

/// Tells devices apart.
pub(crate) fn identity(device: &'static dyn Device) -> usize {
    std::ptr::from_ref(device).addr()
}
