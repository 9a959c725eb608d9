//! The lines after the header.

use super::header::{Field, Header, Layout, Symmetry};
use super::lines::Lines;
use crate::Scalar;

/// Reads to the end of the file. The header's count is not trusted with memory: the list grows with what is there.
pub(super) fn read<T: Scalar>(header: Header, lines: &mut Lines) -> Result<Vec<(u32, u32, T)>, String> {
    let Header { rows, columns, stored, .. } = header;
    let (mut entries, mut positions, mut triangles) = (Vec::new(), header.array_positions(), [false; 2]);
    for found in 0..stored {
        let mut fields =
            lines.next_data()?.ok_or_else(|| format!("the file ends after {found} of its {stored} entries"))?;
        let (row, column) = match header.layout {
            Layout::Array => positions.next().expect("there is a position for each entry"),
            Layout::Coordinate => (fields.index("row", rows)?, fields.index("column", columns)?),
            Layout::SparseVector => (fields.index("row", rows)?, 0),
        };
        let value = match header.field {
            Field::Pattern => T::from_real(1.0),
            Field::Real => T::from_real(fields.value("value")?),
            Field::Complex => T::from_parts(fields.value("real part")?, fields.value("imaginary part")?),
        };
        fields.finish()?;
        entries.push((row, column, value));
        let mirrored = match header.symmetry {
            _ if row == column => continue,
            Symmetry::General => continue,
            Symmetry::Symmetric => value,
            Symmetry::Skew => -value,
            Symmetry::Hermitian => value.conjugate(),
        };
        triangles[usize::from(row < column)] = true;
        entries.push((column, row, mirrored));
    }
    if lines.next_data()?.is_some() {
        return Err(format!("there are more entries than the {stored} that the size line gives"));
    }
    if triangles == [true; 2] {
        refuse_mirrored_pairs(&entries)?;
    }
    Ok(entries)
}

/// A symmetric file that lists an entry on both sides of the diagonal may mean it once or twice.
fn refuse_mirrored_pairs<T>(entries: &[(u32, u32, T)]) -> Result<(), String> {
    let positions = entries.iter().map(|&(row, column, _)| (row, column));
    let mut listed: Vec<_> = positions.filter(|(row, column)| row != column).step_by(2).collect();
    listed.sort_unstable_by_key(|&(row, column)| (row.min(column), row.max(column), row));
    match listed.array_windows().find(|&&[(row, column), next]| next == (column, row)) {
        Some([(row, column), _]) => {
            let (row, column) = (row + 1, column + 1);
            Err(format!(
                "the file lists both ({row}, {column}) and ({column}, {row}), but is not `general`: list one triangle, or change the first line"
            ))
        }
        None => Ok(()),
    }
}
