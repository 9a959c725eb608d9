//! The banner and the size line.

use super::lines::Lines;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Array,
    Coordinate,
    /// Coordinates with no column.
    SparseVector,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// Integers too.
    Real,
    Complex,
    Pattern,
}

/// Unless it is `General`, only one triangle is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub layout: Layout,
    pub field: Field,
    pub symmetry: Symmetry,
    pub rows: usize,
    pub columns: usize,
    /// The number of entries that follow.
    pub stored: usize,
}

impl Header {
    pub fn read(lines: &mut Lines) -> Result<Header, String> {
        let banner = lines.next_text()?.ok_or("the file is empty")?.to_lowercase();
        let words: Vec<_> = banner.trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", object, format, field, symmetry_name] = words[..] else {
            return Err("expected a first line such as `%%MatrixMarket matrix coordinate real general`".to_owned());
        };
        let is_vector = choose(object, &[("matrix", false), ("vector", true)])?;
        let sparse = if is_vector { Layout::SparseVector } else { Layout::Coordinate };
        let layout = choose(format, &[("coordinate", sparse), ("array", Layout::Array)])?;
        let reals = ["real", "double", "integer", "unsigned-integer"].map(|name| (name, Field::Real));
        let field = choose(field, &[&reals[..], &[("complex", Field::Complex), ("pattern", Field::Pattern)]].concat())?;
        let symmetries = [
            ("general", Symmetry::General),
            ("symmetric", Symmetry::Symmetric),
            ("skew-symmetric", Symmetry::Skew),
            ("hermitian", Symmetry::Hermitian),
        ];
        let symmetry = choose(symmetry_name, &symmetries)?;
        if field == Field::Pattern && layout == Layout::Array {
            return Err("an `array` file cannot be a `pattern`".to_owned());
        }

        let mut sizes = lines.next_data()?.ok_or("the file ends before its size line")?;
        let rows = sizes.count("rows")?;
        let columns = if is_vector { 1 } else { sizes.count("columns")? };
        let stored = match (layout, symmetry) {
            _ if symmetry != Symmetry::General && rows != columns => {
                return Err(format!("a {symmetry_name} matrix must be square, and this is {rows} by {columns}"));
            }
            (Layout::Array, Symmetry::General) => rows * columns,
            (Layout::Array, _) => rows * (rows + 1) / 2 - if symmetry == Symmetry::Skew { rows } else { 0 },
            _ => sizes.count("entries")?,
        };
        sizes.finish()?;
        Ok(Header { layout, field, symmetry, rows, columns, stored })
    }

    /// The row and column of each entry of an array file, which goes down each column in turn.
    pub fn array_positions(self) -> impl Iterator<Item = (u32, u32)> {
        let first_row = move |column| match self.symmetry {
            Symmetry::General => 0,
            symmetry => column + u32::from(symmetry == Symmetry::Skew),
        };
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
