//! A function's syntax tree, with its expressions numbered so that later stages can name and rewrite them.

mod chains;
pub mod custom;
pub mod fragments;
mod iterators;
mod macros;
pub mod options;
mod shape;

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item};

pub use self::macros::message_arguments;
pub use self::shape::*;
use crate::errors::Errors;

/// An expression's position in a pre-order walk of the body.
pub type NodeId = usize;

/// A body with fewer forms for later stages to know.
pub fn simplified(body: &Block, errors: &mut Errors) -> Block {
    let mut body = macros::expand_macros(body, errors);
    iterators::simplify(&mut body);
    chains::split(&mut body);
    custom::declare_reductions(&mut body, errors);
    body
}

pub struct Tree<'a> {
    pub body: &'a Block,
    nodes: Vec<&'a Expr>,
    /// For each node, the first one after its subtree.
    ends: Vec<NodeId>,
    ids: HashMap<*const Expr, NodeId>,
    /// Each with the expression that it is on. Those of a `let` have none.
    pub attributes: Vec<(Option<NodeId>, &'a Attribute)>,
    pub items: Vec<&'a Item>,
    open: Vec<NodeId>,
}

impl<'a> Tree<'a> {
    pub fn new(body: &'a Block) -> Tree<'a> {
        let (nodes, ends, ids, attributes, items, open) = Default::default();
        let mut tree = Tree { body, nodes, ends, ids, attributes, items, open };
        tree.visit_block(body);
        tree
    }

    pub fn id(&self, expr: &Expr) -> NodeId {
        self.ids[&std::ptr::from_ref(expr)]
    }

    /// Whether a node is in the body of a `for` loop, rather than in its header or outside it.
    pub fn is_in_body(&self, for_loop: NodeId, node: NodeId) -> bool {
        let Expr::ForLoop(written) = self.node(for_loop) else { unreachable!("not a `for` loop") };
        (self.ends[self.id(&written.expr)]..self.ends[for_loop]).contains(&node)
    }

    pub fn node(&self, id: NodeId) -> &'a Expr {
        self.nodes[id]
    }
}

impl<'a> Visit<'a> for Tree<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let id = self.nodes.len();
        self.nodes.push(expr);
        self.ends.push(id);
        self.ids.insert(expr, id);
        self.open.push(id);
        visit::visit_expr(self, expr);
        self.open.pop();
        self.ends[id] = self.nodes.len();
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        let open = std::mem::take(&mut self.open);
        visit::visit_local(self, local);
        self.open = open;
    }

    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        self.attributes.push((self.open.last().copied(), attribute));
    }

    fn visit_item(&mut self, item: &'a Item) {
        self.items.push(item);
    }
}

/// Makes a copy of the body in which some expressions are replaced.
pub trait Rewrite<'a>: Sized {
    fn tree(&self) -> &'a Tree<'a>;

    /// What stands in the copy for a node, unless that is the node itself around its rewritten parts.
    fn replace(&mut self, node: NodeId) -> Option<Expr>;

    fn adjust_block(&self, _: &mut Block) {}

    fn adjust_binding(&self, _: &mut syn::PatIdent) {}

    fn rewritten(&mut self, node: NodeId) -> Expr {
        self.replace(node).unwrap_or_else(|| self.with_parts_rewritten(node))
    }

    fn with_parts_rewritten(&mut self, node: NodeId) -> Expr {
        let mut expr = self.tree().node(node).clone();
        visit_mut::visit_expr_mut(&mut Walk { rewrite: self, next: node + 1 }, &mut expr);
        macros::restore_macro(expr)
    }

    fn rewritten_body(&mut self) -> Block {
        let mut body = self.tree().body.clone();
        Walk { rewrite: self, next: 0 }.visit_block_mut(&mut body);
        body
    }
}

/// Replaces the direct parts of a copy, which it meets in the order that numbered the originals.
struct Walk<'r, R> {
    rewrite: &'r mut R,
    next: NodeId,
}

impl<'a, R: Rewrite<'a>> VisitMut for Walk<'_, R> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        *expr = self.rewrite.rewritten(self.next);
        self.next = self.rewrite.tree().ends[self.next];
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.rewrite.adjust_block(block);
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        visit_mut::visit_pat_ident_mut(self, binding);
        self.rewrite.adjust_binding(binding);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_value_mut(self, field);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.clear();
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

pub fn is_directive(attribute: &Attribute) -> bool {
    attribute.path().is_ident("parallel") || attribute.path().is_ident("atomic")
}

struct Strip;

impl VisitMut for Strip {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| !is_directive(attribute));
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The body as it was written, less `#[parallel]` and `#[atomic]`.
pub fn without_directives(body: &Block) -> Block {
    let mut body = body.clone();
    Strip.visit_block_mut(&mut body);
    body
}

/// An expression without its directives, so that an error underlines it alone.
pub fn bare(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    Strip.visit_expr_mut(&mut expr);
    expr
}
