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

/// A prime, or a product of primes, with what it takes to find its multiples without dividing.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Modulus {
    pub value: u32,
    /// Of the wheel, modulo `value`.
    inverse: u32,
    reciprocal: f64,
}

impl Modulus {
    pub fn new(value: u32) -> Modulus {
        Modulus { value, inverse: inverse(WHEEL as u32, value), reciprocal: 1.0 / f64::from(value) }
    }
}

#[gpu]
impl Modulus {
    /// How many turns of a class have passed since the last multiple, at `turn`.
    pub fn phase(self, residue: u64, turn: u64) -> u32 {
        let (position, modulus) = ((turn + residue * u64::from(self.inverse)) as i64, i64::from(self.value));
        let remainder = position - (position as f64 * self.reciprocal) as i64 * modulus;
        // The quotient is wrong only when it is nearly whole, or the position is past what a double holds.
        (if remainder >= 0 && remainder < modulus { remainder } else { remainder.rem_euclid(modulus) }) as u32
    }

    /// How many turns from `turn` the next multiple is.
    pub fn next_multiple(self, residue: u64, turn: u64) -> u32 {
        let phase = self.phase(residue, turn);
        if phase == 0 { 0 } else { self.value - phase }
    }
}

/// The inverse of `small` modulo `modulus`, which have no common factor.
pub(super) fn inverse(small: u32, modulus: u32) -> u32 {
    // If `k · modulus + 1` is a multiple of `small`, the quotient is the inverse. That `k` is an inverse of the other kind.
    let k = if small == 1 { 0 } else { small - inverse(modulus % small, small) };
    ((u64::from(k) * u64::from(modulus) + 1) / u64::from(small)) as u32
}
