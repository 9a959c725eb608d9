//! Splits a file into lines, and a line into numbers.

use std::io::{BufRead, Read};
use std::str::SplitWhitespace;

/// Keeps a file that is not text from filling memory.
const LONGEST_LINE: u64 = 1 << 20;

pub(super) struct Lines {
    source: Box<dyn BufRead>,
    bytes: Vec<u8>,
    text: String,
    number: usize,
}

impl Lines {
    pub fn new(source: Box<dyn BufRead>) -> Lines {
        Lines { source, bytes: Vec::new(), text: String::new(), number: 0 }
    }

    /// Of the last line that was read.
    pub fn number(&self) -> usize {
        self.number.max(1)
    }

    /// The next line that is not blank, and that `is_wanted`.
    fn next(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<Option<&str>, String> {
        loop {
            self.bytes.clear();
            match self
                .source
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut self.bytes)
                .map_err(|error| error.to_string())?
            {
                0 => return Ok(None),
                len if len as u64 == LONGEST_LINE => {
                    return Err(format!("the next line is longer than {LONGEST_LINE} bytes"));
                }
                _ => self.number += 1,
            }
            // A comment may be in any encoding.
            String::from_utf8_lossy(&self.bytes).trim_start_matches('\u{feff}').trim().clone_into(&mut self.text);
            if !self.text.is_empty() && is_wanted(&self.text) {
                return Ok(Some(&self.text));
            }
        }
    }

    pub fn next_text(&mut self) -> Result<Option<&str>, String> {
        self.next(|_| true)
    }

    /// The next line that is not a comment.
    pub fn next_data(&mut self) -> Result<Option<Fields<'_>>, String> {
        Ok(self.next(|line| !line.starts_with('%'))?.map(|line| Fields(line.split_whitespace())))
    }
}

pub(super) struct Fields<'a>(SplitWhitespace<'a>);

impl Fields<'_> {
    fn next(&mut self, what: &str) -> Result<&str, String> {
        self.0.next().filter(|field| !field.starts_with('%')).ok_or_else(|| format!("the line ends before its {what}"))
    }

    /// A whole number, which some programs write as a float.
    fn whole(&mut self, what: &str) -> Result<u64, String> {
        let field = self.next(what)?;
        let as_float = || number(field).filter(|value| value.fract() == 0.0 && *value >= 0.0).map(|value| value as u64);
        field
            .parse()
            .ok()
            .or_else(as_float)
            .ok_or_else(|| format!("expected a whole number for the {what}, and found `{}`", shown(field)))
    }

    pub fn count(&mut self, things: &str) -> Result<usize, String> {
        let count = self.whole(&format!("number of {things}"))?;
        u32::try_from(count)
            .map(|count| count as usize)
            .map_err(|_| format!("there are {count} {things}, and the limit is {}", u32::MAX))
    }

    /// Counted from 1 in the file, and from 0 here.
    pub fn index(&mut self, what: &str, limit: usize) -> Result<u32, String> {
        match self.whole(what)? {
            index if (1..=limit as u64).contains(&index) => Ok(index as u32 - 1),
            index => Err(format!("the {what} is {index}, but must be from 1 to {limit}")),
        }
    }

    pub fn value(&mut self) -> Result<f64, String> {
        let field = self.next("value")?;
        match number(field) {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) => Err(format!("the value `{}` is not finite", shown(field))),
            None => Err(format!("expected a number such as `-1.5e3`, and found `{}`", shown(field))),
        }
    }

    /// Checks that nothing but a comment is left.
    pub fn finish(mut self) -> Result<(), String> {
        self.next("end").map_or(Ok(()), |surplus| {
            Err(format!("`{}` is one more number than this line should have", shown(surplus)))
        })
    }
}

fn number(field: &str) -> Option<f64> {
    field.parse().ok().or_else(|| field.replace(['d', 'D'], "e").replace('\u{2212}', "-").parse().ok())
}

/// The start of a field, safe to print.
fn shown(field: &str) -> String {
    field.chars().take(40).flat_map(char::escape_debug).collect()
}
