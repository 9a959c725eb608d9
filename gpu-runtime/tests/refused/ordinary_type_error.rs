use gpu_runtime::gpu;

#[gpu]
fn halve(x: &mut [f64], by: f32) {
    #[parallel]
    for i in 0..x.len() {
        let half: f64 = by;
        x[i] *= half;
    }
}

fn main() {}
