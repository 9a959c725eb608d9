//! Tests of each element.

use gpu_runtime::{Element, Number, gpu};

/// A test of one value. It stands in for a closure, which a `#[gpu]` function cannot take.
#[gpu]
pub trait Predicate<T: Element> {
    /// Whether `value` passes.
    fn holds(&self, value: T) -> bool;
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident $symbol:tt;)*) => {$(
        $(#[$doc])*
        #[gpu]
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T: Number>(pub T);

        #[gpu]
        impl<T: Number> Predicate<T> for $name<T> {
            #[inline]
            fn holds(&self, value: T) -> bool {
                value $symbol self.0
            }
        }
    )*};
}

comparisons! {
    /// Passes what is less than this.
    Below <;
    /// Passes what is greater than this.
    Above >;
    /// Passes what is equal to this.
    Equal ==;
}

/// Passes `true`.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub struct IsTrue;

#[gpu]
impl Predicate<bool> for IsTrue {
    #[inline]
    fn holds(&self, value: bool) -> bool {
        value
    }
}

/// How many elements pass the test.
#[gpu]
pub fn count<T: Element>(x: &[T], test: &impl Predicate<T>) -> usize {
    let mut passed = 0;
    #[parallel]
    for &value in x {
        passed += usize::from(test.holds(value));
    }
    passed
}

/// Whether some element passes the test. Every one is tested.
#[gpu]
pub fn any<T: Element>(x: &[T], test: &impl Predicate<T>) -> bool {
    count(x, test) > 0
}

/// Whether no element fails the test. Every one is tested.
#[gpu]
pub fn all<T: Element>(x: &[T], test: &impl Predicate<T>) -> bool {
    count(x, test) == x.len()
}
