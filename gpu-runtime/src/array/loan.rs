//! Lends an array's memory on the GPU to other CUDA code.

use std::fmt;
use std::sync::{Arc, LazyLock};

use cudarc::driver::{CudaContext, CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};

use super::Array;
use crate::device::cuda::Cuda;
use crate::error::Error;
use crate::memory::Turn;
use crate::value::Element;

/// An [`Array`]'s elements on the GPU, from [`lend`](Array::lend). Dropping it waits for all work on the device.
///
/// cudarc's cuBLAS, cuFFT and other wrappers take it wherever they take a `CudaSlice`.
pub struct Loan<'a, T> {
    array: &'a mut Array<T>,
    address: u64,
    stream: Arc<CudaStream>,
}

/// cudarc's handle to the context that calls use: the primary one of their GPU.
///
/// # Errors
/// If there is no GPU.
pub fn cuda_context() -> Result<Arc<CudaContext>, Error> {
    static CONTEXT: LazyLock<Result<Arc<CudaContext>, Error>> =
        LazyLock::new(|| Ok(CudaContext::new(Cuda::find()?.ordinal)?));
    CONTEXT.clone()
}

impl<T: Element> Array<T> {
    /// Puts the elements on the GPU, whatever the back end, for a CUDA library or a kernel of your own to read or change.
    /// They are there when this returns, so that may use any stream.
    ///
    /// # Errors
    /// If the GPU cannot be used, or has no room.
    pub fn lend(&mut self) -> Result<Loan<'_, T>, Error> {
        let (cuda, stream, bytes) = (Cuda::find()?, cuda_context()?.default_stream(), self.whole().bytes());
        let mut turn = Turn::take(cuda);
        let address = turn.house(&self.storage)?;
        // SAFETY: `self` is borrowed exclusively.
        unsafe {
            self.storage.refresh_device(bytes.clone())?;
            self.storage.changed_on_device(bytes, true);
        }
        cuda.wait_for_all()?;
        self.storage.set_lent(true);
        Ok(Loan { array: self, address, stream })
    }
}

impl<T> Loan<'_, T> {
    /// The first element's address in the device's primary context, which is the one that CUDA's runtime uses. It is valid
    /// until the loan is dropped.
    pub fn device_pointer(&self) -> *mut T {
        self.address as *mut T
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        // An error stays with the context, so the next use of the array reports it.
        let _ = Cuda::find().and_then(Cuda::wait_for_all);
        self.array.storage.set_lent(false);
    }
}

impl<T> fmt::Debug for Loan<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Loan").field("address", &self.device_pointer()).field("len", &self.array.len()).finish()
    }
}

impl<T> DeviceSlice<T> for Loan<'_, T> {
    fn len(&self) -> usize {
        self.array.len()
    }

    fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }
}

// Each use ends with a wait for its stream, since the next may be on another.
impl<T> DevicePtr<T> for Loan<'_, T> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        (self.address, SyncOnDrop::sync_stream(stream))
    }
}

impl<T> DevicePtrMut<T> for Loan<'_, T> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        (self.address, SyncOnDrop::sync_stream(stream))
    }
}
