//! A real GPU, through the CUDA driver.

use std::ffi::{CString, c_void};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cudarc::driver::result::{self, DriverError, stream::StreamKind};
use cudarc::driver::sys::{self, CUdevice_attribute::*, CUresult};

use super::nvrtc::Nvrtc;
use super::report::{Contents, Outcome, Report, STATE_SYMBOL, State};
use super::{Device, Error, Kernel, Limits};
use crate::link::Program;
use crate::marshal::Bytes;

/// How long to watch for a kernel's report before leaving the wait to the driver, which also sees crashes.
const WATCH: Duration = Duration::from_millis(2);

/// Freed memory that the driver may keep for later calls.
const KEPT_BYTES: u64 = 1 << 30;

/// The GPU that this process uses. It is set up once and never torn down.
pub(crate) struct Cuda {
    pub name: String,
    pub architecture: u32,
    pub memory: usize,
    limits: Limits,
    has_memory_pool: bool,
    context: sys::CUcontext,
    stream: sys::CUstream,
    /// Held while a kernel runs: two that each wait at a grid barrier could keep each other's blocks out for ever.
    running: Mutex<()>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Cuda {}
// SAFETY: as above.
unsafe impl Sync for Cuda {}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Error {
        match error.0 {
            CUresult::CUDA_ERROR_NO_DEVICE => Error::NoDevice,
            CUresult::CUDA_ERROR_STUB_LIBRARY => Error::NoDriver,
            _ => Error::Driver(error.to_string()),
        }
    }
}

/// The newest CUDA version that the driver supports.
pub(crate) fn driver_version() -> Result<String, Error> {
    let mut number = 0;
    // SAFETY: loading the driver has no preconditions, and it is called only if it loads.
    unsafe {
        if !sys::is_culib_present() {
            return Err(Error::NoDriver);
        }
        sys::cuDriverGetVersion(&mut number).result()?;
    }
    let version = format!("{}.{}", number / 1000, number % 1000 / 10);
    if number < 12000 { Err(Error::OldDriver(version)) } else { Ok(version) }
}

impl Cuda {
    /// The GPU, even if there is no NVRTC to compile for it.
    pub fn find() -> Result<&'static Cuda, Error> {
        static FOUND: LazyLock<Result<Cuda, Error>> = LazyLock::new(Cuda::open);
        FOUND.as_ref().map_err(Error::clone)
    }

    /// The GPU, if kernels can run on it.
    pub fn usable() -> Result<&'static Cuda, Error> {
        static USABLE: LazyLock<Result<&Cuda, Error>> = LazyLock::new(|| {
            let cuda = Cuda::find()?;
            Nvrtc::find()?.check_architecture(cuda.architecture)?;
            Ok(cuda)
        });
        USABLE.clone()
    }

    fn open() -> Result<Cuda, Error> {
        driver_version()?;
        result::init()?;
        let device = result::device::get(chosen_device(result::device::get_count()?)?)?;
        // SAFETY: `device` comes from the driver, and its context is current before anything is made in it.
        unsafe {
            let attribute = |which| result::device::get_attribute(device, which).map(|value| value as u32);
            let architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            if architecture < 70 {
                return Err(Error::Driver(format!("it is sm_{architecture}, and sm_70 or later is needed")));
            }
            let context = result::primary_ctx::retain(device)?;
            result::ctx::set_current(context)?;
            let has_memory_pool = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
            if has_memory_pool {
                let (pool, mut kept) = (result::device::get_mem_pool(device)?, KEPT_BYTES);
                let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
                result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast())?;
            }
            Ok(Cuda {
                name: result::device::get_name(device)?,
                architecture,
                memory: result::device::total_mem(device)?,
                limits: Limits {
                    threads_per_block: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
                    shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize,
                    multiprocessors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
                    threads_per_multiprocessor: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
                },
                has_memory_pool,
                context,
                stream: result::stream::create(StreamKind::NonBlocking)?,
                running: Mutex::new(()),
            })
        }
    }

    /// Makes the context current on this thread, and returns the stream.
    fn enter(&self) -> Result<sys::CUstream, Error> {
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.context)? };
        Ok(self.stream)
    }

    /// Waits for every stream of the context, other libraries' too.
    pub fn wait_for_all(&self) -> Result<(), Error> {
        self.enter()?;
        result::ctx::synchronize().map_err(Error::from)
    }

    fn wait(&self) -> Result<(), Error> {
        // SAFETY: the stream is never destroyed.
        unsafe { result::stream::synchronize(self.stream) }.map_err(Error::from)
    }
}

fn chosen_device(count: i32) -> Result<i32, Error> {
    let variable = "GPU_LOOPS_DEVICE";
    match crate::backend::setting(variable) {
        _ if count == 0 => Err(Error::NoDevice),
        None => Ok(0),
        Some(value) => match value.parse() {
            Ok(index) if (0..count).contains(&index) => Ok(index),
            _ => Err(Error::Setting { variable, value, expected: format!("a number from 0 to {}", count - 1) }),
        },
    }
}

impl Device for Cuda {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        let stream = self.enter()?;
        // SAFETY: the stream is live, and the memory is written before it is read.
        let address = unsafe {
            if self.has_memory_pool { result::malloc_async(stream, bytes) } else { result::malloc_sync(bytes) }
        };
        address.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory(bytes),
            _ => error.into(),
        })
    }

    unsafe fn free(&self, address: u64) {
        // This fails only when the driver is shutting down, which frees the memory anyway.
        if let Ok(stream) = self.enter() {
            // SAFETY: as the caller promises.
            let _ = unsafe {
                if self.has_memory_pool { result::free_async(address, stream) } else { result::free_sync(address) }
            };
        }
    }

    unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: as the caller promises. The driver has read pageable memory by the time it returns, and any other
        // stays borrowed until the kernel that follows has ended.
        unsafe { sys::cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, self.enter()?).result() }.map_err(Error::from)
    }

    unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: as the caller promises. The copy ends before this returns.
        unsafe { sys::cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, self.enter()?).result()? };
        self.wait()
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: as the caller promises.
        unsafe { result::memset_d8_async(address, 0, bytes, self.enter()?) }.map_err(Error::from)
    }

    fn load(&'static self, program: &Program) -> Result<Box<dyn Kernel>, Error> {
        let cubin = Nvrtc::find()?.compile_once(&program.source, self.architecture)?;
        let name = CString::new(program.kernel_name.as_str()).expect("names hold no NUL");
        self.enter()?;
        // SAFETY: NVRTC made the image for this device. The module and the report live as long as the process.
        let kernel = unsafe {
            let module = result::module::load_data(cubin.as_ptr().cast())?;
            let function = result::module::get_function(module, name)?;
            let shared = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            result::function::set_function_attribute(function, shared, program.shared_bytes as i32)?;
            let each = result::occupancy::max_active_block_per_multiprocessor(
                function,
                program.threads as i32,
                program.shared_bytes,
            )?;
            let (mut state, mut report_address) = (0, 0);
            sys::cuModuleGetGlobal_v2(&mut state, std::ptr::null_mut(), module, STATE_SYMBOL.as_ptr()).result()?;
            let report = result::malloc_host(program.report.size(), sys::CU_MEMHOSTALLOC_DEVICEMAP)?;
            sys::cuMemHostGetDevicePointer_v2(&mut report_address, report, 0).result()?;
            CudaKernel {
                cuda: self,
                function,
                state,
                report: report.cast(),
                report_address,
                resident_blocks: each as u32 * self.limits.multiprocessors,
                threads: program.threads,
                shared_bytes: program.shared_bytes as u32,
                contents: program.report,
                cooperative: program.cooperative,
            }
        };
        kernel.reset()?;
        Ok(Box::new(kernel))
    }
}

struct CudaKernel {
    cuda: &'static Cuda,
    function: sys::CUfunction,
    /// The device's address of the module's [`State`].
    state: u64,
    report: *mut Report,
    /// The device's address of `report`.
    report_address: u64,
    resident_blocks: u32,
    threads: u32,
    shared_bytes: u32,
    contents: Contents,
    cooperative: bool,
}

// SAFETY: the function may be launched from any thread, and the report is used only under `Cuda::running`.
unsafe impl Send for CudaKernel {}
// SAFETY: as above.
unsafe impl Sync for CudaKernel {}

impl CudaKernel {
    fn reset(&self) -> Result<(), Error> {
        let state = State::new(self.report_address);
        // SAFETY: both sides hold a `State`.
        unsafe { self.cuda.upload(self.state, (&raw const state).cast(), size_of::<State>())? };
        self.cuda.wait()
    }

    /// Watching mapped memory sees the end of a short kernel in half the time that the driver takes.
    fn outcome(&self) -> Result<Outcome, Error> {
        // SAFETY: the report lives as long as the process.
        let has_returned = || unsafe { Report::has_returned(self.report) };
        let start = Instant::now();
        while !has_returned() && start.elapsed() < WATCH {}
        if !has_returned() {
            self.cuda.wait()?;
        }
        // SAFETY: the kernel has ended, and the report was allocated with room for its contents.
        let outcome = unsafe { Report::outcome(self.report, self.contents) };
        outcome.ok_or_else(|| Error::Driver("a kernel ended without a report".into()))
    }
}

impl Kernel for CudaKernel {
    fn resident_blocks(&self) -> u32 {
        self.resident_blocks
    }

    unsafe fn run(&self, blocks: u32, arguments: &Bytes) -> Result<Outcome, Error> {
        let _alone = self.cuda.running.lock().unwrap_or_else(PoisonError::into_inner);
        let stream = self.cuda.enter()?;
        let launch =
            if self.cooperative && blocks > 1 { result::launch_cooperative_kernel } else { result::launch_kernel };
        let mut parameters = [arguments.as_ptr() as *mut c_void];
        // SAFETY: the last run has made its report, and the caller vouches for the arguments.
        unsafe {
            Report::clear(self.report);
            launch(self.function, (blocks, 1, 1), (self.threads, 1, 1), self.shared_bytes, stream, &mut parameters)?;
        }
        let outcome = self.outcome()?;
        if outcome.result.is_err() {
            self.reset()?;
        }
        Ok(outcome)
    }
}
