//! Reduces the integer expressions in a loop to affine forms: sums of loop variables times values that are fixed.
//!
//! A form is an exact integer. What the program computes is that modulo the size of its type, so each place where the
//! two must be equal adds a condition.

mod guards;
mod invariance;
mod limits;
mod remainders;
mod wrapping;

use std::collections::{HashMap, HashSet};

use super::condition::Condition;
use super::facts::Facts;
use super::polynomial::{Polynomial, Symbol};
use super::space::{Counter, OWN, Space};
use crate::ir::effects::{How, Write, field_path, writes};
use crate::ir::{Expr, For, Helper, HoleId, Kind, Operation, Stmt, VarId, statements};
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

pub struct Forms<'a> {
    facts: &'a Facts<'a>,
    counted: &'a For,
    purpose: Purpose,
    inside: HashSet<VarId>,
    writes: Vec<Write<'a>>,
    pub space: Space,
    pub atoms: Vec<Atom>,
    /// Of each variable that has been asked for.
    known: HashMap<VarId, Option<Known>>,
    /// Under which the forms made since the last `take_conditions` are true.
    conditions: Vec<Condition>,
    /// Receivers of methods that were taken for those of numbers.
    pub assumed_numbers: Vec<NodeId>,
}

/// A form, and the conditions and operators that it rests on.
type Known = (Polynomial, Vec<Condition>, Vec<HoleId>);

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
        let (space, atoms, known, conditions, assumed_numbers) = Default::default();
        let mut forms =
            Forms { facts, counted, purpose, inside, writes, space, atoms, known, conditions, assumed_numbers };
        forms.space.add(Counter::default());
        let least = forms.lower_limits(&counted.start).into_iter().next();
        let greatest = forms.exact(&counted.end, true, false).map(|end| end - i128::from(!counted.inclusive));
        let greatest = greatest.or_else(|| Some(least.clone()? + forms.count() - 1));
        forms.space.counters[0] = Counter::new(least, greatest);
        let conditions = std::mem::take(&mut forms.conditions);
        forms.known.insert(counted.counter, Some((OWN.into(), conditions, Vec::new())));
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
        Condition::all(self.known[&self.counted.counter].iter().flat_map(|(_, conditions, _)| conditions.clone()))
    }

    pub fn count(&mut self) -> Polynomial {
        self.atom(Atom::Count)
    }

    fn atom(&mut self, atom: Atom) -> Polynomial {
        let position = self.atoms.iter().position(|known| match (known, &atom) {
            (Atom::Value(known), Atom::Value(value)) => are_same(known, value),
            (known, atom) => matches!((known, atom), (Atom::Count, Atom::Count)),
        });
        Symbol::Atom(position.unwrap_or_else(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        }))
        .into()
    }

    /// A form that equals `value` modulo the size of its type.
    pub fn of(&mut self, value: &Expr) -> Option<Polynomial> {
        let (conditions, operators) = (self.conditions.len(), self.facts.built_in.borrow().len());
        let form = self.expanded(value).filter(|form| form.terms().all(|(_, factor)| factor.abs() < LARGEST_FACTOR));
        if form.is_some() {
            if let Kind::Unary(operation) | Kind::Binary(operation) = &value.kind {
                self.facts.assume_built_in(operation.hole);
            }
            return form;
        }
        self.conditions.truncate(conditions);
        self.facts.built_in.borrow_mut().truncate(operators);
        self.can_be_atom(value).then(|| self.atom(Atom::Value(value.clone())))
    }

    fn expanded(&mut self, value: &Expr) -> Option<Polynomial> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Literal(digits, _), _) => digits.parse::<i128>().ok().map(Polynomial::from),
            (Kind::Count(count), _) => Some(i128::from(*count).into()),
            (Kind::Var(variable), _) => self.of_variable(*variable),
            (Kind::Unary(operation), [operand]) if operation.symbol == "-" => Some(-self.of(operand)?),
            (Kind::Binary(Operation { symbol: "%" | "&", .. }), _) if !self.can_be_atom(value) => self.remainder(value),
            (Kind::Call(call), [left, _]) if call.is_pure && call.name == "rem_euclid" && !self.can_be_atom(value) => {
                self.assumed_numbers.push(left.node?);
                self.remainder(value)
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

    /// Notes that the newest counter may pass over values, and perhaps something that is even and has it in it.
    fn note_gaps(&mut self, even: Option<(Polynomial, Condition)>) {
        let newest = self.newest_counter();
        (newest.has_gaps, newest.even) = (true, even);
    }

    fn newest_counter(&mut self) -> &mut Counter {
        self.space.counters.last_mut().expect("there is always a counter")
    }

    /// The value of a variable that cannot be an atom itself.
    fn definition(&self, variable: VarId) -> Option<&'a Expr> {
        let is_hidden = self.is_inside(variable)
            || self.purpose == Purpose::Races && self.facts.variables[variable].ident.is_none();
        self.facts.definitions.get(&variable).copied().filter(|_| is_hidden)
    }

    /// The parts of a value, and those of the loop's own variables that it is made from.
    pub fn parts_inside<'e>(&self, value: &'e Expr) -> Vec<&'e Expr>
    where
        'a: 'e,
    {
        let (mut parts, mut seen, mut next) = (value.parts(), HashSet::new(), 0);
        while let Some(part) = parts.get(next) {
            let definition =
                part.as_var().filter(|&variable| seen.insert(variable)).and_then(|variable| self.definition(variable));
            parts.extend(definition.into_iter().flat_map(Expr::parts));
            next += 1;
        }
        parts
    }

    fn of_variable(&mut self, variable: VarId) -> Option<Polynomial> {
        if !self.known.contains_key(&variable) {
            let outer = std::mem::take(&mut self.conditions);
            let operators = self.facts.built_in.borrow().len();
            let form = self.first_form(variable);
            let operators = self.facts.built_in.borrow_mut().split_off(operators);
            let conditions = std::mem::replace(&mut self.conditions, outer);
            self.known.insert(variable, form.map(|form| (form, conditions, operators)));
        }
        let (form, conditions, operators) = self.known[&variable].clone()?;
        self.conditions.extend(conditions);
        self.facts.built_in.borrow_mut().extend(operators);
        Some(form)
    }

    fn first_form(&mut self, variable: VarId) -> Option<Polynomial> {
        if let Some(&inner) = self.facts.loops.get(&variable).filter(|_| self.is_inside(variable)) {
            return Some(self.between(&inner.start, Some(&inner.end), inner.inclusive));
        }
        let definition = self.definition(variable)?;
        match (&definition.kind, &definition.operands[..]) {
            (Kind::Helper(Helper::Nth { inclusive }), [start, offset, end @ ..])
                if !offset.variables().any(|used| used == self.counted.counter) =>
            {
                Some(self.inner_item(start, offset, end.first(), *inclusive))
            }
            _ if self.counted.end.as_var() == Some(variable) && matches!(self.counted.start.kind, Kind::Count(0)) => {
                self.of(definition).or_else(|| Some(self.count()))
            }
            _ => self.of(definition),
        }
    }
}

/// A length has two spellings: the user's, and that which lowering makes up.
fn are_same(a: &Expr, b: &Expr) -> bool {
    a.length_of().zip(b.length_of()).map_or(a.same_as(b), |(a, b)| a.same_as(b))
}
