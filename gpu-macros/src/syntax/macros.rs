//! Expands the standard macros that the GPU has, so that their arguments are expressions like any other.
//!
//! Every panic becomes a call of [`PANIC`], and every print one of [`PRINT`], with a format string and explicit arguments.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprLit, Lit, LitStr, Macro, Pat, Stmt, Token, parse_quote_spanned};

use super::{peel, quoted};
use crate::errors::Errors;

const PANIC: &str = "__gpu_panic";
const PRINT: &str = "__gpu_print";

/// Macros that are not known stay as they are.
pub fn expand_macros(body: &Block, errors: &mut Errors) -> Block {
    let mut body = body.clone();
    Expander(errors).visit_block_mut(&mut body);
    body
}

/// The format string and its arguments, if this is a panic or a print, and whether it is a panic.
pub fn message_arguments(expr: &Expr) -> Option<(&Punctuated<Expr, Token![,]>, bool)> {
    let Expr::Call(syn::ExprCall { func, args, .. }) = expr else { return None };
    let Expr::Path(syn::ExprPath { path, .. }) = &**func else { return None };
    (path.is_ident(PANIC) || path.is_ident(PRINT)).then(|| (args, path.is_ident(PANIC)))
}

pub(super) fn restore_macro(expr: Expr) -> Expr {
    match message_arguments(&expr) {
        Some((arguments, true)) => parse_quote_spanned!(expr.span()=> ::core::panic!(#arguments)),
        Some((arguments, false)) => parse_quote_spanned!(expr.span()=> ::std::print!(#arguments)),
        None => expr,
    }
}

struct Expander<'e>(&'e mut Errors);

impl VisitMut for Expander<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement {
            *statement = Stmt::Expr(
                Expr::Macro(syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() }),
                call.semi_token,
            );
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && call.attrs.iter().all(|attribute| !attribute.path().is_ident("cfg"))
        {
            match expand(&call.mac) {
                Ok(Some(expanded)) => *expr = expanded,
                Ok(None) => {}
                Err(error) => {
                    self.0.push(error);
                    // If it stayed, it would be refused again, as a macro that is not known.
                    *expr = syn::parse_quote!(());
                }
            }
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn expand(call: &Macro) -> syn::Result<Option<Expr>> {
    let (name, span) = (call.path.segments.last().expect("a path has a segment").ident.to_string(), call.path.span());
    let arguments = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
    let too_few = || syn::Error::new_spanned(call, "this macro needs more arguments");
    let check: Expr = match name.trim_prefix("debug_") {
        "matches" => return call.parse_body_with(|input: ParseStream| matches(input, span)).map(Some),
        "panic" => return panic(span, "explicit panic", "", &arguments()?, "", Vec::new()).map(Some),
        unfinished @ ("unreachable" | "todo" | "unimplemented") => {
            let text = match unfinished {
                "unreachable" => "internal error: entered unreachable code",
                "todo" => "not yet implemented",
                _ => "not implemented",
            };
            return panic(span, text, &format!("{text}: "), &arguments()?, "", Vec::new()).map(Some);
        }
        print @ ("print" | "println") => {
            let Expr::Call(mut call) =
                panic(span, "", "", &arguments()?, if print == "print" { "" } else { "\n" }, Vec::new())?
            else {
                unreachable!("it is a call")
            };
            let function = Ident::new(PRINT, span);
            *call.func = syn::parse_quote!(#function);
            return Ok(Some(Expr::Call(call)));
        }
        "assert" => {
            let arguments = arguments()?;
            let (condition, message) = arguments.split_first().ok_or_else(too_few)?;
            let text = format!("assertion failed: {}", quoted(condition).replace('{', "{{").replace('}', "}}"));
            let panic = panic(span, &text, "", message, "", Vec::new())?;
            parse_quote_spanned!(span=> if !(#condition) { #panic; })
        }
        comparison @ ("assert_eq" | "assert_ne") => {
            let arguments = arguments()?;
            let [left_value, right_value, message @ ..] = &arguments[..] else { return Err(too_few()) };
            let [left, right] = ["__left", "__right"].map(|name| Ident::new(name, Span::mixed_site().located_at(span)));
            let holds: syn::BinOp = if comparison == "assert_eq" {
                parse_quote_spanned!(span=> ==)
            } else {
                parse_quote_spanned!(span=> !=)
            };
            let text = format!("assertion `left {} right` failed", holds.to_token_stream());
            let values = vec![syn::parse_quote!(#left = #left), syn::parse_quote!(#right = #right)];
            let panic =
                panic(span, &text, &format!("{text}: "), message, "\n  left: {__left:?}\n right: {__right:?}", values)?;
            parse_quote_spanned!(span=> { let #left = &(#left_value); let #right = &(#right_value); if !(#left #holds #right) { #panic; } })
        }
        _ => return Ok(None),
    };
    Ok(Some(if name.starts_with("debug_") {
        parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { #check })
    } else {
        check
    }))
}

fn matches(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let value: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false }))
}

/// A panic with the user's `message` after `prefix`, or else with `default`, and then `suffix` with its `extra` arguments.
fn panic(
    span: Span,
    default: &str,
    prefix: &str,
    message: &[Expr],
    suffix: &str,
    extra: Vec<Expr>,
) -> syn::Result<Expr> {
    let (text, mut arguments) = match message {
        [] => (default.to_owned(), Vec::new()),
        [format, given @ ..] => {
            let Expr::Lit(ExprLit { lit: Lit::Str(format), .. }) = peel(format) else {
                return Err(syn::Error::new_spanned(format, "on the GPU, a message must be a string literal"));
            };
            if has_variable_width(format) {
                return Err(syn::Error::new_spanned(
                    format,
                    "on the GPU, a width or precision must be a number or a `const`",
                ));
            }
            let is_given = |name: &Ident| {
                given.iter().any(|given| matches!(given, Expr::Assign(named) if *name == quoted(&named.left)))
            };
            let captured = captured_names(format)
                .into_iter()
                .filter(|name| !is_given(name))
                .map(|name| syn::parse_quote!(#name = #name));
            (format!("{prefix}{}", format.value()), given.iter().cloned().chain(captured).collect())
        }
    };
    arguments.extend(extra);
    let (function, format) = (Ident::new(PANIC, span), LitStr::new(&(text + suffix), span));
    Ok(parse_quote_spanned!(span=> #function(#format #(, #arguments)*)))
}

/// What each pair of braces in a format string holds: an argument, and how it is shown.
fn placeholders(format: &LitStr) -> Vec<(String, String)> {
    let text = format.value().replace("{{", "");
    let insides = text.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let parts = insides.map(|inside| inside.split_once(':').unwrap_or((inside, "")));
    parts.map(|(argument, style)| (argument.trim().to_owned(), style.to_owned())).collect()
}

/// As in `{:w$}` and `{:.*}`. The host formats a message, and has only the values that it shows.
fn has_variable_width(format: &LitStr) -> bool {
    placeholders(format).iter().any(|(_, style)| {
        let after_fill = style.rsplit(['<', '^', '>']).next().unwrap_or_default();
        let is_constant = |count: &str| count.trim_start_matches(['+', '-', '#', '0']).starts_with(char::is_uppercase);
        after_fill.split('.').any(|count| count.contains(['$', '*']) && !is_constant(count))
    })
}

/// The variables that a format string names, as in `{x}`.
fn captured_names(format: &LitStr) -> Vec<Ident> {
    let names: BTreeSet<_> = placeholders(format).into_iter().map(|(argument, _)| argument).collect();
    let identifiers = names.iter().filter(|name| syn::parse_str::<Ident>(name).is_ok());
    identifiers.map(|name| Ident::new(name, format.span())).collect()
}
