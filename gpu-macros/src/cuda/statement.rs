//! Emits statements, as one thread runs them. Control flow is the same for a team, so that is emitted here too.

use quote::quote;

use super::batch::Header;
use super::code::{Code, optional};
use super::expression::operation;
use super::{Emitter, Jump};
use crate::analysis::bounds::hoist;
use crate::analysis::condition::Condition;
use crate::analysis::nest::Level;
use crate::analysis::{Reduction, Role};
use crate::ir::update::{Operator, Update};
use crate::ir::{Expr, For, Helper, Kind, LabelId, Stmt, StmtKind, VarId};

/// Emits a block: [`Emitter::alone`], or the same for a team.
pub(super) type EmitBlock<'a> = fn(&mut Emitter<'a>, &[Stmt]) -> Code;

/// How an update is made inside the loops that are active.
pub(super) enum Treatment<'a> {
    Atomic,
    /// The reduction, its accumulator, and the flag that says that it was updated.
    Accumulate(&'a Reduction, VarId, Option<VarId>),
}

/// A loop with and without some of its bounds checks.
pub(super) struct Versions {
    /// Declares what `code` chooses by.
    pub test: Code,
    pub code: Code,
}

impl<'a> Emitter<'a> {
    pub fn alone(&mut self, block: &[Stmt]) -> Code {
        let mut code = Code::default();
        for statement in block {
            code.at_line(statement.line).append(self.statement_alone(statement));
        }
        code
    }

    pub fn treatment(&self, statement: &Stmt) -> Option<Treatment<'a>> {
        let node = statement.update.as_ref()?.node;
        self.active.iter().find_map(|active| {
            Some(match *active.plans.iter().find_map(|plan| plan.roles.get(&node))? {
                Role::Atomic => Treatment::Atomic,
                Role::Reduce(index) => Treatment::Accumulate(
                    &active.plans[0].reductions[index],
                    active.accumulators[index].variable,
                    active.accumulators[index].flag,
                ),
            })
        })
    }

    pub fn statement_alone(&mut self, statement: &Stmt) -> Code {
        let (Some(treatment), Some(update)) = (self.treatment(statement), &statement.update) else {
            return self.plain(statement, Emitter::alone, "Alone");
        };
        let Treatment::Accumulate(reduction, accumulator, flag) = treatment else { return self.atomic(update) };
        self.replaced = reduction.nodes.iter().map(|&node| (node, accumulator)).collect();
        self.flipped = update.operator_node;
        let mut code = self.plain(statement, Emitter::alone, "Alone");
        (self.replaced, self.flipped) = Default::default();
        if let Some(flag) = flag {
            code.piece(quote!(P::Assign(E::Variable(#flag), E::Bool(true))));
        }
        match reduction.place.root().filter(|_| reduction.is_tally) {
            Some(array) => Code::when(quote!(Fact::Floats(#array)), code, self.atomic(update)),
            None => code,
        }
    }

    fn atomic(&self, update: &Update) -> Code {
        let capture = update.atomic.as_ref().and_then(|atomic| atomic.capture.as_ref());
        let operands =
            [update.place.clone(), Expr::leaf(Kind::Operator(update.operator, update.site)), update.value.clone()];
        let call = self.value(&match (update.operator, capture) {
            (Operator::Load, _) => Expr::helper(Helper::AtomicLoad, [update.place.clone()]),
            (_, Some((_, true))) => Expr::helper(Helper::AtomicThenRead, operands),
            (_, Some(_)) => Expr::helper(Helper::Atomic, operands),
            (_, None) => Expr::helper(Helper::AtomicUpdate, operands),
        });
        let mut code = Code::default();
        match capture.map(|(target, _)| self.value(target)) {
            Some(target) => code.piece(quote!(P::Assign(#target, #call))),
            None => code.expr(call).line(";"),
        };
        let mut gatherings =
            self.active.iter().flat_map(|active| active.plans[0].gatherings.iter().zip(&active.gatherings));
        let Some((_, name)) = gatherings.find(|(gathering, _)| gathering.updates.contains(&update.node)) else {
            return code;
        };
        // A helper dereferences its arguments, as the operator would.
        let (place, value, mut gathered) = (self.value(&update.place), self.value(&update.value), Code::default());
        gathered.expr(quote!(E::Helper("gather", Gives::Usize, &[E::Verbatim(#name), #place, #value]))).line(";");
        Code::when(quote!(Fact::Gathers(#name)), gathered, code)
    }

    /// A statement as it is written. `inner` emits the blocks inside it, and `mode` says who makes its call.
    pub fn plain(&mut self, statement: &Stmt, inner: EmitBlock<'a>, mode: &str) -> Code {
        let mut code = Code::default();
        let values: Vec<_> = statement.expressions().into_iter().map(|value| self.value_in_mode(value, mode)).collect();
        let (first, second) = (values.first(), values.get(1));
        match &statement.kind {
            StmtKind::Let(variable, value) => match (self.declared_outside.contains(variable), value) {
                (true, None) => &mut code,
                (true, Some(_)) => code.piece(quote!(P::Assign(E::Variable(#variable), #first))),
                (false, _) => {
                    let value = optional(first);
                    code.piece(quote!(P::Declare(#variable, #value)))
                }
            },
            StmtKind::Assign(..) => code.piece(quote!(P::Assign(#first, #second))),
            StmtKind::Compound(compound, ..) => {
                let compound = operation(*compound, self.flipped.is_some());
                code.piece(quote!(P::Compound(#compound, #first, #second)))
            }
            StmtKind::Discard(_) => code.piece(quote!(P::Discard(#first))),
            StmtKind::Return(_) => code.piece(quote!(P::Return(#first))),
            StmtKind::Panic(site, _) => code.piece(quote!(P::Panic(#site, &[#(#values),*]))),
            StmtKind::Print(site, _) => code.piece(quote!(P::Print(#site, &[#(#values),*]))),
            StmtKind::If(_, then, otherwise) => {
                let (open, close) =
                    if self.can_end_loop(statement) { ("if (rs::exits(", ")) {") } else { ("if (", ") {") };
                code.text(open).expr(values[0].clone()).line(close).append(inner(self, then));
                if !otherwise.is_empty() {
                    code.line("} else {").append(inner(self, otherwise));
                }
                code.line("}")
            }
            StmtKind::Scope(None, body) => code.append(inner(self, body)),
            StmtKind::Scope(Some(label), body) => code.append(self.labelled(*label, None, |this| inner(this, body))),
            StmtKind::Loop(label, body) => {
                let mut header = Code::default();
                header.line("for (;;) {");
                code.append(self.labelled(*label, Some(header), |this| inner(this, body)))
            }
            StmtKind::For(counted) if mode == "Together" => {
                let header = self.for_header(counted);
                code.append(self.labelled(counted.label, Some(header), |this| inner(this, &counted.body)))
            }
            StmtKind::For(counted) => {
                if let Some(parallel) = counted.parallel {
                    code.append(self.race_checks(
                        &Level::outermost(counted, &self.plan[&parallel.node]),
                        &trip_count(counted),
                        false,
                    ));
                }
                let Versions { test, code: both } = self.versioned(counted, |this| this.serial_for(counted));
                code.append(test).append(both)
            }
            StmtKind::Break(label) => code.piece(self.jump(*label, true)),
            StmtKind::Continue(label) => code.piece(self.jump(*label, false)),
        };
        code
    }

    /// Whether a branch may decide when a loop ends, here or in a caller. The prelude's `exits` says why that matters.
    fn can_end_loop(&self, branch: &Stmt) -> bool {
        let has_loop_from = |first: usize| self.jumps[first..].iter().any(|jump| jump.is_loop);
        let position = |label| self.jumps.iter().position(|jump| jump.label == label);
        branch.all().iter().any(|inner| match inner.kind {
            StmtKind::Break(label) => position(label).is_some_and(has_loop_from),
            StmtKind::Continue(label) => position(label).is_some_and(|target| has_loop_from(target + 1)),
            StmtKind::Return(_) => has_loop_from(0),
            _ => matches!(inner.kind, StmtKind::Panic(..)),
        })
    }

    fn jump(&mut self, label: LabelId, is_break: bool) -> proc_macro2::TokenStream {
        if self.jumps.iter().rfind(|jump| jump.is_loop).is_some_and(|innermost| innermost.label == label) {
            let statement = if is_break { "break;\n" } else { "continue;\n" };
            return quote!(P::Text(#statement));
        }
        let jump = self.jumps.iter_mut().rfind(|jump| jump.label == label).expect("a jump is inside its target");
        let (name, wanted) = if is_break { (&mut jump.after, "done") } else { (&mut jump.next, "next") };
        let name = name.get_or_insert_with(|| self.names.unique(wanted));
        quote!(P::Goto(#name))
    }

    /// A loop with this header, or else a block. Labels come after braces, since C++ lets no jump pass a declaration.
    pub fn labelled(&mut self, label: LabelId, header: Option<Code>, body: impl FnOnce(&mut Self) -> Code) -> Code {
        self.jumps.push(Jump { label, is_loop: header.is_some(), after: None, next: None });
        let body = body(self);
        let Jump { after, next, .. } = self.jumps.pop().expect("it was pushed");
        if header.is_none() && after.is_none() {
            return body;
        }
        let mut code = header.unwrap_or_else(|| Code::default().line("{").clone());
        match next {
            Some(next) => code.line("{").append(body).line("}").piece(quote!(P::Label(#next))),
            None => code.append(body),
        };
        code.line("}");
        if let Some(after) = after {
            code.piece(quote!(P::Label(#after)));
        }
        code
    }

    fn serial_for(&mut self, counted: &For) -> Code {
        let (mut deal, counters) = (Code::default(), self.counter(counted, quote!(E::Verbatim("At.position"))));
        deal.text("rs::Deal{rs::ALONE, ").expr(self.value(&trip_count(counted))).text("}");
        let header = Header {
            plain: self.for_header(counted),
            deal,
            is_dealt: false,
            at: "At".to_owned(),
            counters,
            marching: None,
        };
        self.by_one_thread(&[counted], header)
    }

    /// Keeps a checked copy short. A loop of constant length is still unrolled, or its arrays would leave the registers.
    pub fn loop_hint(&self, counted: &For) -> Code {
        let mut code = Code::default();
        if self.in_checked_copy && !counted.has_constant_range() {
            code.line("#pragma unroll 1");
        }
        code
    }

    fn for_header(&mut self, counted: &For) -> Code {
        let (counter, start, end) = (counted.counter, self.value(&counted.start), self.value(&counted.end));
        let name = self.variables[counter].c_name.clone();
        let mut header = self.loop_hint(counted);
        header.text("for (").piece(quote!(P::Counter(#counter, #start)));
        if counted.inclusive {
            // The end may be the type's greatest value, so it cannot be tested for after the step.
            let more = self.names.unique("more");
            header
                .text(format!(", {more} = {name} <= "))
                .expr(end.clone())
                .text(format!("; {more}; {more} = {name} != "))
                .expr(end);
            header.line(format!(", {name} += {more}) {{"));
        } else {
            header.text(format!("; {name} < ")).expr(end).line(format!("; {name}++) {{"));
        }
        header
    }

    /// The loop that `emit` makes. If a test before it can stand for some bounds checks, there is a copy without them.
    pub fn versioned(&mut self, counted: &For, emit: impl Fn(&mut Self) -> Code) -> Versions {
        // A reduction's own place is not touched until after its loop.
        let reductions =
            self.active.iter().flat_map(|active| &active.plans[0].reductions).filter(|reduction| !reduction.is_tally);
        let reduced: Vec<_> = reductions.flat_map(|reduction| &reduction.nodes).collect();
        let is_done = |index: &Expr| {
            matches!(index.kind, Kind::Index(site) if self.unchecked.contains(&site))
                || index.node.is_some_and(|node| reduced.contains(&&node))
        };
        let hoisted = hoist(self.facts, counted, &is_done);
        if self.in_checked_copy || hoisted.sites.is_empty() {
            return Versions { test: Code::default(), code: emit(self) };
        }
        self.require_integers(&hoisted.assumed_integers);
        self.unchecked.extend(&hoisted.sites);
        let fast = emit(self);
        self.unchecked.retain(|site| !hoisted.sites.contains(site));
        if hoisted.condition == Condition::TRUE {
            return Versions { test: Code::default(), code: fast };
        }
        self.in_checked_copy = true;
        let checked = emit(self);
        self.in_checked_copy = false;
        let (mut test, mut code, name) = (Code::default(), Code::default(), self.names.unique("in_bounds"));
        let condition = self.condition(&hoisted.condition, &hoisted.atoms, &trip_count(counted));
        test.text(format!("bool {name} = ")).append(condition).line(";");
        code.line(format!("if ({name}) {{")).append(fast).line("} else {");
        code.line("// An index may be out of bounds, so each is checked.").append(checked).line("}");
        Versions { test, code }
    }
}

pub(super) fn trip_count(counted: &For) -> Expr {
    match counted.start.kind {
        Kind::Count(0) => counted.end.clone(),
        _ => Expr::helper(
            if counted.inclusive { Helper::SpanInclusive } else { Helper::Span },
            [counted.start.clone(), counted.end.clone()],
        ),
    }
}
