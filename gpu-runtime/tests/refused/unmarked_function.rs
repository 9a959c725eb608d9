use gpu_runtime::gpu;

fn escape_time(c: f64) -> u32 {
    c as u32
}

#[gpu]
fn mandelbrot(image: &mut [u32]) {
    #[parallel]
    for i in 0..image.len() {
        image[i] = escape_time(i as f64);
    }
}

#[gpu]
fn bytes<T: gpu_runtime::Number>(x: &[T]) -> usize {
    x.len() * size_of::<T>()
}

fn main() {}
