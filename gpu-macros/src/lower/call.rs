//! Lowers calls. One that may have effects becomes a statement.

use syn::spanned::Spanned;

use super::scope::look_up;
use super::sequence::Item;
use super::{Lowering, NO_ALLOCATION, UNUSED_ITERATOR};
use crate::builtins;
use crate::ir::effects::writes;
use crate::ir::holes::{Filling, Tap};
use crate::ir::{Call, Expr, Kind, Site, StmtKind};
use crate::syntax::{is_iterator, is_primitive, is_standard_function, owner_of, peel, quoted};

impl<'a> Lowering<'a> {
    fn callee(&mut self, expr: &'a syn::Expr, name: &syn::Ident, is_method: bool, is_pure: bool) -> Call {
        let witness = self.holes.call_of(self.tree.id(expr), name.span());
        let hole = self.holes.fill(Filling::Call { witness, is_pure });
        Call { name: name.to_string(), hole, site: self.site(name.span()), is_method, is_pure, is_length: false }
    }

    fn finish_call(&mut self, expr: &syn::Expr, call: Call, arguments: Vec<Expr>) -> Expr {
        let is_pure = call.is_pure;
        let value = Expr { node: Some(self.tree.id(expr)), ..Expr::new(Kind::Call(call), arguments) };
        if is_pure { value } else { self.stabilise(value, "result") }
    }

    pub fn path_call(&mut self, expr: &'a syn::Expr, call: &'a syn::ExprCall) -> Expr {
        let function = peel(&call.func);
        let path = match function {
            syn::Expr::Path(path) if look_up(&self.scope, function).is_none() => path,
            _ => {
                let arguments = self
                    .operands(&call.args)
                    .into_iter()
                    .map(|argument| Item::One(self.stabilise(argument, "argument")))
                    .collect();
                return self.apply(function, arguments);
            }
        };
        let name = &path.path.segments.last().expect("a path has a segment").ident;
        let owner = owner_of(&path.path).map_or_default(ToString::to_string);
        if name.to_string().starts_with(char::is_uppercase) {
            self.holes.tap(self.tree.id(expr), Tap::Constructor);
            return self.build(expr, &call.args);
        }
        if let ("array", "from_fn", Some(function)) = (&*owner, &*name.to_string(), call.args.first()) {
            self.holes.tap(self.tree.id(expr), Tap::Standard);
            return self.map_array(expr, None, function);
        }
        if matches!(&*owner, "Vec" | "Box" | "String" | "Rc" | "Arc") {
            return self.refuse(function, NO_ALLOCATION);
        }
        if name == "default" && (owner == "Default" || is_primitive(&owner)) {
            return self.refuse(function, "`Default` cannot be used on the GPU: write the value, or a `const`");
        }
        if path.path.get_ident().is_some_and(|name| Some(name) == self.free_function) {
            return self.refuse(
                function,
                "the GPU cannot run a recursive function: use a loop, with a fixed array as its stack",
            );
        }
        let is_extreme = owner == "cmp" && is_standard_function(&path.path, call.args.len());
        let is_pure = is_extreme || is_primitive(&owner) && builtins::is_pure(&name.to_string(), call.args.len());
        let (callee, arguments) = (self.callee(expr, name, false, is_pure), self.operands(&call.args));
        self.holes.require_marked(self.tree.id(expr), name.span());
        if is_extreme {
            self.holes.tap(self.tree.id(expr), Tap::Standard);
        }
        self.finish_call(expr, callee, arguments)
    }

    pub fn method_call(&mut self, expr: &'a syn::Expr, call: &'a syn::ExprMethodCall) -> Expr {
        if is_iterator(&call.receiver) {
            return self.consume(expr, call);
        }
        if let ("map", Some(function @ syn::Expr::Closure(_))) =
            (&*call.method.to_string(), call.args.first().map(peel))
        {
            return self.map_array(expr, Some(&call.receiver), function);
        }
        if is_iterator(expr) {
            return self.refuse(expr, UNUSED_ITERATOR);
        }
        if call.method == "expect"
            && let Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })) = call.args.first().map(peel)
        {
            return self.refuse(&call.method, "the GPU has no `expect`: use `unwrap`, or `let .. else` with `panic!`");
        }
        let is_pure = builtins::is_pure(&call.method.to_string(), 1 + call.args.len())
            && !self.is_discarded(expr)
            // The receiver of a pure call is copied ahead of its arguments' statements, and `get` would borrow the copy.
            && (call.method != "get" || call.args.iter().all(is_simple));
        let callee = self.callee(expr, &call.method, true, is_pure);
        if is_pure {
            let is_length = call.args.is_empty() && self.length_calls.contains(&std::ptr::from_ref(call));
            if is_length {
                let witness = self.witness_of(&call.receiver);
                self.holes.require("require_slice", witness);
                let witness = self.holes.call_of(self.tree.id(expr), call.method.span());
                self.holes.require("require_length", witness);
            }
            let operands = self.operands([&*call.receiver].into_iter().chain(&call.args));
            return self.finish_call(expr, Call { is_length, ..callee }, operands);
        }
        let receiver = self.value(&call.receiver);
        let mut receiver =
            if let Kind::Ref { .. } = receiver.kind { receiver } else { self.addressable(receiver, true) };
        let (steps, arguments) = self.collect(|this| this.operands(&call.args));
        if writes(&steps).iter().any(|write| Some(write.root) == receiver.root()) {
            // Only the callee's signature says whether the receiver is copied before the arguments change it.
            receiver = self.stabilise(Expr::new(Kind::Receiver(callee.hole), [receiver]), "receiver");
        } else if !steps.is_empty() {
            receiver = self.with_stable_indices(receiver);
        }
        self.block.extend(steps);
        self.finish_call(expr, callee, [vec![receiver], arguments].concat())
    }

    /// A call that is made for nothing but its effects has some, whatever its name.
    fn is_discarded(&self, expr: &syn::Expr) -> bool {
        self.discarded.is_some_and(|discarded| std::ptr::eq(discarded, expr))
    }

    /// A panic or a print. The first argument is a string literal, and the rest are expressions or `name = expression`.
    pub fn message(&mut self, expr: &'a syn::Expr, arguments: impl IntoIterator<Item = &'a syn::Expr>, is_panic: bool) {
        let mut arguments = arguments.into_iter();
        let format = arguments.next().expect("a panic has a format string");
        let (names, values): (Vec<_>, Vec<_>) = arguments
            .map(|argument| match argument {
                syn::Expr::Assign(named) => (Some(&named.left), &*named.right),
                unnamed => (None, unnamed),
            })
            .unzip();
        if let Some(surplus) = values.get(Site::MOST_VALUES) {
            self.refuse(
                surplus,
                format_args!(
                    "on the GPU, a message can show {} values, and `{}` is one more",
                    Site::MOST_VALUES,
                    quoted(surplus)
                ),
            );
        }
        for value in &values {
            let witness = self.witness_of(value);
            self.holes.require("require_printable", witness);
        }
        let (list, values) = (crate::names::hidden("values"), self.operands(values));
        let arguments = names.iter().enumerate().map(|(index, name)| {
            let name = name.iter();
            quote::quote!(#(#name =)* #list[#index])
        });
        let site = self.site(expr.span());
        self.sites[site].message = Some(quote::quote!(|#list| ::std::format!(#format #(, #arguments)*)));
        self.emit(if is_panic { StmtKind::Panic(site, values) } else { StmtKind::Print(site, values) });
    }
}

/// Whether it is sure to be lowered without statements.
fn is_simple(expr: &syn::Expr) -> bool {
    match peel(expr) {
        syn::Expr::Lit(_) | syn::Expr::Path(_) => true,
        syn::Expr::Cast(syn::ExprCast { expr, .. })
        | syn::Expr::Unary(syn::ExprUnary { expr, .. })
        | syn::Expr::Field(syn::ExprField { base: expr, .. }) => is_simple(expr),
        syn::Expr::Binary(syn::ExprBinary { left, right, .. })
        | syn::Expr::Index(syn::ExprIndex { expr: left, index: right, .. }) => is_simple(left) && is_simple(right),
        syn::Expr::MethodCall(call) => {
            builtins::is_pure(&call.method.to_string(), 1 + call.args.len())
                && call.args.iter().chain([&*call.receiver]).all(is_simple)
        }
        _ => false,
    }
}
