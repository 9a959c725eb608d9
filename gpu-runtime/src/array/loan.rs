//! Lends an array's memory on the GPU to other CUDA code.

use std::marker::PhantomData;

use super::Array;
use crate::device::Error;
use crate::device::cuda::Cuda;
use crate::value::Element;

/// An [`Array`]'s elements on the GPU, from [`lend`](Array::lend). Dropping it waits for all work on the device.
#[derive(Debug)]
pub struct Loan<'a, T> {
    address: u64,
    array: PhantomData<&'a mut [T]>,
}

impl<T: Element> Array<T> {
    /// Puts the elements on the GPU, whatever the back end, for a CUDA library or a kernel of your own to read or change.
    /// They are there when this returns, so that may use any stream.
    ///
    /// # Errors
    /// If the GPU cannot be used, or has no room.
    pub fn lend(&mut self) -> Result<Loan<'_, T>, Error> {
        let cuda = Cuda::find()?;
        let address = self.storage.on_device(0..self.len(), true, cuda)?;
        cuda.wait_for_all()?;
        Ok(Loan { address, array: PhantomData })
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
    }
}
