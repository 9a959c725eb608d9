use gpu_runtime::gpu;

#[gpu]
fn everything_at_once(x: &mut [f64], n: usize) -> usize {
    let scratch = vec![0.0; n];
    let name = "x";
    x[0] = scratch[name.len()];
    #[parallel]
    while x[0] > 1.0 {}
    if n > 0 { everything_at_once(x, n - 1) } else { 0 }
}

fn main() {}
