//! The reader, on files as programs and people write them.

use std::io::Write;

use gpu_solvers::matrix_market::{Error, Matrix, read, write_vector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read_named(name: &str, bytes: impl AsRef<[u8]>) -> Result<Matrix, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name))
}

/// Row by row.
fn dense(text: impl AsRef<[u8]>) -> Vec<f64> {
    let Matrix { rows, columns, entries } = read_named("a.mtx", text).unwrap();
    let mut values = vec![0.0; rows * columns];
    entries.iter().for_each(|&(row, column, value)| values[row as usize * columns + column as usize] += value);
    values
}

const CLEAN: &str = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1.5\n2 1 -20\n2 2 3\n";

#[test]
fn untidy_files_read_as_the_clean_one() {
    let untidy = b"\xef\xbb\xbf\r\n %MATRIXMARKET Matrix  Coordinate REAL General\r\n% caf\xe9\r\n\r\n2\t2 4\r\n+1 1.0 .15D+01 % first\r\n\r\n2 2 1\r\n2 1 -2e1\r\n% more\r\n2 2 2.";
    assert_eq!([dense(CLEAN), dense(untidy)], [[1.5, 0.0, -20.0, 3.0]; 2]);

    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    assert_eq!(read_named("A.MTX.GZ", gzipped.finish().unwrap()).unwrap(), read_named("a.mtx", CLEAN).unwrap());
}

#[test]
fn each_layout_and_symmetry() {
    assert_eq!(dense("%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4"), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(dense("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3"), [1.0, 2.0, 2.0, 3.0]);
    assert_eq!(dense("%%MatrixMarket matrix array real skew-symmetric\n2 2\n5"), [0.0, -5.0, 5.0, 0.0]);
    assert_eq!(dense("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 2\n2 2"), [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(dense("%%MatrixMarket vector coordinate real general\n3 1\n2 7"), [0.0, 7.0, 0.0]);
}

#[test]
fn faults_name_their_line_and_cause() {
    let cases = [
        ("2 2 3\n", "2 2 4\n", 5, "ends after 3 of its 4 entries"),
        ("2 2 3\n1", "2 2 2\n1", 5, "more entries than the 2"),
        ("2 2 3\n1", "2 2 4000000000\n1", 5, "ends after 3 of"),
        ("2 2 3\n1", "5000000000 2 3\n1", 2, "the limit is"),
        ("2 1 -20", "3 1 -20", 4, "the row is 3, but must be from 1 to 2"),
        ("2 1 -20", "2 0 -20", 4, "the column is 0"),
        ("-20", "nan", 4, "not finite"),
        ("1.5", "1,5", 3, "found `1,5`"),
        ("1.5", "1.5 0", 3, "one more number"),
        (" 1.5", "", 3, "ends before its value"),
        ("real", "complex", 1, "complex"),
        ("general", "skew-symmetric", 3, "only zeros on its diagonal"),
        ("general\n2 2 3\n1 1", "symmetric\n2 2 3\n1 2", 5, "lists both (1, 2) and (2, 1)"),
        ("%%MatrixMarket", "", 1, "expected a first line"),
    ];
    for (from, to, line, cause) in cases {
        let error = read_named("a.mtx", CLEAN.replacen(from, to, 1)).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{to:?}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_written_vector_reads_back_exactly(vector in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, 0..6)) {
        let mut text = Vec::new();
        write_vector(&mut text, &vector).unwrap();
        prop_assert_eq!(dense(text), vector);
    }

    #[test]
    fn a_damaged_file_is_an_error_or_a_valid_matrix(damage in prop::collection::vec((0..CLEAN.len(), any::<u8>()), 1..3)) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        damage.into_iter().for_each(|(position, byte)| bytes[position] = byte);
        if let Ok(Matrix { rows, columns, entries }) = read_named("a.mtx", bytes) {
            prop_assert!(entries.iter().all(|&(row, column, value)| (row as usize) < rows && (column as usize) < columns && value.is_finite()));
        }
    }
}
