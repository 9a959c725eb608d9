//! Makes the copy of a body that rustc types: each expression of interest is tapped, and each call goes to its sibling.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, parse_quote};

use crate::builtins;
use crate::ir::WitnessId;
use crate::ir::holes::{Holes, Tap};
use crate::names::{companion, hidden, runtime, sibling};
use crate::syntax::{NodeId, Rewrite, Tree, first_span, is_constant_name, is_primitive, owner_of, peel};

pub(super) struct Tapper<'a> {
    pub tree: &'a Tree<'a>,
    pub holes: &'a Holes,
}

impl<'a> Rewrite<'a> for Tapper<'a> {
    fn tree(&self) -> &'a Tree<'a> {
        self.tree
    }

    /// The description declares the items, so that the template's constants can name them too.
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
        let span = first_span(self.tree.node(node));
        // A call is changed before anything is wrapped around it.
        let mut taps = taps.to_vec();
        taps.sort_by_key(|tap| match tap {
            Tap::Functions(_) | Tap::Constructor => 0,
            Tap::Call(_) | Tap::Standard => 1,
            Tap::Value(_) | Tap::Place(_) => 2,
            Tap::Argument(_) => 3,
        });
        let confirmed = |function: &Expr| {
            if taps.contains(&Tap::Standard) { as_standard(function) } else { function.to_token_stream() }
        };
        for tap in &taps {
            let tapped = |function: &str, id: &WitnessId, operand: TokenStream| {
                let (function, witness) = (Ident::new(function, span), witness(self.holes, *id));
                quote_spanned!(span=> ::gpu_runtime::__private::#function(#witness, #operand))
            };
            expr = Expr::Verbatim(match (tap, &expr) {
                (Tap::Value(id) | Tap::Argument(id), _) => tapped("tap", id, expr.to_token_stream()),
                (Tap::Place(id), _) => {
                    let reference = tapped("tap_place", id, quote!(&(#expr)));
                    quote_spanned!(span=> (*#reference))
                }
                (Tap::Functions([named, sibling]), Expr::Call(syn::ExprCall { func, args, .. })) => {
                    let (named, sibling) =
                        (tapped("tap", named, confirmed(func)), tapped("tap", sibling, sibling_of(func, args.len())));
                    let callee = in_place_of(named, sibling, args.len());
                    quote!(#callee(#args))
                }
                (Tap::Standard, Expr::Call(syn::ExprCall { func, args, .. })) => {
                    let callee = confirmed(func);
                    quote!(#callee(#args))
                }
                (Tap::Standard, _) => continue,
                (Tap::Call(id), Expr::MethodCall(call)) => {
                    let call = syn::ExprMethodCall { method: sibling(&call.method), ..call.clone() };
                    tapped("tap_call", id, call.into_token_stream())
                }
                (Tap::Call(id), _) => tapped("tap_call", id, expr.to_token_stream()),
                (Tap::Constructor, Expr::Call(syn::ExprCall { func, .. })) => {
                    let value = hidden("built");
                    quote!((match #expr { #value @ #func(..) => #value, _ => #runtime::diverge() }))
                }
                _ => unreachable!("only calls have these taps"),
            });
        }
        Some(expr)
    }
}

/// Is `function`, if that is the standard library's function of the same module and name.
fn as_standard(function: &Expr) -> TokenStream {
    let Expr::Path(syn::ExprPath { path, .. }) = peel(function) else { unreachable!("it was known by its path") };
    let names = path.segments.iter().skip(path.segments.len() - 2).map(|segment| &segment.ident);
    quote_spanned!(first_span(function)=> ::gpu_runtime::__private::as_standard(::core #(::#names)*, #function))
}

/// Is `sibling`. Only a call infers the generics of `named`, so it is given one, with the types of the sibling's.
fn in_place_of(named: TokenStream, sibling: TokenStream, arguments: usize) -> TokenStream {
    let (runtime, callee) = (runtime(), hidden("sibling"));
    let values = Vec::from_fn(arguments, |position| hidden(format_args!("value_{position}")));
    quote!(({
        let #callee = #sibling;
        #(let #values = #runtime::any(#runtime::hole());)*
        #runtime::same_result(#callee(#(#values),*), #named(#(#values),*));
        #callee
    }))
}

/// The sibling of a function that is called with so many arguments.
fn sibling_of(function: &Expr, arguments: usize) -> TokenStream {
    let Expr::Path(mut path) = peel(function).clone() else { unreachable!("lowering has refused other calls") };
    let is_standard = crate::syntax::is_standard_function(&path.path, arguments);
    let owner = owner_of(&path.path).cloned();
    let is_associated = path.qself.is_some()
        || owner.as_ref().is_some_and(|owner| is_constant_name(owner) || is_primitive(&owner.to_string()));
    let last = path.path.segments.last_mut().expect("a path has a segment");
    // A user's trait may have a sibling of the same name.
    if let Some(owner) = owner.filter(|owner| is_primitive(&owner.to_string()))
        && let Some(siblings) = builtins::sibling_trait(&owner.to_string(), &last.ident.to_string(), arguments)
    {
        let sibling = sibling(&last.ident);
        return quote!(<#owner as #siblings>::#sibling);
    }
    if is_associated {
        last.ident = sibling(&last.ident);
        return path.into_token_stream();
    }
    // The import finds the companion if the function has one. If not, the stand-in shows through.
    let (runtime, name, generics) = (runtime(), last.ident.clone(), std::mem::take(&mut last.arguments));
    let [callee, companion] =
        ["__Callee".to_owned(), companion().to_string()].map(|text| Ident::new(&text, name.span()));
    let standard = |function| quote!(enum #callee {} impl #callee { #function });
    let stand_in = match &*name.to_string() {
        "swap" if is_standard => standard(quote! {
            fn #companion<T>(a: &mut T, b: &mut T) -> #runtime::Called<(), impl #runtime::Describe + use<T>, #runtime::Reads> {
                #runtime::standard::swap(a, b)
            }
        }),
        _ if is_standard => standard(quote! {
            fn #companion<T: ::gpu_runtime::Number>(a: T, b: T) -> #runtime::Called<T, impl #runtime::Describe, #runtime::Reads> {
                #runtime::standard::#name(a, b)
            }
        }),
        // It fits any call, so that the only error is that the function is not marked.
        _ => {
            let (generics, parameters) =
                (parameters_for(&generics), vec![quote!(_: impl ::core::marker::Sized); arguments]);
            quote! {
                enum #callee<R> { __Result(R) }
                impl<R> #callee<R> {
                    fn #companion<#(#generics),*>(#(#parameters),*) -> #runtime::Called<R, #runtime::Unmarked, #runtime::Reads> {
                        #runtime::diverge()
                    }
                }
            }
        }
    };
    quote!({
        #stand_in
        {
            use #path as #callee;
            #callee::#companion #generics
        }
    })
}

/// Generic parameters that take the arguments in a call's `::<..>`.
fn parameters_for(arguments: &syn::PathArguments) -> Vec<TokenStream> {
    let syn::PathArguments::AngleBracketed(arguments) = arguments else { return Vec::new() };
    let parameters = arguments.args.iter().enumerate().filter_map(|(position, argument)| {
        let name = format_ident!("G{position}");
        match argument {
            syn::GenericArgument::Lifetime(_) => None,
            syn::GenericArgument::Const(_) => Some(quote!(const #name: usize)),
            _ => Some(quote!(#name)),
        }
    });
    parameters.collect()
}

/// An error about a witness's type points at the user's expression.
pub(super) fn witness(holes: &Holes, id: WitnessId) -> Ident {
    Ident::new(&format!("__witness_{id}"), holes.witnesses[id])
}

pub(super) fn self_name(span: Span) -> Ident {
    Ident::new("__self", span)
}
