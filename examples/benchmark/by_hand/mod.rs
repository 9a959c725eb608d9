//! Builds and loads the hand-written CUDA beside this file.
//!
//! Each function there has the name of one of our loops and takes its arrays and its size. Each kernel is the first that
//! a CUDA programmer would write: coalesced, with 32-bit indices, no checks, and floats that round as Rust's do.

use std::process::Command;
use std::sync::LazyLock;

use libloading::{Library, Symbol};

const SOURCE: [&str; 6] = [
    include_str!("common.cuh"),
    include_str!("streams.cu"),
    include_str!("algebra.cu"),
    include_str!("grids.cu"),
    include_str!("others.cu"),
    include_str!("untuned.cu"),
];

const OPTIONS: &str = "-O3 --fmad=false -arch=native --shared --compiler-options=-fPIC";

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let [source, library] = ["by_hand.cu", "by_hand.so"].map(|name| folder.path().join(name));
    std::fs::write(&source, SOURCE.concat()).expect("it can be written");
    let status = Command::new("nvcc").args(OPTIONS.split(' ')).arg(source).arg("-o").arg(&library).status().ok()?;
    assert!(status.success(), "nvcc failed");
    // SAFETY: all that it runs when it is loaded is the CUDA runtime's start-up.
    Some(unsafe { Library::new(library) }.expect("nvcc made a library"))
});

/// None if there is no nvcc.
///
/// # Safety
/// `F` must be the function's type.
pub unsafe fn function<F>(name: &str) -> Option<Symbol<'static, F>> {
    // SAFETY: as the caller promises.
    Some(unsafe { LIBRARY.as_ref()?.get(format!("run_{name}")) }.expect("each loop has a hand-written twin"))
}
