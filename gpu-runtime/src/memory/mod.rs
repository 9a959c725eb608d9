//! Keeps data where it is needed: an array's two copies, and the sharing of a device's memory among arrays and calls.

mod residence;
mod storage;
mod turn;

use std::ops::Range;

pub(crate) use self::storage::Storage;
pub(crate) use self::turn::Turn;

/// What `whole` has before `part`, which is within it, and after.
pub(crate) fn around(whole: &Range<usize>, part: &Range<usize>) -> [Range<usize>; 2] {
    [whole.start..part.start, part.end..whole.end]
}
