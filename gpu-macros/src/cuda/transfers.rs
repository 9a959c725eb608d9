//! Emits what the runtime needs to move less than a whole slice: what is overwritten, and what can be paged.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::code::{Code, optional};
use crate::analysis::footprint::{Reach, Window};
use crate::analysis::overwrite::{FirstUse, first_use};
use crate::analysis::words::words_of;
use crate::ir::{Expr, For, Form, Function, Helper, Kind, VarId};

impl<'a> Emitter<'a> {
    /// The runtime's `Transfer` of each parameter that is a reference.
    pub fn transfers(&self, function: &'a Function) -> TokenStream {
        let transfers = (0..function.parameters).filter_map(|parameter| {
            let paging = match self.paging.of(parameter)? {
                Ok(passed) => {
                    let passed = passed.iter().map(|(hole, position)| quote!((#hole, #position)));
                    quote!(Paging::IfPagedBy(&[#(#passed),*]))
                }
                Err(line) => quote!(Paging::WholeAt(#line)),
            };
            let overwrite = optional(self.overwrite(function, parameter));
            Some(quote!(Transfer { parameter: #parameter, paging: #paging, overwrite: #overwrite }))
        });
        quote!(&[#(#transfers),*])
    }

    fn overwrite(&self, function: &'a Function, parameter: VarId) -> Option<TokenStream> {
        let variable = &self.variables[parameter];
        if variable.form != Form::MutableReference || variable.mutable {
            return None;
        }
        let amount = |value| self.amount(value, function.parameters);
        Some(match first_use(self.facts, &function.body, parameter)? {
            FirstUse::Nest(levels) => {
                let [start, end] = [&levels[0].start, &levels[0].end].map(|limit| {
                    levels[1..].iter().try_fold(amount(limit)?, |product, level| {
                        amount(&level.end).map(|radix| quote!(Amount::Binary("*", &#product, &#radix)))
                    })
                });
                let (start, end) = (start?, end?);
                quote!(Overwrite::Range(#start, #end))
            }
            FirstUse::Call(hole, position, arguments) => {
                let arguments = arguments.iter().map(|argument| optional(amount(argument)));
                quote!(Overwrite::ByCall(#hole, #position, &[#(#arguments),*]))
            }
        })
    }

    /// The runtime's `Amount` for a number, or for the length of a slice.
    fn amount(&self, value: &'a Expr, parameters: usize) -> Option<TokenStream> {
        if let Some(parameter) = self.facts.whole_of(value).filter(|&variable| variable < parameters) {
            return (!self.variables[parameter].mutable).then(|| quote!(Amount::Parameter(#parameter)));
        }
        let value = self.facts.defined(value);
        let symbol = match &value.kind {
            Kind::Literal(digits, _) => {
                return digits.parse::<usize>().ok().map(|number| quote!(Amount::Number(#number)));
            }
            Kind::Count(count) => return Some(quote!(Amount::Number(#count as usize))),
            Kind::Constant { hole, .. } => return Some(quote!(Amount::Constant(#hole))),
            Kind::Helper(Helper::Len) => return self.amount(&value.operands[0], parameters),
            Kind::Call(call) if call.is_length && call.name == "len" => {
                return self.amount(&value.operands[0], parameters);
            }
            Kind::Call(call) if call.is_pure && call.name == "min" => "min",
            Kind::Helper(Helper::Min) => "min",
            Kind::Helper(Helper::CountWindows) => "windows",
            Kind::Helper(Helper::CountChunksExact) => "/",
            Kind::Binary(operation) if matches!(operation.symbol, "+" | "-" | "*" | "/") => operation.symbol,
            _ => return None,
        };
        let (left, right) =
            (self.amount(&value.operands[0], parameters)?, self.amount(value.operands.get(1)?, parameters)?);
        Some(quote!(Amount::Binary(#symbol, &#left, &#right)))
    }

    /// The runtime's `Window`s of a parallel loop with this trip count.
    pub fn windows(&mut self, counted: &For, count: &Expr) -> TokenStream {
        let paging = self.paging;
        let Some(footprint) = counted.parallel.and_then(|parallel| paging.footprints.get(&parallel.node)) else {
            return quote!(&[]);
        };
        if !footprint.windows.is_empty() {
            self.require_numbers(&footprint.assumed_numbers);
        }
        let windows = footprint.windows.iter().map(|Window { variable, is_stored, is_overwritten, reaches }| {
            let reaches = reaches.iter().map(|Reach { limits, holds_if }| {
                let mut code: Code = self.condition(holds_if, &footprint.atoms, count);
                for limit in limits.iter().flatten() {
                    code.text(", ").append(self.words(words_of(limit), &footprint.atoms, count));
                }
                code
            });
            quote!(Window { variable: #variable, is_stored: #is_stored, is_overwritten: #is_overwritten, reaches: &[#(#reaches),*] })
        });
        quote!(&[#(#windows),*])
    }
}
