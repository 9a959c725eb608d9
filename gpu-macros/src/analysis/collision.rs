//! Writes a search for two iterations that meet, for the message of a check that has failed.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::access::Step;
use super::polynomial::{Polynomial, Symbol};
use super::space::{OWN, Space};

use crate::ir::Site;

pub struct Collision {
    /// The atoms whose values it takes.
    pub atoms: Vec<usize>,
    /// A closure from those values to the end of the message.
    pub search: TokenStream,
}

impl Collision {
    pub(super) fn of(space: &Space, first: &[Step], second: &[Step]) -> Option<Collision> {
        let ([Step::Index(Some((first, _))), ..], [Step::Index(Some((second, _))), ..]) = (first, second) else {
            return None;
        };
        let mut writer = Writer { space, atoms: Vec::new() };
        let (first, second) = (writer.visit(0, first)?, writer.visit(1, second)?);
        let walk = writer.for_each(OWN, quote!(#first #second))?;
        let search = quote!(|atoms: &[i128]| ::gpu_runtime::__private::collision(|visit| { #walk }));
        (writer.atoms.len() <= Site::MOST_VALUES).then_some(Collision { atoms: writer.atoms, search })
    }
}

struct Writer<'a> {
    space: &'a Space,
    atoms: Vec<usize>,
}

impl Writer<'_> {
    /// Reports each element that an index takes in one iteration.
    fn visit(&mut self, access: usize, index: &Polynomial) -> Option<TokenStream> {
        let (own, element) = (self.symbol(OWN), self.value(index));
        let mut code = quote!(if !visit(#own, #access, #element) { return; });
        let mut counters = index.counters();
        while let Some(counter) = counters.pop().filter(|&counter| counter != OWN) {
            code = self.for_each(counter, code)?;
            counters.extend(self.limits(counter)?.iter().flat_map(|limit| limit.counters()));
            counters.sort_unstable();
            counters.dedup();
        }
        Some(code)
    }

    fn limits(&self, counter: Symbol) -> Option<[Polynomial; 2]> {
        // The search would name iterations that do not meet.
        let Symbol::Counter { id, .. } = counter else { unreachable!("only counters have limits") };
        if self.space.counters[id].has_gaps || !self.space.counters[id].margins.is_empty() {
            return None;
        }
        Some([self.space.limit(counter, false)?, self.space.limit(counter, true)?])
    }

    /// The search must end even if inner loops are empty, so it takes only the start of a long loop.
    fn for_each(&mut self, counter: Symbol, body: TokenStream) -> Option<TokenStream> {
        let (name, [least, greatest]) = (self.symbol(counter), self.limits(counter)?.map(|limit| self.value(&limit)));
        Some(quote!(for #name in (#least..=#greatest).take(1 << 16) { #body }))
    }

    fn symbol(&mut self, symbol: Symbol) -> TokenStream {
        match symbol {
            Symbol::Counter { id, .. } => quote::ToTokens::into_token_stream(format_ident!("__counter_{id}")),
            Symbol::Atom(atom) => {
                if !self.atoms.contains(&atom) {
                    self.atoms.push(atom);
                }
                let position = self.atoms.iter().position(|&known| known == atom);
                quote!(atoms[#position])
            }
        }
    }

    fn value(&mut self, value: &Polynomial) -> TokenStream {
        value.terms().fold(quote!(0_i128), |sum, (monomial, factor)| {
            let symbols = monomial.iter().map(|&symbol| self.symbol(symbol));
            quote!(#sum.saturating_add((#factor) #(.saturating_mul(#symbols))*))
        })
    }
}
