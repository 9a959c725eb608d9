//! Finds the slices that need not be on the device whole, and the part of each that an iteration can reach.
//!
//! Such a slice is *paged*: its address is false, except in a window that each outermost parallel loop opens for a chunk of
//! its iterations. So anything but a length, a sub-slice, a call or such a loop's local access rules paging out.

use std::collections::{BTreeMap, HashMap};

use super::access::selected;
use super::condition::Condition;
use super::facts::Facts;
use super::form::{Atom, Forms, Purpose};
use super::overwrite::dense_nest;
use super::polynomial::Polynomial;
use super::space::OWN;
use crate::ir::effects::{How, writes};
use crate::ir::{self, Expr, For, Form, Function, HoleId, Kind, Stmt, StmtKind, VarId};
use crate::syntax::NodeId;

#[derive(Default)]
pub struct Paging {
    /// For each variable that may hold a part of a parameter, the least parameter that it is mixed with.
    families: BTreeMap<VarId, VarId>,
    /// By family, a line that needs it whole.
    obstacles: HashMap<VarId, u32>,
    /// A family, a call that is given one of it, and its position there.
    passed: Vec<(VarId, HoleId, usize)>,
    /// By the node of each outermost parallel loop.
    pub footprints: HashMap<NodeId, Footprint>,
}

pub struct Footprint {
    pub windows: Vec<Window>,
    pub atoms: Vec<Atom>,
    pub assumed_numbers: Vec<NodeId>,
}

pub struct Window {
    pub variable: VarId,
    pub is_stored: bool,
    /// Each element that it has is stored to before it is read.
    pub is_overwritten: bool,
    pub reaches: Vec<Reach>,
}

/// The least and the greatest index of some accesses, each as its value where the loop's counter is 0 and its step.
pub struct Reach {
    pub limits: [[Polynomial; 2]; 2],
    pub holds_if: Condition,
}

impl Paging {
    pub fn new(facts: &Facts, function: &Function) -> Paging {
        let is_reference = |&variable: &VarId| {
            matches!(facts.variables[variable].form, Form::SharedReference | Form::MutableReference)
        };
        let families = (0..function.parameters).filter(is_reference).map(|parameter| (parameter, parameter)).collect();
        let (mut paging, statements) = (Paging { families, ..Paging::default() }, outside_loops(&function.body));
        // In a loop, a variable may be used before the statement that gives it a part.
        loop {
            let known = paging.families.clone();
            statements.iter().for_each(|statement| paging.follow(statement));
            if known == paging.families {
                break;
            }
        }
        statements.iter().for_each(|statement| paging.statement(facts, statement));
        for custom in facts.customs {
            let steps = ir::statements(&custom.combine).into_iter().flat_map(Stmt::expressions);
            steps
                .chain([&custom.identity])
                .for_each(|value| paging.value(value, function.name.span().start().line as u32));
        }
        for footprint in paging.footprints.values_mut() {
            footprint.windows.retain(|window| !paging.obstacles.contains_key(&paging.families[&window.variable]));
        }
        paging
    }

    /// The calls that must be able to page a parameter too, or else a line that rules it out. None if it is no reference.
    pub fn of(&self, parameter: VarId) -> Option<Result<Vec<(HoleId, usize)>, u32>> {
        let family = self.families.get(&parameter)?;
        let passed = self.passed.iter().filter(|(of, ..)| of == family).map(|&(_, hole, position)| (hole, position));
        Some(self.obstacles.get(family).map_or_else(|| Ok(passed.collect()), |&line| Err(line)))
    }

    /// The family of a value that is only the address and length of a slice.
    fn family(&self, value: &Expr) -> Option<VarId> {
        match value.kind {
            Kind::Var(variable) => self.families.get(&variable).copied(),
            Kind::Ref { .. } | Kind::Deref | Kind::Range { .. } => self.family(&value.operands[0]),
            _ => None,
        }
    }

    fn follow(&mut self, statement: &Stmt) {
        for (variable, value) in flows(statement) {
            let Some(family) = self.family(value) else { continue };
            let own = *self.families.entry(variable).or_insert(family);
            self.families
                .values_mut()
                .filter(|known| **known == own.max(family))
                .for_each(|known| *known = own.min(family));
        }
    }

    fn statement(&mut self, facts: &Facts, statement: &Stmt) {
        let (line, flows) = (statement.line, flows(statement));
        if let Some((counted, parallel)) = statement.as_parallel() {
            let footprint = self.footprint(facts, counted);
            self.footprints.insert(parallel.node, footprint);
        }
        match (statement.effectful_call(), &flows[..]) {
            (Some((call, arguments)), _) => {
                for (position, argument) in arguments.iter().enumerate() {
                    self.passed.extend(self.family(argument).map(|family| (family, call.hole, position)));
                    // An exchange with anything but a variable could not be followed.
                    let is_lost = call.name == "swap" && flows.len() < 2;
                    if is_lost { self.value(argument, line) } else { self.handed(argument, line) }
                }
                let target = statement.target().filter(|target| target.as_var().is_none());
                target.into_iter().for_each(|target| self.value(target, line));
            }
            (_, [(_, value)]) => self.handed(value, line),
            _ => statement.expressions().into_iter().for_each(|value| self.value(value, line)),
        }
    }

    /// A value that goes where it is followed.
    fn handed(&mut self, value: &Expr, line: u32) {
        match (self.family(value), value.operands.split_first()) {
            (None, _) => self.value(value, line),
            (_, Some((whole, bounds))) => {
                self.handed(whole, line);
                bounds.iter().for_each(|bound| self.value(bound, line));
            }
            _ => {}
        }
    }

    fn value(&mut self, value: &Expr, line: u32) {
        match (value.length_of(), value.as_var()) {
            (Some(slice), _) => self.handed(slice, line),
            (_, Some(variable)) => self.rule_out(variable, line),
            _ => value.operands.iter().for_each(|operand| self.value(operand, line)),
        }
    }

    fn rule_out(&mut self, variable: VarId, line: u32) {
        if let Some(&family) = self.families.get(&variable) {
            self.obstacles.entry(family).or_insert(line);
        }
    }

    fn footprint(&mut self, facts: &Facts, counted: &For) -> Footprint {
        let (mut forms, mut windows) = (Forms::new(facts, counted, Purpose::Bounds), Vec::<Window>::new());
        let written = writes(&counted.body);
        for statement in ir::statements(&counted.body) {
            let mut places = Vec::new();
            statement.expressions().into_iter().for_each(|value| self.places(value, false, &mut places));
            for (variable, place, is_shared) in places {
                let Some(reach) = reach(place, &mut forms) else {
                    self.rule_out(variable, statement.line);
                    continue;
                };
                // A pattern can take a mutable reference with no `&mut` to show it.
                let is_copied = place.projections().iter().any(|part| matches!(part.kind, Kind::Index(_)));
                let is_stored = !is_shared && !is_copied
                    || written.iter().any(|write| std::ptr::eq(write.place, place) && write.how != How::Passed);
                let position = windows.iter().position(|window| window.variable == variable).unwrap_or_else(|| {
                    let is_overwritten =
                        dense_nest(facts, counted, variable).is_some_and(|levels| std::ptr::eq(levels[0], counted));
                    windows.push(Window { variable, is_stored: false, is_overwritten, reaches: Vec::new() });
                    windows.len() - 1
                });
                windows[position].is_stored |= is_stored;
                windows[position].add(reach);
            }
        }
        Footprint { windows, atoms: forms.atoms, assumed_numbers: forms.assumed_numbers }
    }

    /// Collects the longest places in the families' variables, and whether each is under a shared borrow.
    fn places<'e>(&self, value: &'e Expr, is_shared: bool, found: &mut Vec<(VarId, &'e Expr, bool)>) {
        let slice = value.length_of().filter(|slice| slice.root().is_some() && self.family(slice).is_some());
        let place = slice.unwrap_or(value);
        match place.root().filter(|root| self.families.contains_key(root)) {
            Some(root) => {
                found.extend(slice.is_none().then_some((root, place, is_shared)));
                place
                    .projections()
                    .iter()
                    .flat_map(|part| &part.operands[1..])
                    .for_each(|index| self.places(index, false, found));
            }
            None => value
                .operands
                .iter()
                .for_each(|part| self.places(part, value.kind == Kind::Ref { mutable: false }, found)),
        }
    }
}

impl Window {
    /// A stencil's accesses differ by constants, and make one reach.
    fn add(&mut self, new: Reach) {
        for known in &mut self.reaches {
            let gaps = [0, 1].map(|side| {
                let ([start, step], [new_start, new_step]) = (&known.limits[side], &new.limits[side]);
                (new_start.clone() - start.clone()).as_constant().filter(|_| step == new_step)
            });
            if let [Some(low), Some(high)] = gaps {
                known.limits[0][0] = known.limits[0][0].clone() + low.min(0);
                known.limits[1][0] = known.limits[1][0].clone() + high.max(0);
                return known.holds_if = Condition::all([known.holds_if.clone(), new.holds_if]);
            }
        }
        self.reaches.push(new);
    }
}

/// None unless its first index is affine. A fixed one is left out too, since it may be evaluated before the loop.
fn reach(place: &Expr, forms: &mut Forms) -> Option<Reach> {
    let parts: Vec<_> = place.projections().into_iter().filter(|part| part.kind != Kind::Deref).collect();
    let ranges = parts.iter().take_while(|part| matches!(part.kind, Kind::Range { .. })).count();
    let chain = &parts[..parts.len().min(ranges + 1)];
    if forms.is_fixed_place(chain.last()?) {
        return None;
    }
    // An index that has no form is still within the range before it.
    (1..=chain.len()).rev().find_map(|len| {
        let (index, is_exact) = (selected(&chain[..len], forms), forms.take_conditions());
        let index = index?;
        let ((least, falls), (greatest, rises)) =
            (forms.space.extreme_in_iteration(&index, false)?, forms.space.extreme_in_iteration(&index, true)?);
        let limits = [least, greatest].map(|limit| [limit.fixed_part(), limit.coefficient(OWN)]);
        let fits = limits.iter().flatten().map(|value| Condition::known(value.clone())).collect::<Vec<_>>();
        let holds_if = Condition::all([is_exact, falls, rises]);
        (holds_if != Condition::FALSE && !fits.contains(&Condition::FALSE)).then_some(Reach { limits, holds_if })
    })
}

/// The statements that no parallel loop is around.
fn outside_loops(block: &[Stmt]) -> Vec<&Stmt> {
    let with_inner = |statement| {
        let inner = Stmt::blocks(statement).into_iter().filter(move |_| statement.as_parallel().is_none());
        [statement].into_iter().chain(inner.flat_map(|inner| outside_loops(inner)))
    };
    block.iter().flat_map(with_inner).collect()
}

/// Each variable that a statement gives a value, with that value. `mem::swap` gives two.
fn flows(statement: &Stmt) -> Vec<(VarId, &Expr)> {
    fn borrowed(value: &Expr) -> Option<(VarId, &Expr)> {
        let variable = value.operands.first().filter(|_| value.kind == Kind::Ref { mutable: true })?;
        Some((variable.as_var()?, variable))
    }
    match (&statement.kind, statement.effectful_call()) {
        (_, Some((call, [a, b]))) if call.name == "swap" && !call.is_method => {
            borrowed(a).zip(borrowed(b)).map_or_default(|((a, a_value), (b, b_value))| vec![(a, b_value), (b, a_value)])
        }
        (StmtKind::Let(variable, Some(value)), _) => vec![(*variable, value)],
        (StmtKind::Assign(place, value), _) => place.as_var().map(|variable| (variable, value)).into_iter().collect(),
        _ => Vec::new(),
    }
}
