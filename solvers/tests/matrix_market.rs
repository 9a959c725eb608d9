//! The reader, on files as programs and people write them.

use std::io::Write;

use gpu_solvers::matrix_market::{Contents, Error, Matrix, read, read_from, write_matrix, write_vector};
use gpu_solvers::{Complex, Csr, Scalar};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(text: impl AsRef<[u8]>) -> Result<Contents, Error> {
    read_from(text.as_ref(), "a.mtx")
}

/// Row by row.
fn values<T: Scalar>(Matrix { rows, columns, entries, .. }: Matrix<T>) -> Vec<T> {
    let mut values = vec![T::ZERO; rows * columns];
    entries.iter().for_each(|&(row, column, value)| values[row as usize * columns + column as usize] += value);
    values
}

fn dense(text: impl AsRef<[u8]>) -> Vec<f64> {
    values(parse(text).unwrap().into_real().unwrap())
}

fn dense_complex(text: impl AsRef<[u8]>) -> Vec<(f64, f64)> {
    values(parse(text).unwrap().into_complex()).into_iter().map(Scalar::parts).collect()
}

const CLEAN: &str = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1.5\n2 1 -20\n2 2 3\n";

#[test]
fn untidy_files_read_as_the_clean_one() {
    let untidy = b"\xef\xbb\xbf\r\n %MATRIXMARKET Matrix  Coordinate REAL General\r\n% caf\xe9\r\n\r\n2\t2 4\r\n+1 1.0 .15D+01 % first\r\n\r\n2 2 1\r\n2 1 -2e1\r\n% more\r\n2 2 2.";
    assert_eq!([dense(CLEAN), dense(untidy)], [[1.5, 0.0, -20.0, 3.0]; 2]);
    assert_eq!(
        dense("%%MatrixMarket vector array real general\n3\n1.0-100\n-.5+101\n1.0e-100"),
        [1e-100, -5e100, 1e-100]
    );
}

#[test]
fn duplicates_may_not_sum_to_infinity() {
    let text = "%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308";
    let matrix = || parse(text).unwrap().into_real().unwrap();
    for error in [matrix().into_csr().unwrap_err(), matrix().into_vector(1).unwrap_err()] {
        assert_eq!(error.to_string(), "a.mtx: entries at one position in row 1 have a sum that is not finite");
    }
}

#[test]
fn a_gzipped_file_must_be_whole() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    let (gzipped, folder) = (gzipped.finish().unwrap(), tempfile::tempdir().unwrap());
    let read_first = |len: usize| {
        std::fs::write(folder.path().join("A.MTX.GZ"), &gzipped[..len]).unwrap();
        read(folder.path().join("A.MTX.GZ"))
    };
    assert_eq!(values(read_first(gzipped.len()).unwrap().into_real().unwrap()), dense(CLEAN));
    assert!((0..gzipped.len()).all(|len| read_first(len).is_err()));
}

#[test]
fn each_layout_and_symmetry() {
    assert_eq!(dense("%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4"), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(dense("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3"), [1.0, 2.0, 2.0, 3.0]);
    assert_eq!(dense("%%MatrixMarket matrix array real skew-symmetric\n2 2\n5"), [0.0, -5.0, 5.0, 0.0]);
    assert_eq!(dense("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 2\n2 2"), [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(dense("%%MatrixMarket vector coordinate real general\n3 1\n2 7"), [0.0, 7.0, 0.0]);
    assert_eq!(dense("%%MatrixMarket vector array real general\n2\n7\n8"), [7.0, 8.0]);
    // A diagonal that its symmetry forbids is taken as it stands.
    assert_eq!(
        dense("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 2\n2 1 5\n2 2 1"),
        [0.0, -5.0, 5.0, 1.0]
    );
    for (symmetry, mirrored) in
        [("symmetric", (2.0, 3.0)), ("hermitian", (2.0, -3.0)), ("skew-symmetric", (-2.0, -3.0))]
    {
        let text = format!("%%MatrixMarket matrix coordinate complex {symmetry}\n2 2 1\n2 1 2 3");
        assert_eq!(dense_complex(text), [(0.0, 0.0), mirrored, (2.0, 3.0), (0.0, 0.0)]);
    }
}

#[test]
fn a_wrong_shape_names_the_size_line() {
    let wide = || parse("%%MatrixMarket matrix array real general\n% note\n1 2\n4\n6").unwrap().into_real().unwrap();
    assert_eq!(wide().into_csr().unwrap_err().to_string(), "a.mtx:3: the matrix is 1 by 2, and must be square");
    assert_eq!(wide().into_vector(3).unwrap_err().to_string(), "a.mtx:3: the vector is 1 by 2, and must be 3 by 1");
    assert_eq!(wide().into_vector(2).unwrap(), [4.0, 6.0]);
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
        ("real", "complex", 3, "ends before its imaginary part"),
        ("real", "quaternion", 1, "`quaternion` is not one of"),
        ("-20", "1e999", 4, "not finite"),
        ("2 1 -20", "2 1-20", 4, "found `1-20`"),
        ("general\n2 2 3\n1 1", "symmetric\n2 2 3\n1 2", 5, "lists both (1, 2) and (2, 1)"),
        ("%%MatrixMarket", "", 1, "expected a first line"),
    ];
    for (from, to, line, cause) in cases {
        let error = parse(CLEAN.replacen(from, to, 1)).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{to:?}: {error}");
    }
}

/// Words that a reader may meet, in the wrong place.
const WORDS: [&str; 24] = [
    "0",
    "1",
    "2",
    "-1",
    "3.",
    "1e0",
    "1D1",
    "4294967295",
    "4294967296",
    "99999999999999999999",
    "1e400",
    "nan",
    "\n",
    "\r\n",
    "%",
    "\u{feff}",
    "\u{2212}1",
    "array",
    "vector",
    "complex",
    "pattern",
    "hermitian",
    "skew-symmetric",
    "",
];

/// `CLEAN` with some of its words replaced, some of its bytes replaced, and its end cut off.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let words = prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&WORDS[..])), 0..4);
    let bytes = prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..2);
    (words, bytes, 0..200_usize).prop_map(|(words, bytes, kept)| {
        let spaced = CLEAN.replace('\n', " \n ");
        let mut text: Vec<_> = spaced.split(' ').collect();
        words.into_iter().for_each(|(position, word)| *position.get_mut(&mut text) = word);
        let mut text = text.join(" ").into_bytes();
        bytes.into_iter().for_each(|(position, byte)| *position.get_mut(&mut text) = byte);
        text.truncate(kept);
        text
    })
}

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("FUZZ_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

fn finite() -> impl Strategy<Value = f64> {
    prop::num::f64::POSITIVE | prop::num::f64::NEGATIVE | prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn what_is_written_reads_back_exactly(parts in prop::collection::vec((finite(), finite()), 0..6)) {
        let (mut text, vector) = (Vec::new(), parts.iter().map(|&(re, _)| re).collect::<Vec<_>>());
        write_vector(&mut text, &vector).unwrap();
        prop_assert_eq!(dense(text), vector);

        let entries: Vec<_> = (0..).zip(&parts).map(|(k, &(re, im))| (k, 5 - k, Complex::new(re, im))).collect();
        let mut text = Vec::new();
        write_matrix(&mut text, &Csr::from_entries(6, &entries).unwrap()).unwrap();
        prop_assert_eq!(parse(text).unwrap().into_complex().entries, entries);
    }
}

proptest! {
    #![proptest_config(config(20_000))]

    #[test]
    fn a_damaged_file_is_an_error_or_a_valid_matrix(text in damaged()) {
        match parse(&text).map(Contents::into_complex) {
            Ok(matrix) => {
                let is_inside = |row: u32, column: u32| (row as usize) < matrix.rows && (column as usize) < matrix.columns;
                prop_assert!(matrix.entries.iter().all(|&(row, column, value)| is_inside(row, column) && value.is_finite()));
                let is_system = matrix.rows == matrix.columns && matrix.rows < 1000;
                prop_assert_eq!(matrix.into_csr().is_ok(), is_system);
            }
            Err(error) => prop_assert!(error.line <= Some(text.split(|&byte| byte == b'\n').count()), "{}", error),
        }
    }
}
