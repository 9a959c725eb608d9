//! The iterations of a loop nest, and proofs about the indices that they compute.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::Condition;
use super::polynomial::{Monomial, Polynomial, Symbol};

/// The least and greatest value of a loop's variable, where they are known. They may depend on earlier counters.
#[derive(Clone, Debug, Default)]
pub struct Counter {
    pub least: Option<Polynomial>,
    pub greatest: Option<Polynomial>,
    /// Something that is even, and that has this counter in it.
    pub even: Option<Polynomial>,
}

/// The first counter is that of the loop under analysis. The others belong to loops and sub-slices inside it.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub counters: Vec<Counter>,
    /// What the tests around the two accesses say, in the first iteration and in the other.
    guards: Vec<Guard>,
}

/// What is known where an access is made.
#[derive(Clone, Debug)]
pub enum Guard {
    NonNegative(Polynomial),
    NonZero(Polynomial),
    Zero(Polynomial),
}

pub const OWN: Symbol = Symbol::Counter { id: 0, other: false };
const OTHER: Symbol = Symbol::Counter { id: 0, other: true };

impl Space {
    pub fn add(&mut self, counter: Counter) -> Polynomial {
        self.counters.push(counter);
        Symbol::Counter { id: self.counters.len() - 1, other: false }.into()
    }

    /// The same space, for two accesses that are made under these guards.
    pub fn guarded(&self, first: &[Guard], second: &[Guard]) -> Space {
        let other = second.iter().map(|guard| match guard {
            Guard::NonNegative(value) => Guard::NonNegative(value.in_other_iteration()),
            Guard::NonZero(value) => Guard::NonZero(value.in_other_iteration()),
            Guard::Zero(value) => Guard::Zero(value.in_other_iteration()),
        });
        Space { counters: self.counters.clone(), guards: first.iter().cloned().chain(other).collect() }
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
        let known = self.counters.iter().filter_map(|counter| counter.even.as_ref());
        even.extend(known.flat_map(|value| [value.clone(), value.in_other_iteration()]));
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
        if implies_one_is_even(&even) { Condition::all(conditions) } else { Condition::FALSE }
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

    pub fn limit(&self, counter: Symbol, greatest: bool) -> Option<Polynomial> {
        let Symbol::Counter { id, other } = counter else { unreachable!("only counters have limits") };
        let guarded = self.guards.iter().find_map(|guard| {
            let Guard::NonNegative(margin) = guard else { return None };
            let is_limit = margin.counters().last() == Some(&counter)
                && margin.coefficient(counter).as_constant() == Some(if greatest { -1 } else { 1 });
            is_limit.then(|| if greatest { margin.clone() + counter } else { -margin.clone() + counter })
        });
        if guarded.is_some() {
            return guarded;
        }
        let limit = if greatest { &self.counters[id].greatest } else { &self.counters[id].least };
        limit.as_ref().map(|limit| if other { limit.in_other_iteration() } else { limit.clone() })
    }

    fn count(&self, counter: Symbol) -> Option<Polynomial> {
        Some(self.limit(counter, true)? - self.limit(counter, false)? + 1)
    }

    fn at_limits(&self, value: &Polynomial, use_greatest: impl FnMut(&Polynomial) -> bool) -> Option<Polynomial> {
        self.at_limits_but(None, value, use_greatest)
    }

    /// Replaces each counter but `kept`, innermost first, by the limit that `use_greatest` picks from its coefficient.
    fn at_limits_but(
        &self,
        kept: Option<Symbol>,
        value: &Polynomial,
        mut use_greatest: impl FnMut(&Polynomial) -> bool,
    ) -> Option<Polynomial> {
        let mut value = value.clone();
        while let Some(&counter) = value.counters().last().filter(|&&counter| Some(counter) != kept) {
            let coefficient = value.coefficient(counter);
            let limit = self.limit(counter, use_greatest(&coefficient))?;
            value = value + &coefficient * &(limit - counter);
        }
        Some(value)
    }

    /// About the most that `value` is in any iteration.
    pub fn estimate_greatest(&self, value: &Polynomial) -> Option<Polynomial> {
        self.at_limits(value, |coefficient| coefficient.eventual_sign() != Some(-1))
    }

    /// Applies `test` to a bound on `value` over all iterations: from above if `greatest`, else from below.
    pub fn test_extreme(
        &self,
        value: &Polynomial,
        greatest: bool,
        test: impl FnOnce(Polynomial) -> Condition,
    ) -> Condition {
        self.extreme(None, value, greatest)
            .map_or(Condition::FALSE, |(extreme, holds)| Condition::all([holds, test(extreme)]))
    }

    /// A bound on `value` within one iteration, in terms of the loop's own counter, and when it holds.
    pub fn extreme_in_iteration(&self, value: &Polynomial, greatest: bool) -> Option<(Polynomial, Condition)> {
        self.extreme(Some(OWN), value, greatest)
    }

    fn extreme(&self, kept: Option<Symbol>, value: &Polynomial, greatest: bool) -> Option<(Polynomial, Condition)> {
        let mut signs = Vec::new();
        let extreme = self.at_limits_but(kept, value, |coefficient| {
            let rises = coefficient.eventual_sign() != Some(-1);
            signs.push(Condition::non_negative(if rises { coefficient.clone() } else { -coefficient.clone() }));
            rises == greatest
        });
        Some((extreme?, Condition::all(signs)))
    }

    /// When an index `first` in one iteration differs from `second` in every other, even if both are computed modulo 2^64.
    pub fn distinct(&self, first: &Polynomial, second: &Polynomial) -> Condition {
        let difference = first.clone() - second.in_other_iteration();
        if is_step(&difference) {
            return Condition::TRUE;
        }
        let proof = Condition::all([self.never_zero(&difference), self.never_wraps(&difference)]);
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
        let is_value =
            |guard: &Guard| matches!(guard, Guard::NonZero(known) if known == value || -known.clone() == *value);
        if self.guards.iter().any(is_value) {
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
