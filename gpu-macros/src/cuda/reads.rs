//! Finds the variables through which a statement may read shared memory.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Emitter;
use crate::ir::{Expr, Form, Kind, VarId};

/// As the runtime's `Depth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Address,
    Length,
    Contents,
}

#[derive(Default)]
pub(super) struct Reads(BTreeMap<VarId, Depth>);

impl Reads {
    /// Of expressions that are evaluated, along with whatever they call.
    pub fn of<'e>(values: impl IntoIterator<Item = &'e Expr>) -> Reads {
        let mut reads = Reads::default();
        values.into_iter().for_each(|value| reads.value(value));
        reads
    }

    /// Of a value that is only handed on: to a variable, or to a callee that announces its own reads.
    pub fn of_handed<'e>(values: impl IntoIterator<Item = &'e Expr>) -> Reads {
        let mut reads = Reads::default();
        values.into_iter().for_each(|value| reads.handed(value));
        reads
    }

    fn add(&mut self, variable: VarId, depth: Depth) {
        self.0.entry(variable).and_modify(|known| *known = depth.max(*known)).or_insert(depth);
    }

    fn value(&mut self, value: &Expr) {
        match (value.as_var(), value.length_of().and_then(Expr::as_var)) {
            (Some(variable), _) => self.add(variable, Depth::Contents),
            (_, Some(slice)) => self.add(slice, Depth::Length),
            _ => value.operands.iter().for_each(|operand| self.value(operand)),
        }
    }

    fn handed(&mut self, value: &Expr) {
        let place = if let Kind::Ref { .. } = value.kind { &value.operands[0] } else { value };
        let is_address = !std::ptr::eq(place, value) || matches!(place.kind, Kind::Range { .. } | Kind::Field(_));
        match (place.as_var(), &place.operands[..]) {
            (Some(variable), _) => self.add(variable, Depth::Address),
            (_, [Expr { kind: Kind::Var(variable), .. }, indices @ ..]) if is_address && place.is_projection() => {
                self.add(*variable, Depth::Address);
                indices.iter().for_each(|index| self.value(index));
            }
            _ if value.effectful_call().is_some() => value.operands.iter().for_each(|argument| self.handed(argument)),
            _ => self.value(value),
        }
    }
}

impl Emitter<'_> {
    /// An expression of the runtime's type `&[Read]`.
    pub fn reads(&self, reads: Reads) -> TokenStream {
        let reads = reads.0.into_iter().map(|(variable, depth)| {
            let fixed = variable < self.parameters && self.variables[variable].form == Form::SharedReference;
            let depth = format_ident!("{depth:?}");
            quote!(Read { variable: #variable, depth: Depth::#depth, fixed: #fixed })
        });
        quote!(&[#(#reads),*])
    }
}
