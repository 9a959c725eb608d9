use gpu_runtime::gpu;

#[gpu]
fn add_forces(elements: &[[usize; 8]], loads: &[f64], forces: &mut [f64]) {
    #[parallel]
    for e in 0..elements.len() {
        for j in 0..8 {
            forces[elements[e][j]] += loads[8 * e + j];
        }
    }
}

fn main() {}
