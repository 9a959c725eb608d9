//! What can go wrong, and how messages say it.

use std::fmt;
use std::io::Write;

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
         `pip install --target DIR nvidia-cuda-nvrtc` and add DIR/nvidia/cu13/lib to LD_LIBRARY_PATH (for a driver before \
         580: nvidia-cuda-nvrtc-cu12, and DIR/nvidia/cuda_nvrtc/lib)"
    )]
    NoNvrtc,
    /// The driver cannot load what NVRTC compiles.
    #[error(
        "NVRTC {nvrtc} is too new for the NVIDIA driver, which supports CUDA {driver}; update the driver, or run \
         `pip install --target DIR nvidia-cuda-nvrtc-cu12`, put DIR/nvidia/cuda_nvrtc/lib first in LD_LIBRARY_PATH, \
         and run `ln -s libnvrtc.so.12 libnvrtc.so` there"
    )]
    NewNvrtc {
        /// NVRTC's version.
        nvrtc: String,
        /// The newest CUDA version that the driver supports.
        driver: String,
    },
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
    /// A call's data does not fit on the device, and cannot be streamed through it.
    #[error("`{function}` needs {} on the GPU, which has room for {}: {detail}", Size(*needed), Size(*room))]
    TooLarge {
        /// The function that was called.
        function: &'static str,
        /// How many bytes must be there at once.
        needed: usize,
        /// The device's bytes that it could have had.
        room: usize,
        /// What takes them, and why.
        detail: String,
    },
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

/// A number of bytes, for people.
pub(crate) struct Size(pub usize);

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thousands = (self.0.max(1).ilog10() / 3).min(4);
        let (value, unit) =
            (self.0 as f64 / 1000_f64.powi(thousands as i32), ["B", "kB", "MB", "GB", "TB"][thousands as usize]);
        formatter.pad(&format!("{value:.*} {unit}", if thousands == 0 { 0 } else { 2 }))
    }
}

/// Tells the user something. Unlike `eprintln!`, it does not panic if nobody is listening.
pub(crate) fn notify(text: impl fmt::Display) {
    let _ = writeln!(std::io::stderr(), "gpu-loops: {text}");
}

#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
