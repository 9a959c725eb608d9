//! The iterations of a loop nest, and the extremes of the indices that they compute.

use super::condition::Condition;
use super::polynomial::{Polynomial, Symbol};

/// Bounds on one value that are tried, at most. Each counter with several limits multiplies their number.
const MOST_BOUNDS: usize = 32;

/// A value that bounds something, if the condition holds.
pub type Bound = (Polynomial, Condition);

/// The least and greatest value of a loop's variable, where they are known. They may depend on earlier counters.
#[derive(Clone, Debug, Default)]
pub struct Counter {
    pub least: Option<Polynomial>,
    pub greatest: Option<Polynomial>,
    /// Further limits, such as the second operand of a `min`, as values that are never negative.
    pub margins: Vec<Bound>,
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

    /// The two cases that there are: the other iteration comes later, or it comes earlier.
    pub fn in_either_order(&self) -> [Space; 2] {
        [true, false].map(|is_later| {
            let ahead = |value: Polynomial| if is_later { value - OWN } else { -value + OWN };
            let beyond = [Some(OTHER.into()), self.written_limit(OWN, is_later)].into_iter().flatten();
            let mut space = self.clone();
            space.guards.extend(beyond.map(|value| Guard::NonNegative(ahead(value) - 1)));
            space
        })
    }

    /// The limit that is most likely to serve, if only one can be used.
    pub fn limit(&self, counter: Symbol, greatest: bool) -> Option<Polynomial> {
        let first = self.limits(counter, greatest).into_iter().next();
        first.filter(|(_, holds)| *holds == Condition::TRUE).map(|(limit, _)| limit)
    }

    fn limits(&self, counter: Symbol, greatest: bool) -> Vec<Bound> {
        let (known, as_its) = self.look_up(counter);
        let outwards = if greatest { 1 } else { -1 };
        let limit_in = |margin: Polynomial| {
            let is_limit = margin.counters().last() == Some(&counter)
                && margin.coefficient(counter).as_constant() == Some(-outwards);
            is_limit.then(|| &margin * &outwards.into() + counter)
        };
        let guarded = self.guards.iter().filter_map(|guard| match guard {
            Guard::NonNegative(margin) => limit_in(margin.clone()),
            _ => None,
        });
        let written = self
            .written_limit(counter, greatest)
            .map(|limit| if self.is_guarded_from_zero(&(limit.clone() - counter)) { limit - outwards } else { limit });
        let further =
            known.margins.iter().filter_map(|(margin, holds)| Some((limit_in(as_its(margin))?, holds.clone())));
        guarded.chain(written).map(|limit| (limit, Condition::TRUE)).chain(further).collect()
    }

    fn written_limit(&self, counter: Symbol, greatest: bool) -> Option<Polynomial> {
        let (known, as_its) = self.look_up(counter);
        if greatest { &known.greatest } else { &known.least }.as_ref().map(as_its)
    }

    /// What is known of a counter, and what takes that to the counter's iteration.
    fn look_up(&self, counter: Symbol) -> (&Counter, fn(&Polynomial) -> Polynomial) {
        let Symbol::Counter { id, other } = counter else { unreachable!("only counters have limits") };
        (&self.counters[id], if other { Polynomial::in_other_iteration } else { Polynomial::clone })
    }

    pub fn is_guarded_from_zero(&self, value: &Polynomial) -> bool {
        let is_value = |known: &Polynomial| known == value || -known.clone() == *value;
        self.guards.iter().any(|guard| matches!(guard, Guard::NonZero(known) if is_value(known)))
    }

    pub fn count(&self, counter: Symbol) -> Option<Polynomial> {
        Some(self.limit(counter, true)? - self.limit(counter, false)? + 1)
    }

    /// Replaces each counter, innermost first, by the limit that `use_greatest` picks from its coefficient.
    pub fn at_limits(&self, value: &Polynomial, use_greatest: impl Fn(&Polynomial) -> bool) -> Option<Polynomial> {
        let mut value = value.clone();
        while let Some(&counter) = value.counters().last() {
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

    /// That some bound on `value` over all iterations passes `test`: a bound from above if `greatest`, else from below.
    pub fn test_extreme(
        &self,
        value: &Polynomial,
        greatest: bool,
        test: impl Fn(Polynomial) -> Condition,
    ) -> Condition {
        let bounds = self.extremes(None, value, greatest).into_iter();
        Condition::best(bounds.map(|(extreme, holds)| Condition::all([holds, test(extreme)])).collect())
    }

    /// A bound on `value` within one iteration, in terms of the loop's own counter.
    pub fn extreme_in_iteration(&self, value: &Polynomial, greatest: bool) -> Option<Bound> {
        self.extremes(Some(OWN), value, greatest).into_iter().next()
    }

    /// Replaces each counter but `kept`, innermost first, by each of its limits.
    fn extremes(&self, kept: Option<Symbol>, value: &Polynomial, greatest: bool) -> Vec<Bound> {
        let mut bounds = vec![(value.clone(), Condition::TRUE)];
        let innermost = |bounds: &[Bound]| bounds.iter().flat_map(|(value, _)| value.counters()).max();
        while let Some(counter) = innermost(&bounds).filter(|&counter| Some(counter) != kept) {
            let replaced = bounds.into_iter().flat_map(|bound| self.without(counter, bound, greatest));
            bounds = replaced.take(MOST_BOUNDS).collect();
        }
        bounds
    }

    fn without(&self, counter: Symbol, (value, holds): Bound, greatest: bool) -> Vec<Bound> {
        let coefficient = value.coefficient(counter);
        if coefficient.is_zero() {
            return vec![(value, holds)];
        }
        let rises = coefficient.eventual_sign() != Some(-1);
        let has_sign = Condition::non_negative(if rises { coefficient.clone() } else { -coefficient.clone() });
        let at = |(limit, is_limit): Bound| {
            let holds = Condition::all([holds.clone(), has_sign.clone(), is_limit]);
            (value.clone() + &coefficient * &(limit - counter), holds)
        };
        self.limits(counter, rises == greatest).into_iter().map(at).collect()
    }
}
