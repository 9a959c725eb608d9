//! What can be told from how something is written.

use syn::Expr;

use super::bare;

/// Looks through brackets, and the invisible ones around a `macro_rules!` argument.
pub fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => peel(&inner.expr),
        Expr::Group(inner) => peel(&inner.expr),
        _ => expr,
    }
}

pub fn peel_type(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Paren(inner) => peel_type(&inner.elem),
        syn::Type::Group(inner) => peel_type(&inner.elem),
        _ => ty,
    }
}

/// An expression as a message quotes it.
pub fn quoted(expr: &Expr) -> String {
    let text =
        quote::ToTokens::to_token_stream(&bare(expr)).to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    text.replace(" [", "[").replace(" . ", ".").replace(" .. ", "..").replace(" ()", "()")
}

pub fn is_place(expr: &Expr) -> bool {
    matches!(
        peel(expr),
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), .. })
    )
}

pub fn is_parallel(repeat: &syn::ExprForLoop) -> bool {
    repeat.attrs.iter().any(|attribute| attribute.path().is_ident("parallel"))
}

/// The type or module that a path's last name is looked up in.
pub fn owner_of(path: &syn::Path) -> Option<&syn::Ident> {
    path.segments.iter().rev().nth(1).map(|segment| &segment.ident)
}

pub fn is_primitive(name: &str) -> bool {
    is_integer_type(name) || matches!(name, "bool" | "f32" | "f64")
}

/// Any other name may be an alias of a float.
pub fn is_integer_type(name: &str) -> bool {
    name.strip_prefix(['i', 'u']).is_some_and(|bits| matches!(bits, "8" | "16" | "32" | "64" | "size"))
}

/// The span of an expression's first token, not counting its attributes.
pub fn first_span(expr: &Expr) -> proc_macro2::Span {
    let mut tokens = quote::ToTokens::to_token_stream(expr).into_iter();
    loop {
        match tokens.next() {
            Some(proc_macro2::TokenTree::Punct(hash)) if hash.as_char() == '#' => tokens.next(),
            first => return first.map_or_else(proc_macro2::Span::call_site, |token| token.span()),
        };
    }
}

/// Whether a name in a pattern that can fail is taken for a constant. If that is wrong, rustc finds no such constant.
pub fn is_constant_name(name: &syn::Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

pub const SOURCES: &[&str] =
    &["iter", "iter_mut", "into_iter", "chunks", "chunks_mut", "chunks_exact", "chunks_exact_mut", "windows"];
pub const ADAPTORS: &[&str] =
    &["zip", "enumerate", "rev", "step_by", "skip", "take", "copied", "cloned", "map", "filter"];

pub fn is_iterator(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            SOURCES.contains(&&*name) || ADAPTORS.contains(&&*name) && is_iterator(&call.receiver)
        }
        _ => false,
    }
}

pub struct BinaryOperator {
    /// Without the `=` of an assignment.
    pub symbol: &'static str,
    /// The runtime's name for it. `&&` and `||` have none, since no type can define them.
    pub tag: &'static str,
    pub assigns: bool,
}

pub fn operator(op: &syn::BinOp) -> BinaryOperator {
    #[rustfmt::skip]
    const OPERATORS: &[(&str, &str, &str)] = &[
        ("+", "Add", "AddAssign"), ("-", "Sub", "SubAssign"), ("*", "Mul", "MulAssign"), ("/", "Div", "DivAssign"),
        ("%", "Rem", "RemAssign"), ("&", "BitAnd", "BitAndAssign"), ("|", "BitOr", "BitOrAssign"),
        ("^", "BitXor", "BitXorAssign"), ("<<", "Shl", "ShlAssign"), (">>", "Shr", "ShrAssign"),
        ("==", "Equal", ""), ("!=", "Equal", ""), ("<", "Order", ""), ("<=", "Order", ""), (">", "Order", ""), (">=", "Order", ""),
        ("&&", "", ""), ("||", "", ""),
    ];
    let written = quote::ToTokens::to_token_stream(op).to_string();
    let plain = OPERATORS.iter().find(|(symbol, ..)| *symbol == written).map(|&(symbol, tag, _)| (symbol, tag, false));
    let assigning = || {
        OPERATORS
            .iter()
            .find(|(symbol, ..)| written.strip_suffix('=') == Some(symbol))
            .map(|&(symbol, _, tag)| (symbol, tag, true))
    };
    let (symbol, tag, assigns) = plain.or_else(assigning).expect("these are all of Rust's binary operators");
    BinaryOperator { symbol, tag, assigns }
}

/// Whether a call may be to one of the standard library's free functions that the GPU has.
pub fn is_standard_function(path: &syn::Path, arguments: usize) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (name, module) = (names.next().unwrap_or_default(), names.next());
    arguments == 2
        && matches!((&*name, module.as_deref()), ("swap", None | Some("mem")) | ("min" | "max", None | Some("cmp")))
}

/// The binding that a pattern is, if it is nothing more.
pub fn plain_name(pattern: &syn::Pat) -> Option<&syn::PatIdent> {
    match pattern {
        syn::Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name),
        syn::Pat::Type(typed) => plain_name(&typed.pat),
        syn::Pat::Paren(inner) => plain_name(&inner.pat),
        _ => None,
    }
}

/// The parts of an `if let` chain. A condition with no `let` is one part.
pub fn conditions(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::And(_), right, .. }) => {
            let parts = [conditions(left), conditions(right)].concat();
            if parts.iter().any(|part| matches!(part, Expr::Let(_))) { parts } else { vec![condition] }
        }
        _ => vec![condition],
    }
}

pub fn line_of(span: proc_macro2::Span) -> u32 {
    span.start().line as u32
}

/// Whether a keyword or a name is anywhere among some tokens.
pub fn has_word(tokens: &impl quote::ToTokens, word: &str) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        proc_macro2::TokenTree::Group(group) => has_word(&group.stream(), word),
        proc_macro2::TokenTree::Ident(name) => name == word,
        _ => false,
    })
}
