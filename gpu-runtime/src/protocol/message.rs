//! Turns what a thread has recorded into the text that Rust would have printed, or panicked with.

use crate::printable::Printable;
use crate::template::Site;
use crate::types::Scalar;

/// The most numbers that one message can show.
pub(crate) const MOST_VALUES: usize = 8;

/// A panic or a line to print, as the prelude records it.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Message {
    site: u32,
    cause: u32,
    values: [u64; MOST_VALUES],
}

/// The prelude's `Cause`s, and their messages. `{0}` and `{1}` are the recorded values.
pub(crate) const CAUSES: &[(&str, &str)] = &[
    ("Message", "explicit panic"),
    ("Index", "index out of bounds: the len is {0} but the index is {1}"),
    ("RangeStart", "range start index {0} out of range for slice of length {1}"),
    ("RangeEnd", "range end index {0} out of range for slice of length {1}"),
    ("RangeOrder", "slice index starts at {0} but ends at {1}"),
    ("Lengths", "copy_from_slice: source slice length ({0}) does not match destination slice length ({1})"),
    ("Middle", "mid > len"),
    ("ZeroStep", "assertion failed: step != 0"),
    ("WholeRange", "on the GPU, a range of all 2^64 values cannot take `rev`, `skip` or `step_by`"),
    ("ZeroChunk", "chunk size must be non-zero"),
    ("ZeroWindow", "window size must be non-zero"),
    ("Unwrap", "called `Option::unwrap()` on a `None` value"),
    ("Add", "attempt to add with overflow"),
    ("Subtract", "attempt to subtract with overflow"),
    ("Multiply", "attempt to multiply with overflow"),
    ("Negate", "attempt to negate with overflow"),
    ("ShiftLeft", "attempt to shift left with overflow"),
    ("ShiftRight", "attempt to shift right with overflow"),
    ("Divide", "attempt to divide with overflow"),
    ("DivideByZero", "attempt to divide by zero"),
    ("Remainder", "attempt to calculate the remainder with overflow"),
    ("RemainderByZero", "attempt to calculate the remainder with a divisor of zero"),
    ("Clamp", "min > max, or either was NaN"),
    ("NegativeRoot", "argument of integer square root cannot be negative"),
    ("Logarithm", "argument of integer logarithm must be positive"),
];

/// A site of one program.
pub(crate) struct LinkedSite {
    pub file: &'static str,
    pub site: &'static Site,
    /// The types of the values in its message.
    pub values: Vec<Scalar>,
}

impl Message {
    pub fn text(&self, sites: &[LinkedSite]) -> String {
        let LinkedSite { site, values, .. } = &sites[self.site as usize];
        match site.message {
            Some(format) => {
                format(&values.iter().zip(self.values).map(|(&ty, bits)| Printable { ty, bits }).collect::<Vec<_>>())
            }
            None => CAUSES[self.cause as usize]
                .1
                .replace("{0}", &self.values[0].to_string())
                .replace("{1}", &self.values[1].to_string()),
        }
    }

    pub fn with_place(&self, sites: &[LinkedSite]) -> String {
        let LinkedSite { file, site, .. } = &sites[self.site as usize];
        format!("{}\n  on the GPU, at {file}:{}:{}", self.text(sites), site.line, site.column)
    }
}
