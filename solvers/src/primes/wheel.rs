//! The wheel: of every 210 numbers, only the 48 with no factor up to 7 are sieved.
//!
//! The number at *turn* `t` of the *class* with residue `r` is `210 t + r`. Within a class, the multiples of a prime
//! are one turn in every `prime`.

use gpu_runtime::gpu;

pub(super) const WHEEL: u64 = 210;
pub(super) const CLASSES: usize = 48;

/// They run from 11 to 211 rather than from 1, which leaves out the number 1 and puts each pair of twins in one turn.
pub(super) const RESIDUES: [u8; CLASSES] = {
    let (mut residues, mut found, mut residue) = ([0; CLASSES], 0, 2);
    while found < CLASSES {
        if residue % 2 != 0 && residue % 3 != 0 && residue % 5 != 0 && residue % 7 != 0 {
            residues[found] = residue;
            found += 1;
        }
        residue += 1;
    }
    residues
};

/// For each number of a turn, from its first: the class of the next one that is sieved, which may be itself.
pub(super) const CLASS_OF: [u8; WHEEL as usize] = {
    let (mut classes, mut class, mut offset) = ([0; WHEEL as usize], 0, 0);
    while offset < classes.len() {
        if class < CLASSES && offset > (RESIDUES[class] - RESIDUES[0]) as usize {
            class += 1;
        }
        classes[offset] = (class % CLASSES) as u8;
        offset += 1;
    }
    classes
};

/// From each class's residue to the next one's.
pub(super) const GAPS: [u8; CLASSES] = {
    let (mut gaps, mut class) = ([0; CLASSES], 0);
    while class < CLASSES {
        gaps[class] = ((RESIDUES[(class + 1) % CLASSES] as u64 + WHEEL - RESIDUES[class] as u64) % WHEEL) as u8;
        class += 1;
    }
    gaps
};

/// A prime or a product of primes, from 31 to 2^30, with what it takes to find its multiples without dividing.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Modulus {
    pub value: u32,
    /// Of the wheel, modulo `value`.
    inverse: u32,
    reciprocal: f64,
}

#[gpu]
impl Modulus {
    pub fn new(value: u32) -> Modulus {
        // A twelfth power is 1 modulo the wheel, so this `k` makes `k · value + 1` a multiple of it.
        let residue = u64::from(value) % WHEEL;
        let fifth_power = residue * residue * residue * residue * residue % WHEEL;
        let k = WHEEL - fifth_power * fifth_power * residue % WHEEL;
        Modulus { value, inverse: ((k * u64::from(value) + 1) / WHEEL) as u32, reciprocal: 1.0 / f64::from(value) }
    }

    /// How many turns of a class have passed since the last multiple, at `turn`.
    pub fn phase(self, residue: u32, turn: u64) -> u32 {
        let position = turn + u64::from(residue) * u64::from(self.inverse);
        // Three roundings move the last position of all by 30, which is less than a modulus: one correction is enough.
        let quotient = (position as i64 as f64 * self.reciprocal) as i64;
        let remainder = (position as u32).wrapping_sub((quotient as u32).wrapping_mul(self.value));
        remainder.min(remainder.wrapping_add(self.value)).min(remainder.wrapping_sub(self.value))
    }

    /// How many turns from `turn` the next multiple is.
    pub fn next_multiple(self, residue: u32, turn: u64) -> u32 {
        let phase = self.phase(residue, turn);
        if phase == 0 { 0 } else { self.value - phase }
    }
}

#[gpu]
pub(super) fn prepare(primes: &[u64], moduli: &mut [Modulus]) {
    #[parallel]
    for (modulus, &prime) in moduli.iter_mut().zip(primes) {
        *modulus = Modulus::new(prime as u32);
    }
}
