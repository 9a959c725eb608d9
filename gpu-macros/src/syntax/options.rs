//! The options of `#[gpu(..)]` and `#[parallel(..)]`.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Token};

#[derive(Clone, Copy, Default)]
pub struct FunctionOptions {
    pub fast_math: bool,
    /// It is `#[inline(never)]` or `#[cold]`.
    pub is_never_inlined: bool,
}

impl FunctionOptions {
    /// With what a function's other attributes say.
    pub fn with(self, attributes: &[Attribute]) -> FunctionOptions {
        let says_so = |attribute: &Attribute| {
            let is_never = || attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "never");
            attribute.path().is_ident("cold") || attribute.path().is_ident("inline") && is_never()
        };
        FunctionOptions { is_never_inlined: attributes.iter().any(says_so), ..self }
    }

    pub fn parse(tokens: TokenStream) -> syn::Result<FunctionOptions> {
        let mut options = FunctionOptions::default();
        let parser = syn::meta::parser(|option| {
            options.fast_math = option.path.is_ident("fast_math");
            if options.fast_math { Ok(()) } else { Err(option.error("the only option of `#[gpu]` is `fast_math`")) }
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}

/// Who runs one iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Block,
    Warp,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LoopOptions {
    pub owner: Option<Owner>,
    /// The user vouches that the iterations do not race.
    pub independent: bool,
}

impl LoopOptions {
    /// Also returns the `place = identity` of each `reduce`.
    pub fn parse(attribute: &Attribute) -> syn::Result<(LoopOptions, Vec<syn::ExprAssign>)> {
        let (mut options, mut reductions) = (LoopOptions::default(), Vec::new());
        if matches!(attribute.meta, Meta::Path(_)) {
            return Ok((options, reductions));
        }
        attribute.parse_nested_meta(|option| {
            let owner = match option.path.get_ident().map(ToString::to_string).as_deref() {
                Some("block") => Owner::Block,
                Some("warp") => Owner::Warp,
                Some("reduce") => {
                    let list;
                    syn::parenthesized!(list in option.input);
                    for given in Punctuated::<Expr, Token![,]>::parse_terminated(&list)? {
                        let Expr::Assign(reduction) = given else {
                            return Err(syn::Error::new_spanned(given, "expected `variable = IDENTITY`"));
                        };
                        reductions.push(reduction);
                    }
                    return Ok(());
                }
                Some("unsafe") => {
                    return option.parse_nested_meta(|claim| {
                        options.independent = claim.path.is_ident("independent");
                        if options.independent { Ok(()) } else { Err(claim.error("expected `unsafe(independent)`")) }
                    });
                }
                Some("independent") => {
                    return Err(option.error("this claim is not checked, so write `unsafe(independent)`"));
                }
                _ => return Err(option.error("expected `block`, `warp`, `reduce(..)` or `unsafe(independent)`")),
            };
            match options.owner.replace(owner) {
                None => Ok(()),
                Some(_) => Err(option.error("an iteration has one owner: give `block` or `warp`")),
            }
        })?;
        Ok((options, reductions))
    }
}
