//! Borrowed parts of an array.

use std::ops::{Deref, DerefMut, RangeBounds};

use super::part::Part;
use crate::marshal::Writer;
use crate::slices::{Input, Output};
use crate::value::Element;

/// A part of an [`Array`](super::Array), from [`view`](super::Array::view). Only that part ever moves for it.
pub struct View<'a, T>(pub(super) Part<'a, T>);

/// A part of an [`Array`](super::Array), from [`view_mut`](super::Array::view_mut). Only that part ever moves for it.
pub struct ViewMut<'a, T>(Part<'a, T>);

impl<'a, T: Element> ViewMut<'a, T> {
    /// # Safety
    /// Nothing else may use `part` during `'a`.
    pub(super) unsafe fn new(part: Part<'a, T>) -> Self {
        ViewMut(part)
    }

    /// A part of this view. Moves no data.
    #[track_caller]
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut(self.0.select(range))
    }

    /// The elements before `mid`, and the rest. Moves no data.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        self.view_mut(..).into_halves(mid)
    }

    #[track_caller]
    pub(super) fn into_halves(self, mid: usize) -> (Self, Self) {
        (ViewMut(self.0.select(..mid)), ViewMut(self.0.select(mid..)))
    }
}

macro_rules! readable {
    ($($view:ident)*) => {$(
        impl<T: Element> $view<'_, T> {
            /// The number of elements. Moves no data.
            pub fn len(&self) -> usize {
                self.0.range.len()
            }

            /// Whether there are no elements. Moves no data.
            pub fn is_empty(&self) -> bool {
                self.0.range.is_empty()
            }

            /// A part of this view. Moves no data.
            #[track_caller]
            pub fn view(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
                View(self.0.select(range))
            }
        }

        impl<T: Element> Deref for $view<'_, T> {
            type Target = [T];

            #[inline]
            fn deref(&self) -> &[T] {
                // SAFETY: the range is current, and nobody can change it while the view is borrowed.
                unsafe { &*self.0.read() }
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
                self.0.send(false, writer);
            }
        }
    )*};
}

readable!(View ViewMut);

impl<T: Element> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the range is current, and this view alone uses it.
        unsafe { &mut *self.0.write() }
    }
}

impl<T: Element> Output<T> for ViewMut<'_, T> {
    fn on_host_mut(&mut self) -> &mut [T] {
        self
    }

    fn send_output(&mut self, writer: &mut Writer) {
        self.0.send(true, writer);
    }
}
