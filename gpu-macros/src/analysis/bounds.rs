//! Finds the bounds checks in a loop that one test before it can stand for.
//!
//! If that test fails, the loop runs with its checks. It is no panic, since the access may never be reached.

use std::collections::{HashMap, HashSet};

use super::condition::Condition;
use super::facts::Facts;
use super::form::{Atom, Forms, Purpose};
use crate::ir::{Expr, For, Kind, SiteId, Stmt, StmtKind};
use crate::syntax::NodeId;

pub struct Hoisted {
    /// The indices that are in bounds if the condition holds.
    pub sites: HashSet<SiteId>,
    /// The remainders that then need no division, each with its [`Forms::turns`].
    pub rings: HashMap<SiteId, u64>,
    pub condition: Condition,
    pub atoms: Vec<Atom>,
    pub assumed_numbers: Vec<NodeId>,
}

/// `is_done` says which indices need no check as it is.
pub fn hoist(facts: &Facts, counted: &For, is_done: &dyn Fn(&Expr) -> bool) -> Hoisted {
    let mut forms = Forms::new(facts, counted, Purpose::Bounds);
    let mut indices = Vec::new();
    unguarded_indices(&counted.body, &forms, &mut indices);
    let (mut sites, mut rings, mut conditions) = (HashSet::new(), HashMap::new(), Vec::new());
    for index in indices.into_iter().filter(|index| !is_done(index)) {
        let (in_bounds, exact) = (in_bounds(index, &mut forms), forms.take_conditions());
        let condition = Condition::all([exact, in_bounds.unwrap_or(Condition::FALSE)]);
        let Some(site) = index.site().filter(|_| is_worth_testing(&condition)) else { continue };
        sites.insert(site);
        conditions.push(condition);
        for part in forms.parts_inside(&index.operands[1]) {
            if let (Some(turns), condition) = (forms.turns(part), forms.take_conditions())
                && is_worth_testing(&condition)
            {
                rings.extend(part.site().map(|site| (site, turns)));
                conditions.push(condition);
            }
        }
    }
    Hoisted {
        sites,
        rings,
        condition: Condition::all(conditions),
        atoms: forms.atoms,
        assumed_numbers: forms.assumed_numbers,
    }
}

/// A test that may fail in every call would cost the other indices their fast loop.
fn is_worth_testing(condition: &Condition) -> bool {
    *condition != Condition::FALSE && !condition.rules_out_floats()
}

fn in_bounds(index: &Expr, forms: &mut Forms) -> Option<Condition> {
    let (position, len) = (forms.of(&index.operands[1])?, forms.least_length(&index.operands[0])?);
    let margins = [position.clone(), len - position - 1];
    Some(Condition::all(margins.map(|margin| forms.space.test_extreme(&margin, false, Condition::non_negative))))
}

/// An index under a test of the loop's variables is likely to be out of bounds where the test fails. Hoisting it would
/// cost the other indices their fast loop.
fn unguarded_indices<'a>(block: &'a [Stmt], forms: &Forms, found: &mut Vec<&'a Expr>) {
    fn collect<'a>(value: &'a Expr, found: &mut Vec<&'a Expr>) {
        found.extend(matches!(value.kind, Kind::Index(_)).then_some(value));
        let always_evaluated = if matches!(value.kind, Kind::Test("&&" | "||")) { 1 } else { value.operands.len() };
        value.operands[..always_evaluated].iter().for_each(|operand| collect(operand, found));
    }
    for statement in block {
        statement.expressions().into_iter().for_each(|value| collect(value, found));
        let is_guard = matches!(&statement.kind, StmtKind::If(test, ..) if forms.depends_on_position(test));
        let skips_rest = |inner: &&Vec<Stmt>| inner.last().is_some_and(Stmt::is_jump);
        if !is_guard {
            statement.blocks().into_iter().for_each(|inner| unguarded_indices(inner, forms, found));
        } else if statement.blocks().iter().any(skips_rest) {
            return;
        }
    }
}
