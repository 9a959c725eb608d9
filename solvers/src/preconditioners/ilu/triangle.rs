//! Substitution with a sparse triangular matrix. Rows that do not need each other form a level, and run together.

use gpu_runtime::{Array, gpu};

use crate::Scalar;

/// A level with fewer rows than this would leave most threads idle, so its rows get a warp each.
const NARROW: usize = 4096;

#[gpu]
#[derive(Clone, Debug)]
pub(super) struct Triangle<T: Scalar> {
    /// Where each level's rows start, and then where the last one's end.
    level_starts: Array<u32>,
    rows: Array<Row<T>>,
    columns: Array<u32>,
    values: Array<T>,
}

/// Sets `y[unknown] = (y[unknown] − Σ value · y[column]) · factor`, over its entries.
#[gpu]
#[derive(Clone, Copy, Debug)]
struct Row<T: Scalar> {
    factor: T,
    start: usize,
    len: u32,
    unknown: u32,
}

impl<T: Scalar> Triangle<T> {
    /// From each row's unknown, factor and entries. Every unknown has one row, which uses only those of earlier rows.
    pub fn new<'a>(rows: impl ExactSizeIterator<Item = (u32, T, &'a [(u32, T)])>) -> Triangle<T> {
        let mut level_of = vec![0_u32; rows.len()];
        let mut sorted = Vec::with_capacity(rows.len());
        for (unknown, factor, entries) in
            rows.filter(|(_, factor, entries)| *factor != T::from_real(1.0) || !entries.is_empty())
        {
            let level = 1 + entries.iter().map(|&(column, _)| level_of[column as usize]).max().unwrap_or(0);
            level_of[unknown as usize] = level;
            sorted.push((level, unknown, factor, entries));
        }
        sorted.sort_unstable_by_key(|&(level, unknown, ..)| (level, unknown));

        let (mut level_starts, mut rows, mut columns, mut values) = (vec![0], Vec::new(), Vec::new(), Vec::new());
        for level in sorted.chunk_by(|a, b| a.0 == b.0) {
            for &(_, unknown, factor, entries) in level {
                rows.push(Row { factor, start: columns.len(), len: entries.len() as u32, unknown });
                columns.extend(entries.iter().map(|&(column, _)| column));
                values.extend(entries.iter().map(|&(_, value)| value));
            }
            level_starts.push(rows.len() as u32);
        }
        Triangle {
            level_starts: level_starts.into(),
            rows: rows.into(),
            columns: columns.into(),
            values: values.into(),
        }
    }

    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }
}

#[gpu]
impl<T: Scalar> Triangle<T> {
    pub fn solve(&self, y: &mut [T]) {
        let (columns, values) = (&self.columns[..], &self.values[..]);
        for level in self.level_starts.windows(2) {
            let rows = &self.rows[level[0] as usize..level[1] as usize];
            if rows.len() < NARROW {
                // Each row has an unknown of its own, and reads only those of earlier levels.
                #[parallel(unsafe(independent))]
                for &Row { factor, start, len, unknown } in rows {
                    let mut sum = T::ZERO;
                    #[parallel]
                    for entry in start..start + len as usize {
                        sum += values[entry] * y[columns[entry] as usize];
                    }
                    y[unknown as usize] = (y[unknown as usize] - sum) * factor;
                }
            } else {
                // As above.
                #[parallel(unsafe(independent))]
                for &Row { factor, start, len, unknown } in rows {
                    let mut sum = T::ZERO;
                    for entry in start..start + len as usize {
                        sum += values[entry] * y[columns[entry] as usize];
                    }
                    y[unknown as usize] = (y[unknown as usize] - sum) * factor;
                }
            }
        }
    }
}
