//! `gpu-solve` where CUDA is incomplete or mismatched. The driver and NVRTC are stand-ins that only describe themselves.
#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use std::process::Command;

use self::support::program;

const DRIVER: &str = "
    int cuInit(unsigned) { return GPUS ? 0 : 100; }
    int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
    int cuDeviceGetCount(int* count) { *count = GPUS; return 0; }
    int cuDeviceGet(int* device, int) { *device = 0; return 0; }
    // 75 and 76 are the compute capability, and 115 is whether it has memory pools.
    int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? 7 : which != 76 && which != 115; return 0; }
    int cuDeviceGetName(char* name, int, int) { name[0] = 0; return 0; }
    int cuDeviceTotalMem_v2(unsigned long* bytes, int) { *bytes = 1 << 30; return 0; }
    int cuDevicePrimaryCtxRetain(void**, int) { return 0; }
    int cuCtxGetCurrent(void** context) { *context = 0; return 0; }
    int cuCtxSetCurrent(void*) { return 0; }
    int cuStreamCreate(void**, unsigned) { return 0; }";

const NVRTC: &str = "
    int nvrtcVersion(int* major, int* minor) { *major = 13, *minor = 0; return 0; }
    int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
    int nvrtcGetSupportedArchs(int* architectures) { *architectures = 75; return 0; }";

/// A machine whose GPUs are sm_70.
struct Machine(tempfile::TempDir);

impl Machine {
    fn new(driver_version: u32, gpus: u32, has_nvrtc: bool) -> Machine {
        let folder = tempfile::tempdir().unwrap();
        for (library, source) in
            [("libcuda.so", DRIVER), ("libnvrtc.so", NVRTC)].into_iter().take(1 + usize::from(has_nvrtc))
        {
            std::fs::write(folder.path().join("stand_in.cpp"), format!("extern \"C\" {{{source}}}")).unwrap();
            let mut compiler = Command::new(std::env::var("CXX").unwrap_or("c++".to_owned()));
            compiler.args(["-shared", "-fPIC", "stand_in.cpp", "-o", library]).current_dir(&folder);
            assert!(
                compiler
                    .args([format!("-DVERSION={driver_version}"), format!("-DGPUS={gpus}")])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        Machine(folder)
    }

    /// The exit status, stdout and stderr.
    fn run(&self, arguments: &str, device: &str) -> (Option<i32>, String, String) {
        let mut command = Command::new(program());
        command.args(arguments.split(' ')).env("LD_LIBRARY_PATH", self.0.path()).env_remove("GPU_LOOPS_BACKEND");
        let output = command.env("GPU_LOOPS_DEVICE", device).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// The work is done on the CPU, and the cause is said once if `is_said`. With the GPU demanded, it is an error.
    #[track_caller]
    fn falls_back(&self, cause: &str, is_said: bool) {
        let (status, count, said) = self.run("primes 1e6", "");
        assert!(
            status == Some(0) && count == "78498\n" && said.matches(cause).count() == usize::from(is_said),
            "{said}"
        );
        let (status, count, said) = self.run("primes 1e6 --backend gpu", "");
        assert!(status == Some(2) && count.is_empty() && said.contains(cause), "{said}");
        assert!(self.run("doctor", "").1.contains(cause));
    }
}

#[test]
fn a_gpu_that_cannot_be_used_is_reported_with_the_fix() {
    Machine::new(11080, 1, true).falls_back("supports CUDA 11.8, and 12.0 is needed; install driver 525", true);
    Machine::new(12040, 1, true)
        .falls_back("NVRTC 13.0 is too new for the NVIDIA driver, which supports CUDA 12.4", true);
    Machine::new(13000, 1, true).falls_back("NVRTC 13.0 cannot compile for this GPU (sm_70)", true);
    Machine::new(13000, 0, true).falls_back("sees no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES", false);
}

#[test]
fn a_missing_nvrtc_is_reported_with_the_way_to_get_it() {
    if Machine::new(13000, 0, false).run("doctor", "").1.contains("nvrtc   ok") {
        return eprintln!("skipped: the system's own NVRTC cannot be hidden");
    }
    Machine::new(13000, 1, false).falls_back("pip install --target DIR nvidia-cuda-nvrtc", true);
}

#[test]
fn a_device_that_is_not_there_is_an_error() {
    let (status, _, said) = Machine::new(13000, 2, true).run("primes 100", "2");
    assert!(
        status == Some(2) && said.contains("GPU_LOOPS_DEVICE is `2`, but must be under 2, the number of GPUs"),
        "{said}"
    );
}
