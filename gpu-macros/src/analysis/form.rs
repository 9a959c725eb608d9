//! Reduces the integer expressions in a loop to affine forms: sums of loop variables times values that are fixed.
//!
//! A form is an exact integer. What the program computes is that modulo the size of its type, so each place where the
//! two must be equal adds a condition.

use std::collections::{HashMap, HashSet};

use super::condition::Condition;
use super::polynomial::{Polynomial, Symbol};
use super::space::{Counter, Guard, OWN, Space};
use crate::ir::effects::{How, Write, field_path, paths_overlap, writes};
use crate::ir::{Custom, Expr, For, Function, Helper, Kind, Operation, Stmt, StmtKind, VarId, Variable, statements};
use crate::syntax::NodeId;

/// Larger constants are treated as unknowns, so that no product of factors overflows here.
const LARGEST_FACTOR: i128 = 1 << 40;

/// A value that is fixed while the loop runs, and that can be computed before it.
#[derive(Clone, Debug)]
pub enum Atom {
    Value(Expr),
    /// The number of iterations.
    Count,
}

impl Atom {
    pub fn value<'e>(&'e self, count: &'e Expr) -> &'e Expr {
        if let Atom::Value(value) = self { value } else { count }
    }
}

/// What the forms are for, which decides what an atom may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The CPU tests these conditions too, so atoms must be in the user's own terms.
    Races,
    /// A failed condition is no error, so computing it must not panic.
    Bounds,
}

/// What is known of a whole function.
pub struct Facts<'a> {
    pub variables: &'a [Variable],
    pub customs: &'a [Custom],
    /// Of variables that never change.
    pub definitions: HashMap<VarId, &'a Expr>,
    loops: HashMap<VarId, &'a For>,
}

impl<'a> Facts<'a> {
    pub fn new(Function { variables, customs, body, .. }: &'a Function) -> Facts<'a> {
        let mut facts = Facts { variables, customs, definitions: HashMap::new(), loops: HashMap::new() };
        for statement in statements(body) {
            if let StmtKind::Let(variable, Some(value)) = &statement.kind
                && !variables[*variable].mutable
            {
                facts.definitions.insert(*variable, value);
            } else if let StmtKind::For(counted) = &statement.kind {
                facts.loops.insert(counted.counter, counted);
            }
        }
        facts
    }
}

pub struct Forms<'a> {
    facts: &'a Facts<'a>,
    counted: &'a For,
    purpose: Purpose,
    inside: HashSet<VarId>,
    writes: Vec<Write<'a>>,
    pub space: Space,
    pub atoms: Vec<Atom>,
    /// The form of each variable that has been asked for, and the conditions that it brings.
    known: HashMap<VarId, Option<(Polynomial, Vec<Condition>)>>,
    /// Under which the forms made since the last `take_conditions` are true.
    conditions: Vec<Condition>,
    /// Receivers of methods that were taken for those of integers.
    pub assumed_integers: Vec<NodeId>,
}

impl<'a> Forms<'a> {
    pub fn new(facts: &'a Facts<'a>, counted: &'a For, purpose: Purpose) -> Forms<'a> {
        let inside =
            statements(&counted.body).into_iter().filter_map(Stmt::declared).chain([counted.counter]).collect();
        // The borrow checker lets a parallel loop change nothing outside it, except by index or in plain sight.
        let is_possible = |write: &Write| match write.how {
            How::Passed | How::Received(_) if counted.parallel.is_some() => {
                write.how != How::Passed && field_path(write.place).1
            }
            _ => true,
        };
        let writes = writes(&counted.body).into_iter().filter(is_possible).collect();
        let (space, atoms, known, conditions, assumed_integers) = Default::default();
        let mut forms =
            Forms { facts, counted, purpose, inside, writes, space, atoms, known, conditions, assumed_integers };
        forms.space.add(Counter::default());
        let least = forms.lower_limit(&counted.start);
        let greatest = forms.exact(&counted.end, true, false).map(|end| end - i128::from(!counted.inclusive));
        let greatest = greatest.or_else(|| Some(least.clone()? + forms.count() - 1));
        forms.space.counters[0] = Counter { least, greatest, even: None };
        let conditions = std::mem::take(&mut forms.conditions);
        forms.known.insert(counted.counter, Some((OWN.into(), conditions)));
        forms
    }

    pub fn is_inside(&self, variable: VarId) -> bool {
        self.inside.contains(&variable)
    }

    pub fn take_conditions(&mut self) -> Condition {
        Condition::all(std::mem::take(&mut self.conditions))
    }

    /// Under which the loop's own limits are what their forms say.
    pub fn own_conditions(&self) -> Condition {
        Condition::all(self.known[&self.counted.counter].iter().flat_map(|(_, conditions)| conditions.clone()))
    }

    pub fn count(&mut self) -> Polynomial {
        self.atom(Atom::Count)
    }

    fn atom(&mut self, atom: Atom) -> Polynomial {
        let position = self.atoms.iter().position(|known| match (known, &atom) {
            (Atom::Value(known), Atom::Value(value)) => {
                known.length_of().zip(value.length_of()).map_or(known.same_as(value), |(a, b)| a.same_as(b))
            }
            (known, atom) => matches!((known, atom), (Atom::Count, Atom::Count)),
        });
        Symbol::Atom(position.unwrap_or_else(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        }))
        .into()
    }

    /// Whether it has one value in every iteration.
    pub fn is_invariant(&self, value: &Expr) -> bool {
        if let Some(slice) = value.length_of() {
            return self.is_unwritten(slice, true);
        }
        match value.root() {
            Some(_) => self.is_unwritten(value, false),
            None => value.effectful_call().is_none() && value.operands.iter().all(|operand| self.is_invariant(operand)),
        }
    }

    /// Whether it is computed from a loop's variable, other than by way of what an index selects.
    pub fn depends_on_position(&self, value: &Expr) -> bool {
        match value.kind {
            Kind::Var(variable) if self.facts.loops.contains_key(&variable) => self.is_inside(variable),
            Kind::Var(variable) => {
                self.definition(variable).is_some_and(|definition| self.depends_on_position(definition))
            }
            _ => !value.is_projection() && value.operands.iter().any(|operand| self.depends_on_position(operand)),
        }
    }

    /// Whether it is the same place in every iteration.
    pub fn is_fixed_place(&self, place: &Expr) -> bool {
        match &place.operands[..] {
            [base, indices @ ..] if place.is_projection() => {
                self.is_fixed_place(base) && indices.iter().all(|index| self.is_invariant(index))
            }
            _ => place.as_var().is_some_and(|variable| !self.is_inside(variable)),
        }
    }

    fn is_unwritten(&self, place: &Expr, length_only: bool) -> bool {
        let Some(root) = place.root() else { return self.is_invariant(place) };
        let (variables, (fields, indexed)) = (self.facts.variables, field_path(place));
        let changes = |write: &Write| {
            let (written, in_elements) = field_path(write.place);
            let only_elements = length_only && !indexed && written == fields && in_elements;
            let only_by_name = !place.is_projection() && !length_only;
            let reaches = write.may_change_root(variables) || write.may_go_through(variables) && !only_by_name;
            write.root == root && paths_overlap(&written, &fields) && reaches && !only_elements
        };
        self.is_fixed_place(place) && !self.writes.iter().any(changes)
    }

    fn can_be_atom(&self, value: &Expr) -> bool {
        let is_allowed = |part: &Expr| match (self.purpose, &part.kind) {
            (Purpose::Races, Kind::Var(variable)) => {
                self.facts.variables[*variable].ident.is_some() && !self.facts.variables[*variable].is_shadowed
            }
            (Purpose::Races, _) => true,
            (_, Kind::Call(call)) => matches!(&*call.name, "len" | "min" | "max"),
            (_, Kind::Index(_) | Kind::Element | Kind::Range { .. } | Kind::Unary(_) | Kind::Binary(_)) => false,
            (_, kind) => !matches!(kind, Kind::Helper(helper) if *helper != Helper::Len),
        };
        let is_spelled = value.node.or(value.length_of().and_then(|slice| slice.node)).is_some();
        (is_spelled || self.purpose == Purpose::Bounds)
            && self.is_invariant(value)
            && value.parts().into_iter().all(is_allowed)
    }

    /// A form that equals `value` modulo the size of its type.
    pub fn of(&mut self, value: &Expr) -> Option<Polynomial> {
        let before = self.conditions.len();
        let form = self.expanded(value).filter(|form| form.terms().all(|(_, factor)| factor.abs() < LARGEST_FACTOR));
        if form.is_some() {
            return form;
        }
        self.conditions.truncate(before);
        self.can_be_atom(value).then(|| self.atom(Atom::Value(value.clone())))
    }

    fn expanded(&mut self, value: &Expr) -> Option<Polynomial> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Literal(digits, _), _) => digits.parse::<i128>().ok().map(Polynomial::from),
            (Kind::Count(count), _) => Some(i128::from(*count).into()),
            (Kind::Var(variable), _) => self.of_variable(*variable),
            (Kind::Unary(operation), [operand]) if operation.symbol == "-" => Some(-self.of(operand)?),
            (Kind::Binary(Operation { symbol: how @ ("%" | "&"), .. }), [left, right]) if !self.can_be_atom(value) => {
                self.remainder(left, how, right)
            }
            (Kind::Call(call), [left, right])
                if call.is_pure && call.name == "rem_euclid" && !self.can_be_atom(value) =>
            {
                self.assumed_integers.push(left.node?);
                self.remainder(left, &call.name, right)
            }
            (Kind::Call(call), [operand])
                if call.is_pure && matches!(&*call.name, "from" | "into") && self.depends_on_position(operand) =>
            {
                self.widened(operand)
            }
            (Kind::Binary(operation), [left, right]) => match (operation.symbol, self.of(left)?, self.of(right)?) {
                ("+", left, right) => Some(left + right),
                ("-", left, right) => Some(left - right),
                ("*", left, right) if left.is_fixed() || right.is_fixed() => Some(&left * &right),
                // Every type has at least this many bits.
                ("<<", left, right) => {
                    Some(&left * &(1 << right.as_constant().filter(|by| (0..8).contains(by))?).into())
                }
                _ => None,
            },
            (Kind::Cast { written, .. }, [operand])
                if !matches!(&**written, "f32" | "f64") && !self.can_be_atom(value) =>
            {
                self.widened(operand)
            }
            (Kind::Helper(Helper::Nth { .. }), [start, offset, ..]) => Some(self.of(start)? + self.of(offset)?),
            // A loop that runs has a range that is not empty.
            (Kind::Helper(helper @ (Helper::Span | Helper::SpanInclusive)), [start, end]) => Some(
                self.exact(end, true, true)? - self.exact(start, true, true)?
                    + i128::from(*helper == Helper::SpanInclusive),
            ),
            _ if matches!(&value.kind, Kind::Call(call) if call.name != "len") => None,
            _ => self.length(value.length_of()?),
        }
    }

    /// A new counter for a remainder, or for the bits under a mask. It is the same as its dividend modulo 2, if that is kept.
    fn remainder(&mut self, dividend: &Expr, how: &str, divisor: &Expr) -> Option<Polynomial> {
        let is_mask = how == "&";
        let greatest = Some(self.exact(divisor, true, true)?).filter(Polynomial::is_fixed)? - i128::from(!is_mask);
        let form = self.of(dividend);
        self.conditions.push(Condition::non_negative(greatest.clone() + i128::from(!is_mask)));
        if how == "%" {
            let is_natural = form.as_ref().and_then(|form| {
                Some(Condition::all([
                    self.space.test_extreme(form, false, Condition::non_negative),
                    self.fits(dividend, form, false, true)?,
                ]))
            });
            self.conditions.push(Condition::any([Condition::IsUnsigned(dividend.node?)].into_iter().chain(is_natural)));
        }
        let keeps_parity = greatest.as_constant().is_some_and(|greatest| greatest % 2 == 1);
        let remainder = self.space.add(Counter { least: Some(0.into()), greatest: Some(greatest), even: None });
        self.know_even(form.filter(|_| keeps_parity).map(|form| remainder.clone() - form));
        Some(remainder)
    }

    /// Notes something that is even, and that has the newest counter in it.
    fn know_even(&mut self, even: Option<Polynomial>) {
        self.space.counters.last_mut().expect("there is always a counter").even = even;
    }

    /// What a test says of the loop's variables, where it has this outcome.
    pub fn guards(&mut self, test: &Expr, holds: bool, found: &mut Vec<Guard>) {
        match (&test.kind, &test.operands[..]) {
            (Kind::Not | Kind::Unary(_), [inner]) => self.guards(inner, !holds, found),
            (Kind::Var(variable), _) if let Some(definition) = self.definition(*variable) => {
                self.guards(definition, holds, found)
            }
            (Kind::Test(symbol), both) if *symbol == if holds { "&&" } else { "||" } => {
                both.iter().for_each(|part| self.guards(part, holds, found))
            }
            (Kind::Call(call), [number, divisor]) if call.is_pure && call.name == "is_multiple_of" && holds => {
                found.extend(self.remainder(number, &call.name, divisor).map(Guard::Zero));
            }
            (Kind::Binary(Operation { symbol, .. }), [left, right]) if self.depends_on_position(test) => {
                let before = self.conditions.len();
                let margin =
                    self.exact(left, true, true).zip(self.exact(right, true, true)).map(|(left, right)| left - right);
                let guard = margin.filter(|margin| !margin.is_fixed()).and_then(|margin| match (*symbol, holds) {
                    (">=", true) | ("<", false) => Some(Guard::NonNegative(margin)),
                    (">", true) | ("<=", false) => Some(Guard::NonNegative(margin - 1)),
                    ("<=", true) | (">", false) => Some(Guard::NonNegative(-margin)),
                    ("<", true) | (">=", false) => Some(Guard::NonNegative(-margin - 1)),
                    ("==", true) | ("!=", false) => Some(Guard::Zero(margin)),
                    ("!=", true) | ("==", false) => Some(Guard::NonZero(margin)),
                    _ => None,
                });
                // A test whose operands may have wrapped says nothing.
                match guard.filter(|_| !self.conditions[before..].contains(&Condition::FALSE)) {
                    Some(guard) => found.push(guard),
                    None => self.conditions.truncate(before),
                }
            }
            _ => {}
        }
    }

    /// The operand of a cast, which must not have wrapped unless it wraps as an index does.
    fn widened(&mut self, operand: &Expr) -> Option<Polynomial> {
        let form = self.of(operand)?;
        let fits = self.fits(operand, &form, true, true)?;
        self.conditions.push(if fits == Condition::TRUE {
            fits
        } else {
            Condition::any([Condition::Is64Bit(operand.node?), fits])
        });
        Some(form)
    }

    /// A form that `value` is not above, if `low`, and not below, if `high`: it has not wrapped at that end of its type.
    fn exact(&mut self, value: &Expr, low: bool, high: bool) -> Option<Polynomial> {
        let form = self.of(value)?;
        let fits = self.fits(value, &form, low, high)?;
        self.conditions.push(fits);
        Some(form)
    }

    fn fits(&self, value: &Expr, form: &Polynomial, low: bool, high: bool) -> Option<Condition> {
        if !self.may_wrap(value) {
            return Some(Condition::TRUE);
        }
        let node = value.node?;
        let low = low.then(|| self.space.test_extreme(form, false, |least| Condition::not_below(least, node)));
        let high = high.then(|| self.space.test_extreme(form, true, |greatest| Condition::not_above(greatest, node)));
        Some(Condition::all(low.into_iter().chain(high)))
    }

    /// Whether its form was made by arithmetic of the user's.
    fn may_wrap(&self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Var(variable) => self.definition(*variable).is_some_and(|definition| self.may_wrap(definition)),
            Kind::Binary(operation) | Kind::Unary(operation) => {
                operation.hole.is_some() && matches!(operation.symbol, "+" | "-" | "*" | "<<")
            }
            Kind::Cast { .. } => !self.can_be_atom(value),
            Kind::Helper(Helper::Nth { .. }) => self.may_wrap(&value.operands[0]),
            _ => false,
        }
    }

    /// The value of a variable that cannot be an atom itself.
    fn definition(&self, variable: VarId) -> Option<&'a Expr> {
        let is_hidden = self.is_inside(variable)
            || self.purpose == Purpose::Races && self.facts.variables[variable].ident.is_none();
        self.facts.definitions.get(&variable).copied().filter(|_| is_hidden)
    }

    fn of_variable(&mut self, variable: VarId) -> Option<Polynomial> {
        if !self.known.contains_key(&variable) {
            let outer = std::mem::take(&mut self.conditions);
            let form = self.first_form(variable);
            let conditions = std::mem::replace(&mut self.conditions, outer);
            self.known.insert(variable, form.map(|form| (form, conditions)));
        }
        let (form, conditions) = self.known[&variable].clone()?;
        self.conditions.extend(conditions);
        Some(form)
    }

    fn first_form(&mut self, variable: VarId) -> Option<Polynomial> {
        if let Some(&inner) = self.facts.loops.get(&variable).filter(|_| self.is_inside(variable)) {
            return Some(self.between(&inner.start, Some(&inner.end), inner.inclusive));
        }
        let definition = self.definition(variable)?;
        match (&definition.kind, &definition.operands[..]) {
            // An inner loop's item is somewhere in its range, whatever its adaptors.
            (Kind::Helper(Helper::Nth { inclusive }), [start, offset, end @ ..])
                if !offset.variables().any(|used| used == self.counted.counter) =>
            {
                let is_even = |step: &Expr| matches!(&step.kind, Kind::Literal(digits, _) if digits.ends_with(['0', '2', '4', '6', '8']));
                let takes_even_steps =
                    matches!(offset.kind, Kind::Binary(Operation { symbol: "*", .. })) && is_even(&offset.operands[1]);
                let (first, item) =
                    (takes_even_steps.then(|| self.of(start)).flatten(), self.between(start, end.first(), *inclusive));
                self.know_even(first.map(|first| item.clone() - first));
                Some(item)
            }
            _ if self.counted.end.as_var() == Some(variable) && matches!(self.counted.start.kind, Kind::Count(0)) => {
                self.of(definition).or_else(|| Some(self.count()))
            }
            _ => self.of(definition),
        }
    }

    /// A new counter, for something that takes values from `start` to `end`.
    fn between(&mut self, start: &Expr, end: Option<&Expr>, inclusive: bool) -> Polynomial {
        let least = self.lower_limit(start);
        let greatest = end.and_then(|end| self.upper_limit(end)).map(|end| end - i128::from(!inclusive));
        self.counter(least, greatest)
    }

    pub fn counter(&mut self, least: Option<Polynomial>, greatest: Option<Polynomial>) -> Polynomial {
        match (least, greatest) {
            // A window that slides is its start plus an offset, which shows its stride.
            (Some(least), Some(greatest)) if (greatest.clone() - least.clone()).is_fixed() && !least.is_fixed() => {
                least.clone()
                    + self.space.add(Counter { least: Some(0.into()), greatest: Some(greatest - least), even: None })
            }
            (least, greatest) => self.space.add(Counter { least, greatest, even: None }),
        }
    }

    fn lower_limit(&mut self, value: &Expr) -> Option<Polynomial> {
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
                self.assumed_integers.push(receiver.node?);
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
