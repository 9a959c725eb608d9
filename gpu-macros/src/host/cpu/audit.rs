//! Lets the check mode see each access of an `unsafe(independent)` loop to what it writes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::{Change, Cpu};
use crate::analysis::{LoopPlan, UseKind};
use crate::names::runtime;
use crate::syntax::{NodeId, peel};

/// The names of the runtime's `Audit` of one loop, and of its `Auditor`.
pub(super) struct Audit(Ident, Ident);

impl Cpu<'_> {
    pub(super) fn audit(&mut self, node: NodeId, plan: &LoopPlan) -> Option<Audit> {
        self.loops[&node].parallel.filter(|parallel| parallel.options.independent)?;
        let (audit, auditor) = (self.name("audit"), self.name("auditor"));
        // Atomic statements and reductions may meet.
        let updates = self.plan.values().flat_map(|parallel| parallel.roles.keys()).map(|update| self.updates[update]);
        let exempt: Vec<_> = updates.flat_map(|update| &update.place_nodes).copied().collect();
        for container in
            plan.containers.iter().filter(|container| container.uses.iter().any(|used| used.kind == UseKind::Write))
        {
            for used in container.uses.iter().filter(|used| !exempt.contains(&used.node)) {
                match (used.kind, used.index.is_some() || !container.is_indexed) {
                    (UseKind::Read | UseKind::Write, true) => {
                        self.change(used.node, Change::Audited(auditor.clone(), used.kind == UseKind::Write));
                    }
                    // The receiver of a method comes just after the call.
                    (UseKind::Write, false) => {
                        self.changes.entry(used.node - 1).or_default().insert(0, Change::AuditedSwap(auditor.clone()));
                    }
                    _ => {}
                }
            }
        }
        Some(Audit(audit, auditor))
    }
}

impl Audit {
    /// What comes before the loop, at the start of each iteration, and after it.
    pub fn code(self, written: &syn::ExprForLoop, items: &Ident, position: &Ident) -> [TokenStream; 3] {
        let (Audit(audit, auditor), runtime) = (self, runtime());
        let (name, number) = match peel(&written.expr) {
            Expr::Range(_) => (
                format!("{} = ", written.pat.to_token_stream()),
                quote!(#runtime::wide(&unsafe { #runtime::items::Items::get(&*#items, #position) })),
            ),
            _ => ("number ".to_owned(), quote!(#position as i128)),
        };
        let finish = Ident::new("finish", written.for_token.span);
        [
            quote!(let #audit = #runtime::Audit::open(); let #auditor = #audit.auditor();),
            quote!(#auditor.enter(#number);),
            quote_spanned!(written.for_token.span=> #audit.#finish(#name);),
        ]
    }
}
