use gpu_runtime::gpu;

#[derive(Clone, Copy)]
struct Particle {
    x: f64,
}

#[gpu]
fn drift(particles: &mut [Particle]) {
    #[parallel]
    for i in 0..particles.len() {
        particles[i].x += 1.0;
    }
}

fn main() {}
