use gpu_runtime::gpu;

#[gpu]
fn bump(a: &mut [f64], i: usize) {
    a[i / 2] += 1.0;
}

#[gpu]
fn bump_all(a: &mut [f64], n: usize) {
    #[parallel]
    for i in 0..n {
        bump(a, i);
    }
}

fn main() {}
