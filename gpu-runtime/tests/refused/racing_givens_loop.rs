use gpu_runtime::gpu;

#[gpu]
fn apply_rotations(h: &mut [f64], cs: &[f64], sn: &[f64], j: usize) {
    #[parallel]
    for k in 0..j {
        let rotated = cs[k] * h[k] + sn[k] * h[k + 1];
        h[k + 1] = cs[k] * h[k + 1] - sn[k] * h[k];
        h[k] = rotated;
    }
}

fn main() {}
