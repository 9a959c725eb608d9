//! Emits the function that callers see. It sends a call to the GPU, or runs one of the two host versions of the body.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, GenericParam, Pat, Signature, Type, parse_quote};

use super::work::Estimator;
use crate::analysis::Plan;
use crate::analysis::form::Facts;
use crate::ir::{self, Function};
use crate::names::{hidden, runtime};
use crate::syntax::{Tree, peel_type};

/// The element type of a parameter that is written `&[T]` or `&mut [T]`, and its reference.
fn slice_parameter(input: &FnArg) -> Option<(&syn::TypeReference, &Type)> {
    let FnArg::Typed(typed) = input else { return None };
    let Type::Reference(reference) = peel_type(&typed.ty) else { return None };
    if let Type::Slice(slice) = peel_type(&reference.elem) { Some((reference, &slice.elem)) } else { None }
}

/// The name of a parameter in a generated signature: the user's, unless that is a pattern.
pub fn argument_name(input: &FnArg, position: usize) -> Ident {
    match input {
        FnArg::Receiver(receiver) => Ident::new("self", receiver.self_token.span),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => name.ident.clone(),
            _ => hidden(format_args!("argument_{position}")),
        },
    }
}

/// The signature with a plain name for each parameter.
pub fn with_named_arguments(signature: &Signature) -> Signature {
    let mut named = signature.clone();
    for (position, input) in named.inputs.iter_mut().enumerate() {
        let name = argument_name(input, position);
        if let FnArg::Typed(typed) = input {
            *typed.pat = parse_quote!(#name);
        }
    }
    named
}

/// The signature that callers see, in which a slice parameter takes an `Array` too.
pub fn public_signature(signature: &Signature) -> Signature {
    let mut public = with_named_arguments(signature);
    for input in &mut public.inputs {
        let Some((reference, element)) = slice_parameter(input) else { continue };
        let (lifetime, mutability) = (&reference.lifetime, reference.mutability);
        let bound = if mutability.is_some() { quote!(Output) } else { quote!(Input) };
        let ty = parse_quote!(&#lifetime #mutability (impl ::gpu_runtime::#bound<#element> + ?::core::marker::Sized));
        if let FnArg::Typed(typed) = input {
            *typed.ty = ty;
        }
    }
    public
}

fn on_host(input: &FnArg, name: &Ident) -> TokenStream {
    match slice_parameter(input) {
        Some((reference, element)) if reference.mutability.is_some() => {
            quote!(::gpu_runtime::Output::<#element>::on_host_mut(#name))
        }
        Some((_, element)) => quote!(::gpu_runtime::Input::<#element>::on_host(#name)),
        None => name.to_token_stream(),
    }
}

/// Gives the body its parameters as the user declared them.
pub fn bind_parameters(signature: &Signature) -> TokenStream {
    let bindings = signature.inputs.iter().enumerate().filter_map(|(position, input)| {
        let (FnArg::Typed(typed), name) = (input, argument_name(input, position)) else { return None };
        let is_as_declared = slice_parameter(input).is_none()
            && matches!(&*typed.pat, Pat::Ident(plain) if plain.mutability.is_none() && plain.ident == name);
        let (attributes, pattern, value) = (&typed.attrs, &typed.pat, on_host(input, &name));
        (!is_as_declared).then(|| quote!(#(#attributes)* let #pattern = #value;))
    });
    bindings.collect()
}

pub struct Compiled<'a> {
    pub function: &'a Function,
    pub facts: &'a Facts<'a>,
    pub plan: &'a Plan,
    pub tree: &'a Tree<'a>,
}

/// How a function's body can name it, and the function that describes it.
pub struct Paths {
    pub own: TokenStream,
    pub sibling: TokenStream,
}

/// `serial` is the body as written.
pub fn body(
    signature: &Signature,
    Paths { own, sibling }: Paths,
    serial: &syn::Block,
    compiled: &Compiled,
) -> TokenStream {
    let Compiled { function, facts, plan, tree } = *compiled;
    let (bindings, statements) = (bind_parameters(signature), &serial.stmts);
    if plan.is_empty() && ir::calls(&function.body).is_empty() {
        return quote!(#bindings #(#statements)*);
    }

    let (runtime, callee, call, threads) = (runtime(), hidden("callee"), hidden("call"), hidden("threads"));
    let (writer, given) = (hidden("writer"), hidden("arguments"));
    let names: Vec<_> =
        signature.inputs.iter().enumerate().map(|(position, input)| argument_name(input, position)).collect();
    let on_host = signature.inputs.iter().zip(&names).map(|(input, name)| on_host(input, name));
    let generics = signature.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(ident)
        }
        GenericParam::Lifetime(_) => None,
    });
    let (generics, positions) = (quote!(::<#(#generics),*>), (0..names.len()).map(syn::Index::from));
    let sends = signature.inputs.iter().zip(positions.clone()).map(|(input, position)| match slice_parameter(input) {
        Some((reference, element)) if reference.mutability.is_some() => {
            quote!(#writer.output::<#element>(&mut *#given.#position);)
        }
        Some((_, element)) => quote!(#writer.input::<#element>(#given.#position);),
        None => quote!(#writer.value(&mut #given.#position);),
    });
    let arguments = signature
        .inputs
        .iter()
        .zip(&names)
        .map(|(input, name)| (name.clone(), slice_parameter(input).is_some()))
        .collect();
    let estimate = Estimator { function, facts, plan, tree, arguments }.work();
    let threaded = (!plan.is_empty()).then(|| {
        let cpu = super::cpu::body(function, plan, tree);
        quote! {
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction, dangerous_implicit_autorefs)]
            if #threads {
                return #cpu;
            }
        }
    });
    quote! {
        #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        let #threads = {
            let #callee = #runtime::hole();
            if false {
                #runtime::diverge();
                #runtime::tap_call(#callee, #sibling #generics (#(#on_host),*));
            }
            match #runtime::route(#callee) {
                #runtime::Route::Host(#threads) => #threads,
                // SAFETY: the first closure sends each argument in turn, and the second is this function.
                #runtime::Route::Elsewhere(#call) => return unsafe {
                    #call.make(#estimate, (#(#names,)*), |#writer, #given| { #(#sends)* }, |#given| #own #generics (#(#given.#positions),*))
                },
            }
        };
        #bindings
        #threaded
        #(#statements)*
    }
}
