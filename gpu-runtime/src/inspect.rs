//! Shows what calls compile to, and what this machine has to run them with.

use std::cell::RefCell;

use crate::backend::{Choice, Target};
use crate::device::cache::Cache;
use crate::device::cuda::{self, Cuda};
use crate::device::nvrtc::Nvrtc;
use crate::device::{Device, Error, Limits};
use crate::holes::Callee;
use crate::link::{self, Program};

thread_local! {
    static RECORDED: RefCell<Vec<Callee>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn record(function: Callee) {
    RECORDED.with_borrow_mut(|recorded| {
        if recorded.iter().all(|known| known.key() != function.key()) {
            recorded.push(function);
        }
    });
}

/// The programs of the calls that `calls` makes on this thread, each once.
pub(crate) fn programs<R>(limits: Limits, calls: impl FnOnce() -> R) -> Vec<Program> {
    let outer = RECORDED.take();
    let choice = Choice::new(Target::Record);
    calls();
    drop(choice);
    let mut programs: Vec<Program> = Vec::new();
    for function in RECORDED.replace(outer) {
        let program = link::link(function, limits);
        if programs.iter().all(|known| known.source != program.source) {
            programs.push(program);
        }
    }
    programs
}

fn limits() -> Limits {
    Cuda::find().map_or(Limits::TYPICAL, Cuda::limits)
}

/// The CUDA C of each kernel that `calls` would launch. Needs no GPU and no NVRTC: the calls run on the CPU.
///
/// ```
/// # use gpu_runtime::gpu;
/// #[gpu]
/// fn double(x: &[f32], y: &mut [f32]) {
///     #[parallel]
///     for i in 0..x.len() {
///         y[i] = 2.0 * x[i];
///     }
/// }
///
/// assert!(gpu_runtime::cuda_source(|| double(&[1.0], &mut [0.0])).contains("y[i] = 2.0f * x[i];"));
/// ```
pub fn cuda_source<R>(calls: impl FnOnce() -> R) -> String {
    programs(limits(), calls).into_iter().map(|program| program.source).collect::<Vec<_>>().join("\n")
}

/// How each kernel that `calls` would launch is mapped to the GPU: its loops, their reductions and remaining checks,
/// where its local arrays live, and what runs on one thread. Needs no GPU and no NVRTC: the calls run on the CPU.
pub fn explain<R>(calls: impl FnOnce() -> R) -> String {
    programs(limits(), calls).into_iter().map(|program| program.explanation).collect::<Vec<_>>().join("\n")
}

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
            nvrtc.check_architecture(cuda.architecture)?;
            nvrtc.compile("", cuda.architecture)?;
        }
        Ok(nvrtc.version())
    };
    let described = |cache: Cache| match cache.check() {
        Ok(bytes) => Ok(format!("{}, {} MiB", cache.folder().display(), bytes.div_ceil(1 << 20))),
        Err(cause) => Err(format!("{}: {cause}", cache.folder().display())),
    };
    Installation {
        cache: Cache::find().ok_or("there is no home folder".to_owned()).and_then(described).map_err(Error::Cache),
        driver: cuda::driver_version(),
        nvrtc: Nvrtc::find().and_then(suitable),
        device: Cuda::find().map(|cuda| format!("{}, sm_{}, {} MiB", cuda.name, cuda.architecture, cuda.memory >> 20)),
    }
}
