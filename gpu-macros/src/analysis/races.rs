//! Proves that the iterations of one parallel loop cannot race.

use super::access::{Access, Manner, Mode, Step, accesses};
use super::collision::Collision;
use super::condition::Condition;
use super::explanation::{self, Conflict};
use super::facts::Facts;
use super::form::{Forms, Purpose};
use super::independence;
use super::plan::{Check, Inherited, LoopPlan, Requirement, Role};
use crate::errors::Errors;
use crate::ir::effects::{paths_overlap, writes};
use crate::ir::{Expr, For, Form, Kind, Operator, Parallel, Update};
use crate::syntax::Tree;

/// A way to make all the accesses to one container.
pub(super) struct Verdict {
    pub manners: Vec<Manner>,
    pub checks: Vec<Check>,
}

pub(super) struct Prover<'a> {
    pub facts: &'a Facts<'a>,
    pub forms: Forms<'a>,
    pub tree: &'a Tree<'a>,
    pub parallel: Parallel,
    pub inherited: &'a Inherited,
    pub plan: LoopPlan,
}

pub(super) fn plan_loop(
    facts: &Facts,
    counted: &For,
    parallel: Parallel,
    inherited: &mut Inherited,
    tree: &Tree,
    errors: &mut Errors,
) -> LoopPlan {
    let forms = Forms::new(facts, counted, Purpose::Races);
    let mut found = Vec::new();
    accesses(&counted.body, None, Vec::new(), &mut found);
    // What the header iterates over is dealt out by construction, and an enclosing loop's accumulator is each thread's own.
    let is_accumulated = |access: &Access| {
        matches!(access.update.and_then(|update| inherited.roles.get(&update.node)), Some(Role::Reduce(_)))
    };
    found.retain(|access| {
        !forms.is_inside(access.root)
            && facts.variables[access.root].ident.is_some()
            && tree.is_in_body(parallel.node, access.node)
            && !is_accumulated(access)
    });

    let mut groups: Vec<Vec<Access>> = Vec::new();
    for access in found {
        match groups.iter_mut().find(|group| group[0].root == access.root && group[0].container() == access.container())
        {
            Some(group) => group.push(access),
            None => groups.push(vec![access]),
        }
    }

    let mut prover = Prover { facts, forms, tree, parallel, inherited, plan: LoopPlan::default() };
    let mut read_only = Vec::new();
    for group in &groups {
        let enclosing = groups
            .iter()
            .filter(|other| other[0].root == group[0].root && other[0].container() != group[0].container());
        let overlapping =
            enclosing.map(|other| &other[0]).find(|other| paths_overlap(&other.container(), &group[0].container()));
        match prover.judge(group, overlapping) {
            Ok(verdict) => {
                let reads = group.iter().zip(&verdict.manners).filter(|(_, manner)| **manner == Manner::Read);
                read_only.extend(reads.map(|(access, _)| access.node));
                prover.record(group, verdict);
            }
            Err(conflict) => explanation::refuse(&conflict, tree, errors),
        }
    }

    let Prover { forms, mut plan, .. } = prover;
    let is_reduced = |place: &Expr| {
        plan.reductions.iter().flat_map(|reduction| &reduction.updates).any(|update| update.place.node == place.node)
    };
    let leaves_iteration = |write: &crate::ir::effects::Write| match forms.is_inside(write.root) {
        true => write.may_go_through(facts.variables) && facts.variables[write.root].form != Form::Array,
        false => {
            !is_reduced(write.place)
                && (write.may_change_root(facts.variables) || write.may_go_through(facts.variables))
        }
    };
    plan.stores = writes(&counted.body).iter().any(leaves_iteration);
    plan.requirements.extend(forms.assumed_numbers.iter().map(|&node| Requirement {
        function: "require_number",
        operator: None,
        nodes: vec![node],
    }));
    plan.atoms = forms.atoms;
    inherited.roles.extend(&plan.roles);
    inherited.read_only.extend(read_only);
    plan
}

impl<'a> Prover<'a> {
    /// `overlapping` is an access to something that holds this container, or that it holds.
    fn judge<'g>(
        &mut self,
        group: &'g [Access<'a>],
        overlapping: Option<&'g Access<'a>>,
    ) -> Result<Verdict, Conflict<'g>> {
        let as_reads: Vec<_> = group.iter().map(|access| self.manner(access)).collect();
        let is_written = as_reads.iter().any(|manner| manner.writes());
        if let Some(other) = overlapping {
            return match group.iter().zip(&as_reads).find(|(_, manner)| manner.writes()) {
                Some((write, &manner)) => {
                    Err(Conflict { write, manner, other, other_manner: Manner::Read, is_affine: true })
                }
                None => Ok(Verdict { manners: as_reads, checks: Vec::new() }),
            };
        }

        // A method may change its receiver if that can be shown to be safe. If not, the borrow checker holds it to reading.
        let root = &self.facts.variables[group[0].root];
        let may_write = |access: &Access| {
            access.mode == Mode::MaybeWrite
                && access.first_index().is_some()
                && !self.inherited.read_only.contains(&access.node)
        };
        if (is_written || root.form == Form::MutableReference || root.form == Form::Array && root.mutable)
            && group.iter().any(may_write)
        {
            let as_writes = group
                .iter()
                .zip(&as_reads)
                .map(|(access, &manner)| if may_write(access) { Manner::Write } else { manner })
                .collect();
            if let Ok(verdict) = self.prove(group, as_writes)
                && (is_written || verdict.is_evident())
            {
                return Ok(verdict);
            }
        }

        let proved = self.prove(group, as_reads);
        match (proved, self.accumulation(group)) {
            (Ok(verdict), Some(manners)) if !verdict.is_evident() && matches!(manners[..], [Manner::Tally(_), ..]) => {
                Ok(Verdict { manners, checks: Vec::new() })
            }
            (Err(_), Some(manners)) => Ok(Verdict { manners, checks: Vec::new() }),
            (proved, _) => proved,
        }
    }

    pub fn is_atomic(&self, update: &Update) -> bool {
        update.atomic.is_some() || self.inherited.roles.contains_key(&update.node)
    }

    fn manner(&self, access: &Access) -> Manner {
        match (access.update, access.mode) {
            (Some(update), _) if self.is_atomic(update) => Manner::Atomic,
            (Some(update), _) => match update.reduction() {
                Some(Operator::Custom(index)) if self.facts.customs[index].parallel != Some(self.parallel.node) => {
                    Manner::Write
                }
                Some(operator) if self.forms.is_fixed_place(access.place) => Manner::Reduce(operator),
                _ => Manner::Write,
            },
            (None, Mode::Length) => Manner::Length,
            (None, Mode::Read | Mode::MaybeWrite) => Manner::Read,
            (None, Mode::Write) => Manner::Write,
        }
    }

    /// The manners of a container that is only ever updated, in ways whose order cannot matter.
    fn accumulation(&self, group: &[Access]) -> Option<Vec<Manner>> {
        let updates = group
            .iter()
            .filter(|access| access.mode != Mode::Length)
            .map(|access| access.update)
            .collect::<Option<Vec<_>>>()?;
        let agree = |a: &Update, b: &Update| match (a.reduction(), b.reduction()) {
            (Some(a), Some(b)) => a.commutes_with(b),
            _ => {
                [a, b].iter().all(|update| update.operator == Operator::Replace)
                    && is_constant(&a.value)
                    && a.value.same_as(&b.value)
            }
        };
        let captures = |update: &Update| {
            matches!(update.operator, Operator::Custom(_))
                || update.atomic.as_ref().is_some_and(|atomic| atomic.capture.is_some())
        };
        if !updates.iter().all(|update| agree(updates[0], update) && !captures(update)) {
            return None;
        }
        let is_element = |place: &Expr| {
            std::iter::successors(Some(place), |part| part.operands.first())
                .all(|part| matches!(part.kind, Kind::Index(_) | Kind::Var(_)))
        };
        let can_tally = |update: &&Update| {
            update.operator != Operator::Replace
                && !self.is_atomic(update)
                && update.place.is_projection()
                && is_element(&update.place)
        };
        let is_tally = self.facts.variables[group[0].root].form == Form::Array && updates.iter().all(can_tally);
        let manner = |access: &Access| {
            access
                .update
                .map_or(Manner::Length, |update| if is_tally { Manner::Tally(update.operator) } else { Manner::Atomic })
        };
        Some(group.iter().map(manner).collect())
    }

    fn prove<'g>(&mut self, group: &'g [Access<'a>], manners: Vec<Manner>) -> Result<Verdict, Conflict<'g>> {
        let mut checks: Vec<Check> = Vec::new();
        if !manners.iter().any(|manner| manner.writes()) {
            return Ok(Verdict { manners, checks });
        }
        let steps: Vec<_> = group.iter().map(|access| access.steps(&mut self.forms)).collect();
        let pairs =
            (0..group.len()).filter(|&a| manners[a].writes()).flat_map(|a| (0..group.len()).map(move |b| (a, b)));
        for (a, b) in pairs.filter(|&(a, b)| !manners[b].writes() || a <= b) {
            let has_reduction = [a, b].iter().any(|&side| matches!(manners[side], Manner::Reduce(_)));
            let needs_proof = match (manners[a], manners[b]) {
                (_, Manner::Length) => !group[a].is_indexed(),
                (Manner::Atomic, Manner::Atomic) => false,
                (Manner::Reduce(first), Manner::Reduce(second)) => !first.commutes_with(second),
                _ => has_reduction || !self.parallel.options.independent,
            };
            if !needs_proof {
                continue;
            }
            let (distinct, exact) = independence::distinct(
                &mut self.forms,
                [(&group[a], &steps[a]), (&group[b], &steps[b])],
                has_reduction,
            );
            if distinct == Condition::FALSE {
                let is_affine = !steps[a].iter().chain(&steps[b]).any(|step| matches!(step, Step::Index(None)));
                return Err(Conflict {
                    write: &group[a],
                    manner: manners[a],
                    other: &group[b],
                    other_manner: manners[b],
                    is_affine,
                });
            }
            let is_known = checks.iter().any(|check| check.distinct == distinct && check.exact == exact);
            if !is_known && (distinct != Condition::TRUE || exact != Condition::TRUE) {
                // An accumulator hides a reduction's place even from its own iteration.
                let trivial = Condition::non_negative(-self.forms.count() + i128::from(!has_reduction));
                let message = explanation::overlap(&group[a], &group[b], self.tree);
                // The search follows no test, so it could name an iteration that makes neither access.
                let can_search = !distinct.is_evident() && [a, b].iter().all(|&side| group[side].guards.is_empty());
                let is_one_dimensional = [a, b]
                    .iter()
                    .all(|&side| steps[side].iter().filter(|step| matches!(step, Step::Index(_))).count() == 1);
                checks.push(Check {
                    distinct,
                    exact,
                    trivial,
                    empty: Condition::non_negative(-self.forms.count()),
                    is_one_dimensional,
                    collision: Collision::of(&self.forms.space, &steps[a], &steps[b]).filter(|_| can_search),
                    node: group[a].node,
                    message,
                });
            }
        }
        Ok(Verdict { manners, checks })
    }
}

impl Verdict {
    fn is_evident(&self) -> bool {
        self.checks.iter().all(|check| check.distinct.is_evident())
    }
}

fn is_constant(value: &Expr) -> bool {
    matches!(value.kind, Kind::Literal(..) | Kind::Bool(_) | Kind::Constant { .. })
}
