//! cudarc's device memory as an argument. A kernel uses it where it is.

use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice};

use super::{Input, Output};
use crate::device::cuda::Cuda;
use crate::error::{Error, or_panic};
use crate::marshal::Writer;

#[track_caller]
fn not_on_host() -> ! {
    panic!(
        "a `CudaSlice` is only on the GPU, and this call runs on the host, because of its back end or because it has no \
         `#[parallel]` loop: pass an `Array`, which works on both"
    )
}

/// Asking for a pointer has made `stream` wait for other streams' work on the memory. Work that follows the call needs
/// no such order, since a call is finished when it returns.
fn finish_earlier_work(stream: &CudaStream) {
    let (ours, theirs) = (or_panic(Cuda::find()), stream.context());
    assert!(
        ours.context == theirs.cu_ctx(),
        "a `CudaSlice` is in another context, on GPU {}, and calls run on GPU {}: make it in `gpu_runtime::cuda_context()`",
        theirs.ordinal(),
        ours.ordinal
    );
    or_panic(stream.synchronize().map_err(Error::from));
}

macro_rules! inputs {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Input<T> for $ty {
            fn on_host(&self) -> &[T] {
                not_on_host()
            }

            fn element_count(&self) -> usize {
                self.len()
            }

            fn send_input(&self, writer: &mut Writer) {
                let stream = DeviceSlice::stream(self);
                let (address, _use) = self.device_ptr(stream);
                finish_earlier_work(stream);
                writer.device_slice::<T>(address, self.len(), false);
            }
        }
    )*};
}

inputs!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

macro_rules! outputs {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Output<T> for $ty {
            fn on_host_mut(&mut self) -> &mut [T] {
                not_on_host()
            }

            fn send_output(&mut self, writer: &mut Writer) {
                let (stream, len) = (DeviceSlice::stream(self).clone(), self.len());
                let (address, _use) = self.device_ptr_mut(&stream);
                finish_earlier_work(&stream);
                writer.device_slice::<T>(address, len, true);
            }
        }
    )*};
}

outputs!(CudaSlice<T>, CudaViewMut<'_, T>);
