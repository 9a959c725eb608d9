//! The generated CUDA C, as a user reads it. Review a change with `cargo insta review`.

use gpu_runtime::testing::portable_cuda_source;
use gpu_runtime::{explain, gpu};
use insta::assert_snapshot;

/// Debug builds check for overflow, so they have snapshots of their own.
fn snapshot(name: &str, text: &str) {
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        assert_snapshot!(format!("{name}.{profile}"), text);
    });
}

#[test]
fn relax() {
    let call = || crate::loops::relax(&mut [0.0; 9], &mut [0.0; 9], 3, 1.0);
    snapshot("relax", &portable_cuda_source(call));
}

#[gpu]
#[derive(Clone, Copy)]
struct Sample {
    weight: f32,
    bin: u8,
}

#[gpu]
fn is_heavy(sample: &Sample) -> bool {
    sample.weight > 0.5
}

#[gpu]
fn busiest_bins(samples: &[Sample], busiest: &mut [u32]) {
    #[parallel(block)]
    for (batch, result) in samples.chunks(4096).zip(busiest) {
        let mut counts = [0_u32; 256];
        #[parallel]
        for sample in batch {
            if is_heavy(sample) {
                counts[usize::from(sample.bin)] += 1;
            }
        }
        *result = counts.iter().fold(0, |most, &count| most.max(count));
    }
}

#[test]
fn blocks_with_shared_memory() {
    let call = || busiest_bins(&[Sample { weight: 1.0, bin: 2 }], &mut [0]);
    snapshot("busiest_bins", &portable_cuda_source(call));
    let explanation = explain(call);
    for fact in [
        "loop on the grid, a block for each iteration",
        "`counts` is in shared memory",
        "reduces elements of `counts` by Sum",
        "runs on one thread of the block",
    ] {
        assert!(explanation.contains(fact), "{explanation}");
    }
}
