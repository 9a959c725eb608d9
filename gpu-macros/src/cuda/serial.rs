//! Emits a `for` loop that one thread runs, with and without its bounds checks.

use quote::quote;

use super::Emitter;
use super::batch::Header;
use super::code::Code;
use crate::analysis::bounds::hoist;
use crate::analysis::condition::Condition;
use crate::analysis::reloads::reloads;
use crate::ir::{Expr, For, Kind};

/// A loop with and without some of its bounds checks.
pub(super) struct Versions {
    /// Declares what `code` chooses by.
    pub test: Code,
    pub code: Code,
}

impl Emitter<'_> {
    pub fn serial_for(&mut self, counted: &For) -> Code {
        let (mut deal, counters) = (Code::default(), self.counter(counted, quote!(E::Verbatim("At.position"))));
        deal.text("rs::Deal{rs::ALONE, ").expr(self.value(&counted.trip_count())).text("}");
        let header = Header {
            plain: self.for_header(counted),
            deal,
            is_dealt: false,
            at: "At".to_owned(),
            counters,
            marching: None,
        };
        let mut code = Code::default();
        if !self.active.is_empty()
            && !self.in_checked_copy
            && reloads(counted, &self.variables, &|element| self.is_held(element))
        {
            code.piece(quote!(P::Reloads));
        }
        code.append(self.by_one_thread(&[counted], header));
        code
    }

    /// Keeps a checked copy short. A loop of constant length is still unrolled, or its arrays would leave the registers.
    pub fn loop_hint(&self, counted: &For) -> Code {
        let mut code = Code::default();
        if self.in_checked_copy && !counted.has_constant_range() {
            code.line("#pragma unroll 1");
        }
        code
    }

    pub fn for_header(&mut self, counted: &For) -> Code {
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
        self.require_numbers(&hoisted.assumed_numbers);
        self.unchecked.extend(&hoisted.sites);
        let outer_rings = self.rings.clone();
        self.rings.extend(&hoisted.rings);
        let fast = emit(self);
        self.rings = outer_rings;
        self.unchecked.retain(|site| !hoisted.sites.contains(site));
        if hoisted.condition == Condition::TRUE {
            return Versions { test: Code::default(), code: fast };
        }
        self.in_checked_copy = true;
        let checked = emit(self);
        self.in_checked_copy = false;
        let (mut test, mut code, name) = (Code::default(), Code::default(), self.names.unique("in_bounds"));
        let condition = self.condition(&hoisted.condition, &hoisted.atoms, &counted.trip_count());
        test.text(format!("bool {name} = ")).append(condition).line(";");
        code.line(format!("if ({name}) {{")).append(fast).line("} else {");
        code.line("// An index may be out of bounds, so each is checked.").append(checked).line("}");
        Versions { test, code }
    }
}
