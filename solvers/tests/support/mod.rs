//! What the tests of `gpu-solve` share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use gpu_solvers::{Complex, matrix_market};
use serde_json::Value;

/// The executable that was built with this test, also if both have been copied to another machine.
pub fn program() -> PathBuf {
    let beside = std::env::current_exe().unwrap().with_file_name("gpu-solve");
    if beside.exists() { beside } else { env!("CARGO_BIN_EXE_gpu-solve").into() }
}

pub fn solution(path: &Path, len: usize) -> Vec<Complex<f64>> {
    matrix_market::read(path).unwrap().into_complex().into_vector(len).unwrap()
}

pub fn json(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

pub fn folder_with_matrix() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("t.mtx"),
        "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n1 2 1\n2 2 3\n",
    )
    .unwrap();
    fs::write(folder.path().join("b.mtx"), "%%MatrixMarket matrix array real general\n2 1\n4\n6\n").unwrap();
    fs::write(folder.path().join("wide.mtx"), "%%MatrixMarket matrix array real general\n1 3\n4\n6\n7\n").unwrap();
    fs::write(
        folder.path().join("huge.mtx"),
        "%%MatrixMarket matrix coordinate real general\n4000000000 4000000000 1\n1 1 1\n",
    )
    .unwrap();
    folder
}
