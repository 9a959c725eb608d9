use gpu_runtime::gpu;

#[gpu]
#[derive(Clone, Copy)]
struct Point(f64, f64);

impl Point {
    fn radius(self) -> f64 {
        self.0.hypot(self.1)
    }
}

#[gpu]
fn radii(points: &[Point], radii: &mut [f64]) {
    #[parallel]
    for i in 0..radii.len() {
        radii[i] = points[i].radius();
    }
}

fn main() {}
