//! Finds the perfect nests of parallel loops, whose iterations are dealt out as one space.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::early::is_short;
use super::form::{Atom, Facts, Forms, Purpose};
use super::{LoopPlan, Plan};
use crate::ir::holes::HoleId;
use crate::ir::{Expr, For, Kind, Stmt, StmtKind, VarId};

/// A loop of a nest.
pub struct Level<'a> {
    /// Computes its range. Empty for the outermost.
    pub setup: &'a [Stmt],
    pub counted: &'a For,
    pub plan: &'a LoopPlan,
    /// The exactness of its indices depends on the outer loops, so the outermost's check must stand for it.
    pub is_covered: bool,
    /// What a search for colliding iterations needs is known before the whole nest.
    pub can_search: bool,
}

impl<'a> Level<'a> {
    pub fn outermost(counted: &'a For, plan: &'a LoopPlan) -> Self {
        Level { setup: &[], counted, plan, is_covered: false, can_search: true }
    }
}

/// The loop and those that collapse into it, outermost first.
pub fn levels<'a>(facts: &Facts, outermost: &'a For, plan: &'a Plan) -> Vec<Level<'a>> {
    let plan_of = |counted: &For| {
        counted.parallel.filter(|parallel| parallel.options.owner.is_none()).map(|parallel| &plan[&parallel.node])
    };
    let own = &plan[&outermost.parallel.expect("a nest starts with a parallel loop").node];
    let mut levels = vec![Level::outermost(outermost, own)];
    let forms = Forms::new(facts, outermost, Purpose::Races);
    while plan_of(outermost).is_some()
        && let [Stmt { kind: StmtKind::Scope(None, whole), .. }] = &levels[levels.len() - 1].counted.body[..]
        && let [setup @ .., Stmt { kind: StmtKind::For(counted), .. }] = &whole[..]
        && let Some(inner) = plan_of(counted)
    {
        let is_setup = |variable| setup.iter().any(|statement| statement.declared() == Some(variable));
        let has_fixed_range = setup
            .iter()
            .all(|statement| matches!(&statement.kind, StmtKind::Let(_, Some(value)) if forms.is_invariant(value)))
            && [&counted.start, &counted.end]
                .iter()
                .all(|limit| forms.is_invariant(limit) || limit.as_var().is_some_and(is_setup));
        let is_known = |&atom: &usize| !matches!(&inner.atoms[atom], Atom::Value(value) if !forms.is_invariant(value));
        let is_fixed = |condition: &Condition| condition.atoms().iter().all(is_known);
        let is_covered = !inner.checks.iter().all(|check| is_fixed(&check.exact));
        let can_cover = outermost.parallel.is_some_and(|parallel| !parallel.options.independent)
            && inner.checks.iter().all(|check| check.is_one_dimensional);
        if !has_fixed_range
            || !inner.reductions.is_empty()
            || !inner.checks.iter().all(|check| is_fixed(&check.distinct))
            || is_covered && !can_cover
        {
            break;
        }
        let searches = inner.checks.iter().flat_map(|check| &check.collision);
        let can_search = searches.flat_map(|collision| &collision.atoms).all(is_known);
        levels.push(Level { setup, counted, plan: inner, is_covered, can_search });
    }
    levels
}

/// What each team does for itself, if several share the one parallel loop that is all the work of an iteration.
pub struct Split {
    /// The variables from outside whose contents it reads.
    pub reads: BTreeSet<VarId>,
    pub calls: Vec<HoleId>,
    /// Of the inner loop.
    pub is_short: bool,
}

/// `statements` are those of the body, and variables from `first_inside` on belong to the nest.
pub fn split(facts: &Facts, statements: &[&Stmt], first_inside: VarId, plan: &Plan) -> Option<Split> {
    let (last, setup) = statements.split_last()?;
    let (inner, parallel) = last.as_parallel()?;
    let definition = |statement: &&Stmt| facts.definitions.get(&statement.declared()?).copied();
    let values: Vec<_> = setup.iter().map(definition).collect::<Option<_>>()?;
    let (mut pending, mut reads) = (Vec::new(), BTreeSet::new());
    values.iter().copied().chain([&inner.start, &inner.end]).for_each(|value| add_contents(value, false, &mut pending));
    while let Some(variable) = pending.pop() {
        // To read through a reference that was made here is to read what it borrows.
        let borrows = |value: &&&Expr| value.parts().iter().any(|part| matches!(part.kind, Kind::Ref { .. }));
        match facts.definitions.get(&variable).filter(borrows) {
            _ if variable < first_inside => drop(reads.insert(variable)),
            value => pending.extend(value.iter().flat_map(|value| value.variables())),
        }
    }
    let calls = values.iter().filter_map(|value| Some(value.effectful_call()?.hole)).collect();
    plan[&parallel.node].reductions.is_empty().then_some(Split { reads, calls, is_short: is_short(inner) })
}

/// The variables that are used for more than their address or length. `is_address` if only that of `value` is taken.
fn add_contents(value: &Expr, is_address: bool, found: &mut Vec<VarId>) {
    match value.kind {
        Kind::Var(variable) => found.extend((!is_address).then_some(variable)),
        _ if value.length_of().is_some_and(|slice| slice.as_var().is_some()) => {}
        _ => {
            let passes_address = is_address && value.is_projection() || matches!(value.kind, Kind::Ref { .. });
            for (position, operand) in value.operands.iter().enumerate() {
                match value.kind {
                    // A call may use what it is lent.
                    Kind::Call(_) => found.extend(operand.variables()),
                    _ => add_contents(operand, passes_address && position == 0, found),
                }
            }
        }
    }
}
