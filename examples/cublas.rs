//! Shares memory with cudarc and cuBLAS, in both directions and with no copy. It needs a GPU.

use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use gpu_runtime::{Array, Backend, cuda_context, gpu, with_backend};

#[gpu]
fn fill_with_rows(a: &mut [f64], n: usize) {
    #[parallel]
    for k in 0..a.len() {
        // cuBLAS stores by columns.
        a[k] = (k % n) as f64;
    }
}

#[gpu]
fn trace(a: &[f64], n: usize) -> f64 {
    let mut trace = 0.0;
    #[parallel]
    for i in 0..n {
        trace += a[i * n + i];
    }
    trace
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (stream, n) = (cuda_context()?.new_stream()?, 2000);
    let (blas, side) = (CudaBlas::new(stream.clone())?, n as i32);

    let (mut a, mut b, mut product) = (Array::zeros(n * n), stream.alloc_zeros(n * n)?, stream.alloc_zeros(n * n)?);
    with_backend(Backend::Gpu, || {
        fill_with_rows(&mut a, n);
        fill_with_rows(&mut b, n); // a `CudaSlice`
    });

    let (transa, transb, alpha, beta) = (CUBLAS_OP_N, CUBLAS_OP_N, 1.0, 0.0);
    let config = GemmConfig { transa, transb, m: side, n: side, k: side, alpha, lda: side, ldb: side, beta, ldc: side };
    // SAFETY: each matrix has `n` by `n` elements.
    unsafe { blas.gemm(config, &a.lend()?, &b, &mut product)? };

    // A call waits for whatever is still writing a `CudaSlice`.
    let trace = with_backend(Backend::Gpu, || trace(&product, n));
    println!("the product's trace is {trace}");
    assert_eq!(trace, ((n * (n - 1) / 2) as f64).powi(2));
    Ok(())
}

#[test]
fn it_checks_its_answer() {
    if gpu_runtime::testing::gpu_is_usable() {
        main().unwrap();
    }
}
