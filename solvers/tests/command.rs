//! `gpu-solve`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// Runs the executable that was built with this test, also if both have been copied to another machine.
fn gpu_solve(folder: &Path, arguments: &str) -> Output {
    let beside = std::env::current_exe().unwrap().with_file_name("gpu-solve");
    let program = if beside.exists() { &beside } else { Path::new(env!("CARGO_BIN_EXE_gpu-solve")) };
    Command::new(program).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn json(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn folder_with_matrix() -> tempfile::TempDir {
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

#[test]
fn primes_are_counted_and_listed() {
    let run = |arguments| String::from_utf8(gpu_solve(Path::new("."), arguments).stdout).unwrap();
    assert_eq!(
        [run("primes 1e6"), run("primes 10 2^4+1 --print"), run("primes 100 --twins")],
        ["78498\n", "11\n13\n17\n", "8\n"]
    );
    let report = json(&gpu_solve(Path::new("."), "primes 1_000 --json --repeat 2 --backend serial"));
    assert!(
        report["count"] == 168 && report["backend"] == "serial" && report["seconds"].as_f64() > Some(0.0),
        "{report}"
    );
}

#[test]
fn a_file_is_solved_and_its_solution_written() {
    let folder = folder_with_matrix();
    let report = json(&gpu_solve(folder.path(), "gmres t.mtx --json"));
    assert!(
        report["status"] == "converged" && report["rows"] == 2 && report["nonzeros"] == 3 && report["rhs"] == "A·1",
        "{report}"
    );
    assert!(report["max_error"].as_f64() < Some(1e-14));

    assert!(gpu_solve(folder.path(), "gmres t.mtx --rhs b.mtx --out x.mtx").status.success());
    let x = gpu_solvers::matrix_market::read(&folder.path().join("x.mtx")).unwrap().entries;
    assert!((x[0].2 - 1.0).abs() < 1e-14 && (x[1].2 - 2.0).abs() < 1e-14);
}

#[test]
fn the_poisson_problem_takes_the_known_iterations() {
    let report = json(&gpu_solve(
        Path::new("."),
        "gmres --problem poisson2d:100 --rtol 1e-4 --precond none --restart 30 --json",
    ));
    assert!(report["iterations"].as_u64().unwrap().abs_diff(628) <= 2, "{report}");
}

#[test]
fn no_convergence_is_status_1() {
    let output = gpu_solve(Path::new("."), "gmres --problem convection3d:5 --max-iters 3 --json");
    assert_eq!((output.status.code(), &json(&output)["status"]), (Some(1), &"iteration_limit".into()));
}

#[test]
fn bad_input_is_status_2_and_loses_nothing() {
    let folder = folder_with_matrix();
    fs::write(folder.path().join("x.mtx"), "precious").unwrap();
    let cases = [
        ("gmres missing.mtx", "missing.mtx: "),
        ("gmres wide.mtx", "wide.mtx: the matrix is 1 by 3, and must be square"),
        ("gmres huge.mtx", "only 1 entries"),
        ("gmres t.mtx --rhs wide.mtx --out x.mtx", "must be 2 by 1"),
        ("gmres t.mtx --restart 0 --out x.mtx", "the restart length is 0"),
        ("gmres t.mtx --out nowhere/x.mtx", "cannot write nowhere/x.mtx"),
        ("gmres --problem poisson3d:4", "no problem called `poisson3d`"),
        ("gmres --problem poisson2d:1e9", "more than 4294967295"),
        ("primes 2^64", "from 0 to 2^64-1"),
        ("primes 9 5", "above STOP"),
    ];
    for (arguments, cause) in cases {
        let output = gpu_solve(folder.path(), arguments);
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{arguments}: {output:?}"
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("x.mtx")).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn the_doctor_agrees_with_what_runs() {
    let (doctor, has_gpu) = (json(&gpu_solve(Path::new("."), "doctor --json")), gpu_runtime::testing::gpu_is_usable());
    assert_eq!(doctor["kernel"]["ok"] == true, has_gpu, "{doctor}");
    assert_eq!(gpu_solve(Path::new("."), "primes 10 --backend gpu").status.code(), Some(if has_gpu { 0 } else { 2 }));
}
