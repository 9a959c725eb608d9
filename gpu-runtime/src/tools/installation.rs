//! Shows what this machine has to run calls with.

use crate::device::cache::Cache;
use crate::device::cuda::{self, Cuda};
use crate::device::nvrtc::Nvrtc;
use crate::error::Error;

/// What this machine has of what the GPU back end needs. Each is a description, or what is wrong.
#[derive(Debug)]
#[non_exhaustive]
pub struct Installation {
    /// The CUDA version that the driver supports.
    pub driver: Result<String, Error>,
    /// The version of NVRTC.
    pub nvrtc: Result<String, Error>,
    /// The GPU's name, architecture and memory.
    pub device: Result<String, Error>,
    /// Where compiled kernels are kept, and their size. Calls work without it.
    pub cache: Result<String, Error>,
}

/// Looks for the driver, NVRTC, a GPU and the cache of kernels, and has NVRTC compile an empty program for that GPU.
///
/// During its first compilation in a process, NVRTC answers `SIGINT` and `SIGTERM` by ending the process. A program
/// that handles those signals should call this first.
pub fn installation() -> Installation {
    let suitable = |nvrtc: Nvrtc| {
        if let Ok(cuda) = Cuda::find() {
            nvrtc.check(cuda.architecture, cuda::driver_version()?)?;
            nvrtc.compile("", cuda.architecture)?;
        }
        Ok(nvrtc.version.to_string())
    };
    let described = |cache: Cache| match cache.check() {
        Ok(bytes) => Ok(format!("{}, {} MiB", cache.folder().display(), bytes.div_ceil(1 << 20))),
        Err(cause) => Err(format!("{}: {cause}", cache.folder().display())),
    };
    Installation {
        cache: Cache::find().ok_or("there is no home folder".to_owned()).and_then(described).map_err(Error::Cache),
        driver: cuda::driver_version().map(|version| version.to_string()),
        nvrtc: Nvrtc::find().and_then(suitable),
        device: Cuda::find().map(|cuda| format!("{}, sm_{}, {} MiB", cuda.name, cuda.architecture, cuda.memory >> 20)),
    }
}
