//! Updates that several iterations may make to one element, with no atomic instruction where none is needed.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::atomic::atomically;
use super::shared::Shared;
use crate::holes::Hole;
use crate::reduce::{Primitive, Reduce};

/// An array that is this short is copied however few the iterations, since each may make many updates.
const SHORT: usize = 1 << 12;

/// A longer copy would not stay in the cache.
const LONGEST: usize = 1 << 18;

/// This many elements of a copy are added in the time of one atomic update.
const ELEMENTS_PER_ATOMIC: usize = 16;

/// An atomic instruction waits for its memory, so it is put off for this many updates while that is fetched.
const DELAY: usize = 16;

/// The updates of one loop to one array.
pub struct Gathering<'a, T, Op> {
    whole: Shared<'a, T>,
    iterations: usize,
    /// Those that no chunk is using. One chunk goes on with the copy of another, so there is about one for each thread.
    copies: Mutex<Vec<Vec<T>>>,
    operator: PhantomData<fn(Op)>,
}

impl<'a, T: Primitive + Reduce<Op>, Op> Gathering<'a, T, Op> {
    #[inline]
    pub fn new(_: Hole<Op>, whole: Shared<'a, T>, iterations: usize) -> Self {
        Gathering { whole, iterations, copies: Mutex::default(), operator: PhantomData }
    }

    #[inline]
    pub fn part(&self, chunk: &Range<usize>) -> Part<'_, 'a, T, Op> {
        let is_alone = chunk.len() == self.iterations;
        let copy = (!is_alone && self.is_worth_copies()).then(|| {
            let used = self.copies().pop();
            used.unwrap_or_else(|| vec![T::IDENTITY; self.whole.len()])
        });
        Part { gathering: self, copy, is_alone, delayed: Delayed { updates: [None; DELAY], next: 0 } }
    }

    /// One thread adds in the copies of all, while all would share the atomic updates.
    fn is_worth_copies(&self) -> bool {
        let even = self.iterations.saturating_mul(ELEMENTS_PER_ATOMIC) / rayon::current_num_threads().pow(2);
        !T::FLOAT && self.whole.len() <= even.clamp(SHORT, LONGEST)
    }

    fn copies(&self) -> MutexGuard<'_, Vec<Vec<T>>> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// Nothing else may be using the array.
    #[inline]
    pub unsafe fn finish(self) {
        for copy in self.copies.into_inner().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: the caller has the array to itself.
            let whole = unsafe { &mut *self.whole.range(..) };
            whole.iter_mut().zip(copy).for_each(|(element, gathered)| *element = element.combine(gathered));
        }
    }
}

/// Where one chunk of the loop sends its updates.
pub struct Part<'g, 'a, T, Op> {
    gathering: &'g Gathering<'a, T, Op>,
    copy: Option<Vec<T>>,
    is_alone: bool,
    delayed: Delayed<T>,
}

struct Delayed<T> {
    /// Indices and values, in a ring.
    updates: [Option<(usize, T)>; DELAY],
    next: usize,
}

impl<T: Primitive + Reduce<Op>, Op> Part<'_, '_, T, Op> {
    /// What the chunk's iterations use in place of the array.
    #[inline]
    pub fn target(&mut self) -> Target<'_, T, Op> {
        let is_own = self.is_alone || self.copy.is_some();
        let elements = self.copy.as_deref_mut().map_or(self.gathering.whole, Shared::new);
        Target { elements, is_own, delayed: Shared::one(&mut self.delayed), operator: PhantomData }
    }

    /// # Safety
    /// Other threads may use the array only through a `Part`.
    #[inline]
    pub unsafe fn finish(self) {
        if let Some(copy) = self.copy {
            self.gathering.copies().push(copy);
        }
        for (index, value) in self.delayed.updates.into_iter().flatten() {
            // SAFETY: the index is one of the array's, and the other chunks' updates are atomic too.
            unsafe { atomically(self.gathering.whole.start().add(index), |old| old.combine(value)) };
        }
    }
}

pub struct Target<'a, T, Op> {
    pub elements: Shared<'a, T>,
    is_own: bool,
    delayed: Shared<'a, Delayed<T>>,
    operator: PhantomData<fn(Op)>,
}

impl<T: Primitive + Reduce<Op>, Op> Target<'_, T, Op> {
    /// # Safety
    /// `place` must be one of its elements, and the caller the thread that runs its chunk.
    #[inline(always)]
    pub unsafe fn update(&self, place: *mut T, change: impl Fn(T) -> T) {
        // SAFETY: no other thread uses the ring or the elements that it owns, and they use the rest only atomically.
        unsafe {
            if self.is_own {
                return *place = change(*place);
            }
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
            let (Delayed { updates, next }, start) = (&mut *self.delayed.start(), self.elements.start());
            *next = (*next + 1) % DELAY;
            if let Some((index, value)) =
                updates[*next].replace((place.offset_from_unsigned(start), change(T::IDENTITY)))
            {
                atomically(start.add(index), |old| old.combine(value));
            }
        }
    }
}
