//! Drops particles that are an array of structs, with a method. There is nothing to link.

use gpu_runtime::{Array, gpu};

#[gpu]
#[derive(Clone, Copy)]
struct Particle {
    height: f64,
    velocity: f64,
}

#[gpu]
impl Particle {
    fn fall(&mut self, dt: f64) {
        self.height += dt * self.velocity - 5.0 * dt * dt;
        self.velocity -= 10.0 * dt;
    }
}

/// Returns how many are then under the ground.
#[gpu]
fn advance(particles: &mut [Particle], dt: f64) -> u32 {
    let mut landed = 0;
    #[parallel]
    for particle in particles.iter_mut() {
        particle.fall(dt);
        landed += u32::from(particle.height < 0.0);
    }
    landed
}

fn main() {
    let mut particles: Array<_> =
        (0..1000).map(|height| Particle { height: f64::from(height), velocity: 0.0 }).collect();
    // They stay on the device from one call to the next.
    let landed: Vec<_> = (0..4).map(|_| advance(&mut particles, 1.0)).collect();
    println!("landed after each second: {landed:?}");
    assert_eq!((landed, particles[999].height), (vec![5, 20, 45, 80], 919.0));
}

#[test]
fn it_checks_its_answer() {
    main();
}
