//! Writes files that give back every bit of each value.

use std::io::{self, BufWriter, Write};

use crate::{Csr, Operator, Scalar};

/// Writes a vector as an `array` of one column.
///
/// # Errors
/// Those of `writer`.
pub fn write_vector<T: Scalar>(writer: impl Write, vector: &[T]) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    writeln!(writer, "%%MatrixMarket matrix array {} general\n{} 1", field::<T>(), vector.len())?;
    vector.iter().try_for_each(|&value| end_line(&mut writer, value))?;
    writer.flush()
}

/// Writes a sparse matrix by `coordinate`.
///
/// # Errors
/// Those of `writer`.
pub fn write_matrix<T: Scalar>(writer: impl Write, matrix: &Csr<T>) -> io::Result<()> {
    let (mut writer, size) = (BufWriter::new(writer), matrix.size());
    writeln!(writer, "%%MatrixMarket matrix coordinate {} general\n{size} {size} {}", field::<T>(), matrix.nonzeros())?;
    for row in 0..size {
        let (columns, values) = matrix.row(row);
        for (column, &value) in columns.iter().zip(values) {
            write!(writer, "{} {} ", row + 1, column + 1)?;
            end_line(&mut writer, value)?;
        }
    }
    writer.flush()
}

fn field<T: Scalar>() -> &'static str {
    if T::IS_COMPLEX { "complex" } else { "real" }
}

fn end_line<T: Scalar>(writer: &mut impl Write, value: T) -> io::Result<()> {
    let (re, im) = value.parts();
    if T::IS_COMPLEX { writeln!(writer, "{re:e} {im:e}") } else { writeln!(writer, "{re:e}") }
}
