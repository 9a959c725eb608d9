//! Expands `#[gpu]` on each kind of item.

mod bounds;
mod data;
mod function;
mod implementation;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::errors::Errors;
use crate::syntax::fragments::with_visible_grouping;
use crate::syntax::options::FunctionOptions;

/// The item is emitted even if it has errors, so that its users have none of their own.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let (mut errors, item) = (Errors::default(), with_visible_grouping(item));
    let options = FunctionOptions::parse(options).map_err(|error| errors.push(error)).unwrap_or_default();
    let expanded = match syn::parse2(item.clone()) {
        Ok(Item::Fn(function)) => function::free(function, options, &mut errors),
        Ok(Item::Impl(block)) => implementation::expand_impl(block, options, &mut errors),
        Ok(Item::Trait(definition)) => implementation::expand_trait(definition, options, &mut errors),
        Ok(Item::Struct(definition)) => data::expand_struct(&definition, &mut errors),
        Ok(Item::Enum(definition)) => data::expand_enum(&definition, &mut errors),
        Ok(other) => {
            errors.at(
                other,
                "`#[gpu]` goes on a `fn`, `impl`, `trait`, `struct` or `enum`; constants and aliases need none",
            );
            item
        }
        // rustc reports the syntax error.
        Err(_) => item,
    };
    let errors = errors.finish().err().map(syn::Error::into_compile_error);
    quote!(#errors #expanded)
}
