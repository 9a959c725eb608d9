//! Bounds the values that have no form of their own: counters, minima and lengths.

use crate::analysis::condition::Condition;
use crate::analysis::polynomial::Polynomial;
use crate::analysis::space::Counter;
use crate::ir::{Expr, Helper, Kind};

use super::{Atom, Forms, Purpose};

impl Forms<'_> {
    /// A new counter, for something that takes values from `start` to `end`.
    pub(super) fn between(&mut self, start: &Expr, end: Option<&Expr>, inclusive: bool) -> Polynomial {
        let least = self.lower_limit(start);
        let greatest = end.and_then(|end| self.upper_limit(end)).map(|end| end - i128::from(!inclusive));
        self.counter(least, greatest)
    }

    pub fn counter(&mut self, least: Option<Polynomial>, greatest: Option<Polynomial>) -> Polynomial {
        match (least, greatest) {
            // A window that slides is its start plus an offset, which shows its stride.
            (Some(least), Some(greatest)) if (greatest.clone() - least.clone()).is_fixed() && !least.is_fixed() => {
                least.clone() + self.space.add(Counter::new(Some(0.into()), Some(greatest - least)))
            }
            (least, greatest) => self.space.add(Counter::new(least, greatest)),
        }
    }

    pub(super) fn lower_limit(&mut self, value: &Expr) -> Option<Polynomial> {
        self.exact(value, false, true).or_else(|| self.through(value, "max", Forms::lower_limit))
    }

    /// A form that `value` does not exceed.
    pub fn upper_limit(&mut self, value: &Expr) -> Option<Polynomial> {
        self.exact(value, true, false).or_else(|| self.through(value, "min", Forms::upper_limit))
    }

    /// A limit on a value that has no form: either operand of a `min` or `max` is one.
    fn through(
        &mut self,
        value: &Expr,
        method: &str,
        limit: fn(&mut Self, &Expr) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Var(variable), _) => limit(self, self.definition(*variable)?),
            (Kind::Binary(operation), [left, right]) if operation.hole.is_none() && operation.symbol == "+" => {
                Some(limit(self, left)? + limit(self, right)?)
            }
            (Kind::Helper(Helper::SaturatingSub | Helper::CountSteps), [whole, ..]) if method == "min" => {
                limit(self, whole)
            }
            (Kind::Call(call), [receiver, _]) if call.is_pure && call.name == method => {
                self.assumed_numbers.push(receiver.node?);
                self.better_limit(&value.operands, limit)
            }
            (Kind::Helper(Helper::Min), operands) if method == "min" => self.better_limit(operands, limit),
            _ => None,
        }
    }

    /// A limit that moves with the loop keeps iterations apart, and one that does not keeps them in bounds.
    fn better_limit(
        &mut self,
        operands: &[Expr],
        limit: fn(&mut Self, &Expr) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        let wants_fixed = self.purpose == Purpose::Bounds;
        let limits: Vec<_> = operands.iter().filter_map(|operand| limit(self, operand)).collect();
        limits.into_iter().min_by_key(|limit| limit.is_fixed() != wants_fixed)
    }

    /// The length of a slice or array.
    pub fn length(&mut self, slice: &Expr) -> Option<Polynomial> {
        match (&slice.kind, &slice.operands[..]) {
            (Kind::Var(variable), _) if let Some(definition) = self.definition(*variable) => self.length(definition),
            (Kind::Ref { .. } | Kind::Range { start: false, end: false, .. }, [whole]) => self.length(whole),
            // Slicing has panicked if either end wrapped.
            (Kind::Range { start: true, end: true, .. }, [_, start, end]) => {
                self.short(end).zip(self.short(start)).map(|(end, start)| end - start)
            }
            (Kind::Range { start: false, end: true, .. }, [_, end]) => self.short(end),
            _ => {
                let length = Expr::helper(Helper::Len, [slice.clone()]);
                self.can_be_atom(&length).then(|| self.atom(Atom::Value(length)))
            }
        }
    }

    /// A length that a slice or array has at least. The rows of a table all have the length of their type.
    pub fn least_length(&mut self, slice: &Expr) -> Option<Polynomial> {
        let tables: Vec<_> = std::iter::successors(Some(slice), |row| {
            row.operands.first().filter(|_| matches!(row.kind, Kind::Index(_)))
        })
        .collect();
        let [rows @ .., table] = &tables[..] else { unreachable!("it starts with the slice") };
        if rows.is_empty() {
            return self.length(slice);
        }
        let any_row = rows.iter().fold((*table).clone(), |table, _| Expr::helper(Helper::Row, [table]));
        let is_known = self.can_be_atom(&Expr::helper(Helper::Len, [(*table).clone()]));
        is_known.then(|| self.atom(Atom::Value(Expr::helper(Helper::Len, [any_row]))))
    }

    /// The form of an end of a sub-slice. If it fits an `i64` it is exact, or else slicing panics.
    pub fn short(&mut self, end: &Expr) -> Option<Polynomial> {
        let form = self.of(end)?;
        let fits = [false, true].map(|greatest| self.space.test_extreme(&form, greatest, Condition::known));
        self.conditions.extend(fits);
        Some(form)
    }
}
