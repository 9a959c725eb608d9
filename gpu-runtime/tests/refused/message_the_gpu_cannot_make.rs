use gpu_runtime::gpu;

#[gpu]
fn show(x: &[f64], digits: usize) {
    println!("{:.digits$}", x[0]);
    println!("{:.*}", digits, x[0]);
}

#[gpu]
fn first(x: &[f64]) -> f64 {
    *x.first().expect("there is one")
}

fn main() {}
