//! Emits the closure that describes a function to the runtime. rustc fills its holes from a tapped copy of the body.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, FnArg, ReceiverKind, ReturnType, Signature, parse_quote};

use crate::ir::holes::{Filling, Holes, Requirement, Tap, WitnessId};
use crate::names::{hidden, runtime, sibling};
use crate::syntax::{NodeId, Rewrite, Tree, is_constant_name, is_primitive, peel};

/// The name of the function that describes a free function, on the enum that has the function's name.
pub fn companion() -> Ident {
    format_ident!("__gpu")
}

/// The body of a sibling: an expression of the runtime's type `Called`.
pub fn description(
    signature: &Signature,
    tree: &Tree,
    holes: &Holes,
    template: TokenStream,
    has_loops: bool,
) -> TokenStream {
    let (runtime, depth, wanted) = (runtime(), hidden("depth"), hidden("wanted"));
    let witness = |id: WitnessId| witness(holes, id);
    let undeclared = (0..holes.witnesses.len()).filter(|id| !holes.declared.contains(id)).map(witness);

    // A type with `impl` in it cannot be written again, so its hole is made from the parameter, outside the closure.
    let (mut captured, mut declared, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
    for (position, (input, &id)) in signature.inputs.iter().zip(&holes.declared).enumerate() {
        let (pattern, ty, witness) = (pattern_of(input), type_of(input), witness(id));
        if mentions_impl(&ty) {
            let name = super::entry::argument_name(input, position);
            captured.push(quote!(let #witness = #runtime::hole_of(&#name);));
        } else {
            declared.push(quote!(let #witness = #runtime::hole::<#ty>();));
        }
        parameters.push(quote!(let #pattern = #runtime::any(#witness);));
    }
    let result = witness(*holes.declared.last().expect("the result has a witness"));
    let returns = if let ReturnType::Type(_, ty) = &signature.output { ty.to_token_stream() } else { quote!(()) };

    let body = Tapper { tree, holes }.rewritten_body();
    let (items, fillings) = (&tree.items, holes.fillings.iter().map(|filling| fill(holes, filling)));
    let requirements = holes.requirements.iter().map(|requirement| require(holes, requirement));
    let callees = holes.fillings.iter().filter_map(|filling| match filling {
        Filling::Call { witness: id, is_pure: false } => Some(witness(*id)),
        _ => None,
    });
    quote! {
        #(#captured)*
        #runtime::called(#[inline(always)] move |#depth, #wanted| {
            use #runtime::builtins::*;
            #(#items)*
            #(#declared)*
            let #result = #runtime::hole::<#returns>();
            #(let #undeclared = #runtime::hole();)*
            let _ = || -> #returns {
                #runtime::diverge();
                #(#parameters)*
                #body
            };
            #runtime::answer(#wanted, move || {
                #(#requirements)*
                #runtime::Description::User(#template, ::std::vec![#(#fillings),*])
            });
            #has_loops #(|| #runtime::is_parallel(#callees, #depth))*
        })
    }
}

/// An error about a witness's type points at the user's expression.
fn witness(holes: &Holes, id: WitnessId) -> Ident {
    Ident::new(&format!("__witness_{id}"), Span::mixed_site().located_at(holes.witnesses[id]))
}

fn fill(holes: &Holes, filling: &Filling) -> TokenStream {
    let (runtime, witness) = (runtime(), |id: &WitnessId| witness(holes, *id));
    match filling {
        Filling::Type(id) => {
            let witness = witness(id);
            quote!(#runtime::Filling::of_type(#witness))
        }
        Filling::Constant(id, value) => {
            let witness = witness(id);
            quote!(#runtime::Filling::of_constant(#witness, #value))
        }
        Filling::Call { witness: id, .. } => {
            let witness = witness(id);
            quote!(#runtime::Filling::of_call(#witness))
        }
        Filling::Operator(tag, left, right) => {
            let (tag, left, right) = (format_ident!("{tag}"), witness(left), witness(right));
            quote!(#runtime::Filling::of_operator(#runtime::hole::<#runtime::operators::#tag>(), #left, #right))
        }
    }
}

fn require(holes: &Holes, Requirement { function, operator, witnesses }: &Requirement) -> TokenStream {
    let (runtime, function, witnesses) =
        (runtime(), format_ident!("{function}"), witnesses.iter().map(|&id| witness(holes, id)));
    let operator = operator.map(super::cpu::operator_hole).into_iter();
    quote!(#runtime::#function(#(#operator,)* #(#witnesses),*);)
}

fn self_name(span: Span) -> Ident {
    Ident::new("__self", span)
}

fn pattern_of(input: &FnArg) -> TokenStream {
    match input {
        FnArg::Receiver(receiver) => {
            let name = self_name(receiver.self_token.span);
            quote!(mut #name)
        }
        FnArg::Typed(typed) => typed.pat.to_token_stream(),
    }
}

fn type_of(input: &FnArg) -> TokenStream {
    match input {
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Reference(_, lifetime, mutability) => quote!(&#lifetime #mutability Self),
            ReceiverKind::Typed(_, ty) => ty.to_token_stream(),
            _ => quote!(Self),
        },
        FnArg::Typed(typed) => typed.ty.to_token_stream(),
    }
}

pub fn mentions_impl(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        proc_macro2::TokenTree::Group(group) => mentions_impl(&group.stream()),
        token => token.to_string() == "impl",
    })
}

struct Tapper<'a> {
    tree: &'a Tree<'a>,
    holes: &'a Holes,
}

impl<'a> Rewrite<'a> for Tapper<'a> {
    fn tree(&self) -> &'a Tree<'a> {
        self.tree
    }

    /// Items are moved to the top, where the template's constants can name them.
    fn adjust_block(&self, block: &mut syn::Block) {
        block.stmts.retain(|statement| !matches!(statement, syn::Stmt::Item(_)));
    }

    /// Lowering took this name for a binding. With `@ _` rustc refuses it if it is a constant.
    fn adjust_binding(&self, binding: &mut syn::PatIdent) {
        if !is_constant_name(&binding.ident) {
            binding.subpat.get_or_insert_with(|| (Default::default(), Box::new(parse_quote!(_))));
        }
    }

    fn replace(&mut self, node: NodeId) -> Option<Expr> {
        let (taps, runtime) = (self.holes.taps.get(&node).map_or(&[][..], Vec::as_slice), runtime());
        let mut expr = match self.tree.node(node) {
            // The closure must not capture the sibling's own `self`.
            Expr::Path(path) if path.path.is_ident("self") => {
                Expr::Verbatim(self_name(path.path.segments[0].ident.span()).into_token_stream())
            }
            _ => self.with_parts_rewritten(node),
        };
        if let Expr::Closure(closure) = &mut expr {
            // A closure is borrow-checked by itself, even where it cannot be reached.
            let body = &closure.body;
            *closure.body = Expr::Verbatim(quote!({ #runtime::diverge(); #body }));
        }
        let span = crate::syntax::first_span(self.tree.node(node));
        // A call is changed before anything is wrapped around it.
        let (calls, wrappers): (Vec<&Tap>, Vec<_>) =
            taps.iter().partition(|tap| !matches!(tap, Tap::Value(_) | Tap::Place(_)));
        for tap in calls.into_iter().chain(wrappers) {
            let tapped = |function: &str, id: &WitnessId, operand: TokenStream| {
                let (function, witness) = (Ident::new(function, span), witness(self.holes, *id));
                quote_spanned!(span=> ::gpu_runtime::__private::#function(#witness, #operand))
            };
            expr = Expr::Verbatim(match (tap, &expr) {
                (Tap::Value(id), _) => tapped("tap", id, expr.to_token_stream()),
                (Tap::Place(id), _) => {
                    let reference = tapped("tap_place", id, quote!(&(#expr)));
                    quote_spanned!(span=> (*#reference))
                }
                (Tap::Call(id), _) => tapped("tap_call", id, sibling_call(expr.clone())),
                (Tap::Constructor, Expr::Call(syn::ExprCall { func, .. })) => {
                    let value = hidden("built");
                    quote!((match #expr { #value @ #func(..) => #value, _ => #runtime::diverge() }))
                }
                (Tap::Swap, Expr::Call(syn::ExprCall { func, args, .. })) => {
                    quote!(#runtime::same_function(&#func, &::core::mem::swap)(#args))
                }
                _ => unreachable!("only calls have these taps"),
            });
        }
        Some(expr)
    }
}

/// Turns a call into one of the callee's sibling.
fn sibling_call(call: Expr) -> TokenStream {
    let (mut path, arguments) = match call {
        Expr::MethodCall(call) => {
            return syn::ExprMethodCall { method: sibling(&call.method), ..call }.into_token_stream();
        }
        Expr::Call(ref call) if let Expr::Path(path) = peel(&call.func) => (path.clone(), &call.args),
        _ => unreachable!("lowering has refused other calls"),
    };
    let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    let is_associated =
        path.qself.is_some() || owner.is_some_and(|owner| is_constant_name(owner) || is_primitive(&owner.to_string()));
    let last = path.path.segments.last_mut().expect("a path has a segment");
    if is_associated {
        last.ident = sibling(&last.ident);
        return quote!(#path(#arguments));
    }
    // The import finds the companion if the function has one. If not, the stand-in shows through, and says what to do.
    let (runtime, span, generics) = (runtime(), last.ident.span(), std::mem::take(&mut last.arguments));
    let (callee, companion, ignored) = (
        Ident::new("__Callee", span),
        Ident::new(&companion().to_string(), span),
        arguments.iter().map(|_| quote!(_: impl Sized)),
    );
    quote!({
        enum #callee {}
        impl #callee {
            fn #companion<R>(#(#ignored),*) -> #runtime::Called<R, impl #runtime::Describe> where for<'any> Self: #runtime::Marked {
                #runtime::unmarked()
            }
        }
        {
            use #path as #callee;
            #callee::#companion #generics(#arguments)
        }
    })
}
