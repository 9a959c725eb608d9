//! A call from the host: finds or builds its kernel, sends the arguments, and turns the outcome into a value or a panic.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use crate::backend::{self, Backend, Choice, Target};
use crate::device::report::MOST_LINES;
use crate::device::{self, Device, Error, Kernel};
use crate::holes::{Called, Callee, Describe, Hole, is_parallel};
use crate::link::{self, Program};
use crate::marshal::{Reader, Writer};
use crate::slices::{Input, Output};
use crate::value::Gpu;

/// Where one call goes.
pub enum Route {
    Device(Launch),
    Host(OnHost),
}

pub struct OnHost {
    pub threads: bool,
    /// Keeps the calls that a recorded function makes from being recorded too.
    _choice: Option<Choice>,
}

#[inline(always)]
#[track_caller]
pub fn route<R, D: Describe, M>(function: Hole<Called<R, D, M>>) -> Route {
    let on_host = |threads| Route::Host(OnHost { threads, _choice: None });
    if !is_parallel(function, 0) {
        return on_host(false);
    }
    match backend::settled() {
        Some(Backend::Cpu) => on_host(true),
        Some(Backend::Serial) => on_host(false),
        _ => route_to_device(Callee::of::<D>()),
    }
}

#[track_caller]
fn route_to_device(function: Callee) -> Route {
    let Some(device) = or_panic(or_panic(backend::target()).device()) else {
        crate::inspect::record(function);
        return Route::Host(OnHost { threads: true, _choice: Some(Choice::new(Target::Backend(Backend::Cpu))) });
    };
    Route::Device(Launch {
        loaded: or_panic(load(device, function)),
        writer: Writer::new(Some(device)),
        longest_slice: 0,
    })
}

#[track_caller]
fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

thread_local! {
    static COMPILING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long this thread's calls have spent on compiling their kernels, so that a timing can leave that out.
pub fn time_compiling() -> Duration {
    COMPILING.get()
}

struct Loaded {
    program: Program,
    kernel: Box<dyn Kernel>,
}

fn load(device: &'static dyn Device, function: Callee) -> Result<&'static Loaded, Error> {
    type Slot = &'static OnceLock<Result<Loaded, Error>>;
    static SLOTS: RwLock<BTreeMap<(usize, usize), Slot>> = RwLock::new(BTreeMap::new());
    let key = (device::identity(device), function.key());
    let known = SLOTS.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    let slot = known.unwrap_or_else(|| {
        *SLOTS.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(|| Box::leak(Box::default()))
    });
    // Compiling takes long, so it holds up only the callers of the same function.
    let loaded = slot.get_or_init(|| {
        let start = Instant::now();
        let program = link::link(function, device.limits());
        let kernel = device.load(&program);
        COMPILING.set(COMPILING.get() + start.elapsed());
        Ok(Loaded { kernel: kernel?, program })
    });
    loaded.as_ref().map_err(Error::clone)
}

/// A call on its way to a device. It is given each argument in turn.
pub struct Launch {
    loaded: &'static Loaded,
    writer: Writer,
    longest_slice: usize,
}

/// How much parallel work a function's own loops have, as far as its arguments tell.
pub struct Work {
    /// The most iterations of any loop.
    iterations: f64,
    /// Whether they are so short that a thread should take several.
    cheap: bool,
}

impl Work {
    /// A count that could not be estimated is NaN.
    #[inline]
    pub fn of(loops: &[f64], cheap: bool) -> Option<Work> {
        loops
            .iter()
            .all(|count| !count.is_nan())
            .then(|| Work { iterations: loops.iter().copied().fold(0.0, f64::max), cheap })
    }
}

impl Launch {
    pub fn input<T>(&mut self, slice: &(impl Input<T> + ?Sized)) {
        self.longest_slice = self.longest_slice.max(slice.element_count());
        slice.send_input(&mut self.writer);
    }

    pub fn output<T>(&mut self, slice: &mut (impl Output<T> + ?Sized)) {
        self.longest_slice = self.longest_slice.max(slice.element_count());
        slice.send_output(&mut self.writer);
    }

    pub fn value<T: Gpu>(&mut self, value: &mut T) {
        value.send_argument(&mut self.writer);
    }

    /// # Safety
    ///
    /// It must have been given the function's arguments, in order, and they must be live and unused since.
    /// `R` must be the function's return type. Its description has required each slice's type to be an `Element`.
    #[track_caller]
    pub unsafe fn run<R: Gpu>(mut self, work: Option<Work>) -> R {
        let Loaded { program, kernel } = self.loaded;
        self.writer.bytes.resize(program.arguments_size, std::mem::MaybeUninit::new(0));
        let blocks =
            blocks_for(program, work, self.longest_slice).clamp(1, kernel.resident_blocks().min(program.most_blocks));
        // SAFETY: the arguments were written as the linker laid them out, from the same descriptions.
        let outcome = or_panic(unsafe { kernel.run(blocks, &self.writer.bytes) });
        // SAFETY: as the caller promises.
        or_panic(unsafe { self.writer.copy_back() });
        outcome.lines.iter().for_each(|line| print!("{}", line.text(&program.sites)));
        if outcome.lost_lines > 0 {
            eprintln!("gpu-loops: {} more lines were not printed: one call can print {MOST_LINES}", outcome.lost_lines);
        }
        match outcome.result {
            // SAFETY: the kernel wrote a value of the function's return type.
            Ok(bytes) => R::receive(&mut unsafe { Reader::new(&bytes) }),
            Err(fault) => panic!("{}", fault.with_place(&program.sites)),
        }
    }
}

/// Depends on the arguments alone, never on earlier calls, because it fixes the order of reductions.
fn blocks_for(program: &Program, work: Option<Work>, longest_slice: usize) -> u32 {
    /// One block needs no grid barrier, which is worth this many short iterations for each thread.
    const CHEAP_ITERATIONS_ALONE: f64 = 8.0;

    /// A grid barrier is a microsecond faster with one block on each multiprocessor, which is worth this many.
    const CHEAP_ITERATIONS_OF_FEW: f64 = 32.0;

    let few = f64::from(program.multiprocessors);
    let Some(Work { mut iterations, cheap }) = work.filter(|_| !program.has_unknown_work) else {
        let is_small = (1..=(program.multiprocessors * program.threads) as usize).contains(&longest_slice);
        return if is_small { program.multiprocessors } else { u32::MAX };
    };
    if program.fills_slices {
        iterations = iterations.max(longest_slice as f64);
    }
    let threads = iterations * f64::from(program.threads_per_iteration);
    let blocks = threads / f64::from(program.threads);
    (match cheap {
        true if blocks <= CHEAP_ITERATIONS_ALONE => 1.0,
        true if program.cooperative && blocks <= CHEAP_ITERATIONS_OF_FEW * few => (1.25 * blocks).min(few),
        // A nest's edges are padded.
        true => 1.25 * blocks,
        // Long iterations are fastest on as many multiprocessors as can be, even with one warp on each.
        false => (1.25 * blocks).max((threads / 32.0).min(few)),
    })
    .ceil() as u32
}
