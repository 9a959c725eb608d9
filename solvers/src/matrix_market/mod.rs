//! Reads and writes Matrix Market files of real numbers.
//!
//! Coordinate and array files are read, of real, integer and pattern entries, general, symmetric or skew-symmetric.
//! Letter case, blank lines, CRLF, a byte-order mark and Fortran's `1.5D+03` make no difference.

mod header;
mod lines;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use self::header::{Header, Layout};
use self::lines::Lines;

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// `(row, column, value)`, counted from 0, with both triangles of a symmetric matrix. Several may share a position.
    pub entries: Vec<(u32, u32, f64)>,
}

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// Counted from 1, if the file could be opened.
    pub line: Option<usize>,
    /// What is wrong there.
    pub cause: String,
}

/// Reads a file, which is gzipped if its name ends in `.gz`.
///
/// # Errors
/// If it cannot be read, is malformed, holds NaN or an infinity, or is complex.
pub fn read(path: &Path) -> Result<Matrix, Error> {
    let error = |line, cause| Error { path: path.to_owned(), line, cause };
    let file = BufReader::new(File::open(path).map_err(|cause| error(None, cause.to_string()))?);
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let text: Box<dyn BufRead> =
        if is_gzipped { Box::new(BufReader::new(MultiGzDecoder::new(file))) } else { Box::new(file) };
    let mut lines = Lines::new(text);
    parse(&mut lines).map_err(|cause| error(Some(lines.number()), cause))
}

fn parse(lines: &mut Lines) -> Result<Matrix, String> {
    let header = Header::read(lines)?;
    let Header { rows, columns, stored, .. } = header;
    // The header's count is not trusted with memory: the list grows with what is really there.
    let (mut entries, mut positions, mut triangles) = (Vec::new(), header.array_positions(), [false; 2]);
    for found in 0..stored {
        let mut fields =
            lines.next_data()?.ok_or_else(|| format!("the file ends after {found} of its {stored} entries"))?;
        let (row, column) = match header.layout {
            Layout::Array => positions.next().expect("there is a position for each entry"),
            Layout::Coordinate => (fields.index("row", rows)?, fields.index("column", columns)?),
            Layout::SparseVector => (fields.index("row", rows)?, 0),
        };
        let value = if header.is_pattern { 1.0 } else { fields.value()? };
        fields.finish()?;
        entries.push((row, column, value));
        match header.mirror {
            Some(sign) if row != column => {
                triangles[usize::from(row < column)] = true;
                entries.push((column, row, sign * value));
            }
            Some(sign) if sign < 0.0 && value != 0.0 => {
                return Err("a skew-symmetric matrix has only zeros on its diagonal".to_owned());
            }
            _ => {}
        }
    }
    if lines.next_data()?.is_some() {
        return Err(format!("there are more entries than the {stored} that the size line gives"));
    }
    if triangles == [true; 2] {
        refuse_mirrored_pairs(&entries)?;
    }
    Ok(Matrix { rows, columns, entries })
}

/// A symmetric file that lists an entry on both sides of the diagonal may mean it once or twice.
fn refuse_mirrored_pairs(entries: &[(u32, u32, f64)]) -> Result<(), String> {
    let listed: std::collections::BTreeSet<_> = entries
        .iter()
        .filter(|(row, column, _)| row != column)
        .step_by(2)
        .map(|&(row, column, _)| (row, column))
        .collect();
    match listed.iter().find(|&&(row, column)| listed.contains(&(column, row))) {
        Some((row, column)) => {
            let (row, column) = (row + 1, column + 1);
            Err(format!(
                "the file lists both ({row}, {column}) and ({column}, {row}), but is not `general`: list one triangle, or change the first line"
            ))
        }
        None => Ok(()),
    }
}

/// Writes a vector as a matrix of one column, with every bit of each value.
///
/// # Errors
/// Those of `writer`.
pub fn write_vector(mut writer: impl Write, vector: &[f64]) -> io::Result<()> {
    writeln!(writer, "%%MatrixMarket matrix array real general\n{} 1", vector.len())?;
    vector.iter().try_for_each(|value| writeln!(writer, "{value:e}"))?;
    writer.flush()
}
