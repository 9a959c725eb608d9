//! The host's side of `prelude/report.cuh`: how a kernel says that it has ended, and with what.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::fault::{Fault, MOST_VALUES};

/// The name of a module's [`State`].
pub(crate) const STATE_SYMBOL: &std::ffi::CStr = c"gpu_loops_state";

/// The name of a module's kernel is this, then the Rust function's.
pub(crate) const KERNEL_PREFIX: &str = "gpu_";

/// A module's global variable, as it must be at a launch. A kernel that returns leaves it so.
#[repr(C)]
pub(crate) struct State {
    report: u64,
    arrivals: u64,
    finished: u32,
    faulted: u32,
}

impl State {
    pub fn new(report: u64) -> State {
        State { report, arrivals: 0, finished: 0, faulted: 0 }
    }
}

/// Host memory that a kernel writes to. The bytes of its result follow.
#[repr(C, align(64))]
pub(crate) struct Report {
    status: AtomicU32,
    fault: MaybeUninit<Fault>,
}

const _: () = assert!(size_of::<Report>() == 128 && MOST_VALUES == 8, "report.cuh assumes this layout");

const RUNNING: u32 = 0;
const RETURNED: u32 = 1;

pub(crate) enum Outcome {
    Returned(Vec<MaybeUninit<u8>>),
    Faulted(Fault),
}

impl Report {
    /// # Safety
    /// `report` must be valid, and no kernel may be writing to it.
    pub unsafe fn clear(report: *mut Report) {
        // SAFETY: as the caller promises.
        unsafe { (*report).status.store(RUNNING, Ordering::Release) }
    }

    /// # Safety
    /// `report` must be valid, and followed by `result_size` bytes.
    pub unsafe fn outcome(report: *const Report, result_size: usize) -> Option<Outcome> {
        // SAFETY: a kernel writes its result or its fault first, then fences, then sets the status.
        unsafe {
            match (*report).status.load(Ordering::Acquire) {
                RUNNING => None,
                RETURNED => {
                    Some(Outcome::Returned(std::slice::from_raw_parts(report.add(1).cast(), result_size).to_vec()))
                }
                _ => Some(Outcome::Faulted((*report).fault.assume_init())),
            }
        }
    }
}
