//! The iterations of a loop nest, and proofs about the indices that they compute.

use super::condition::Condition;
use super::polynomial::{Polynomial, Symbol};

/// The least and greatest value of a loop's variable, where they are known. They may depend on earlier counters.
#[derive(Clone, Debug, Default)]
pub struct Counter {
    pub least: Option<Polynomial>,
    pub greatest: Option<Polynomial>,
}

/// The first counter is that of the loop under analysis. The others belong to loops and sub-slices inside it.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub counters: Vec<Counter>,
}

pub const OWN: Symbol = Symbol::Counter { id: 0, other: false };
const OTHER: Symbol = Symbol::Counter { id: 0, other: true };

impl Space {
    pub fn add(&mut self, counter: Counter) -> Polynomial {
        self.counters.push(counter);
        Symbol::Counter { id: self.counters.len() - 1, other: false }.into()
    }

    fn limit(&self, counter: Symbol, greatest: bool) -> Option<Polynomial> {
        let Symbol::Counter { id, other } = counter else { unreachable!("only counters have limits") };
        let limit = if greatest { &self.counters[id].greatest } else { &self.counters[id].least };
        limit.as_ref().map(|limit| if other { limit.in_other_iteration() } else { limit.clone() })
    }

    fn count(&self, counter: Symbol) -> Option<Polynomial> {
        Some(self.limit(counter, true)? - self.limit(counter, false)? + 1)
    }

    /// Replaces each counter, innermost first, by the limit that `use_greatest` picks from its coefficient.
    fn at_limits(&self, value: &Polynomial, mut use_greatest: impl FnMut(&Polynomial) -> bool) -> Option<Polynomial> {
        let mut value = value.clone();
        while let Some(&counter) = value.counters().last() {
            let coefficient = value.coefficient(counter);
            let limit = self.limit(counter, use_greatest(&coefficient))?;
            value = value + &coefficient * &(limit - counter);
        }
        Some(value)
    }

    /// Applies `test` to a bound on `value` over all iterations: from above if `greatest`, else from below.
    pub fn test_extreme(
        &self,
        value: &Polynomial,
        greatest: bool,
        test: impl FnOnce(Polynomial) -> Condition,
    ) -> Condition {
        let mut signs = Vec::new();
        let extreme = self.at_limits(value, |coefficient| {
            let rises = coefficient.eventual_sign() != Some(-1);
            signs.push(Condition::non_negative(if rises { coefficient.clone() } else { -coefficient.clone() }));
            rises == greatest
        });
        extreme.map_or(Condition::FALSE, |extreme| Condition::all(signs.into_iter().chain([test(extreme)])))
    }

    /// When an index `first` in one iteration differs from `second` in every other, even if both are computed modulo 2^64.
    pub fn distinct(&self, first: &Polynomial, second: &Polynomial) -> Condition {
        let difference = first.clone() - second.in_other_iteration();
        let apart = Polynomial::from(OWN) - OTHER;
        if difference == apart || difference == -apart {
            return Condition::TRUE;
        }
        let never_wraps = [false, true].map(|greatest| self.test_extreme(&difference, greatest, Condition::known));
        let proof = Condition::all([self.never_zero(&difference)].into_iter().chain(never_wraps));
        if proof == Condition::FALSE || proof.is_evident() {
            return proof;
        }
        let counts =
            difference.counters().into_iter().filter_map(|counter| self.count(counter)).filter(Polynomial::is_fixed);
        Condition::any([proof].into_iter().chain(counts.map(|count| Condition::non_negative(-count))))
    }

    /// When `value` is not zero, given that the two iterations are different ones.
    fn never_zero(&self, value: &Polynomial) -> Condition {
        let stride = value.coefficient(OWN);
        if value.is_fixed() {
            return Condition::non_zero(value.clone());
        } else if *value == &stride * &(Polynomial::from(OWN) - OTHER) {
            return Condition::non_zero(stride);
        } else if misses_by_divisibility(value) {
            return Condition::TRUE;
        }
        let mut proofs = vec![self.one_sided(value), self.without_offset(value)];
        for radix in radices(value) {
            if !proofs.iter().any(Condition::is_evident) {
                proofs.extend(self.by_digits(value, &radix));
            }
        }
        proofs.iter().find(|proof| proof.is_evident()).cloned().unwrap_or_else(|| Condition::any(proofs))
    }

    /// When `value` is always positive or always negative. A condition that only short loops can meet counts as false.
    fn one_sided(&self, value: &Polynomial) -> Condition {
        let sides = [value.clone(), -value.clone()]
            .map(|value| self.test_extreme(&value, false, |least| in_the_long_run(least - 1)));
        let proof = Condition::any(sides);
        if proof.is_evident() || !self.is_bound_to_cross_zero(value) { proof } else { Condition::FALSE }
    }

    /// Whether it starts at a constant, and some loop of unknown length takes it towards zero.
    fn is_bound_to_cross_zero(&self, value: &Polynomial) -> bool {
        let Some(start) = self.at_limits(value, |_| false).and_then(|start| start.as_constant()) else { return false };
        let is_long = |counter: &Symbol| self.count(*counter).is_none_or(|count| count.as_constant().is_none());
        start == 0
            || value
                .counters()
                .into_iter()
                .filter(is_long)
                .any(|counter| value.coefficient(counter).eventual_sign() == Some(-start.signum()))
    }

    /// `a[i]` and `a[i + d]` are the same iteration's element if `d` turns out to be 0.
    fn without_offset(&self, value: &Polynomial) -> Condition {
        let (offset, counters) = (value.fixed_part(), value.counters());
        let moving = value.clone() - offset.clone();
        let limits =
            counters.iter().flat_map(|&counter| [self.limit(counter, false), self.limit(counter, true)]).flatten();
        let shape: Vec<_> =
            limits.flat_map(|limit| limit.symbols().collect::<Vec<_>>()).chain(moving.symbols()).collect();
        if offset.as_constant().is_some() || offset.symbols().any(|atom| shape.contains(&atom)) {
            return Condition::FALSE;
        }
        Condition::all([
            Condition::non_negative(offset.clone()),
            Condition::non_negative(-offset),
            self.never_zero(&moving),
        ])
    }

    /// Writes `value` as `high * radix + low`. If `low` is smaller than the radix, the sum is zero only if both are.
    fn by_digits(&self, value: &Polynomial, radix: &Polynomial) -> Vec<Condition> {
        let mut moving = Polynomial::default();
        for counter in value.counters() {
            let (quotient, remainder) = value.coefficient(counter).divide(radix);
            if remainder.is_zero() {
                moving = moving + &quotient * &counter.into();
            }
        }
        let mut highs = vec![moving.clone() + value.fixed_part().divide(radix).0, moving];
        highs.dedup();
        let proof = |high: Polynomial| {
            let low = value.clone() - &high * radix;
            let has_room = |room: Polynomial| match radix.as_constant() {
                Some(_) if !room.sides().0.is_zero() => Condition::non_negative(room),
                _ => in_the_long_run(room),
            };
            let small = [low.clone(), -low.clone()]
                .map(|low| self.test_extreme(&low, true, |greatest| has_room(radix.clone() - greatest - 1)));
            let small = Condition::all(small);
            if small == Condition::FALSE {
                return small;
            }
            // The last two tell the triangles of a matrix apart.
            let digits = [self.never_zero(&high), self.never_zero(&low)];
            let mixed = [high.clone() - low.clone(), high + low].map(|mixed| self.one_sided(&mixed));
            Condition::all([
                small,
                Condition::any(digits.into_iter().chain(mixed.into_iter().filter(Condition::is_evident))),
            ])
        };
        highs.into_iter().map(proof).collect()
    }
}

/// That `value` is not negative, unless it is bound to be once its atoms are large.
fn in_the_long_run(value: Polynomial) -> Condition {
    if value.eventual_sign() == Some(-1) { Condition::FALSE } else { Condition::non_negative(value) }
}

/// Whether all terms but the constant have a common factor that the constant lacks.
fn misses_by_divisibility(value: &Polynomial) -> bool {
    fn gcd(a: u128, b: u128) -> u128 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let common = value
        .terms()
        .filter(|(monomial, _)| !monomial.is_empty())
        .fold(0, |common, (_, factor)| gcd(common, factor.unsigned_abs()));
    !value.constant_term().unsigned_abs().is_multiple_of(common)
}

/// The strides in `value`, other than 1.
fn radices(value: &Polynomial) -> Vec<Polynomial> {
    let mut radices = Vec::new();
    for coefficient in value.counters().into_iter().map(|counter| value.coefficient(counter)) {
        let radix = if coefficient.eventual_sign() == Some(-1) { -coefficient } else { coefficient };
        if radix.as_constant() != Some(1) && !radices.contains(&radix) {
            radices.push(radix);
        }
    }
    radices
}
