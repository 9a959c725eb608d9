//! The banner and the size line.

use super::lines::Lines;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Array,
    Coordinate,
    /// Coordinates with no column.
    SparseVector,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub layout: Layout,
    pub is_pattern: bool,
    /// If only one triangle is stored, the sign of the other.
    pub mirror: Option<f64>,
    pub rows: usize,
    pub columns: usize,
    /// The number of entries that follow.
    pub stored: usize,
}

impl Header {
    pub fn read(lines: &mut Lines) -> Result<Header, String> {
        let banner = lines.next_text()?.ok_or("the file is empty")?.to_lowercase();
        let words: Vec<_> = banner.trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", object, format, field, symmetry] = words[..] else {
            return Err("expected a first line such as `%%MatrixMarket matrix coordinate real general`".to_owned());
        };
        let is_vector = choose(object, &[("matrix", false), ("vector", true)])?;
        let sparse = if is_vector { Layout::SparseVector } else { Layout::Coordinate };
        let layout = choose(format, &[("coordinate", sparse), ("array", Layout::Array)])?;
        if field == "complex" {
            return Err("the matrix is complex, and only real ones can be read".to_owned());
        }
        let is_pattern = choose(field, &[("real", false), ("double", false), ("integer", false), ("pattern", true)])?;
        let mirror = choose(
            symmetry,
            &[("general", None), ("symmetric", Some(1.0)), ("hermitian", Some(1.0)), ("skew-symmetric", Some(-1.0))],
        )?;
        if is_pattern && layout == Layout::Array {
            return Err("an `array` file cannot be a `pattern`".to_owned());
        }

        let mut sizes = lines.next_data()?.ok_or("the file ends before its size line")?;
        let rows = sizes.count("rows")?;
        let columns = if is_vector { 1 } else { sizes.count("columns")? };
        let stored = match (layout, mirror) {
            (_, Some(_)) if rows != columns => {
                return Err(format!("a {symmetry} matrix must be square, and this is {rows} by {columns}"));
            }
            (Layout::Array, None) => rows * columns,
            (Layout::Array, Some(sign)) => rows * (rows + 1) / 2 - if sign < 0.0 { rows } else { 0 },
            _ => sizes.count("entries")?,
        };
        sizes.finish()?;
        Ok(Header { layout, is_pattern, mirror, rows, columns, stored })
    }

    /// The row and column of each entry of an array file, which goes down each column in turn.
    pub fn array_positions(self) -> impl Iterator<Item = (u32, u32)> {
        let first_row = move |column| self.mirror.map_or(0, |sign| column + u32::from(sign < 0.0));
        (0..self.columns as u32)
            .flat_map(move |column| (first_row(column)..self.rows as u32).map(move |row| (row, column)))
    }
}

fn choose<T: Copy>(word: &str, meanings: &[(&str, T)]) -> Result<T, String> {
    let known = || meanings.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    meanings
        .iter()
        .find(|(name, _)| *name == word)
        .map(|&(_, meaning)| meaning)
        .ok_or_else(|| format!("`{}` is not one of {}", word.escape_debug(), known()))
}
