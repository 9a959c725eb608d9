//! The methods of the standard library that run on the GPU. Each is a row here and a function of the same name in the prelude.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, ReturnType, Signature};

use crate::names::sibling;

/// The types that have a method.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Number,
    Float,
    Integer,
    Signed,
    Unsigned,
    Slice,
    /// Slices, and the method changes them or borrows from them.
    SliceEffect,
    /// Slices of arrays.
    Arrays,
    Option,
    /// Numbers and `bool`.
    Primitive,
    Element,
}

/// Each row: a class, the runtime's `BuiltinKind`, the names, and the signature that they share.
#[rustfmt::skip]
const TABLE: &[(Class, &str, &str, &str)] = &[
    (Class::Number, "Total", "min max", "(self, other: Self) -> Self"),
    (Class::Number, "Panics", "clamp", "(self, min: Self, max: Self) -> Self"),
    (Class::Number, "Panics", "div_euclid rem_euclid", "(self, other: Self) -> Self"),

    (Class::Float, "Total", "signum sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 recip", "(self) -> Self"),
    (Class::Float, "Total", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians", "(self) -> Self"),
    (Class::Float, "Total", "floor ceil trunc fract round round_ties_even", "(self) -> Self"),
    (Class::Float, "Total", "powf log hypot atan2 copysign", "(self, other: Self) -> Self"),
    (Class::Float, "Total", "algebraic_add algebraic_sub algebraic_mul algebraic_div algebraic_rem", "(self, other: Self) -> Self"),
    (Class::Float, "Overflows", "abs", "(self) -> Self"),
    (Class::Float, "Total", "powi", "(self, exponent: i32) -> Self"),
    (Class::Float, "Total", "mul_add", "(self, factor: Self, addend: Self) -> Self"),
    (Class::Float, "Total", "is_nan is_normal is_subnormal is_finite is_infinite is_sign_negative is_sign_positive", "(self) -> bool"),
    (Class::Float, "Total", "to_bits", "(self) -> Self::Unsigned"),
    (Class::Float, "Total", "from_bits", "(bits: Self::Unsigned) -> Self"),

    (Class::Integer, "Total", "wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul", "(self, other: Self) -> Self"),
    (Class::Integer, "Total", "checked_add checked_sub checked_mul checked_div checked_rem checked_div_euclid checked_rem_euclid", "(self, other: Self) -> Option<Self>"),
    (Class::Integer, "Total", "wrapping_shl wrapping_shr wrapping_pow saturating_pow rotate_left rotate_right", "(self, by: u32) -> Self"),
    (Class::Integer, "Total", "unbounded_shl unbounded_shr", "(self, by: u32) -> Self"),
    (Class::Integer, "Total", "wrapping_neg reverse_bits swap_bytes isolate_highest_one isolate_lowest_one", "(self) -> Self"),
    (Class::Integer, "Total", "highest_one lowest_one", "(self) -> Option<u32>"),
    (Class::Integer, "Total", "count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones", "(self) -> u32"),
    (Class::Integer, "Total", "abs_diff", "(self, other: Self) -> Self::Unsigned"),
    (Class::Integer, "Total", "checked_neg", "(self) -> Option<Self>"),
    (Class::Integer, "Total", "checked_pow checked_shl checked_shr", "(self, by: u32) -> Option<Self>"),
    (Class::Integer, "Overflows", "pow", "(self, exponent: u32) -> Self"),
    (Class::Integer, "Panics", "wrapping_div wrapping_rem saturating_div", "(self, other: Self) -> Self"),
    (Class::Integer, "Panics", "isqrt", "(self) -> Self"),
    (Class::Integer, "Panics", "ilog2 ilog10", "(self) -> u32"),

    (Class::Signed, "Total", "signum wrapping_abs saturating_neg saturating_abs", "(self) -> Self"),
    (Class::Signed, "Total", "is_positive is_negative", "(self) -> bool"),
    (Class::Signed, "Total", "unsigned_abs cast_unsigned", "(self) -> Self::Unsigned"),
    (Class::Signed, "Total", "checked_abs", "(self) -> Option<Self>"),
    (Class::Signed, "Overflows", "abs", "(self) -> Self"),

    (Class::Unsigned, "Total", "is_power_of_two", "(self) -> bool"),
    (Class::Unsigned, "Total", "bit_width", "(self) -> u32"),
    (Class::Unsigned, "Total", "cast_signed", "(self) -> Self::Signed"),
    (Class::Unsigned, "Total", "is_multiple_of", "(self, other: Self) -> bool"),
    (Class::Unsigned, "Total", "wrapping_add_signed saturating_add_signed", "(self, other: Self::Signed) -> Self"),
    (Class::Unsigned, "Total", "checked_add_signed", "(self, other: Self::Signed) -> Option<Self>"),
    (Class::Unsigned, "Overflows", "next_power_of_two", "(self) -> Self"),
    (Class::Unsigned, "Both", "next_multiple_of", "(self, other: Self) -> Self"),
    (Class::Unsigned, "Panics", "div_ceil", "(self, other: Self) -> Self"),

    (Class::Primitive, "Total", "then_some", "<T>(self, value: T) -> Option<T>"),
    (Class::Primitive, "Converts", "from", "<F: crate::reduce::Primitive>(value: F) -> Self"),
    (Class::Primitive, "Converts", "into", "<I: crate::reduce::Primitive>(self) -> I"),

    (Class::Element, "Copies", "clone", "(&self) -> Self"),

    (Class::Slice, "Total", "len", "(&self) -> usize"),
    (Class::Slice, "Total", "is_empty", "(&self) -> bool"),
    (Class::Slice, "Total", "first last", "(&self) -> Option<&T>"),
    (Class::Slice, "Total", "get", "(&self, index: usize) -> Option<&T>"),
    (Class::SliceEffect, "Bulk", "fill", "(&mut self, value: T)"),
    (Class::SliceEffect, "Bulk", "copy_from_slice", "(&mut self, source: &[T])"),
    (Class::SliceEffect, "Panics", "swap", "(&mut self, a: usize, b: usize)"),
    (Class::SliceEffect, "Splits", "split_at", "(&self, mid: usize) -> (&[T], &[T])"),
    (Class::SliceEffect, "Splits", "split_at_mut", "(&mut self, mid: usize) -> (&mut [T], &mut [T])"),
    (Class::SliceEffect, "Splits", "as_chunks", "<const N: usize>(&self) -> (&[[T; N]], &[T])"),
    (Class::SliceEffect, "Splits", "as_chunks_mut", "<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T])"),

    (Class::Arrays, "Total", "as_flattened", "(&self) -> &[T]"),

    (Class::Option, "Total", "is_some is_none", "(&self) -> bool"),
    (Class::Option, "Total", "unwrap_or", "(self, default: T) -> T"),
    (Class::Option, "Total", "copied", "<U: Copy>(self) -> Option<U> where T: std::ops::Deref<Target = U>"),
    (Class::Option, "Panics", "unwrap", "(self) -> T"),
];

/// The class and signature of each row with this name and this many arguments, a receiver included.
fn find(name: &str, arguments: usize) -> impl Iterator<Item = (Class, &'static str)> {
    let arity = |signature: &str| signature[..signature.find(')').expect("it has parameters")].split(',').count();
    let rows = TABLE.iter().filter(move |(_, _, names, signature)| {
        names.split(' ').any(|known| known == name) && arity(signature) == arguments
    });
    rows.map(|&(class, _, _, signature)| (class, signature))
}

/// Whether a call with this name changes nothing, and so may stay inside an expression.
///
/// The name does not decide what is called: rustc does. The linker refuses a user's method that has such a name and effects.
pub fn is_pure(name: &str, arguments: usize) -> bool {
    find(name, arguments).any(|(class, _)| class != Class::SliceEffect)
}

/// Whether a method with this name is expected to change its receiver.
pub fn changes_receiver(name: &str, arguments: usize) -> bool {
    find(name, arguments).any(|(_, signature)| signature.contains("(&mut self"))
}

/// The trait that has the sibling of `primitive::name`, if that is a method of the type itself, which hides any trait's.
pub fn sibling_trait(primitive: &str, name: &str, arguments: usize) -> Option<Ident> {
    let own: &[Class] = match &primitive[..1] {
        "f" => &[Class::Number, Class::Float],
        "i" => &[Class::Number, Class::Integer, Class::Signed],
        "u" => &[Class::Number, Class::Integer, Class::Unsigned],
        _ => &[],
    };
    find(name, arguments).map(|(class, _)| class).find(|class| own.contains(class)).map(trait_name)
}

fn trait_name(class: Class) -> Ident {
    format_ident!("{}Siblings", format!("{class:?}"))
}

fn methods(classes: &[Class]) -> impl Iterator<Item = (&'static str, Signature)> {
    TABLE.iter().filter(|(class, ..)| classes.contains(class)).flat_map(|(_, kind, names, signature)| {
        names.split(' ').map(move |name| {
            (*kind, syn::parse_str(&format!("fn {name}{signature}")).expect("the table holds signatures"))
        })
    })
}

/// Traits that give each builtin a sibling, such as `#[gpu]` gives a user's method.
pub fn siblings() -> TokenStream {
    let groups = [
        (&[Class::Number][..], quote!(Sized), quote!(<T: crate::Number>), quote!(T)),
        (&[Class::Float], quote!(crate::number::Bits), quote!(<T: crate::Real>), quote!(T)),
        (&[Class::Integer], quote!(crate::number::Bits), quote!(<T: crate::number::Integer>), quote!(T)),
        (
            &[Class::Signed],
            quote!(crate::number::Bits),
            quote!(<T: crate::number::Integer + crate::number::Bits<Signed = T>>),
            quote!(T),
        ),
        (
            &[Class::Unsigned],
            quote!(crate::number::Bits),
            quote!(<T: crate::number::Integer + crate::number::Bits<Unsigned = T>>),
            quote!(T),
        ),
        (&[Class::Primitive], quote!(Sized), quote!(<T: crate::reduce::Primitive>), quote!(T)),
        (&[Class::Slice, Class::SliceEffect], quote!(), quote!(<T>), quote!([T])),
        (&[Class::Arrays], quote!(), quote!(<T, const N: usize>), quote!([[T; N]])),
        (&[Class::Element], quote!(Sized), quote!(<T: crate::Element>), quote!(T)),
        (&[Class::Option], quote!(Sized), quote!(<T>), quote!(Option<T>)),
    ];
    let traits = groups.into_iter().map(|(classes, bounds, generics, ty)| {
        let name = trait_name(classes[0]);
        let siblings = methods(classes).map(|(kind, mut signature)| {
            let (name, kind) = (signature.ident.to_string(), format_ident!("{kind}"));
            let receiver = match &*name {
                "len" | "is_empty" => quote!(crate::holes::Measures),
                _ => crate::names::receiver_use(&signature),
            };
            let result = match &signature.output {
                ReturnType::Default => quote!(()),
                ReturnType::Type(_, ty) => quote!(#ty),
            };
            signature.ident = sibling(&signature.ident);
            signature.output = syn::parse_quote!(-> Called<#result, impl Describe, #receiver>);
            quote! {
                #signature {
                    called(|_, wanted| describe_builtin(wanted, #name, BuiltinKind::#kind))
                }
            }
        });
        let element = matches!(classes[0], Class::Slice | Class::Arrays | Class::Option).then(|| quote!(<T>));
        quote! {
            #[allow(non_snake_case, unused_variables)]
            pub trait #name #element: #bounds { #(#siblings)* }
            impl #generics #name #element for #ty {}
        }
    });
    quote! {
        use crate::holes::{BuiltinKind, Called, Describe, called, describe_builtin};
        #(#traits)*
    }
}

/// Completes the `Real` trait, whose head is given, and implements it.
pub fn real_trait(head: TokenStream) -> TokenStream {
    let signatures: Vec<_> = methods(&[Class::Number, Class::Float]).map(|(_, signature)| signature).collect();
    let docs = signatures.iter().map(|signature| format!("As [`f64::{}`].", signature.ident));
    let impls = [quote!(f32), quote!(f64)].map(|ty| {
        let forwards = signatures.iter().map(|signature| {
            let name = &signature.ident;
            let arguments = signature.inputs.iter().map(|input| match input {
                FnArg::Receiver(_) => quote!(self),
                FnArg::Typed(typed) => quote::ToTokens::to_token_stream(&typed.pat),
            });
            quote!(#[inline] #signature { #ty::#name(#(#arguments),*) })
        });
        quote! {
            impl Real for #ty {
                const EPSILON: Self = #ty::EPSILON;
                #(#forwards)*
            }
        }
    });
    quote! {
        #head {
            /// As [`f64::EPSILON`].
            const EPSILON: Self;
            #(#[doc = #docs] #signatures;)*
        }
        #(#impls)*
    }
}
