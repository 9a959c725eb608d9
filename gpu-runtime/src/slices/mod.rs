//! What a slice parameter of a `#[gpu]` function accepts.

mod cudarc;
#[cfg(feature = "ndarray")]
mod ndarray;

use std::borrow::Cow;
use std::cell::{Ref, RefMut};
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use crate::marshal::Writer;

/// What a `&[T]` parameter takes: slices, fixed arrays, vectors, [`Array`](crate::Array)s and their views, cudarc's
/// `CudaSlice`s and their views, contiguous arrays of `ndarray` with that feature, and pointers and guards to these.
#[diagnostic::on_unimplemented(
    message = "expected a slice or `Array` of `{T}`, found `{Self}`",
    note = "if it derefs to a slice, pass `&x[..]`"
)]
pub trait Input<T> {
    /// The elements, brought to the host if they are not there.
    fn on_host(&self) -> &[T];

    /// The number of elements. Moves no data.
    fn element_count(&self) -> usize {
        self.on_host().len()
    }

    #[doc(hidden)]
    fn send_input(&self, writer: &mut Writer) {
        writer.slice(self.on_host());
    }
}

/// What a `&mut [T]` parameter takes.
#[diagnostic::on_unimplemented(
    message = "expected a mutable slice or `Array` of `{T}`, found `{Self}`",
    note = "if it derefs to a slice, pass `&mut x[..]`"
)]
pub trait Output<T>: Input<T> {
    /// The elements, brought to the host if they are not there.
    fn on_host_mut(&mut self) -> &mut [T];

    #[doc(hidden)]
    fn send_output(&mut self, writer: &mut Writer) {
        writer.slice_mut(self.on_host_mut());
    }
}

#[doc(hidden)]
impl Writer {
    pub fn input<T>(&mut self, slice: &(impl Input<T> + ?Sized)) {
        self.longest_slice = self.longest_slice.max(slice.element_count());
        self.argument(|writer| slice.send_input(writer));
    }

    pub fn output<T>(&mut self, slice: &mut (impl Output<T> + ?Sized)) {
        self.longest_slice = self.longest_slice.max(slice.element_count());
        self.argument(|writer| slice.send_output(writer));
    }
}

macro_rules! host_slices {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T, $($generics)*> Input<T> for $ty {
            #[inline(always)]
            fn on_host(&self) -> &[T] {
                self
            }
        }

        impl<T, $($generics)*> Output<T> for $ty {
            #[inline(always)]
            fn on_host_mut(&mut self) -> &mut [T] {
                self
            }
        }
    )*};
}

host_slices!([] [T], [const N: usize] [T; N], [] Vec<T>);

macro_rules! forward_input {
    ($($ty:ty $(where $bound:path)?),*) => {$(
        impl<T, S: Input<T> + ?Sized $(+ $bound)?> Input<T> for $ty {
            #[inline(always)]
            fn on_host(&self) -> &[T] {
                S::on_host(self)
            }

            fn element_count(&self) -> usize {
                S::element_count(self)
            }

            fn send_input(&self, writer: &mut Writer) {
                S::send_input(self, writer);
            }
        }
    )*};
}

forward_input!(&S, &mut S, Box<S>, Rc<S>, Arc<S>, Cow<'_, S> where ToOwned);
forward_input!(Ref<'_, S>, RefMut<'_, S>, MutexGuard<'_, S>, RwLockReadGuard<'_, S>, RwLockWriteGuard<'_, S>);

macro_rules! forward_output {
    ($($ty:ty),*) => {$(
        impl<T, S: Output<T> + ?Sized> Output<T> for $ty {
            #[inline(always)]
            fn on_host_mut(&mut self) -> &mut [T] {
                S::on_host_mut(self)
            }

            fn send_output(&mut self, writer: &mut Writer) {
                S::send_output(self, writer);
            }
        }
    )*};
}

forward_output!(&mut S, Box<S>, RefMut<'_, S>, MutexGuard<'_, S>, RwLockWriteGuard<'_, S>);
