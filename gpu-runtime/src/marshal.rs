//! Turns arguments into the bytes that a kernel reads, and its results back into values.

use std::mem::MaybeUninit;
use std::ptr;

use crate::device::{Buffer, Device, Error};
use crate::value::Gpu;

/// Bytes that may include padding, which Rust leaves uninitialised.
pub type Bytes = [MaybeUninit<u8>];

/// The most bytes that a `&T` parameter is passed by value with.
pub(crate) const LARGEST_INLINE: usize = 256;

/// The bytes of plain values.
pub(crate) fn bytes_of<T: ?Sized>(value: &T) -> &Bytes {
    // SAFETY: every byte of a live value may be viewed as `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(ptr::from_ref(value).cast(), size_of_val(value)) }
}

/// Collects the arguments of one launch. The borrows that it is given must outlive it.
pub struct Writer {
    /// None while a constant is written.
    device: Option<&'static dyn Device>,
    pub(crate) bytes: Vec<MaybeUninit<u8>>,
    copies: Vec<DeviceCopy>,
    /// What a constant's references refer to. The address of each is its position here.
    pub(crate) targets: Vec<Vec<MaybeUninit<u8>>>,
}

/// Host data that is on the device for one launch.
struct DeviceCopy {
    buffer: Buffer,
    copy_back: Option<CopyBack>,
}

enum CopyBack {
    Slice(*mut u8),
    /// A `*mut T`, and the function that updates a `T`.
    Value(*mut u8, unsafe fn(*mut u8, &mut Reader)),
}

impl Writer {
    pub(crate) fn new(device: Option<&'static dyn Device>) -> Writer {
        Writer { device, bytes: Vec::with_capacity(256), copies: Vec::new(), targets: Vec::new() }
    }

    pub(crate) fn device(&self) -> &'static dyn Device {
        self.device.expect("an `Array` in a `static` cannot be used on the GPU: pass it as a parameter")
    }

    pub(crate) fn pad_to(&mut self, align: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(align), MaybeUninit::new(0));
    }

    pub fn plain<T>(&mut self, value: &T) {
        self.pad_to(align_of::<T>());
        self.bytes.extend_from_slice(bytes_of(value));
    }

    pub fn aligned<T: Gpu>(&mut self, fields: impl FnOnce(&mut Writer)) {
        self.pad_to(T::ALIGN);
        fields(self);
        self.pad_to(T::ALIGN);
    }

    pub(crate) fn option<T: Gpu>(&mut self, value: Option<impl FnOnce(&mut Writer)>) {
        self.aligned::<T>(|writer| {
            let end = writer.bytes.len() + T::SIZE.max(1);
            let is_some = value.map(|send| send(writer)).is_some();
            writer.bytes.resize(end, MaybeUninit::new(0));
            writer.plain(&is_some);
        });
    }

    /// Writes a slice that is on the device already.
    pub(crate) fn resident(&mut self, address: u64, len: usize) {
        self.plain(&[address, len as u64]);
    }

    pub(crate) fn slice<T>(&mut self, slice: &[T]) {
        let address = self.upload(bytes_of(slice));
        self.resident(address, slice.len());
    }

    pub(crate) fn slice_mut<T>(&mut self, slice: &mut [T]) {
        self.slice(slice);
        self.copy_last_back(CopyBack::Slice(slice.as_mut_ptr().cast()));
    }

    pub(crate) fn pointer<T: Gpu + ?Sized>(&mut self, value: &T) {
        self.indirect(|writer| value.send(writer));
    }

    /// Writes the target of a `&T` parameter among the arguments themselves, which saves a transfer.
    pub(crate) fn inline_if_small<T: Gpu + ?Sized>(&mut self, value: &T) {
        if T::SIZE <= LARGEST_INLINE { value.send(self) } else { self.pointer(value) }
    }

    pub(crate) fn pointer_mut<T: Gpu + ?Sized>(&mut self, value: &mut T) {
        /// # Safety
        /// `value` must be the address of a `T` that nothing else uses.
        unsafe fn update<T: Gpu + ?Sized>(value: *mut u8, reader: &mut Reader) {
            assert_eq!(size_of::<*mut T>(), size_of::<*mut u8>(), "only slices are unsized");
            // SAFETY: the pointers have the same size, and the caller vouches for the target.
            unsafe { (*std::mem::transmute_copy::<*mut u8, *mut T>(&value)).update(reader) }
        }
        self.indirect(|writer| value.send_mut(writer));
        self.copy_last_back(CopyBack::Value(ptr::from_mut(value).cast(), update::<T>));
    }

    fn indirect(&mut self, send: impl FnOnce(&mut Writer)) {
        let outer = std::mem::take(&mut self.bytes);
        send(self);
        let target = std::mem::replace(&mut self.bytes, outer);
        let address = self.upload(&target);
        self.plain(&address);
    }

    fn upload(&mut self, bytes: &Bytes) -> u64 {
        if self.device.is_none() {
            self.targets.push(bytes.to_vec());
            return self.targets.len() as u64 - 1;
        }
        let buffer = Buffer::from_bytes(self.device(), bytes).unwrap_or_else(|error| panic!("{error}"));
        let address = buffer.address();
        self.copies.push(DeviceCopy { buffer, copy_back: None });
        address
    }

    fn copy_last_back(&mut self, target: CopyBack) {
        self.copies.last_mut().expect("it was just uploaded").copy_back = Some(target);
    }

    /// Copies back what the kernel could change.
    ///
    /// # Safety
    ///
    /// The mutable borrows that were sent must still be live, and unused since.
    pub(crate) unsafe fn copy_back(self) -> Result<(), Error> {
        for DeviceCopy { buffer, copy_back } in self.copies {
            match copy_back {
                None => {}
                // SAFETY: the slice is as long as its copy, and the kernel stored only valid elements.
                Some(CopyBack::Slice(host)) => unsafe { buffer.download(0..buffer.len(), host)? },
                Some(CopyBack::Value(host, update)) => {
                    let mut bytes = vec![MaybeUninit::uninit(); buffer.len()];
                    // SAFETY: `bytes` has room for the copy, which was written from the value that `update` is for.
                    unsafe {
                        buffer.download(0..buffer.len(), bytes.as_mut_ptr().cast())?;
                        update(host, &mut Reader::new(&bytes));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Reads values in the device's layout.
pub struct Reader<'a> {
    bytes: &'a Bytes,
    position: usize,
}

impl<'a> Reader<'a> {
    /// # Safety
    ///
    /// `bytes` must hold a valid value of the type that will be read from it.
    pub(crate) unsafe fn new(bytes: &'a Bytes) -> Reader<'a> {
        Reader { bytes, position: 0 }
    }

    fn take(&mut self, size: usize, align: usize) -> &'a Bytes {
        let start = self.position.next_multiple_of(align);
        self.position = start + size;
        &self.bytes[start..self.position]
    }

    pub fn plain<T>(&mut self) -> T {
        // SAFETY: `take` checks the length, and the maker of the reader vouched for the contents.
        unsafe { self.take(size_of::<T>(), align_of::<T>()).as_ptr().cast::<T>().read_unaligned() }
    }

    pub fn aligned<T: Gpu, R>(&mut self, fields: impl FnOnce(&mut Self) -> R) -> R {
        self.take(0, T::ALIGN);
        let value = fields(self);
        self.take(0, T::ALIGN);
        value
    }

    /// A reader of the value, if there is one.
    pub(crate) fn option<T: Gpu>(&mut self) -> Option<Reader<'a>> {
        self.aligned::<T, _>(|reader| {
            let bytes = reader.take(T::SIZE.max(1), 1);
            reader.plain::<bool>().then_some(Reader { bytes, position: 0 })
        })
    }

    pub(crate) fn skip_reference(&mut self, is_slice: bool) {
        self.take(if is_slice { 16 } else { 8 }, 8);
    }
}
