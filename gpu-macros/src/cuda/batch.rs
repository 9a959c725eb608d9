//! Emits a loop that the linker may run in batches, with the loads of a batch made before its iterations.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::code::{Code, optional};
use crate::analysis::early::{EarlyLoads, Load, early_loads};
use crate::ir::{self, Expr, For, VarId};

/// How a loop that one thread runs is written, apart from its body.
pub(super) struct Header<'h> {
    /// Without batches. It opens the body.
    pub plain: Code,
    /// The trip count of each level.
    pub counts: &'h [Expr],
    /// Whether the iterations are dealt out to a team, and `plain` names the thread's position `at`.
    pub is_dealt: bool,
    pub at: &'h str,
}

impl<'a> Emitter<'a> {
    /// Declares the counters of a nest, from the position `at`.
    pub fn counters(&self, nest: &[&For], at: &str) -> Code {
        let mut code = Code::default();
        for (dimension, level) in nest.iter().enumerate() {
            let (counter, start, position) = (level.counter, self.value(&level.start), format!("{at}[{dimension}]"));
            let value = match &level.start.kind {
                ir::Kind::Count(0) => quote!(E::Verbatim(#position)),
                _ => quote!(E::Helper("nth", Gives::LikeFirst, &[#start, E::Verbatim(#position)])),
            };
            code.piece(quote!(P::Declare(#counter, Some(#value))));
        }
        code
    }

    /// The loop, if it has loads to make early.
    pub fn batched(&mut self, nest: &[&For], header: &Header) -> Option<Code> {
        let early = early_loads(self.facts, nest, header.is_dealt).filter(|_| !self.in_checked_copy)?;
        // An accumulator stands for these.
        let reductions = self.active.iter().flat_map(|active| &active.plans[0].reductions);
        let reduced: Vec<_> = reductions.flat_map(|reduction| reduction.place.root()).collect();
        if early.loads.iter().any(|load| load.uses[0].root().is_some_and(|root| reduced.contains(&root))) {
            return None;
        }

        let arrays: Vec<_> = early.loads.iter().map(|load| self.array_for(load.uses[0])).collect();
        for (load, &array) in early.loads.iter().zip(&arrays) {
            self.early.extend(load.uses.iter().map(|&used| (std::ptr::from_ref(used), array)));
        }
        let depths = 0..=early.loads.iter().map(|load| load.depth).max()?;
        let stages: Vec<_> = depths.map(|depth| self.stage(&early, &arrays, depth)).collect();
        let innermost = nest[nest.len() - 1];
        let body = self.labelled(innermost.label, Some(Code::default()), |this| this.alone(&innermost.body));
        self.early.retain(|_, array| !arrays.contains(array));

        let loads = early.loads.iter().zip(&arrays).map(|(load, array)| {
            let [slice, index] = [0, 1].map(|operand| &load.uses[0].operands[operand]);
            let (is_common, slice) = (self.is_common(nest[0], slice) && self.is_common(nest[0], index), self.value(slice));
            let variable = load.uses[0].root();
let parts = optional(load.is_used_in_parts.then_some(load.uses.len()));
            let (depth, is_checked) = (load.depth, self.is_checked(load));
            quote!(EarlyLoad { array: #array, slice: #slice, variable: #variable, parts: #parts, depth: #depth, is_checked: #is_checked, is_common: #is_common })
        });
        let (Header { plain, is_dealt, at, .. }, counts) =
            (header, header.counts.iter().map(|count| self.value(count)));
        let (counters, calls) = (self.counters(nest, at), ir::calls(&innermost.body));
        let (EarlyLoads { written, handed, size, is_short, .. }, mut code) = (&early, Code::default());
        code.piece(quote!(P::Batch(Batch {
            plain: #plain,
            is_dealt: #is_dealt,
            is_short: #is_short,
            at: #at,
            counts: &[#(#counts),*],
            counters: #counters,
            loads: &[#(#loads),*],
            stages: &[#(#stages),*],
            written: &[#(#written),*],
            handed: &[#(#handed),*],
            calls: &[#(#calls),*],
            size: #size,
            body: #body,
        })));
        Some(code)
    }

    /// Each copy of a loop uses the same one.
    fn array_for(&mut self, load: &Expr) -> VarId {
        let name = match &load.operands[0].kind {
            ir::Kind::Field(name) => name.clone(),
            _ => self.variables[load.root().expect("a load is from a variable")].c_name.clone(),
        };
        let known = self.early_arrays.get(&std::ptr::from_ref(load)).copied();
        let array = known.unwrap_or_else(|| self.new_variable(&format!("{name}_early")));
        self.early_arrays.insert(load, array);
        array
    }

    /// An expression of the runtime's type `Stage`.
    fn stage(&self, early: &EarlyLoads, arrays: &[VarId], depth: usize) -> TokenStream {
        let [mut lets, mut checks, mut loads] = <[Code; 3]>::default();
        for variable in early.needed(self.facts, depth) {
            let value = self.value(self.facts.definitions[&variable]);
            lets.piece(quote!(P::Declare(#variable, Some(#value))));
        }
        for (load, array) in early.loads.iter().zip(arrays).filter(|(load, _)| load.depth == depth) {
            let [slice, index] = [0, 1].map(|operand| self.value(&load.uses[0].operands[operand]));
            if self.is_checked(load) {
                checks.piece(quote!(P::CheckEarly(#array, #slice, #index)));
            }
            loads.piece(quote!(P::LoadEarly(#array, #slice, #index)));
        }
        quote!(Stage { lets: #lets, checks: #checks, loads: #loads })
    }

    fn is_checked(&self, load: &Load) -> bool {
        matches!(load.uses[0].kind, ir::Kind::Index(site) if !self.unchecked.contains(&site))
    }

    /// Whether the threads that run the serial loop `counted` side by side all have the same `value` at each step.
    fn is_common(&self, counted: &For, value: &Expr) -> bool {
        let Some(active) = self.active.last().filter(|active| active.first_inside < counted.counter) else {
            return false;
        };
        let is_outside = |variable| variable < active.first_inside;
        let is_alike = |variable| match self.facts.definitions.get(&variable) {
            _ if variable == counted.counter => counted.start.variables().all(is_outside),
            Some(definition) if !is_outside(variable) => self.is_common(counted, definition),
            _ => is_outside(variable),
        };
        value.variables().all(is_alike)
    }
}
