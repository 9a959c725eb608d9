//! Whether two accesses to one container can meet.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::access::{Access, Step};
use super::condition::Condition;
use super::form::Forms;
use super::polynomial::{Polynomial, Symbol};
use super::space::{OWN, Space};

/// That two accesses lead to different places in different iterations, and that the forms which show it are exact.
type Proof = (Condition, Condition);

/// `even_in_one` if they must not meet within an iteration either.
pub(super) fn distinct(forms: &mut Forms, sides: [(&Access, &[Step]); 2], even_in_one: bool) -> Proof {
    let (mut indices, mut exact) = (Vec::new(), Vec::new());
    for pair in sides[0].1.iter().zip(sides[1].1) {
        match pair {
            (Step::Field(a), Step::Field(b)) if a != b => return (Condition::TRUE, Condition::TRUE),
            (Step::Index(Some((a, a_is_exact))), Step::Index(Some((b, b_is_exact)))) => {
                indices.push((a, b));
                exact.push(Condition::all([a_is_exact.clone(), b_is_exact.clone()]));
            }
            _ => {}
        }
    }
    let plain = indices.iter().zip(&exact).map(|((a, b), exact)| match forms.space.distinct(a, b) {
        // A proof with no condition has not used the loop's limits.
        distinct if distinct == Condition::TRUE && *exact == forms.own_conditions() => (distinct, Condition::TRUE),
        distinct => (distinct, exact.clone()),
    });
    let mut proofs: Vec<_> = plain.collect();
    if !proofs.iter().any(is_evident) {
        let [first, second] = sides.map(|(access, _)| {
            let mut guards = Vec::new();
            access.guards.iter().for_each(|&(test, holds)| forms.guards(test, holds, &mut guards));
            guards
        });
        let (space, guards_are_exact) = (forms.space.guarded(&first, &second), forms.take_conditions());
        let all_exact = Condition::all(exact.into_iter().chain([guards_are_exact.clone()]));
        let by_index =
            indices.iter().filter(|_| !first.is_empty() || !second.is_empty()).map(|(a, b)| space.distinct(a, b));
        proofs
            .extend(by_index.chain([space.distinct_by_parity(&indices)]).map(|distinct| (distinct, all_exact.clone())));
        proofs.extend((space.has_one_iteration() && !even_in_one).then_some((Condition::TRUE, guards_are_exact)));
    }

    proofs.retain(|(distinct, exact)| *distinct != Condition::FALSE && *exact != Condition::FALSE);
    match proofs.iter().position(is_evident).or((proofs.len() == 1).then_some(0)) {
        Some(best) => proofs.swap_remove(best),
        None => (
            Condition::any(proofs.into_iter().map(|(distinct, exact)| Condition::all([distinct, exact]))),
            Condition::TRUE,
        ),
    }
}

fn is_evident((distinct, exact): &Proof) -> bool {
    distinct.is_evident() && *exact != Condition::FALSE
}

/// A search for two iterations that meet, for the message of a check that has failed.
pub struct Collision {
    /// The atoms whose values it takes.
    pub atoms: Vec<usize>,
    /// A closure from those values to the end of the message.
    pub search: TokenStream,
}

impl Collision {
    /// As many as a panic on the GPU can carry.
    const MOST_ATOMS: usize = 8;

    pub(super) fn of(space: &Space, first: &[Step], second: &[Step]) -> Option<Collision> {
        let ([Step::Index(Some((first, _))), ..], [Step::Index(Some((second, _))), ..]) = (first, second) else {
            return None;
        };
        let mut writer = Writer { space, atoms: Vec::new() };
        let (first, second) = (writer.visit(0, first)?, writer.visit(1, second)?);
        let walk = writer.for_each(OWN, quote!(#first #second))?;
        let search = quote!(|atoms: &[i128]| ::gpu_runtime::__private::collision(|visit| { #walk }));
        (writer.atoms.len() <= Collision::MOST_ATOMS).then_some(Collision { atoms: writer.atoms, search })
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
