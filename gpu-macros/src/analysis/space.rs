//! The iterations of a loop nest, and the extremes of the indices that they compute.

use super::condition::Condition;
use super::polynomial::{Polynomial, Symbol};

/// The least and greatest value of a loop's variable, where they are known. They may depend on earlier counters.
#[derive(Clone, Debug, Default)]
pub struct Counter {
    pub least: Option<Polynomial>,
    pub greatest: Option<Polynomial>,
    /// It may pass over some values between those.
    pub has_gaps: bool,
    /// Something that has this counter in it, and when that is even.
    pub even: Option<(Polynomial, Condition)>,
}

impl Counter {
    pub fn new(least: Option<Polynomial>, greatest: Option<Polynomial>) -> Counter {
        Counter { least, greatest, ..Counter::default() }
    }
}

/// The first counter is that of the loop under analysis. The others belong to loops and sub-slices inside it.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub counters: Vec<Counter>,
    /// What the tests around the two accesses say, in the first iteration and in the other.
    pub guards: Vec<Guard>,
}

/// What is known where an access is made.
#[derive(Clone, Debug)]
pub enum Guard {
    NonNegative(Polynomial),
    NonZero(Polynomial),
    Zero(Polynomial),
}

pub const OWN: Symbol = Symbol::Counter { id: 0, other: false };
pub const OTHER: Symbol = Symbol::Counter { id: 0, other: true };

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

    pub fn count(&self, counter: Symbol) -> Option<Polynomial> {
        Some(self.limit(counter, true)? - self.limit(counter, false)? + 1)
    }

    pub fn at_limits(&self, value: &Polynomial, use_greatest: impl FnMut(&Polynomial) -> bool) -> Option<Polynomial> {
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
}
