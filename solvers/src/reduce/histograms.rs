//! Counts of the elements that fall in each bin.

use gpu_runtime::{Element, gpu};

/// A way to put values in bins.
#[gpu]
pub trait Binning<T: Element> {
    /// Which of `bins` bins takes `value`. Any index past them means none.
    fn bin(&self, value: T, bins: usize) -> usize;
}

/// An integer is the index of its bin.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub struct Indices;

/// Bins of equal width from `low` to `high`. Each has its lower edge, and the last has `high` too. Values are taken as
/// `f64`, and one that is within rounding of an inner edge may go either way.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub struct Between {
    low: f64,
    high: f64,
}

impl Between {
    /// None unless `low` is less than `high`, and the distance between them is finite.
    pub fn new(low: f64, high: f64) -> Option<Between> {
        (low < high && (high - low).is_finite()).then_some(Between { low, high })
    }
}

#[gpu]
impl Between {
    #[inline]
    fn bin_of(&self, value: f64, bins: usize) -> usize {
        // Multiplying first is exact for whole numbers, so they never fall short of their edge.
        let (offset, width) = (value - self.low, self.high - self.low);
        let position = if width < 1e280 { offset * bins as f64 / width } else { offset / width * bins as f64 };
        if value >= self.low && value <= self.high { (position as usize).min(bins.saturating_sub(1)) } else { bins }
    }
}

macro_rules! binnings {
    ($($integer:ident)*; $($float:ident)*) => {
        $(
            #[gpu]
            #[allow(clippy::unnecessary_cast)]
            impl Binning<$integer> for Indices {
                #[inline]
                fn bin(&self, value: $integer, _: usize) -> usize {
                    value as usize
                }
            }
        )*
        binnings!($($integer)* $($float)*);
    };
    ($($number:ident)*) => {$(
        #[gpu]
        #[allow(clippy::unnecessary_cast)]
        impl Binning<$number> for Between {
            #[inline]
            fn bin(&self, value: $number, bins: usize) -> usize {
                self.bin_of(value as f64, bins)
            }
        }
    )*};
}

binnings!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize; f32 f64);

/// Sets each of `counts` to the number of elements in its bin. An element that has no bin is left out.
#[gpu]
pub fn histogram<T: Element>(x: &[T], binning: &impl Binning<T>, counts: &mut [u64]) {
    counts.fill(0);
    #[parallel]
    for &value in x {
        let bin = binning.bin(value, counts.len());
        if bin < counts.len() {
            counts[bin] += 1;
        }
    }
}
