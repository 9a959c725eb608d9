//! Bounds the values that have no form of their own: counters, minima and lengths.

use crate::analysis::condition::Condition;
use crate::analysis::polynomial::Polynomial;
use crate::analysis::space::{Bound, Counter};
use crate::ir::{Expr, Helper, Kind, Operation};

use super::{Atom, Forms, Purpose};

type Limits<F> = fn(&mut F, &Expr) -> Vec<Polynomial>;

impl Forms<'_> {
    /// A new counter, for something that takes values from `start` to `end`.
    pub(super) fn between(&mut self, start: &Expr, end: Option<&Expr>, inclusive: bool) -> Polynomial {
        let mut least = self.lower_limits(start).into_iter();
        let ends = end.map_or_default(|end| self.upper_limits(end));
        let mut greatest = ends.into_iter().map(|end| end - i128::from(!inclusive));
        let value = self.counter(least.next(), greatest.next());
        let margins = least.map(|least| value.clone() - least).chain(greatest.map(|greatest| greatest - value.clone()));
        margins.for_each(|margin| self.note_margin((margin, Condition::TRUE)));
        value
    }

    /// An inner loop's item is somewhere in its range, whatever its adaptors.
    pub(super) fn inner_item(
        &mut self,
        start: &Expr,
        offset: &Expr,
        end: Option<&Expr>,
        inclusive: bool,
    ) -> Polynomial {
        let step = matches!(offset.kind, Kind::Binary(Operation { symbol: "*", .. })).then(|| &offset.operands[1]);
        let is_even = |step: &&Expr| matches!(&step.kind, Kind::Literal(digits, _) if digits.ends_with(['0', '2', '4', '6', '8']));
        let first = step.filter(is_even).and_then(|_| self.of(start));
        let last = end.zip(step).and_then(|(end, step)| self.last_step([start, end, step], inclusive));
        let item = self.between(start, end, inclusive);
        self.note_gaps(first.map(|first| (item.clone() - first, Condition::TRUE)));
        if let Some((last, holds)) = last {
            self.note_margin((last - item.clone(), holds));
        }
        item
    }

    /// The last item of a range that is taken in steps, if they go into it exactly.
    fn last_step(&mut self, [start, end, step]: [&Expr; 3], inclusive: bool) -> Option<Bound> {
        let before = self.conditions.len();
        let forms = [start, end, step].map(|value| self.exact(value, true, true));
        let are_exact = self.conditions.split_off(before);
        let [Some(start), Some(end), Some(step)] = forms else { return None };
        let end = end + i128::from(inclusive);
        let span = Some(end.clone() - start).filter(|span| span.is_fixed() && step.is_fixed())?;
        Some((end - step.clone(), Condition::all(are_exact.into_iter().chain([Condition::multiple(span, step)]))))
    }

    /// Gives the newest counter a further limit. A hoisted bounds check has no use for one, and must stay short.
    fn note_margin(&mut self, margin: Bound) {
        if self.purpose == Purpose::Races {
            self.newest_counter().margins.push(margin);
        }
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

    /// Forms that `value` is not below, the most useful first.
    pub(super) fn lower_limits(&mut self, value: &Expr) -> Vec<Polynomial> {
        self.exact(value, false, true)
            .map_or_else(|| self.through(value, "max", Forms::lower_limits), |form| vec![form])
    }

    fn upper_limits(&mut self, value: &Expr) -> Vec<Polynomial> {
        self.exact(value, true, false)
            .map_or_else(|| self.through(value, "min", Forms::upper_limits), |form| vec![form])
    }

    /// A form that `value` does not exceed.
    pub fn upper_limit(&mut self, value: &Expr) -> Option<Polynomial> {
        self.upper_limits(value).into_iter().next()
    }

    /// Limits on a value that has no form: each operand of a `min` or `max` is one.
    fn through(&mut self, value: &Expr, method: &str, limits: Limits<Self>) -> Vec<Polynomial> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Var(variable), _) => self.definition(*variable).map_or_default(|value| limits(self, value)),
            (Kind::Binary(operation), [left, right]) if operation.hole.is_none() && operation.symbol == "+" => {
                let (left, right) = (limits(self, left), limits(self, right));
                left.iter().flat_map(|left| right.iter().map(|right| left.clone() + right.clone())).collect()
            }
            (Kind::Helper(Helper::SaturatingSub | Helper::CountSteps), [whole, ..]) if method == "min" => {
                limits(self, whole)
            }
            (Kind::Call(call), [receiver, _])
                if call.is_pure
                    && call.name == method
                    && let Some(node) = receiver.node =>
            {
                self.assumed_numbers.push(node);
                self.limits_of_each(&value.operands, limits)
            }
            (Kind::Helper(Helper::Min), operands) if method == "min" => self.limits_of_each(operands, limits),
            _ => Vec::new(),
        }
    }

    /// A limit that moves with the loop keeps iterations apart, and one that does not keeps them in bounds.
    fn limits_of_each(&mut self, operands: &[Expr], limits: Limits<Self>) -> Vec<Polynomial> {
        let mut all: Vec<_> = operands.iter().flat_map(|operand| limits(self, operand)).collect();
        all.sort_by_key(|limit| limit.is_fixed() != (self.purpose == Purpose::Bounds));
        all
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
