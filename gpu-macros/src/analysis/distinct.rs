//! Finds when two indices differ in any two iterations.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::Condition;
use super::polynomial::{Monomial, Polynomial, Symbol};

use super::space::{Guard, OTHER, OWN, Space};

impl Space {
    /// When an index `first` in one iteration differs from `second` in every other, even if both are computed modulo 2^64.
    pub fn distinct(&self, first: &Polynomial, second: &Polynomial) -> Condition {
        let difference = first.clone() - second.in_other_iteration();
        if is_step(&difference) {
            return Condition::TRUE;
        }
        let mut differs = self.never_zero(&difference);
        if !differs.is_evident() {
            differs = Condition::best(vec![differs, self.never_zero_in_order(&difference)]);
        }
        let proof = Condition::all([differs, self.never_wraps(&difference)]);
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
        if self.is_guarded_from_zero(value) {
            return Condition::TRUE;
        } else if value.is_fixed() {
            return Condition::non_zero(value.clone());
        } else if *value == &stride * &(Polynomial::from(OWN) - OTHER) {
            return Condition::non_zero(stride);
        } else if misses_by_divisibility(value) {
            return Condition::TRUE;
        }
        let mut proofs = vec![self.one_sided(value), self.without_offset(value)];
        for radix in radices(value) {
            if !proofs.iter().any(Condition::is_evident) {
                proofs.extend(self.splits(value, &radix).into_iter().map(|split| self.by_digits(split)));
            }
        }
        Condition::best(proofs)
    }

    /// For indices that meet only within an iteration: on a diagonal, or in the middle of what they cross from both ends.
    fn never_zero_in_order(&self, value: &Polynomial) -> Condition {
        let strides = [OWN, OTHER].map(|counter| value.coefficient(counter));
        // A reduction's place has no stride, and must not be met within an iteration either. Indices that move together
        // gain nothing by an order.
        if strides.iter().any(Polynomial::is_zero) || strides[0] == -strides[1].clone() {
            return Condition::FALSE;
        }
        let proof = Condition::all(self.in_either_order().map(|space| space.never_zero(value)));
        // With `a[i]` and `a[2 * i]`, only the shortest loops would pass the check.
        let is_lasting = strides[0] == strides[1] || strides.iter().any(|stride| stride.as_constant().is_none());
        if is_lasting || proof.is_evident() { proof } else { Condition::FALSE }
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
        // An offset that is made of the loop's own sizes is not zero in any loop that matters.
        if offset.symbols().all(|atom| shape.contains(&atom)) {
            return Condition::FALSE;
        }
        Condition::all([
            Condition::non_negative(offset.clone()),
            Condition::non_negative(-offset),
            self.never_zero(&moving),
        ])
    }

    /// The ways to write `value` as `high * radix + low` in which `low` may be smaller than the radix.
    fn splits(&self, value: &Polynomial, radix: &Polynomial) -> Vec<Split> {
        let mut moving = Polynomial::default();
        for counter in value.counters() {
            let (quotient, remainder) = value.coefficient(counter).divide(radix);
            if remainder.is_zero() {
                moving = moving + &quotient * &counter.into();
            }
        }
        let mut highs = vec![moving.clone() + value.fixed_part().divide(radix).0, moving];
        highs.dedup();
        let has_room = |room: Polynomial| match radix.as_constant() {
            Some(_) if !room.sides().0.is_zero() => Condition::non_negative(room),
            _ => in_the_long_run(room),
        };
        let split = |high: Polynomial| {
            let low = value.clone() - &high * radix;
            let sides = [low.clone(), -low.clone()]
                .map(|low| self.test_extreme(&low, true, |greatest| has_room(radix.clone() - greatest - 1)));
            Split { high, low, is_small: Condition::all(sides) }
        };
        highs.into_iter().map(split).filter(|split| split.is_small != Condition::FALSE).collect()
    }

    fn by_digits(&self, Split { high, low, is_small }: Split) -> Condition {
        let digits = [self.never_zero(&high), self.never_zero(&low)];
        // These tell the triangles of a matrix apart.
        let mixed = [high.clone() - low.clone(), high + low].map(|mixed| self.one_sided(&mixed));
        Condition::all([
            is_small,
            Condition::any(digits.into_iter().chain(mixed.into_iter().filter(Condition::is_evident))),
        ])
    }

    /// Whether the guards let only one iteration make the accesses, as `if i == 0` does.
    pub fn has_one_iteration(&self) -> bool {
        let zeros =
            || self.guards.iter().filter_map(|guard| if let Guard::Zero(value) = guard { Some(value) } else { None });
        zeros().any(|first| zeros().any(|second| is_step(&(first.clone() - second.clone()))))
    }

    /// When the indices cannot all be equal because some sum of them would be both odd and even, as in a red-black sweep.
    pub fn distinct_by_parity(&self, pairs: &[(&Polynomial, &Polynomial)]) -> Condition {
        let (mut conditions, mut even) = (Vec::new(), Vec::new());
        for (first, second) in pairs {
            let difference = (*first).clone() - second.in_other_iteration();
            conditions.push(self.never_wraps(&difference));
            self.digits(difference, &mut conditions, &mut even);
        }
        even.extend(self.guards.iter().filter_map(|guard| match guard {
            Guard::Zero(value) => Some(value.clone()),
            // What takes only the values 0 and 1, or 0 and -1, is odd unless it is 0.
            Guard::NonZero(value) => {
                let within_one = |sign: i128| {
                    self.test_extreme(&(value * &sign.into()), true, |greatest| Condition::non_negative(-greatest + 1))
                };
                (within_one(1) == Condition::TRUE && within_one(-1) == Condition::TRUE).then(|| value.clone() + 1)
            }
            Guard::NonNegative(_) => None,
        }));
        // Colours alternate around a ring only if its size is even. That is asked for only if nothing else will do.
        let known = self.counters.iter().filter_map(|counter| counter.even.as_ref());
        let is_indexed_by = |value: &Polynomial| {
            let own = value.counters().pop();
            pairs.iter().any(|(first, second)| first.symbols().chain(second.symbols()).any(|used| Some(used) == own))
        };
        let (always, on_rings): (Vec<_>, Vec<_>) = known.partition(|(_, holds)| *holds == Condition::TRUE);
        let on_rings = on_rings.into_iter().filter(|(value, holds)| *holds != Condition::FALSE && is_indexed_by(value));
        for facts in [always, on_rings.collect()] {
            for (value, holds) in facts {
                even.extend([value.clone(), value.in_other_iteration()]);
                if let Condition::Multiple(size, _) = holds {
                    even.push(size.clone());
                }
                conditions.push(holds.clone());
            }
            if implies_one_is_even(&even) {
                return Condition::all(conditions);
            }
        }
        Condition::FALSE
    }

    /// Splits a value that is zero into digits that are zero, if the conditions hold.
    fn digits(&self, value: Polynomial, conditions: &mut Vec<Condition>, digits: &mut Vec<Polynomial>) {
        let splits = radices(&value).into_iter().flat_map(|radix| self.splits(&value, &radix));
        match splits.min_by_key(|split| !split.is_small.is_evident()) {
            Some(Split { high, low, is_small }) => {
                conditions.push(is_small);
                [high, low].into_iter().for_each(|digit| self.digits(digit, conditions, digits));
            }
            None => digits.push(value),
        }
    }

    fn never_wraps(&self, value: &Polynomial) -> Condition {
        Condition::all([false, true].map(|greatest| self.test_extreme(value, greatest, Condition::known)))
    }
}

/// A value as `high * radix + low`. If `low` is smaller than the radix, the value is zero only if both are.
struct Split {
    high: Polynomial,
    low: Polynomial,
    is_small: Condition,
}

/// Whether it is the distance between the two iterations.
fn is_step(value: &Polynomial) -> bool {
    let apart = Polynomial::from(OWN) - OTHER;
    *value == apart || *value == -apart
}

/// Gaussian elimination modulo 2, in which each product of symbols is an unknown.
fn implies_one_is_even(even: &[Polynomial]) -> bool {
    let mut pivots = BTreeMap::<Monomial, BTreeSet<Monomial>>::new();
    for value in even {
        let mut row: BTreeSet<_> =
            value.terms().filter(|(_, factor)| factor % 2 != 0).map(|(monomial, _)| monomial.clone()).collect();
        while let Some(pivot) = row.last().and_then(|last| pivots.get(last)) {
            row = &row ^ pivot;
        }
        pivots.extend(row.last().cloned().map(|last| (last, row.clone())));
    }
    pivots.contains_key(&Monomial::new())
}

/// That `value` is not negative, unless it is bound to be once its atoms are large.
fn in_the_long_run(value: Polynomial) -> Condition {
    let (gains, losses) = value.sides();
    let is_outgrown = |gain: &Monomial| {
        losses.terms().any(|(loss, _)| loss.len() > gain.len() && gain.iter().all(|atom| loss.contains(atom)))
    };
    if !losses.is_zero() && gains.terms().all(|(gain, _)| is_outgrown(gain)) {
        Condition::FALSE
    } else {
        Condition::non_negative(value)
    }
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
