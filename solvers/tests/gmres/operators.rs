//! Each kind of matrix, against a product that is taken row by row.

use gpu_runtime::testing::on_each_backend;
use gpu_solvers::{Csr, Dense, MatrixError, Operator, Stencil};

use crate::{product, random};

/// Whole numbers, whose sums are exact in any order.
fn whole_numbers(len: usize) -> Vec<f64> {
    let mut next = random(len as u64);
    (0..len).map(|_| (next() * 19.0).floor() - 9.0).collect()
}

#[track_caller]
fn assert_acts_as(a: &impl Operator, entries: &Csr) {
    let x = whole_numbers(a.size());
    on_each_backend(|_| {
        let mut y = vec![f64::NAN; x.len()];
        a.apply(&x, &mut y);
        assert_eq!(y, product(entries, &x));
    });
}

#[test]
fn rows_of_every_length() {
    let lengths = (0..20).chain([31, 32, 33, 97, 511, 512, 513, 4096, 5000, 0]);
    let positions = (0..).zip(lengths).flat_map(|(row, len)| (0..len).map(move |k| (170 * row, (7 * k + row) % 5000)));
    let entries: Vec<_> =
        positions.zip(whole_numbers(20_000)).map(|((row, column), value)| (row, column, value)).collect();
    let a = Csr::from_entries(5000, &entries).unwrap();
    assert_eq!(a.nonzeros(), entries.len());
    assert_acts_as(&a, &a);
}

#[test]
fn stencils_and_dense_matrices() {
    let square = Stencil::new(3, 2, [1.0, 5.0, 2.0]).unwrap().to_csr().unwrap();
    assert_eq!(square.row(4), (&[1, 3, 4, 5, 7][..], &[1.0, 1.0, 5.0, 2.0, 2.0][..]));
    assert_eq!([square.row(2).0, square.row(6).0], [[1, 2, 5], [3, 6, 7]]);
    for (side, dimensions) in [(1, 3), (70, 1), (9, 2), (5, 3)] {
        let stencil = Stencil::new(side, dimensions, [-2.0, 7.0, 3.0]).unwrap();
        assert_acts_as(&stencil, &stencil.to_csr().unwrap());
    }
    let dense = Dense::new(70, whole_numbers(4900).into()).unwrap();
    assert_acts_as(&dense, &dense.to_csr().unwrap());
}

#[test]
fn entries_are_sorted_and_duplicates_summed() {
    let listed = Csr::from_entries(3, &[(2, 2, 1.0), (0, 1, 2.0), (2, 0, 4.0), (2, 2, 8.0)]).unwrap();
    let mut compressed = Csr::new(vec![0, 1, 1, 4], vec![1, 2, 0, 2], vec![2.0, 1.0, 4.0, 8.0]).unwrap();
    for a in [&listed, &compressed] {
        assert_eq!([a.row(0), a.row(1), a.row(2)], [(&[1][..], &[2.0][..]), (&[], &[]), (&[0, 2], &[4.0, 9.0])]);
    }
    compressed.values_mut()[2] = -1.0;
    assert_eq!(compressed.row(2).1, [4.0, -1.0]);
}

#[test]
fn what_is_no_matrix_is_refused() {
    let outside = MatrixError::OutOfRange { row: 1, column: 2, size: 2 };
    assert_eq!(Csr::from_entries(2, &[(1, 2, 1.0)]).unwrap_err(), outside);
    assert_eq!(Csr::new(vec![0, 0, 1], vec![2], vec![1.0]).unwrap_err(), outside);
    for starts in [vec![], vec![1, 1], vec![0, 2, 1], vec![0, 0]] {
        assert_eq!(Csr::new(starts, vec![0], vec![1.0]).unwrap_err(), MatrixError::RowStarts);
    }
    assert_eq!(Dense::new(2, vec![1.0; 3].into()).unwrap_err(), MatrixError::ValueCount { values: 3, size: 2 });
    assert_eq!(Stencil::new(2, 4, [1.0; 3]).unwrap_err(), MatrixError::Dimensions(4));
    assert_eq!(Stencil::new(1 << 16, 2, [1.0; 3]).unwrap_err(), MatrixError::TooLarge);
}
