//! `Array` is never stale, and slice parameters take whatever holds a slice.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use gpu_runtime::testing::{gpu_is_usable, on_each_backend, panic_message};
use gpu_runtime::{Array, Backend, gpu, with_backend};

#[gpu]
pub fn add(x: &[u32], y: &mut [u32]) {
    #[parallel]
    for i in 0..y.len() {
        y[i] += x[i];
    }
}

#[test]
fn each_side_sees_what_the_other_wrote() {
    on_each_backend(|_| {
        let (mut x, mut y) = (Array::from(vec![1; 900]), Array::zeros(900));
        add(&x, &mut y);
        x[5] = 10;
        y.as_mut_slice()[6] = 20;
        add(&x, &mut y);
        let copy = y.clone();
        with_backend(Backend::Cpu, || add(&x, &mut y));
        add(&copy, &mut y);
        assert_eq!(y[4..7], [5, 32, 43]);
        assert_eq!(format!("{:?}", Array::from(&copy[4..7])), "[2, 11, 21]");
    });
}

#[test]
fn halves_are_used_on_different_sides_at_once() {
    on_each_backend(|_| {
        let mut x: Array<u32> = (0..10).collect();
        let (mut low, mut high) = x.split_at_mut(4);
        let on_host = &mut low[..];
        add(&[100; 6], &mut high);
        on_host[0] = 7;
        assert_eq!(high[0], 104);
        add(&high.view(2..), &mut low);
        add(&[1, 1], &mut x.view_mut(3..=4));
        assert_eq!(x.to_vec(), [113, 108, 110, 113, 105, 105, 106, 107, 108, 109]);
    });
}

#[test]
fn a_view_out_of_bounds_panics_as_a_slice_does() {
    let x = Array::<u8>::zeros(3);
    assert_eq!(panic_message(|| x.view(1..4).len()), "range end index 4 out of range for slice of length 3");
}

#[test]
fn whatever_holds_a_slice_is_accepted() {
    on_each_backend(|_| {
        let (one, mut y) = (vec![1, 1], Box::<[u32]>::from([0, 0]));
        add(&one, &mut y);
        add(&&one[..], &mut &mut y);
        add(&Rc::new([1, 1]), &mut y[..]);
        add(&Arc::new(Array::from(one.clone())), &mut y);
        add(&Cow::from(&one), &mut y);
        add(&Array::zeros(0), &mut []);
        assert_eq!(*y, [5, 5]);
    });
}

#[test]
fn a_guard_stands_for_what_it_guards() {
    on_each_backend(|_| {
        let (cell, lock) = (RefCell::new(vec![1, 2]), RwLock::new([10, 20]));
        let mutex = Mutex::new(Array::zeros(2));
        add(&cell.borrow(), &mut lock.write().unwrap());
        add(&lock.read().unwrap(), &mut mutex.lock().unwrap());
        add(&mutex.lock().unwrap(), &mut cell.borrow_mut());
        assert_eq!(cell.into_inner(), [12, 24]);
    });
}

/// Its kernel waits at grid barriers, so two at once could keep each other's blocks out.
#[gpu]
fn add_total<const TIMES: u32>(x: &[u32], y: &mut [u32]) {
    for _ in 0..TIMES {
        let mut total = 0;
        #[parallel]
        for i in 0..x.len() {
            total += x[i];
        }
        #[parallel]
        for i in 0..y.len() {
            y[i] += total;
        }
    }
}

#[test]
fn threads_call_at_the_same_time() {
    let backend = if gpu_is_usable() { Backend::Gpu } else { Backend::Cpu };
    let x = &Array::from(vec![1; 100_000]);
    std::thread::scope(|scope| {
        for thread in 0..32 {
            scope.spawn(move || {
                let (mut y, mut slice) = (Array::zeros(x.len()), vec![0; if thread < 2 { 2_000_000 } else { 10 }]);
                with_backend(backend, || {
                    add_total::<2>(x, &mut y);
                    add(x, &mut y);
                    add_total::<1>(x, &mut slice);
                });
                assert!(y.iter().all(|&sum| sum == 200_001) && slice.iter().all(|&sum| sum == 100_000));
            });
        }
    });
}

#[test]
fn want_of_memory_is_an_error() {
    on_each_backend(|_| {
        assert!(Array::<u64>::try_zeros(usize::MAX / 4).is_err());
        let mut y = Array::try_zeros(2).unwrap();
        add(&[1, 2], &mut y);
        assert_eq!(y[..], [1, 2]);
    });
    let petabyte = || Array::<u8>::try_zeros(1 << 50).map(drop);
    assert_eq!(with_backend(Backend::Cpu, petabyte), Err(gpu_runtime::Error::OutOfHostMemory(1 << 50)));
    if gpu_is_usable() {
        assert_eq!(with_backend(Backend::Gpu, petabyte), Err(gpu_runtime::Error::OutOfMemory(1 << 50)));
    }
}
