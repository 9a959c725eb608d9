//! Mutable memory that the iterations of a loop share.

use std::marker::PhantomData;
use std::mem::transmute_copy;
use std::ops::RangeBounds;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::reduce::Primitive;

/// A mutable slice that hands out pointers to its elements. Whoever follows one must know that it is safe to.
pub struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: through it, other threads get what `&T` and `&mut T` would give them.
unsafe impl<T: Send + Sync> Sync for Shared<'_, T> {}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    #[inline(always)]
    pub fn new(slice: &'a mut [T]) -> Self {
        Shared { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    #[inline(always)]
    pub fn one(value: &'a mut T) -> Self {
        Shared::new(std::slice::from_mut(value))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn start(self) -> *mut T {
        self.start
    }

    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: usize) -> *mut T {
        // Indexing something as long gives the standard library's check and message.
        let () = [(); usize::MAX][..self.len][index];
        // SAFETY: it is in bounds.
        unsafe { self.start.add(index) }
    }

    /// # Safety
    /// Nothing else may be using either element.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn swap(self, a: usize, b: usize) {
        // SAFETY: both are in bounds, and the caller has them to itself.
        unsafe { std::ptr::swap(self.at(a), self.at(b)) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn range(self, range: impl RangeBounds<usize>) -> *mut [T] {
        let range = crate::array::part::within(0..self.len, range);
        // SAFETY: it is in bounds.
        std::ptr::slice_from_raw_parts_mut(unsafe { self.start.add(range.start) }, range.len())
    }
}

/// Applies `change` to a value in one indivisible step, and returns the value before and after.
///
/// # Safety
/// `place` must be valid, and any access to it at the same time must be atomic too.
#[inline]
pub unsafe fn atomically<T: Primitive>(place: *mut T, change: impl Fn(T) -> T) -> (T, T) {
    macro_rules! through {
        ($atomic:ty) => {
            // SAFETY: a primitive has the size and alignment of the atomic integer of its size, and each value stored
            // is a `T`.
            unsafe {
                let atomic = <$atomic>::from_ptr(place.cast());
                let mut old = atomic.load(Relaxed);
                loop {
                    let before: T = transmute_copy(&old);
                    let after = change(before);
                    let new = transmute_copy(&after);
                    match if new == old { Ok(old) } else { atomic.compare_exchange_weak(old, new, Relaxed, Relaxed) } {
                        Ok(_) => break (before, after),
                        Err(current) => old = current,
                    }
                }
            }
        };
    }
    match size_of::<T>() {
        1 => through!(AtomicU8),
        2 => through!(AtomicU16),
        4 => through!(AtomicU32),
        _ => through!(AtomicU64),
    }
}

/// Replaces a value in one indivisible step.
///
/// # Safety
/// As for [`atomically`].
#[inline]
pub unsafe fn store<T: Primitive>(place: *mut T, value: T) {
    // SAFETY: as in `atomically`.
    unsafe {
        match size_of::<T>() {
            1 => AtomicU8::from_ptr(place.cast()).store(transmute_copy(&value), Relaxed),
            2 => AtomicU16::from_ptr(place.cast()).store(transmute_copy(&value), Relaxed),
            4 => AtomicU32::from_ptr(place.cast()).store(transmute_copy(&value), Relaxed),
            _ => AtomicU64::from_ptr(place.cast()).store(transmute_copy(&value), Relaxed),
        }
    }
}
