//! Copies what is the same in every iteration.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Change, Cpu};
use crate::ir::effects::{How, field_path, paths_overlap, writes};
use crate::ir::{self, Kind};
use crate::syntax::{NodeId, Rewrite};

impl Cpu<'_> {
    /// Gives each chunk its own copy of the numbers that the loop computes with. Otherwise any store through a raw pointer
    /// might change them, and the loop could not be vectorised.
    pub(super) fn copy_invariants(&mut self, node: NodeId) -> Vec<TokenStream> {
        let mut copies: Vec<(&ir::Expr, Ident)> = Vec::new();
        let mut statements = Vec::new();
        for operand in invariant_operands(self.loops[&node]) {
            let Some(used) =
                operand.node.filter(|&used| self.tree.is_in_body(node, used) && !self.changes.contains_key(&used))
            else {
                continue;
            };
            let known = copies.iter().find(|(known, _)| known.same_as(operand)).map(|(_, name)| name.clone());
            let name = known.unwrap_or_else(|| {
                let (name, value) = (self.name("copy"), self.with_parts_rewritten(used));
                statements.push(quote!(let #name = #value;));
                copies.push((operand, name.clone()));
                name
            });
            self.change(used, Change::Alias(name));
        }
        statements
    }
}

/// The variables, and fields of them, that a loop does not change and that arithmetic in it takes by value. They are `Copy`.
fn invariant_operands(counted: &ir::For) -> Vec<&ir::Expr> {
    let (all, written) = (ir::statements(&counted.body), writes(&counted.body));
    let takes_values = |part: &&ir::Expr| match part.kind {
        Kind::Binary(operation) => {
            matches!(operation.symbol, "+" | "-" | "*" | "/" | "%" | "<<" | ">>" | "&" | "|" | "^")
        }
        _ => matches!(part.kind, Kind::Cast { .. }),
    };
    let is_invariant = |operand: &&ir::Expr| {
        let (fields, is_indexed) = field_path(operand);
        let changes =
            written.iter().filter(|write| !matches!(write.how, How::Passed) && Some(write.root) == operand.root());
        let mut paths = changes.map(|write| field_path(write.place).0);
        !is_indexed
            && operand.root().is_some_and(|root| root < counted.counter)
            && !paths.any(|path| paths_overlap(&path, &fields))
    };
    let parts = all.into_iter().flat_map(ir::Stmt::expressions).flat_map(ir::Expr::parts);
    parts.filter(takes_values).flat_map(|part| &part.operands).filter(is_invariant).collect()
}
