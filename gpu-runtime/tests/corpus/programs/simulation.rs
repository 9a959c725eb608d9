use std::f64::consts::{FRAC_1_SQRT_2, PI};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use gpu_runtime::gpu;
use gpu_runtime::testing::matches_serial;

use super::{About, uniform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[gpu]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

macro_rules! componentwise {
    ($($name:ident $method:ident $op:tt),*) => {$(
        #[gpu]
        impl $name for Vec3 {
            type Output = Vec3;

            fn $method(self, rhs: Vec3) -> Vec3 {
                Vec3 { x: self.x $op rhs.x, y: self.y $op rhs.y, z: self.z $op rhs.z }
            }
        }
    )*};
}

componentwise!(Add add +, Sub sub -);

#[gpu]
impl Mul<f64> for Vec3 {
    type Output = Self;

    fn mul(self, s: f64) -> Self {
        Self::new(self.x * s, self.y * s, self.z * s)
    }
}

#[gpu]
impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

#[gpu]
impl AddAssign for Vec3 {
    fn add_assign(&mut self, rhs: Self) {
        *self = *self + rhs;
    }
}

#[gpu]
impl Vec3 {
    const ZERO: Vec3 = Vec3 { x: 0.0, y: 0.0, z: 0.0 };

    const fn new(x: f64, y: f64, z: f64) -> Self {
        Vec3 { x, y, z }
    }

    fn dot(&self, other: &Vec3) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn normalized(self) -> Option<Vec3> {
        (self != Vec3::ZERO).then_some(self * self.dot(&self).sqrt().recip())
    }
}

#[gpu]
#[derive(Clone, Copy, Debug)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    mass: f64,
}

#[gpu]
fn orbit(bodies: &mut [Body], forces: &mut [Vec3], dt: f64, steps: usize) -> Vec3 {
    for _ in 0..steps {
        #[parallel]
        for (i, force) in forces.iter_mut().enumerate() {
            let me = &bodies[i];
            *force = Vec3::ZERO;
            for (j, other) in bodies.iter().enumerate() {
                if i != j {
                    let d = other.position - me.position;
                    *force += d * (other.mass / (d.dot(&d) + 0.01).powf(1.5));
                }
            }
        }
        #[parallel]
        for (body, &force) in bodies.iter_mut().zip(forces.iter()) {
            body.velocity += force * dt;
            body.position += body.velocity * dt;
        }
    }
    let mut momentum = Vec3::ZERO;
    #[parallel(reduce(momentum = Vec3::ZERO))]
    for Body { velocity, mass, .. } in bodies.iter() {
        momentum += *velocity * *mass;
    }
    momentum
}

#[test]
fn particles_keep_their_momentum() {
    let About(result) = matches_serial(|| {
        let body = |r: &[f64]| Body { position: Vec3::new(r[0], r[1], r[2]), velocity: Vec3::default(), mass: r[3] };
        let mut bodies: Vec<_> = uniform(4 * 150, 1).chunks(4).map(body).collect();
        let momentum = orbit(&mut bodies, &mut [Vec3::ZERO; 150], 0.01, 3);
        About([momentum.x].into_iter().chain(bodies.iter().map(|body| body.position.y)).collect())
    });
    assert!(result[0].abs() < 1e-9);
}

#[gpu]
#[derive(Clone, Copy)]
struct Sphere(Vec3, f64);

#[gpu]
impl Sphere {
    fn hit(&self, direction: Vec3) -> Option<(f64, Vec3)> {
        let Sphere(centre, radius) = *self;
        let along = centre.dot(&direction);
        let gap = radius * radius - centre.dot(&centre) + along * along;
        if gap < 0.0 {
            return None;
        }
        let t = along - gap.sqrt();
        Some((t, (direction * t - centre).normalized()?))
    }
}

#[gpu]
fn trace(scene: &[Sphere], image: &mut [u8], width: usize) {
    #[parallel]
    for (y, row) in image.chunks_exact_mut(width).enumerate() {
        #[parallel]
        for (x, pixel) in row.iter_mut().enumerate() {
            let [u, v] = [x, y].map(|k| k as f64 / width as f64 - 0.5);
            let Some(ray) = Vec3::new(u, v, 1.0).normalized() else { continue };
            let mut nearest = (f64::INFINITY, Vec3::ZERO);
            for sphere in scene {
                match sphere.hit(ray) {
                    Some(hit) if hit.0 < nearest.0 => nearest = hit,
                    _ => {}
                }
            }
            *pixel = (255.0 * nearest.1.dot(&-ray).clamp(0.0, 1.0)) as u8;
        }
    }
}

#[test]
fn a_ray_tracer() {
    let image = matches_serial(|| {
        let mut image = vec![0; 40 * 40];
        trace(&[Sphere(Vec3::new(0.0, 0.0, 4.0), 1.0), Sphere(Vec3::new(0.7, 0.2, 3.0), 0.3)], &mut image, 40);
        image
    });
    assert_eq!((image[0], image[20 * 40 + 20]), (0, 255));
}

#[gpu]
fn escape_time(c: (f64, f64), limit: u32) -> u32 {
    let (mut re, mut im, mut n) = (0.0, 0.0, 0);
    while n < limit && re * re + im * im <= 4.0 {
        (re, im) = (re * re - im * im + c.0, 2.0 * re * im + c.1);
        n += 1;
    }
    n
}

#[gpu]
fn mandelbrot(image: &mut [u32], width: usize, height: usize) {
    #[parallel]
    for y in 0..height {
        #[parallel]
        for x in 0..width {
            image[y * width + x] =
                escape_time((3.0 * x as f64 / width as f64 - 2.0, 2.0 * y as f64 / height as f64 - 1.0), 200);
        }
    }
}

#[test]
fn a_fractal() {
    matches_serial(|| {
        let mut image = vec![0; 48 * 32];
        mandelbrot(&mut image, 48, 32);
        image
    });
}

#[gpu]
#[derive(Clone, Copy, PartialEq)]
enum Right {
    Call,
    Put,
}

#[gpu]
fn normal_cdf(x: f64) -> f64 {
    const COEFFICIENTS: &[f64] = &[1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592];
    let t = 1.0 / (1.0 + 0.3275911 * x.abs() * FRAC_1_SQRT_2);
    let tail = COEFFICIENTS.iter().fold(0.0, |sum, c| (sum + c) * t) * (-x * x / 2.0).exp() / 2.0;
    if x.is_sign_negative() { tail } else { 1.0 - tail }
}

#[gpu]
struct XorShift(u64);

#[gpu]
impl XorShift {
    fn next(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        ((self.0 >> 11) + 1) as f64 / 2f64.powi(53)
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.next().ln()).sqrt() * (2.0 * PI * self.next()).cos()
    }
}

#[gpu]
fn price(right: Right, strikes: &[f64], prices: &mut [f64], paths: u64) -> f64 {
    let (spot, sigma) = (100.0_f64, 0.2_f64);
    let sign = if right == Right::Call { 1.0 } else { -1.0 };
    #[parallel]
    for (price, strike) in prices.iter_mut().zip(strikes) {
        let d = (spot / strike).ln() / sigma + sigma / 2.0;
        *price = sign * (spot * normal_cdf(sign * d) - strike * normal_cdf(sign * (d - sigma)));
    }
    let payoff = |end: f64| (sign * (end - strikes[0])).max(0.0);
    let mut total = 0.0;
    #[parallel]
    for path in 1..=paths {
        let mut random = XorShift(path.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        total += payoff(spot * (sigma * random.normal() - sigma * sigma / 2.0).exp());
    }
    total / paths as f64
}

#[test]
fn options_by_formula_and_by_monte_carlo() {
    for right in [Right::Call, Right::Put] {
        let About(prices) = matches_serial(|| {
            let mut prices = vec![0.0; 3];
            let simulated = price(right, &[100.0, 90.0, 120.0], &mut prices, 20_000);
            About([prices, vec![simulated]].concat())
        });
        assert!((prices[0] - 7.9656).abs() < 1e-3 && (prices[3] - prices[0]).abs() < 0.3);
    }
}

#[gpu]
fn runge_kutta<const N: usize>(y: [f64; N], h: f64, rate: f64) -> [f64; N] {
    let slope = |y: [f64; N]| -> [f64; N] { std::array::from_fn(|k| rate * (y[(k + 1) % N] - y[k])) };
    let step = |k: [f64; N], by: f64| -> [f64; N] { std::array::from_fn(|i| y[i] + by * k[i]) };
    let k1 = slope(y);
    let k2 = slope(step(k1, h / 2.0));
    step(k2, h)
}

#[gpu]
fn integrate_ensemble(states: &mut [[f64; 3]]) {
    #[parallel]
    for member in 0..states.len() {
        for _ in 0..20 {
            states[member] = runge_kutta(states[member], 0.05, member as f64 / 100.0);
        }
    }
}

#[test]
fn an_ensemble_of_differential_equations() {
    matches_serial(|| {
        let mut states = vec![[1.0, 0.0, 0.0]; 100];
        integrate_ensemble(&mut states);
        states
    });
}
