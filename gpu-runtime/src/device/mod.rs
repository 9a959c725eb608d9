//! What the runtime needs from something that runs kernels.

pub(crate) mod cache;
pub(crate) mod cuda;
pub(crate) mod nvrtc;
pub(crate) mod report;

use std::ops::Range;

use self::report::Outcome;
use crate::link::Program;
use crate::marshal::Bytes;

/// Why the GPU cannot be used, or what went wrong on it. The message says what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No NVIDIA driver is installed.
    #[error("no NVIDIA driver was found (libcuda); to use an NVIDIA GPU, install driver 525 or later")]
    NoDriver,
    /// The driver is too old.
    #[error("the NVIDIA driver supports CUDA {0}, and 12.0 is needed; install driver 525 or later")]
    OldDriver(String),
    /// The driver sees no GPU.
    #[error("the NVIDIA driver sees no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES")]
    NoDevice,
    /// The run-time compiler is not installed.
    #[error(
        "NVRTC, which compiles the kernels, was not found; install the CUDA toolkit, or run \
         `pip install --target DIR nvidia-cuda-nvrtc` and add DIR/nvidia/cu13/lib to LD_LIBRARY_PATH"
    )]
    NoNvrtc,
    /// NVRTC cannot compile for this GPU.
    #[error(
        "NVRTC {version} cannot compile for this GPU (sm_{architecture}); install one that can, version 12 or later"
    )]
    WrongNvrtc {
        /// NVRTC's version.
        version: String,
        /// The GPU's compute capability, times ten.
        architecture: u32,
    },
    /// An environment variable has a value that means nothing.
    #[error("{variable} is `{value}`, but must be {expected}")]
    Setting {
        /// Its name.
        variable: &'static str,
        /// Its value.
        value: String,
        /// What it may be.
        expected: String,
    },
    /// The device's memory is full.
    #[error("the GPU has no room for {0} more bytes")]
    OutOfMemory(usize),
    /// The host's memory is full.
    #[error("the host has no room for {0} more bytes")]
    OutOfHostMemory(usize),
    /// Generated code did not compile, which is a bug in gpu-loops.
    #[error("the generated code did not compile; please report this, with the output of `cuda_source`:\n{0}")]
    Compile(String),
    /// Compiled kernels cannot be kept, so each process compiles its own.
    #[error("compiled kernels cannot be kept ({0}); set GPU_LOOPS_CACHE to a folder that can be written")]
    Cache(String),
    /// Any other failure of the driver.
    #[error("the GPU failed: {0}")]
    Driver(String),
}

/// What the linker must know of a device.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub threads_per_block: u32,
    pub shared_bytes: usize,
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
}

impl Limits {
    /// An H100's, for showing generated code where there is no GPU.
    pub const TYPICAL: Limits = Limits {
        threads_per_block: 1024,
        shared_bytes: 227 << 10,
        multiprocessors: 132,
        threads_per_multiprocessor: 2048,
    };
}

/// Operations take effect in the order in which they are made.
pub(crate) trait Device: Send + Sync {
    fn limits(&self) -> Limits;
    fn allocate(&self, bytes: usize) -> Result<u64, Error>;
    /// # Safety
    /// `address` must come from `allocate`, and not be used again.
    unsafe fn free(&self, address: u64);
    /// # Safety
    /// Both sides must be valid for `bytes`.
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

/// Owned device memory.
pub(crate) struct Buffer {
    device: &'static dyn Device,
    address: u64,
    len: usize,
}

impl Buffer {
    pub fn new(device: &'static dyn Device, len: usize) -> Result<Buffer, Error> {
        // An atomic update of a byte touches the whole word around it.
        Ok(Buffer { device, address: device.allocate(len.max(1).next_multiple_of(4))?, len })
    }

    pub fn from_bytes(device: &'static dyn Device, bytes: &Bytes) -> Result<Buffer, Error> {
        let buffer = Buffer::new(device, bytes.len())?;
        // SAFETY: `bytes` is as long as the range.
        unsafe { buffer.upload(0..bytes.len(), bytes.as_ptr().cast())? };
        Ok(buffer)
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_on(&self, device: &'static dyn Device) -> bool {
        identity(self.device) == identity(device)
    }

    /// Runs `operation` on the address of `range`, unless it is empty.
    fn on(&self, range: &Range<usize>, operation: impl FnOnce(u64) -> Result<(), Error>) -> Result<(), Error> {
        assert!(range.end <= self.len);
        if range.is_empty() { Ok(()) } else { operation(self.address + range.start as u64) }
    }

    /// # Safety
    /// `from` must be valid for reading `range.len()` bytes.
    pub unsafe fn upload(&self, range: Range<usize>, from: *const u8) -> Result<(), Error> {
        // SAFETY: `on` checks this side, and the caller the other.
        self.on(&range, |address| unsafe { self.device.upload(address, from, range.len()) })
    }

    /// # Safety
    /// `to` must be valid for writing `range.len()` bytes.
    pub unsafe fn download(&self, range: Range<usize>, to: *mut u8) -> Result<(), Error> {
        // SAFETY: `on` checks this side, and the caller the other.
        self.on(&range, |address| unsafe { self.device.download(to, address, range.len()) })
    }

    pub fn zero(&self, range: Range<usize>) -> Result<(), Error> {
        // SAFETY: `on` checks the range.
        self.on(&range, |address| unsafe { self.device.zero(address, range.len()) })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the buffer owns the allocation.
        unsafe { self.device.free(self.address) }
    }
}
