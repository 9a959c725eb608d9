//! Makes an operator's bound, such as `T: Add<Output = T>`, say too that the operator can run on the GPU.

use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Generics, Token, TypeParamBound, WherePredicate, parse_quote};

use crate::names::runtime;

const OPERATORS: &[&str] =
    &["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Neg", "Not"];

pub(super) fn is_operator(name: &str) -> bool {
    OPERATORS.contains(&name.trim_end_matches("Assign"))
}

/// The right operand's type in the path of an operator's trait, if it is given.
pub(super) fn right_operand(path: &syn::Path) -> Option<&syn::Type> {
    let syn::PathArguments::AngleBracketed(arguments) = &path.segments.last()?.arguments else { return None };
    arguments
        .args
        .iter()
        .find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

pub(super) fn add_operators(bounds: &mut Punctuated<TypeParamBound, Token![+]>, bounded: impl ToTokens) {
    let (runtime, mut added) = (runtime(), Vec::<TypeParamBound>::new());
    for bound in bounds.iter() {
        let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { continue };
        let name = path.segments.last().expect("a path has a segment").ident.to_string();
        let tags = match &*name {
            "PartialEq" | "Eq" => vec!["Equal"],
            "PartialOrd" | "Ord" => vec!["Equal", "Order"],
            _ => Some(&*name).into_iter().filter(|name| is_operator(name)).collect(),
        };
        let right = right_operand(path).map_or_else(|| quote!(#bounded), ToTokens::to_token_stream);
        added.extend(
            tags.into_iter()
                .map(|tag| format_ident!("{tag}"))
                .map(|tag| -> TypeParamBound { parse_quote!(#runtime::Operator<#runtime::operators::#tag, #right>) }),
        );
    }
    bounds.extend(added);
}

pub(super) fn extend(generics: &mut Generics) {
    generics.type_params_mut().for_each(|parameter| add_operators(&mut parameter.bounds, &parameter.ident));
    for predicate in generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate {
            add_operators(&mut predicate.bounds, &predicate.bounded_ty);
        }
    }
}
