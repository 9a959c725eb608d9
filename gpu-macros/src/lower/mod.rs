//! Lowers a function's syntax to the IR, and refuses what the GPU cannot do.

mod atomic;
mod call;
mod closure;
mod consume;
mod control;
mod custom;
mod expression;
mod iterator;
mod pattern;
mod place;
mod sequence;

use std::rc::Rc;

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ReceiverKind, Signature};

use self::closure::Inlining;
use self::control::{Destination, Target};
use crate::errors::Errors;
use crate::ir::holes::{Filling, HoleId, Holes, WitnessId};
use crate::ir::{Block, Custom, Expr, Form, Function, Kind, Site, SiteId, Stmt, StmtKind, VarId, Variable};
use crate::names::{Namer, c_name};
use crate::syntax::{Tree, is_directive, peel_type};

pub fn lower<'a>(
    signature: &'a Signature,
    is_free: bool,
    tree: &'a Tree<'a>,
    errors: &'a mut Errors,
) -> (Function, Holes) {
    let free_function = is_free.then_some(&signature.ident);
    let (variables, witnesses, sites, holes, names, scope, block, targets) = Default::default();
    let attributes = tree.attributes.clone();
    let line = line_of(signature.ident.span());
    let mut lowering = Lowering {
        tree,
        errors,
        variables,
        witnesses,
        sites,
        holes,
        names,
        scope,
        block,
        targets,
        attributes,
        acted_on: Vec::new(),
        inlining: Vec::new(),
        customs: Vec::new(),
        constant_patterns: Vec::new(),
        updated: None,
        discarded: None,
        free_function,
        labels: 0,
        line,
    };
    let result = lowering.signature(signature);
    lowering.statements(&tree.body.stmts, Destination::Return);
    lowering.refuse_other_attributes();
    let Lowering { variables, sites, holes, names, block: body, customs, .. } = lowering;
    let customs = customs.into_iter().map(|(custom, _)| custom).collect();
    (
        Function {
            name: signature.ident.clone(),
            variables,
            parameters: signature.inputs.len(),
            result,
            body,
            sites,
            customs,
            names,
        },
        holes,
    )
}

/// What can be named, innermost last.
type Scope<'a> = Vec<(Ident, Named<'a>)>;

#[derive(Clone)]
enum Named<'a> {
    Variable(VarId),
    /// With what could be named where it was written.
    Closure(&'a syn::ExprClosure, Rc<Scope<'a>>),
}

fn look_up<'s, 'a>(scope: &'s Scope<'a>, expr: &syn::Expr) -> Option<&'s Named<'a>> {
    let syn::Expr::Path(syn::ExprPath { qself: None, path, .. }) = expr else { return None };
    let ident = path.get_ident()?;
    scope.iter().rev().find(|(name, _)| same_name(name, ident)).map(|(_, named)| named)
}

struct Lowering<'a> {
    tree: &'a Tree<'a>,
    errors: &'a mut Errors,
    variables: Vec<Variable>,
    /// Of each variable's type, once it has been used.
    witnesses: Vec<Option<WitnessId>>,
    sites: Vec<Site>,
    holes: Holes,
    names: Namer,

    scope: Scope<'a>,
    /// The closures whose bodies are being lowered, innermost last.
    inlining: Vec<Inlining<'a>>,
    /// Each with the place that it reduces into, while its loop is being lowered.
    customs: Vec<(Custom, Option<&'a syn::Expr>)>,
    /// The statements so far of the block being lowered.
    block: Block,
    /// What `break` and `continue` can reach, innermost last.
    targets: Vec<Target>,
    /// Those that nothing has acted on yet.
    attributes: Vec<(Option<usize>, &'a Attribute)>,
    acted_on: Vec<&'a Attribute>,
    /// The assignment whose value is being lowered.
    updated: Option<&'a syn::ExprAssign>,
    /// The expression statement being lowered.
    discarded: Option<&'a syn::Expr>,
    /// The function's name, unless it is a method.
    free_function: Option<&'a Ident>,
    /// Names in patterns that were tested as constants, and so bind nothing.
    constant_patterns: Vec<*const syn::PatIdent>,
    labels: usize,
    line: u32,
}

fn line_of(span: Span) -> u32 {
    span.start().line as u32
}

fn form_of_type(ty: &syn::Type) -> Form {
    match peel_type(ty) {
        syn::Type::Array(_) => Form::Array,
        syn::Type::Reference(reference) if reference.mutability.is_some() => Form::MutableReference,
        syn::Type::Reference(_) => Form::SharedReference,
        _ => Form::Unknown,
    }
}

/// Equal names from different `macro_rules!` expansions are different names.
fn same_name(a: &Ident, b: &Ident) -> bool {
    // Stable Rust shows a span's syntax context only in its `Debug` output, as `#3 bytes(..)`.
    let context = |ident: &Ident| {
        format!("{:?}", ident.span()).split_whitespace().next().filter(|word| word.starts_with('#')).map(str::to_owned)
    };
    a.unraw() == b.unraw() && context(a) == context(b)
}

impl<'a> Lowering<'a> {
    /// Declares the parameters, and returns the hole of the result.
    fn signature(&mut self, signature: &'a Signature) -> HoleId {
        let mut patterns = Vec::new();
        for input in &signature.inputs {
            let (ident, mutable, form, span) = match input {
                FnArg::Receiver(receiver) => {
                    let form = match &receiver.kind {
                        ReceiverKind::Reference(_, _, Some(_)) => Form::MutableReference,
                        ReceiverKind::Reference(..) => Form::SharedReference,
                        ReceiverKind::Typed(_, ty) => form_of_type(ty),
                        _ => Form::Unknown,
                    };
                    (
                        Some(Ident::new("self", receiver.self_token.span)),
                        receiver.mutability.is_some(),
                        form,
                        receiver.self_token.span,
                    )
                }
                FnArg::Typed(typed) => match pattern::plain_name(&typed.pat) {
                    Some(name) => {
                        (Some(name.ident.clone()), name.mutability.is_some(), form_of_type(&typed.ty), typed.ty.span())
                    }
                    None => {
                        patterns.push((&*typed.pat, self.variables.len()));
                        (None, false, Form::Unknown, typed.ty.span())
                    }
                },
            };
            let variable = match &ident {
                Some(ident) => self.declare(ident, mutable, form),
                None => self.variable("parameter", false),
            };
            let witness = self.holes.witness(span);
            self.holes.declared.push(witness);
            self.set_type(variable, witness);
        }
        for parameter in 0..signature.inputs.len() {
            self.copy_if_mutable(parameter);
        }
        for (pattern, parameter) in patterns {
            self.bind(pattern, Expr::var(parameter));
        }
        let result = self.holes.witness(signature.output.span());
        self.holes.declared.push(result);
        self.holes.fill(Filling::Type(result))
    }

    /// Makes a `mut` parameter a local like any other, which may have to move to shared memory.
    fn copy_if_mutable(&mut self, parameter: VarId) {
        let original = self.variables[parameter].clone();
        if let Some(ident) = original.ident.as_ref().filter(|_| original.mutable) {
            let c_name = self.names.unique(&format!("{}_given", original.c_name));
            self.variables[parameter] = Variable { c_name, mutable: false, ..original.clone() };
            self.scope.push((ident.clone(), Named::Variable(self.variables.len())));
            self.emit(StmtKind::Let(self.variables.len(), Some(Expr::var(parameter))));
            self.variables.push(original);
            self.witnesses.push(self.witnesses[parameter]);
        }
    }

    fn set_type(&mut self, variable: VarId, witness: WitnessId) {
        self.witnesses[variable] = Some(witness);
        self.variables[variable].ty = Some(self.holes.fill(Filling::Type(witness)));
    }

    /// A variable that the user cannot name.
    fn variable(&mut self, name: &str, mutable: bool) -> VarId {
        self.variables.push(Variable {
            ident: None,
            c_name: self.names.unique(name),
            mutable,
            form: Form::Unknown,
            is_shadowed: false,
            ty: None,
        });
        self.witnesses.push(None);
        self.variables.len() - 1
    }

    fn declare(&mut self, ident: &Ident, mutable: bool, form: Form) -> VarId {
        let variable = self.variable(&c_name(ident), mutable);
        self.variables[variable].ident = Some(ident.clone());
        self.variables[variable].form = form;
        self.scope.push((ident.clone(), Named::Variable(variable)));
        variable
    }

    fn resolve(&self, expr: &syn::Expr) -> Option<VarId> {
        if let Named::Variable(variable) = look_up(&self.scope, expr)? { Some(*variable) } else { None }
    }

    /// Whether it has the same value wherever it is evaluated, and cannot panic.
    fn is_stable(&self, value: &Expr) -> bool {
        match value.kind {
            Kind::Var(variable) => !self.variables[variable].mutable,
            Kind::Literal(..) | Kind::Bool(_) | Kind::Unit | Kind::Count(_) | Kind::Constant { .. } => true,
            _ => false,
        }
    }

    /// Evaluates it now, for later use.
    fn stabilise(&mut self, value: Expr, name: &str) -> Expr {
        if self.is_stable(&value) {
            return value;
        }
        let (temporary, node) = (self.variable(name, false), value.node);
        self.emit(StmtKind::Let(temporary, Some(value)));
        Expr { node, ..Expr::var(temporary) }
    }

    fn emit(&mut self, kind: StmtKind) {
        self.block.push(Stmt::new(kind, self.line));
    }

    /// Runs `lower`, and returns the statements that it made instead of emitting them.
    fn collect<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> (Block, R) {
        let outer = std::mem::take(&mut self.block);
        let result = lower(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    /// The same, in a scope of its own.
    fn nested(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        let (visible, line) = (self.scope.len(), self.line);
        let (block, ()) = self.collect(lower);
        self.scope.truncate(visible);
        self.line = line;
        block
    }

    fn site(&mut self, span: Span) -> SiteId {
        self.sites.push(Site { span, message: None });
        self.sites.len() - 1
    }

    /// A witness of an expression's type.
    fn witness_of(&mut self, expr: &syn::Expr) -> WitnessId {
        let expr = crate::syntax::peel(expr);
        match self.resolve(expr).and_then(|variable| self.witnesses[variable]) {
            Some(witness) => witness,
            None => self.holes.type_of(self.tree.id(expr), expr.span(), crate::syntax::is_place(expr)),
        }
    }

    /// A hole for an expression's type.
    fn type_of(&mut self, expr: &syn::Expr) -> HoleId {
        let witness = self.witness_of(expr);
        self.holes.fill(Filling::Type(witness))
    }

    /// Reports an error, and returns something to go on with.
    fn refuse(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) -> Expr {
        self.errors.at(tokens, message);
        Expr::leaf(Kind::Unit)
    }

    /// Finds a directive among `attributes`, and notes that it is acted on.
    fn take_directive(
        &mut self,
        name: &str,
        is_own: impl Fn(Option<usize>, &Attribute) -> bool,
    ) -> Option<&'a Attribute> {
        let &(_, attribute) = self
            .attributes
            .iter()
            .find(|&&(owner, attribute)| attribute.path().is_ident(name) && is_own(owner, attribute))?;
        // It stays to be found again, since a closure is lowered at each of its calls.
        self.acted_on.push(attribute);
        Some(attribute)
    }

    fn refuse_other_attributes(&mut self) {
        for (_, attribute) in std::mem::take(&mut self.attributes) {
            if self.acted_on.iter().any(|&known| std::ptr::eq(known, attribute)) {
                continue;
            } else if attribute.path().is_ident("parallel") {
                self.errors.at(attribute, "`#[parallel]` goes on a `for` loop, once");
            } else if is_directive(attribute) {
                self.errors.at(attribute, "`#[atomic]` goes on a statement or a block, once");
            } else if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
                self.errors.at(attribute, "`#[cfg]` cannot be used inside a `#[gpu]` function: write `if cfg!(..)`, or put it on the function");
            }
        }
    }
}
