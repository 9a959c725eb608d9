//! Matrices of other crates.

use faer::sparse::{SparseColMat, SparseRowMat, Triplet};
use gpu_solvers::{Csr, Dense, MatrixError};

const ENTRIES: [(usize, usize, f64); 3] = [(1, 0, 4.0), (0, 0, 2.0), (1, 1, 3.0)];

#[track_caller]
fn assert_has_the_entries(a: Result<Csr, MatrixError>) {
    let a = a.unwrap();
    assert_eq!([a.row(0), a.row(1)], [(&[0][..], &[2.0][..]), (&[0, 1], &[4.0, 3.0])]);
}

#[test]
fn from_sprs() {
    let mut triplets = sprs::TriMat::new((2, 2));
    ENTRIES.into_iter().for_each(|(row, column, value)| triplets.add_triplet(row, column, value));
    assert_has_the_entries(Csr::try_from(&triplets.to_csr::<usize>()));
    assert_has_the_entries(Csr::try_from(triplets.to_csc::<u32>().view()));
    assert_eq!(
        Csr::try_from(&sprs::CsMat::<f64>::zero((2, 3))).unwrap_err(),
        MatrixError::NotSquare { rows: 2, columns: 3 }
    );
}

#[test]
fn from_faer() {
    let triplets = ENTRIES.map(|(row, column, value)| Triplet::new(row, column, value));
    let by_columns = SparseColMat::<usize, f64>::try_new_from_triplets(2, 2, &triplets).unwrap();
    assert_has_the_entries(Csr::try_from(by_columns.as_ref()));
    assert_has_the_entries(Csr::try_from(
        SparseRowMat::<usize, f64>::try_new_from_triplets(2, 2, &triplets).unwrap().as_ref(),
    ));
    assert_has_the_entries(Dense::try_from(by_columns.to_dense().as_ref()).unwrap().to_csr());
    assert!(Dense::try_from(faer::Mat::<f64>::zeros(3, 2).as_ref()).is_err());
}
