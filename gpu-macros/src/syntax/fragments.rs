//! Writes out the grouping of `macro_rules!` fragments.
//!
//! A fragment arrives in invisible delimiters, which rustc ignores in a proc macro's output: `3 * $e` would become
//! `3 * 1 + 1`.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use syn::Expr;

pub fn with_visible_grouping(tokens: TokenStream) -> TokenStream {
    let (mut tokens, mut visible) = (tokens.into_iter().peekable(), TokenStream::new());
    while let Some(token) = tokens.next() {
        let group = match token {
            TokenTree::Group(group) if has_fragment(&group) => group,
            other => {
                visible.extend([other]);
                continue;
            }
        };
        let inner = with_visible_grouping(group.stream());
        let (delimiter, span) = match group.delimiter() {
            Delimiter::None => match grouping(&inner, tokens.peek()) {
                // Parentheses that are the macro's own raise no lint if they are not needed.
                Some(delimiter) => (delimiter, Span::call_site().located_at(group.span())),
                None => {
                    visible.extend(inner);
                    continue;
                }
            },

            delimiter => (delimiter, group.span()),
        };
        let mut group = Group::new(delimiter, inner);
        group.set_span(span);
        visible.extend([TokenTree::Group(group)]);
    }
    visible
}

fn has_fragment(group: &Group) -> bool {
    group.delimiter() == Delimiter::None
        || group.stream().into_iter().any(|token| matches!(&token, TokenTree::Group(inner) if has_fragment(inner)))
}

/// What to put around a fragment. It may be a type or a pattern that only looks like an expression, so parentheses go
/// only where they can matter.
fn grouping(fragment: &TokenStream, next: Option<&TokenTree>) -> Option<Delimiter> {
    let (is_postfix, is_infix) = match next {
        Some(TokenTree::Punct(mark)) => (
            mark.as_char() == '?' || mark.as_char() == '.' && mark.spacing() == Spacing::Alone,
            !matches!(mark.as_char(), '#' | '\'' | ';' | ','),
        ),
        Some(TokenTree::Group(group)) => {
            (matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Parenthesis), false)
        }
        Some(TokenTree::Ident(word)) => (false, word == "as"),
        _ => (false, false),
    };
    Some(match syn::parse2(fragment.clone()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_) | Expr::Struct(_)) => {
            Delimiter::Parenthesis
        }
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::Lit(_)) if is_postfix => Delimiter::Parenthesis,
        Ok(Expr::If(_) | Expr::Match(_)) if is_infix => Delimiter::Parenthesis,
        // As statements, these need no `;`, which syn knows only if it sees them.
        Ok(
            Expr::Block(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::ForLoop(_)
            | Expr::While(_)
            | Expr::Loop(_)
            | Expr::Let(_),
        ) => return None,
        _ => Delimiter::None,
    })
}
