//! Polynomials with integer coefficients, in which indices are expressed.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    /// A value that is fixed while the loop runs.
    Atom(usize),
    /// A loop's variable, in the first of two iterations or in the `other`.
    Counter { id: usize, other: bool },
}

/// A product of symbols, sorted.
pub type Monomial = Vec<Symbol>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

impl From<i128> for Polynomial {
    fn from(constant: i128) -> Polynomial {
        [(Vec::new(), constant)].into_iter().collect()
    }
}

impl From<Symbol> for Polynomial {
    fn from(symbol: Symbol) -> Polynomial {
        [(vec![symbol], 1)].into_iter().collect()
    }
}

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, i128)>>(terms: I) -> Polynomial {
        let mut sum = BTreeMap::new();
        for (mut monomial, factor) in terms {
            monomial.sort_unstable();
            let total: &mut i128 = sum.entry(monomial).or_default();
            *total = total.saturating_add(factor);
        }
        sum.retain(|_, factor| *factor != 0);
        Polynomial(sum)
    }
}

impl Symbol {
    fn is_counter(&self) -> bool {
        matches!(self, Symbol::Counter { .. })
    }
}

impl Polynomial {
    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &factor)| (monomial, factor))
    }

    fn filtered(&self, keep: impl Fn(&Monomial, i128) -> bool) -> Polynomial {
        self.terms()
            .filter(|&(monomial, factor)| keep(monomial, factor))
            .map(|(monomial, factor)| (monomial.clone(), factor))
            .collect()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn constant_term(&self) -> i128 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.symbols().next().is_none().then(|| self.constant_term())
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.keys().flatten().copied()
    }

    /// In order, so that each loop comes before those inside it.
    pub fn counters(&self) -> Vec<Symbol> {
        let counters: std::collections::BTreeSet<_> = self.symbols().filter(Symbol::is_counter).collect();
        counters.into_iter().collect()
    }

    /// Its terms that are the same in every iteration.
    pub fn fixed_part(&self) -> Polynomial {
        self.filtered(|monomial, _| !monomial.iter().any(Symbol::is_counter))
    }

    pub fn is_fixed(&self) -> bool {
        !self.symbols().any(|symbol| symbol.is_counter())
    }

    /// What multiplies a counter. No term has two.
    pub fn coefficient(&self, counter: Symbol) -> Polynomial {
        self.divide(&counter.into()).0
    }

    /// Two polynomials with positive factors, of which it is the difference.
    pub fn sides(&self) -> (Polynomial, Polynomial) {
        (self.filtered(|_, factor| factor > 0), -self.filtered(|_, factor| factor < 0))
    }

    /// The sign that it has once its symbols are all large, unless that depends on which is larger.
    pub fn eventual_sign(&self) -> Option<i128> {
        let degree = self.0.keys().map(Vec::len).max()?;
        let mut signs =
            self.terms().filter(|(monomial, _)| monomial.len() == degree).map(|(_, factor)| factor.signum());
        let first = signs.next()?;
        signs.all(|sign| sign == first).then_some(first)
    }

    /// The same index in another iteration.
    pub fn in_other_iteration(&self) -> Polynomial {
        let other = |symbol: &Symbol| {
            if let Symbol::Counter { id, .. } = *symbol { Symbol::Counter { id, other: true } } else { *symbol }
        };
        self.terms().map(|(monomial, factor)| (monomial.iter().map(other).collect(), factor)).collect()
    }

    /// A quotient, and a remainder with no term that the divisor's leading term goes into.
    pub fn divide(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let (mut quotient, mut remainder) = (Polynomial::default(), self.clone());
        let Some((lead, lead_factor)) = divisor.terms().max_by_key(|(monomial, _)| (monomial.len(), *monomial)) else {
            return (quotient, remainder);
        };
        let without_lead = |monomial: &Monomial| {
            lead.iter().try_fold(monomial.clone(), |mut rest, symbol| {
                rest.remove(rest.iter().position(|own| own == symbol)?);
                Some(rest)
            })
        };
        loop {
            let parts = remainder
                .terms()
                .filter_map(|(monomial, factor)| Some((without_lead(monomial)?, factor / lead_factor)));
            let step: Polynomial = parts.collect();
            if step.is_zero() {
                return (quotient, remainder);
            }
            (remainder, quotient) = (remainder - &step * divisor, quotient + step);
        }
    }
}

impl<T: Into<Polynomial>> Add<T> for Polynomial {
    type Output = Polynomial;

    fn add(self, other: T) -> Polynomial {
        self.0.into_iter().chain(other.into().0).collect()
    }
}

impl Neg for Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.0.into_iter().map(|(monomial, factor)| (monomial, factor.saturating_neg())).collect()
    }
}

impl<T: Into<Polynomial>> Sub<T> for Polynomial {
    type Output = Polynomial;

    fn sub(self, other: T) -> Polynomial {
        self + -other.into()
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        let products = self.terms().flat_map(|(left, a)| {
            other.terms().map(move |(right, b)| ([&left[..], right].concat(), a.saturating_mul(b)))
        });
        products.collect()
    }
}
