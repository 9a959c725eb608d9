//! Borrowed parts of an array.

use std::ops::{Bound, Deref, DerefMut, Range, RangeBounds};

use super::storage::Storage;
use crate::marshal::Writer;
use crate::slices::{Input, Output};
use crate::value::Element;

/// The part of `whole` that `part` selects, counting from the start of `whole`.
#[inline]
#[track_caller]
pub(crate) fn within(whole: Range<usize>, part: impl RangeBounds<usize>) -> Range<usize> {
    // Slicing something of the same length gives the standard library's checks and messages.
    let len = [(); usize::MAX][..whole.len()][(part.start_bound().cloned(), part.end_bound().cloned())].len();
    let start = match part.start_bound() {
        Bound::Included(&start) => whole.start + start,
        Bound::Excluded(&before) => whole.start + before + 1,
        Bound::Unbounded => whole.start,
    };
    start..start + len
}

/// A part of an [`Array`](super::Array), from [`view`](super::Array::view). Only that part ever moves for it.
pub struct View<'a, T> {
    storage: &'a Storage<T>,
    range: Range<usize>,
}

/// A part of an [`Array`](super::Array), from [`view_mut`](super::Array::view_mut). Only that part ever moves for it.
pub struct ViewMut<'a, T> {
    /// Nothing else uses this range.
    storage: &'a Storage<T>,
    range: Range<usize>,
}

impl<'a, T: Element> View<'a, T> {
    pub(super) fn new(storage: &'a Storage<T>, range: Range<usize>) -> Self {
        View { storage, range }
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// # Safety
    /// Nothing else may use `range` during `'a`.
    pub(super) unsafe fn new(storage: &'a Storage<T>, range: Range<usize>) -> Self {
        ViewMut { storage, range }
    }

    /// A part of this view. Moves no data.
    #[track_caller]
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut { storage: self.storage, range: within(self.range.clone(), range) }
    }

    /// The elements before `mid`, and the rest. Moves no data.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        self.view_mut(..).into_halves(mid)
    }

    #[track_caller]
    pub(super) fn into_halves(self, mid: usize) -> (Self, Self) {
        let ViewMut { storage, range } = self;
        (ViewMut { storage, range: within(range.clone(), ..mid) }, ViewMut { storage, range: within(range, mid..) })
    }
}

macro_rules! readable {
    ($($view:ident)*) => {$(
        impl<T: Element> $view<'_, T> {
            /// The number of elements. Moves no data.
            pub fn len(&self) -> usize {
                self.range.len()
            }

            /// Whether there are no elements. Moves no data.
            pub fn is_empty(&self) -> bool {
                self.range.is_empty()
            }

            /// A part of this view. Moves no data.
            #[track_caller]
            pub fn view(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
                View::new(self.storage, within(self.range.clone(), range))
            }
        }

        impl<T: Element> Deref for $view<'_, T> {
            type Target = [T];

            #[inline]
            fn deref(&self) -> &[T] {
                // SAFETY: the range is current, and nobody can change it while the view is borrowed.
                unsafe { &*self.storage.read(self.range.clone()) }
            }
        }

        impl<T: Element> Input<T> for $view<'_, T> {
            fn on_host(&self) -> &[T] {
                self
            }

            fn element_count(&self) -> usize {
                self.len()
            }

            fn send_input(&self, writer: &mut Writer) {
                self.storage.send(self.range.clone(), false, writer);
            }
        }
    )*};
}

readable!(View ViewMut);

impl<T: Element> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the range is current, and this view alone uses it.
        unsafe { &mut *self.storage.write(self.range.clone()) }
    }
}

impl<T: Element> Output<T> for ViewMut<'_, T> {
    fn on_host_mut(&mut self) -> &mut [T] {
        self
    }

    fn send_output(&mut self, writer: &mut Writer) {
        self.storage.send(self.range.clone(), true, writer);
    }
}
