//! A sparse matrix whose rows are split among ranks.
//!
//! A rank's *halo* is the elements of a vector that its rows need and other ranks own. A product moves only those.

use std::cell::RefCell;
use std::ops::Range;

use gpu_runtime::{Array, Input, Output, gpu};
use mpi::traits::CommunicatorCollectives;

use super::{RankError, Ranks, from_floats, to_floats, width};
use crate::matrices::pattern::shared_sum;
use crate::{Csr, MatrixError, Operator, Scalar};

/// One rank's rows of a square sparse matrix. Each rank's follow those of the rank before.
pub struct SplitCsr<'a, T: Scalar = f64> {
    ranks: &'a Ranks,
    rows: Range<usize>,
    size: usize,
    nonzeros: usize,
    own_columns: Csr<T>,
    border: Border<T>,
    /// For each rank that has a part of the halo, where that is in it.
    incoming: Vec<(i32, Range<usize>)>,
    /// The same, for those that want some of `exported`.
    outgoing: Vec<(i32, Range<usize>)>,
    /// Its elements that are in other ranks' halos.
    exported: Array<u32>,
    /// The values of those, and of its own halo.
    buffers: RefCell<[Array<T>; 2]>,
}

/// The entries in other ranks' columns.
#[gpu]
struct Border<T: Scalar> {
    /// A row, its first entry, and the entry after its last.
    rows: Array<[u32; 3]>,
    /// In the halo.
    places: Array<u32>,
    values: Array<T>,
}

impl<'a, T: Scalar> SplitCsr<'a, T> {
    /// From the columns, counted in the whole matrix, and the values of each of this rank's rows.
    ///
    /// # Errors
    /// As for [`Csr::new`], on every rank if on any.
    pub fn new<'r>(
        ranks: &'a Ranks,
        rows: impl ExactSizeIterator<Item = (&'r [u32], &'r [T])>,
    ) -> Result<Self, RankError> {
        let counts = ranks.all_gather(&[rows.len() as u64]);
        let ends: Vec<_> =
            counts.iter().scan(0, |end, &count| Some(*end + count as usize).inspect(|&next| *end = next)).collect();
        let (own, size) = (ends[ranks.number()] - rows.len()..ends[ranks.number()], ends[ends.len() - 1]);
        let (own_columns, border, halo) = ranks.agree(divide(rows, &own, size))?;

        let owners = ends.iter().map(|&end| halo.partition_point(|&column| (column as usize) < end));
        let wanted: Vec<_> = owners.scan(0, |start, end| Some((end - std::mem::replace(start, end)) as u64)).collect();
        let mut asked = vec![0_u64; ranks.count()];
        ranks.0.all_to_all_into(&wanted[..], &mut asked[..]);
        let (incoming, outgoing, mut exported) =
            (parts(&wanted), parts(&asked), vec![0; asked.iter().sum::<u64>() as usize]);
        ranks.exchange(&incoming, &halo, &outgoing, &mut exported, 1);
        Ok(SplitCsr {
            ranks,
            size,
            nonzeros: ranks.all_gather(&[(own_columns.nonzeros() + border.values.len()) as u64]).iter().sum::<u64>()
                as usize,
            own_columns,
            border,
            incoming,
            outgoing,
            buffers: RefCell::new([exported.len(), halo.len()].map(Array::zeros)),
            exported: exported.into_iter().map(|column| column - own.start as u32).collect(),
            rows: own,
        })
    }

    /// This rank's rows.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The rows of all ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The entries of all ranks.
    pub fn nonzeros(&self) -> usize {
        self.nonzeros
    }

    /// How many elements this rank receives for a product.
    pub fn halo_len(&self) -> usize {
        self.buffers.borrow()[1].len()
    }

    /// Sets `y` to this rank's rows of the product. Each rank gives its own rows of `x`.
    ///
    /// # Panics
    /// If a length is not the number of this rank's rows.
    pub fn apply(&self, x: &(impl Input<T> + ?Sized), y: &mut (impl Output<T> + ?Sized)) {
        assert_eq!(
            [x.element_count(), y.element_count()],
            [self.rows.len(); 2],
            "each of the rank's rows needs an element"
        );
        let [exports, halo] = &mut *self.buffers.borrow_mut();
        pick(x, &self.exported, exports);
        let mut received = vec![0.0; width::<T>() * halo.len()];
        self.ranks.exchange(&self.outgoing, &to_floats(exports), &self.incoming, &mut received, width::<T>());
        halo.iter_mut().zip(from_floats(&received)).for_each(|(place, value)| *place = value);
        multiply(&self.own_columns, &self.border, x, halo, y);
    }

    pub(crate) fn ranks(&self) -> &Ranks {
        self.ranks
    }

    /// The square of its rows and the same columns.
    pub(crate) fn own_columns(&self) -> &Csr<T> {
        &self.own_columns
    }
}

/// For each rank whose count is not 0, its part of them all.
fn parts(counts: &[u64]) -> Vec<(i32, Range<usize>)> {
    let ranges = counts.iter().scan(0, |end, &count| Some(*end..*end + count as usize).inspect(|part| *end = part.end));
    (0..).zip(ranges).filter(|(_, part)| !part.is_empty()).collect()
}

/// The entries in a rank's own columns, the others, and the columns of those in order.
type Divided<T> = (Csr<T>, Border<T>, Vec<u32>);

fn divide<'r, T: Scalar>(
    rows: impl Iterator<Item = (&'r [u32], &'r [T])>,
    own: &Range<usize>,
    size: usize,
) -> Result<Divided<T>, MatrixError> {
    let index = |count: usize| u32::try_from(count).map_err(|_| MatrixError::TooLarge);
    index(size)?;
    let (mut starts, mut inside, mut outside, mut border_rows) =
        (vec![0], (Vec::new(), Vec::new()), (Vec::new(), Vec::new()), Vec::new());
    for (row, (columns, values)) in rows.enumerate() {
        if columns.len() != values.len() {
            return Err(MatrixError::RowStarts);
        }
        let first = outside.0.len();
        for (&column, &value) in columns.iter().zip(values) {
            match column as usize {
                column if column >= size => return Err(MatrixError::OutOfRange { row: own.start + row, column, size }),
                column if own.contains(&column) => inside.extend([((column - own.start) as u32, value)]),
                _ => outside.extend([(column, value)]),
            }
        }
        starts.push(index(inside.0.len())?);
        border_rows.extend((outside.0.len() > first).then_some([row as u32, first as u32, index(outside.0.len())?]));
    }
    let mut halo = outside.0.clone();
    halo.sort_unstable();
    halo.dedup();
    let places = outside.0.iter().map(|column| halo.partition_point(|other| other < column) as u32).collect();
    Ok((
        Csr::new(starts, inside.0, inside.1)?,
        Border { rows: border_rows.into(), places, values: outside.1.into() },
        halo,
    ))
}

#[gpu]
fn pick<T: Scalar>(x: &[T], places: &[u32], picked: &mut [T]) {
    #[parallel]
    for k in 0..picked.len() {
        picked[k] = x[places[k] as usize];
    }
}

#[gpu]
fn multiply<T: Scalar>(own_columns: &Csr<T>, border: &Border<T>, x: &[T], halo: &[T], y: &mut [T]) {
    own_columns.apply(x, y);
    // No row is listed twice.
    #[parallel(unsafe(independent))]
    for k in 0..border.rows.len() {
        let [row, start, end] = border.rows[k];
        y[row as usize] += shared_sum(&border.places, &border.values, halo, start, end);
    }
}
