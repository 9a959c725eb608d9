//! Turns arguments into the bytes that a kernel reads, and its results back into values. Nothing here moves any data.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use crate::memory::Storage;
use crate::types::{Bytes, LARGEST_INLINE};
use crate::value::Gpu;

/// The bytes of plain values.
pub(crate) fn bytes_of<T: ?Sized>(value: &T) -> &Bytes {
    // SAFETY: every byte of a live value may be viewed as `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(ptr::from_ref(value).cast(), size_of_val(value)) }
}

/// Values in the device's layout. In place of each address is the number of a [`Region`].
#[derive(Clone, Default)]
pub(crate) struct Block {
    pub bytes: Vec<MaybeUninit<u8>>,
    /// The offset of each of those.
    links: Vec<usize>,
}

impl Block {
    pub fn plain(bytes: &Bytes) -> Block {
        Block { bytes: bytes.to_vec(), links: Vec::new() }
    }

    /// # Safety
    /// An integer or an address of this type must be there.
    pub unsafe fn word(&self, offset: usize) -> usize {
        // SAFETY: as the caller promises.
        unsafe { Reader::new(&self.bytes[offset..]) }.plain()
    }

    /// Puts in each region's address.
    pub fn link(&mut self, address: impl Fn(usize) -> u64) {
        for offset in std::mem::take(&mut self.links) {
            // SAFETY: the writer put a region's number there.
            let address = address(unsafe { self.word(offset) });
            self.bytes[offset..offset + 8].copy_from_slice(bytes_of(&address));
        }
    }
}

/// What a reference among the arguments refers to.
pub(crate) struct Region {
    pub memory: Memory,
    /// In bytes.
    pub len: usize,
    pub is_mutable: bool,
    /// The position of the argument that leads to it.
    pub argument: usize,
}

pub(crate) enum Memory {
    Host(*mut u8),
    /// From this offset on.
    Array(Arc<Storage>, usize),
    Device(u64),
    /// A copy of a value that is no slice, and the way to change the original if it is mutable.
    Value(Block, Option<Original>),
}

pub(crate) struct Original {
    /// A `*mut T`, for the `T` of `update`.
    value: *mut u8,
    update: unsafe fn(*mut u8, &mut Reader),
}

impl Original {
    /// # Safety
    /// It must still be borrowed, and `bytes` must hold a value of its type.
    pub unsafe fn update(&self, bytes: &Bytes) {
        // SAFETY: as the caller promises.
        unsafe { (self.update)(self.value, &mut Reader::new(bytes)) }
    }
}

impl Region {
    /// The start of a slice that can be on the host, once it is there.
    pub fn on_host(&self) -> Option<*mut u8> {
        match &self.memory {
            Memory::Host(start) => Some(*start),
            Memory::Array(array, start) if self.is_mutable => Some(array.write(*start..start + self.len)),
            Memory::Array(array, start) => Some(array.read(*start..start + self.len)),
            Memory::Device(_) | Memory::Value(..) => None,
        }
    }
}

/// Collects the arguments of one call. The borrows that it is given must outlive it.
#[derive(Default)]
pub struct Writer {
    pub(crate) block: Block,
    /// Each comes after those that it refers to.
    pub(crate) regions: Vec<Region>,
    /// Of the slice parameters, in elements.
    pub(crate) longest_slice: usize,
    /// How many have been written.
    pub(crate) arguments: usize,
}

impl Writer {
    pub(crate) fn of(write: impl FnOnce(&mut Writer)) -> Writer {
        let mut writer = Writer::default();
        writer.block.bytes.reserve(256);
        write(&mut writer);
        writer
    }

    pub fn value<T: Gpu>(&mut self, value: &mut T) {
        value.send_argument(self);
        self.arguments += 1;
    }

    pub(crate) fn pad_to(&mut self, align: usize) {
        self.block.bytes.resize(self.block.bytes.len().next_multiple_of(align), MaybeUninit::new(0));
    }

    pub fn plain<T>(&mut self, value: &T) {
        self.pad_to(align_of::<T>());
        self.block.bytes.extend_from_slice(bytes_of(value));
    }

    pub fn aligned<T: Gpu>(&mut self, fields: impl FnOnce(&mut Writer)) {
        self.pad_to(T::ALIGN);
        fields(self);
        self.pad_to(T::ALIGN);
    }

    pub(crate) fn option<T: Gpu>(&mut self, value: Option<impl FnOnce(&mut Writer)>) {
        self.aligned::<T>(|writer| {
            let end = writer.block.bytes.len() + T::SIZE.max(1);
            let is_some = value.map(|send| send(writer)).is_some();
            writer.block.bytes.resize(end, MaybeUninit::new(0));
            writer.plain(&is_some);
        });
    }

    fn refer(&mut self, memory: Memory, len: usize, is_mutable: bool) {
        self.plain(&self.regions.len());
        self.block.links.push(self.block.bytes.len() - 8);
        self.regions.push(Region { memory, len, is_mutable, argument: self.arguments });
    }

    pub(crate) fn slice<T>(&mut self, slice: &[T]) {
        self.refer(Memory::Host(slice.as_ptr().cast_mut().cast()), size_of_val(slice), false);
        self.plain(&slice.len());
    }

    pub(crate) fn slice_mut<T>(&mut self, slice: &mut [T]) {
        let (count, len) = (slice.len(), size_of_val(slice));
        self.refer(Memory::Host(slice.as_mut_ptr().cast()), len, true);
        self.plain(&count);
    }

    pub(crate) fn array(&mut self, array: &Arc<Storage>, bytes: Range<usize>, count: usize, is_mutable: bool) {
        self.refer(Memory::Array(Arc::clone(array), bytes.start), bytes.len(), is_mutable);
        self.plain(&count);
    }

    pub(crate) fn device_slice<T>(&mut self, address: u64, count: usize, is_mutable: bool) {
        self.refer(Memory::Device(address), count * size_of::<T>(), is_mutable);
        self.plain(&count);
    }

    pub(crate) fn pointer<T: Gpu + ?Sized>(&mut self, value: &T) {
        let block = self.apart(|writer| value.send(writer));
        self.refer_to_value(block, None);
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
        let value = ptr::from_mut(value);
        // SAFETY: it was just made from a reference.
        let block = self.apart(|writer| unsafe { &mut *value }.send_mut(writer));
        self.refer_to_value(block, Some(Original { value: value.cast(), update: update::<T> }));
    }

    fn apart(&mut self, send: impl FnOnce(&mut Writer)) -> Block {
        let outer = std::mem::take(&mut self.block);
        send(self);
        std::mem::replace(&mut self.block, outer)
    }

    fn refer_to_value(&mut self, block: Block, original: Option<Original>) {
        let (len, is_mutable) = (block.bytes.len(), original.is_some());
        self.refer(Memory::Value(block, original), len, is_mutable);
    }

    /// The bytes of a constant, and those of each region that it refers to.
    pub(crate) fn constant(value: &impl Gpu) -> (Vec<MaybeUninit<u8>>, Vec<Vec<MaybeUninit<u8>>>) {
        let writer = Writer::of(|writer| value.send(writer));
        let targets = writer.regions.into_iter().map(|region| match region.memory {
            // SAFETY: `value` borrows the slice.
            Memory::Host(start) => unsafe { std::slice::from_raw_parts(start.cast(), region.len) }.to_vec(),
            Memory::Value(block, _) => block.bytes,
            _ => panic!("an `Array` in a `static` cannot be used on the GPU: pass it as a parameter"),
        });
        (writer.block.bytes, targets.collect())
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
