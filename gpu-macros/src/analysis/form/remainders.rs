//! Bounds remainders, and finds those that need no division.

use crate::analysis::condition::Condition;
use crate::analysis::polynomial::{Polynomial, Symbol};
use crate::analysis::space::Counter;
use crate::ir::{Expr, Kind};
use crate::syntax::is_integer_type;

use super::{Atom, Forms, are_same};

/// A division costs more than this many subtractions.
const MOST_TURNS: u64 = 2;

/// The prelude's `on_ring` works in 32 bits, and needs room for a turn before the first.
const LARGEST_RING: i128 = (1 << 32) / (MOST_TURNS as i128 + 2);

impl Forms<'_> {
    /// A new counter for a remainder, or for the bits under a mask. It is the same as its dividend modulo 2, if that is kept.
    pub(super) fn remainder(&mut self, value: &Expr) -> Option<Polynomial> {
        let [dividend, divisor] = &value.operands[..] else { return None };
        let is = |symbol| matches!(&value.kind, Kind::Binary(operation) if operation.symbol == symbol);
        let is_mask = is("&");
        let greatest = Some(self.exact(divisor, true, true)?).filter(Polynomial::is_fixed)? - i128::from(!is_mask);
        let form = self.of(dividend);
        self.conditions.push(Condition::non_negative(greatest.clone() + i128::from(!is_mask)));
        if is("%") {
            let is_natural = form.as_ref().and_then(|form| {
                Some(Condition::all([
                    self.space.test_extreme(form, false, Condition::non_negative),
                    self.fits(dividend, form, false, true)?,
                ]))
            });
            // The dividend may be a reference.
            self.conditions.push(Condition::any([Condition::IsUnsigned(value.node?)].into_iter().chain(is_natural)));
        }
        let keeps_parity = Condition::multiple(greatest.clone() + 1, 2.into());
        let remainder = self.space.add(Counter::new(Some(0.into()), Some(greatest)));
        self.note_gaps(form.map(|form| (remainder.clone() - form, keeps_parity)));
        Some(remainder)
    }

    /// If `value` is a remainder such as `(i + 1) % n`, which finds a neighbour on a ring: how often its divisor may have to be
    /// taken from its dividend. With `rem_euclid`, it may instead have to be added once.
    pub fn turns(&mut self, value: &Expr) -> Option<u64> {
        let is_euclidean = match &value.kind {
            Kind::Binary(operation) if operation.symbol == "%" => false,
            Kind::Call(call) if call.is_pure && call.name == "rem_euclid" => true,
            _ => return None,
        };
        let [dividend, divisor] = &value.operands[..] else { return None };
        let divisor = self.exact(divisor, true, true).filter(|form| form.is_fixed() && form.as_constant().is_none())?;
        let dividend = self.exact(dividend, true, true).filter(|form| !form.is_fixed())?;
        let above_least = if is_euclidean { dividend.clone() + divisor.clone() } else { dividend.clone() };
        let below_greatest = |turns: u64| &divisor * &i128::from(turns + 1).into() - dividend.clone() - 1;
        let turns = (0..=MOST_TURNS).find(|&turns| self.seems_non_negative(&below_greatest(turns)))?;
        if !self.seems_non_negative(&above_least) {
            return None;
        }
        let margins = [above_least, below_greatest(turns), divisor.clone() - 1, -divisor.clone() + LARGEST_RING];
        self.conditions.extend(margins.map(|margin| self.space.test_extreme(&margin, false, Condition::non_negative)));
        Some(turns)
    }

    /// In every iteration, once the atoms are large, and if those that come from the same place are equal.
    fn seems_non_negative(&self, margin: &Polynomial) -> bool {
        let Some(shortfall) = self.space.estimate_greatest(&-margin.clone()) else { return false };
        let first_alike = |&symbol: &Symbol| {
            let Symbol::Atom(atom) = symbol else { return symbol };
            Symbol::Atom(
                (0..atom).find(|&earlier| self.seem_equal(&self.atoms[earlier], &self.atoms[atom])).unwrap_or(atom),
            )
        };
        let shortfall: Polynomial =
            shortfall.terms().map(|(monomial, factor)| (monomial.iter().map(first_alike).collect(), factor)).collect();
        shortfall.as_constant().map_or(shortfall.sides().0.as_constant().is_some(), |constant| constant <= 0)
    }

    fn seem_equal(&self, a: &Atom, b: &Atom) -> bool {
        let (Atom::Value(a), Atom::Value(b)) = (a, b) else { return false };
        are_same(self.source_of(a), self.source_of(b))
    }

    /// A value without its other names, and its casts to other integers.
    fn source_of<'e>(&'e self, value: &'e Expr) -> &'e Expr {
        let value = self.facts.defined(value);
        match &value.kind {
            Kind::Cast { written, .. } if is_integer_type(written) => self.source_of(&value.operands[0]),
            _ => value,
        }
    }
}
