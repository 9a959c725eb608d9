//! `ndarray`'s arrays as arguments.

use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dimension};

use super::{Input, Output};

/// Taking any other layout as it lies in memory would silently pair the wrong elements.
const NOT_A_SLICE: &str = "an `ndarray` array must be contiguous and in row-major order to be passed as a slice: use \
    `as_standard_layout()`, or pass the transpose of a column-major one";

#[diagnostic::do_not_recommend]
impl<T, D: Dimension> Input<T> for ArrayRef<T, D> {
    #[track_caller]
    fn on_host(&self) -> &[T] {
        self.as_slice().expect(NOT_A_SLICE)
    }
}

#[diagnostic::do_not_recommend]
impl<T, D: Dimension> Output<T> for ArrayRef<T, D> {
    #[track_caller]
    fn on_host_mut(&mut self) -> &mut [T] {
        self.as_slice_mut().expect(NOT_A_SLICE)
    }
}

#[diagnostic::do_not_recommend]
impl<T, S: Data<Elem = T>, D: Dimension> Input<T> for ArrayBase<S, D, T> {
    #[track_caller]
    fn on_host(&self) -> &[T] {
        ArrayRef::on_host(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, S: DataMut<Elem = T>, D: Dimension> Output<T> for ArrayBase<S, D, T> {
    #[track_caller]
    fn on_host_mut(&mut self) -> &mut [T] {
        ArrayRef::on_host_mut(self)
    }
}
