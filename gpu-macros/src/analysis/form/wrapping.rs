//! Finds when a form is exactly what the program computes, and not only modulo the size of its type.

use crate::analysis::condition::Condition;
use crate::analysis::polynomial::Polynomial;
use crate::ir::{Expr, Helper, Kind};
use crate::syntax::is_integer_type;

use super::Forms;

impl Forms<'_> {
    /// The operand of a cast, which must not have wrapped unless it wraps as an index does.
    ///
    /// A float can become a part of an index only here, and its arithmetic is not that of forms.
    pub(super) fn widened(&mut self, operand: &Expr) -> Option<Polynomial> {
        let form = self.of(operand)?;
        if !self.is_plainly_integer(operand) {
            self.conditions.push(Condition::IsInteger(operand.node?));
        }
        let fits = self.fits(operand, &form, true, true)?;
        self.conditions.push(if fits == Condition::TRUE {
            fits
        } else {
            Condition::any([Condition::Is64Bit(operand.node?), fits])
        });
        Some(form)
    }

    /// Of a value that has a form. The operands of its arithmetic have one type, so any of them can show it.
    fn is_plainly_integer(&self, value: &Expr) -> bool {
        let value = self.facts.defined(value);
        match &value.kind {
            Kind::Var(variable) => self.facts.loops.contains_key(variable),
            Kind::Literal(digits, _) => digits.parse::<i128>().is_ok(),
            Kind::Cast { written, .. } => is_integer_type(written),
            Kind::Binary(operation) if matches!(operation.symbol, "&" | "<<") => true,
            Kind::Binary(_) | Kind::Unary(_) => value.operands.iter().any(|operand| self.is_plainly_integer(operand)),
            Kind::Call(call) if call.name == "rem_euclid" => {
                value.operands.iter().any(|operand| self.is_plainly_integer(operand))
            }
            Kind::Call(call) => call.is_length,
            kind => matches!(kind, Kind::Count(_) | Kind::Helper(Helper::Nth { .. })),
        }
    }

    /// A form that `value` is not above, if `low`, and not below, if `high`: it has not wrapped at that end of its type.
    pub(super) fn exact(&mut self, value: &Expr, low: bool, high: bool) -> Option<Polynomial> {
        let form = self.of(value)?;
        let fits = self.fits(value, &form, low, high)?;
        self.conditions.push(fits);
        Some(form)
    }

    pub(super) fn fits(&self, value: &Expr, form: &Polynomial, low: bool, high: bool) -> Option<Condition> {
        if !self.may_wrap(value) {
            return Some(Condition::TRUE);
        }
        let node = value.node?;
        let low = low.then(|| self.space.test_extreme(form, false, |least| Condition::not_below(least, node)));
        let high = high.then(|| self.space.test_extreme(form, true, |greatest| Condition::not_above(greatest, node)));
        Some(Condition::all(low.into_iter().chain(high)))
    }

    /// Whether its form was made by arithmetic that can overflow.
    fn may_wrap(&self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Var(variable) => self.definition(*variable).is_some_and(|definition| self.may_wrap(definition)),
            Kind::Binary(operation) | Kind::Unary(operation) => {
                operation.hole.is_some() && matches!(operation.symbol, "+" | "-" | "*" | "<<")
            }
            Kind::Cast { .. } => !self.can_be_atom(value),
            Kind::Call(call) if matches!(&*call.name, "from" | "into") => self.may_wrap(&value.operands[0]),
            // A range with no end goes past its type's greatest value.
            Kind::Helper(Helper::Nth { .. }) => value.operands.len() == 2 || self.may_wrap(&value.operands[0]),
            _ => false,
        }
    }
}
