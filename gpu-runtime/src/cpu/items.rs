//! The iterators that a parallel loop can run over, with any item in reach at once.

use std::mem::ManuallyDrop;
use std::ops::{Range, RangeFrom, RangeInclusive};

use super::shared::Shared;
use crate::number::Integer;

/// Its adaptors have the names and meanings of `Iterator`'s.
#[diagnostic::on_unimplemented(
    message = "a `#[parallel]` loop cannot run over `{Self}`",
    note = "it runs over a range of integers, or over a slice's elements, chunks or windows"
)]
pub trait Items: Sized {
    type Item;

    /// An inclusive range can have one item more than a `usize` counts.
    fn exact_count(&self) -> u128;

    #[inline(always)]
    fn count(&self) -> usize {
        self.exact_count().try_into().unwrap_or(usize::MAX)
    }

    /// # Safety
    /// `position` must be below `count`, and be asked for once at most.
    unsafe fn get(&self, position: usize) -> Self::Item;

    /// The optimiser can tell that no store changes this, so it can vectorise the loop.
    ///
    /// # Safety
    /// It may be used only as a shared reference to `self` would be.
    #[inline(always)]
    unsafe fn local_copy(&self) -> ManuallyDrop<Self> {
        // SAFETY: it is never dropped, and a `#[gpu]` function has nothing that changes behind a shared reference.
        ManuallyDrop::new(unsafe { std::ptr::read(self) })
    }

    #[inline]
    fn zip<B: Items>(self, other: B) -> Zip<Self, B> {
        Zip(self, other)
    }

    #[inline]
    fn enumerate(self) -> Zip<Range<usize>, Self> {
        Zip(0..self.count(), self)
    }

    #[inline]
    fn map<R, F: Fn(Self::Item) -> R>(self, function: F) -> Map<Self, F> {
        Map(self, function)
    }

    #[inline]
    fn copied(self) -> Copied<Self> {
        Copied(self)
    }

    #[inline]
    fn cloned(self) -> Copied<Self> {
        Copied(self)
    }

    #[inline]
    fn rev(self) -> Select<Self> {
        let count = self.exact_count();
        Select { first: count.wrapping_sub(1) as usize, step: usize::MAX, count, items: self }
    }

    #[inline]
    #[track_caller]
    fn step_by(self, step: usize) -> Select<Self> {
        assert!(step != 0);
        Select { first: 0, step, count: self.exact_count().div_ceil(step as u128), items: self }
    }

    #[inline]
    fn skip(self, skipped: usize) -> Select<Self> {
        Select { first: skipped, step: 1, count: self.exact_count().saturating_sub(skipped as u128), items: self }
    }

    #[inline]
    fn take(self, most: usize) -> Select<Self> {
        Select { first: 0, step: 1, count: self.exact_count().min(most as u128), items: self }
    }
}

/// Implements [`Items`], given the count and the item at a position.
macro_rules! items {
    ([$($generics:tt)*] $ty:ty $(where ($($bound:tt)*))? => $item:ty; $self:ident, $position:ident; $count:expr; $get:expr) => {
        impl<$($generics)*> Items for $ty $(where $($bound)*)? {
            type Item = $item;

            #[inline(always)]
            fn exact_count(&$self) -> u128 {
                ($count) as u128
            }

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn get(&$self, $position: usize) -> $item {
                // SAFETY: distinct positions below the count select distinct, existing items of what is wrapped.
                unsafe { $get }
            }
        }
    };
}

items!([T: Integer] Range<T> => T; self, position;
    (self.end.wide() - self.start.wide()).max(0);
    T::truncate(self.start.wide() + position as i128));

items!([T: Integer] RangeInclusive<T> => T; self, position;
    (self.end().wide() - self.start().wide() + 1).max(0);
    T::truncate(self.start().wide() + position as i128));

items!(['a, T] &'a [T] => &'a T; self, position; self.len(); self.get_unchecked(position));

pub struct ElementsMut<'a, T>(Shared<'a, T>);

items!(['a, T] ElementsMut<'a, T> => &'a mut T; self, position; self.0.len(); &mut *self.0.start().add(position));

pub struct Values<T>(Vec<T>);

items!([T: Copy] Values<T> => T; self, position; self.0.len(); self.0[position]);

pub struct Zip<A, B>(A, B);

items!([A: Items, B: Items] Zip<A, B> => (A::Item, B::Item); self, position;
    self.0.exact_count().min(self.1.exact_count());
    (self.0.get(position), self.1.get(position)));

// Its own `nth` overflows as the user's crate does.
items!([T: Integer] RangeFrom<T> where (RangeFrom<T>: Iterator<Item = T>) => T; self, position;
    usize::MAX;
    (self.start..).nth(position).expect("it has no end"));

pub struct Map<A, F>(A, F);

items!([R, A: Items, F: Fn(A::Item) -> R] Map<A, F> => R; self, position; self.0.exact_count(); self.1(self.0.get(position)));

pub struct Copied<A>(A);

items!(['a, T: Copy + 'a, A: Items<Item = &'a T>] Copied<A> => T; self, position; self.0.exact_count(); *self.0.get(position));

/// Evenly spaced items. The step wraps, so it can go backwards.
pub struct Select<A> {
    items: A,
    first: usize,
    step: usize,
    count: u128,
}

items!([A: Items] Select<A> => A::Item; self, position;
    self.count;
    self.items.get(self.first.wrapping_add(position.wrapping_mul(self.step))));

/// Chunks or windows.
pub struct Parts<S> {
    slice: S,
    size: usize,
    step: usize,
    count: usize,
}

impl<S> Parts<S> {
    #[inline(always)]
    fn range(&self, position: usize, len: usize) -> Range<usize> {
        let start = position * self.step;
        start..start + self.size.min(len - start)
    }
}

items!(['a, T] Parts<&'a [T]> => &'a [T]; self, position; self.count; &self.slice[self.range(position, self.slice.len())]);

items!(['a, T] Parts<Shared<'a, T>> => &'a mut [T]; self, position;
    self.count;
    &mut *self.slice.range(self.range(position, self.slice.len())));

/// Defines a function for each slice method, which counts with the method itself.
macro_rules! parts {
    ($($name:ident($size:ident, step $step:expr): $from:ty => $to:ty, $wrap:path;)*) => {$(
        #[inline]
        #[track_caller]
        pub fn $name<'a, T>(slice: $from, $size: usize) -> Parts<$to> {
            Parts { count: slice.$name($size).len(), slice: $wrap(slice), size: $size, step: $step }
        }
    )*};
}

parts! {
    chunks(size, step size): &'a [T] => &'a [T], std::convert::identity;
    chunks_exact(size, step size): &'a [T] => &'a [T], std::convert::identity;
    windows(size, step 1): &'a [T] => &'a [T], std::convert::identity;
    chunks_mut(size, step size): &'a mut [T] => Shared<'a, T>, Shared::new;
    chunks_exact_mut(size, step size): &'a mut [T] => Shared<'a, T>, Shared::new;
}

/// An iterator over the elements of a slice or array.
#[diagnostic::on_unimplemented(
    message = "a `#[parallel]` loop cannot run over `{Self}`",
    note = "write the range or the iterator's methods in the loop's header"
)]
pub trait Elements {
    type Items: Items;

    fn items(self) -> Self::Items;
}

impl<'a, T> Elements for std::slice::Iter<'a, T> {
    type Items = &'a [T];

    #[inline]
    fn items(self) -> &'a [T] {
        self.as_slice()
    }
}

impl<'a, T> Elements for std::slice::IterMut<'a, T> {
    type Items = ElementsMut<'a, T>;

    #[inline]
    fn items(self) -> ElementsMut<'a, T> {
        ElementsMut(Shared::new(self.into_slice()))
    }
}

impl<T: Copy, const N: usize> Elements for std::array::IntoIter<T, N> {
    type Items = Values<T>;

    fn items(self) -> Values<T> {
        Values(self.collect())
    }
}
