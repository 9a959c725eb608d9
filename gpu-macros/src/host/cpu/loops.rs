//! Turns a parallel loop into a closure over a chunk of its iterations.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Expr;

use super::reductions::Reductions;
use crate::analysis::{Container, Gathering, LoopPlan, Role, UseKind};
use crate::ir::Operator;
use crate::names::{hidden, operator_hole, runtime};
use crate::syntax::{NodeId, Rewrite};

use super::{Change, Cpu};

/// The fewest short iterations that are worth a chunk of their own.
const CHEAP_GRAIN: usize = 2048;
/// The same, if threads need copies of an array that they update, or atomics.
const GATHERING_GRAIN: usize = 1 << 16;

impl<'a> Cpu<'a> {
    pub(super) fn parallel_loop(
        &mut self,
        node: NodeId,
        written: &'a syn::ExprForLoop,
        plan: &'a LoopPlan,
    ) -> TokenStream {
        let (runtime, chunk, position) = (runtime(), hidden("chunk"), hidden("position"));
        let (items, count, outer) = (self.name("items"), self.name("count"), self.changes.clone());
        let (header, checks) = (self.items(&written.expr), self.checks(plan, &count));
        let has_threads = self.depth == 0;

        // Everything that is named before the loop is rewritten before the loop's own changes are made.
        let places: Vec<_> = plan.reductions.iter().map(|reduction| self.rewritten(reduction.nodes[0])).collect();
        let containers: Vec<_> = plan.containers.iter().map(|container| self.rewritten(container.node)).collect();
        let (mut setup, mut gathered) = (Vec::new(), Vec::new());
        let (mut names, mut entering, mut leaving, mut targets) = (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
        let copies = if has_threads { self.copy_invariants(node) } else { Vec::new() };
        for (container, place) in plan.containers.iter().zip(containers) {
            let Some((name, statement)) = self.share(container, &place, has_threads) else { continue };
            setup.push(statement);
            let is_its = |gathering: &&Gathering| {
                has_threads && container.uses.iter().any(|used| gathering.slice.node == Some(used.container))
            };
            if let Some(Gathering { operator, updates, .. }) = plan.gatherings.iter().find(is_its) {
                let [gathering, part, target] = ["gathering", "part", "target"].map(|name| self.name(name));
                let operator = operator_hole(*operator);
                setup.push(quote!(let #gathering = #runtime::Gathering::new(#operator, #name, #count);));
                entering.push(quote! {
                    let mut #part = #gathering.part(&#chunk);
                    let #target = #part.target();
                    let #name = #target.elements;
                });
                leaving.push(quote!(unsafe { #part.finish() };));
                gathered.push(quote!(unsafe { #gathering.finish() };));
                targets.extend(updates.iter().map(|&update| (update, target.clone())));
            }
            names.push(name);
        }
        let audit = self.audit(node, plan);
        let reductions = if has_threads { self.accumulate(plan, &places) } else { Reductions::default() };
        for (update, role) in &plan.roles {
            match (role, self.updates[update].operator_node) {
                (Role::Atomic, _) if has_threads => self.change(*update, Change::Atomic(targets.remove(update))),
                (Role::Reduce(_), Some(operator))
                    if has_threads || self.updates[update].operator != Operator::Difference =>
                {
                    self.changes.entry(operator).or_default().insert(0, Change::Flip);
                }
                _ => {}
            }
        }

        self.depth += 1;
        let Expr::ForLoop(syn::ExprForLoop { label, pat, body, .. }) = self.with_parts_rewritten(node) else {
            unreachable!("it is a `for` loop")
        };
        self.depth -= 1;
        self.changes = outer;

        let Reductions { before, start, results, combined, after } = reductions;
        let (left, right, totals, local) = (hidden("left"), hidden("right"), hidden("totals"), self.name("items"));
        let [opened, entered, closed] =
            audit.map_or_else(Default::default, |audit| audit.code(written, &local, &position));
        let closure = quote!(|#chunk| {
            #(let #names = #names;)*
            let #local = unsafe { #runtime::items::Items::local_copy(&#items) };
            #(#copies)*
            #(#entering)*
            #(#start)*
            #label for #position in #chunk {
                #entered
                let #pat = unsafe { #runtime::items::Items::get(&*#local, #position) };
                #body
            }
            #(#leaving)*
            (#(#results,)*)
        });
        let pace = hidden("pace");
        let grain = match self.loops[&node].is_cheap() {
            true if plan.gatherings.is_empty() => CHEAP_GRAIN,
            true => GATHERING_GRAIN,
            false => 1,
        };
        let run = match has_threads {
            true => quote!({
                let #pace = { static PACE: #runtime::Pace = #runtime::Pace::new(); &PACE };
                #runtime::run(#count, #grain, #pace, #closure, |#left, #right| (#(#combined,)*))
            }),
            false => quote!(#runtime::run_nested(#count, #closure)),
        };
        quote!({
            let #items = #header;
            let #count = #runtime::items::Items::count(&#items);
            #checks
            #(#before)*
            #(#setup)*
            #opened
            let #totals = #run;
            #(#gathered)*
            #closed
            #(#after)*
        })
    }

    /// Gives the loop's body its way to a container, if it needs one: a name, and the statement that declares it.
    fn share(&mut self, container: &Container, place: &Expr, has_threads: bool) -> Option<(Ident, TokenStream)> {
        let runtime = runtime();
        // With threads a reduction goes to an accumulator. Without, it is one more write.
        let is_write = |kind| kind == UseKind::Write || kind == UseKind::Reduce && !has_threads;
        let uses: Vec<_> = container.uses.iter().filter(|used| used.kind != UseKind::Reduce || !has_threads).collect();
        let is_shared_already = uses.iter().any(|used| {
            self.changes.get(&used.node).is_some_and(|changes| {
                changes.iter().any(|change| !matches!(change, Change::Alias(_))) || used.kind == UseKind::Write
            })
        });
        if is_shared_already {
            return None;
        }
        let name = self.alias_for(place);
        if !uses.iter().any(|used| is_write(used.kind)) {
            // An `Array` checks where its elements are each time that it is indexed, and see `copy_invariants`.
            let is_worth_a_slice = has_threads && uses.iter().any(|used| used.index.is_some());
            let indexed = uses.iter().filter(|used| is_worth_a_slice && used.index.is_some());
            indexed.for_each(|used| self.change(used.container, Change::Alias(name.clone())));
            return is_worth_a_slice.then(|| (name.clone(), quote!(let #name = &(#place)[..];)));
        }
        for used in uses {
            match used.index {
                Some(index) => {
                    self.change(index, Change::Index(name.clone()));
                    self.change(used.node, Change::Unchecked { mutable: is_write(used.kind) });
                }
                None if container.is_indexed => {
                    self.change(used.node, Change::Alias(name.clone()));
                    // The receiver of a method comes just after the call.
                    if used.kind == UseKind::Write {
                        self.change(used.node - 1, Change::Swap);
                    }
                }
                None => self.change(used.node, Change::Whole(name.clone())),
            }
        }
        let shared = if container.is_indexed { quote!(new(&mut (#place)[..])) } else { quote!(one(&mut #place)) };
        Some((name.clone(), quote!(let #name = #runtime::Shared::#shared;)))
    }

    /// A variable's own name, with another hygiene, if that is free. The borrow checker's messages show it.
    fn alias_for(&mut self, place: &Expr) -> Ident {
        let variable = if let Expr::Path(path) = place { path.path.get_ident() } else { None };
        match variable.filter(|&name| {
            name != "self" && !name.to_string().starts_with('_') && self.aliases.insert(name.to_string())
        }) {
            Some(variable) => {
                let mut alias = variable.clone();
                alias.set_span(proc_macro2::Span::mixed_site());
                alias
            }
            None => self.name("shared"),
        }
    }
}
