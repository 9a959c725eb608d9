//! Emits an estimate of a function's parallel work from its arguments, which decides how many blocks are launched.

use proc_macro2::TokenStream;
use quote::quote;

use crate::analysis::Plan;
use crate::analysis::facts::Facts;
use crate::analysis::nest::levels;
use crate::ir::{Expr, Function, Helper, Kind, Stmt};
use crate::names::runtime;
use crate::syntax::Tree;

pub struct Estimator<'a> {
    pub function: &'a Function,
    pub facts: &'a Facts<'a>,
    pub plan: &'a Plan,
    pub tree: &'a Tree<'a>,
    /// For each parameter, its name in the entry, and whether it is a slice.
    pub arguments: Vec<(syn::Ident, bool)>,
}

impl Estimator<'_> {
    /// An expression of the runtime's type `Option<Work>`.
    pub fn work(&self) -> TokenStream {
        let (mut loops, mut cheap) = (Vec::new(), true);
        let mut pending: Vec<&Stmt> = self.function.body.iter().collect();
        while let Some(statement) = pending.pop() {
            let Some((counted, _)) = statement.as_parallel() else {
                pending.extend(statement.blocks().into_iter().flatten());
                continue;
            };
            let nest = levels(self.facts, counted, self.plan);
            cheap &= nest[nest.len() - 1].counted.is_cheap();
            let counts: Option<Vec<_>> =
                nest.iter().map(|level| self.span(&level.counted.start, &level.counted.end)).collect();
            loops.push(counts.map(|counts| quote!(1.0 #(* #counts)*)));
        }
        let runtime = runtime();
        match loops.into_iter().collect::<Option<Vec<_>>>() {
            Some(loops) => quote!(#runtime::Work::of(&[#(#loops),*], #cheap)),
            None => quote!(::core::option::Option::None),
        }
    }

    fn span(&self, start: &Expr, end: &Expr) -> Option<TokenStream> {
        let (start, end) = (self.number(start)?, self.number(end)?);
        Some(quote!((#end - #start)))
    }

    /// An `f64` that is about `value`, and that cannot panic.
    fn number(&self, value: &Expr) -> Option<TokenStream> {
        let magnitude = |value: TokenStream| quote!(::gpu_runtime::Gpu::__magnitude(&(#value)));
        Some(match (&value.kind, &value.operands[..]) {
            _ if let Some(slice) = value.length_of() => self.length(slice)?,
            (Kind::Literal(digits, _), _) => {
                quote::ToTokens::into_token_stream(digits.parse::<f64>().ok().filter(|number| number.is_finite())?)
            }
            (Kind::Count(count), _) => quote!((#count as f64)),
            (Kind::Constant { .. }, _) if self.tree.items.is_empty() => {
                magnitude(quote::ToTokens::to_token_stream(self.tree.node(value.node?)))
            }
            (Kind::Var(variable), _) if let Some(definition) = self.facts.definitions.get(variable) => {
                self.number(definition)?
            }
            (Kind::Var(_) | Kind::Field(_), _) => magnitude(self.argument(value)?),
            (Kind::Cast { .. }, [operand]) => self.number(operand)?,
            (Kind::Helper(Helper::Span | Helper::SpanInclusive), [start, end]) => self.span(start, end)?,
            (kind, [left, right, ..]) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                let operator = match kind {
                    Kind::Binary(operation) => operation.symbol,
                    Kind::Call(call) if call.is_pure => &call.name,
                    Kind::Helper(Helper::Min) => "min",
                    Kind::Helper(Helper::SaturatingSub | Helper::CountWindows) => "-",
                    Kind::Helper(Helper::CountSteps | Helper::CountChunks | Helper::CountChunksExact) => "/",
                    _ => return None,
                };
                match operator {
                    "+" => quote!((#left + #right)),
                    "-" | "saturating_sub" => quote!((#left - #right)),
                    "*" => quote!((#left * #right)),
                    "/" | "div_ceil" => quote!((#left / #right)),
                    "min" => quote!(f64::min(#left, #right)),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// A parameter, or a field of one.
    fn argument(&self, place: &Expr) -> Option<TokenStream> {
        match (&place.kind, place.node.map(|node| self.tree.node(node))) {
            (Kind::Var(variable), _) => {
                self.arguments.get(*variable).filter(|(_, is_slice)| !is_slice).map(|(name, _)| quote!(#name))
            }
            (Kind::Field(_), Some(syn::Expr::Field(syn::ExprField { member, .. }))) => {
                self.argument(&place.operands[0]).map(|base| quote!(#base.#member))
            }
            _ => None,
        }
    }

    fn length(&self, slice: &Expr) -> Option<TokenStream> {
        match (&slice.kind, &slice.operands[..]) {
            (Kind::Var(variable), _) if let Some(definition) = self.facts.definitions.get(variable) => {
                self.length(definition)
            }
            (Kind::Var(variable), _) if let Some((name, true)) = self.arguments.get(*variable) => {
                Some(quote!((::gpu_runtime::Input::element_count(&*#name) as f64)))
            }
            (Kind::Ref { .. } | Kind::Range { start: false, end: false, .. }, [whole]) => self.length(whole),
            (Kind::Range { start: false, end: true, .. }, [_, end]) => self.number(end),
            (Kind::Range { start: true, end: true, .. }, [_, start, end]) => self.span(start, end),
            _ => self.argument(slice).map(|slice| quote!(::gpu_runtime::Gpu::__magnitude(&#slice.len()))),
        }
    }
}
