//! Emits expressions and conditions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Emitter;
use super::code::{Code, optional};
use crate::analysis::condition::Condition;
use crate::analysis::form::Atom;
use crate::analysis::words::Word;
use crate::ir::holes::Filling;
use crate::ir::{Expr, Helper, Kind, Operation};
use crate::syntax::{NodeId, first_span, is_place};

impl Emitter<'_> {
    /// An expression of the runtime's type `Expr`.
    pub fn value(&self, value: &Expr) -> TokenStream {
        self.value_in_mode(value, "Alone")
    }

    /// `mode` says who makes the call, if `value` is one that may have effects.
    pub fn value_in_mode(&self, value: &Expr, mode: &str) -> TokenStream {
        if let Some(accumulator) = value.node.and_then(|node| self.replaced.get(&node)) {
            return quote!(E::Variable(#accumulator));
        }
        let written = self.as_written(value, mode);
        match [&self.held, &self.early].map(|copies| copies.get(&std::ptr::from_ref(value))) {
            [Some(variable), _] => quote!(E::Held(#variable, &#written)),
            [_, Some(array)] => quote!(E::Early(#array, &#written)),
            _ => written,
        }
    }

    /// The same, though something else may stand for it as a whole.
    fn as_written(&self, value: &Expr, mode: &str) -> TokenStream {
        let operands: Vec<_> = value.operands.iter().map(|operand| self.value(operand)).collect();
        let (first, second, is_flipped) =
            (operands.first(), operands.get(1), value.node.is_some() && value.node == self.flipped);
        match &value.kind {
            _ if let Some(turns) = value.site().and_then(|site| self.rings.get(&site)) => {
                quote!(E::Helper("on_ring", Gives::LikeFirst, &[#first, #second, E::Count(#turns)]))
            }
            Kind::Var(variable) => quote!(E::Variable(#variable)),
            Kind::Literal(digits, hole) => quote!(E::Literal(#digits, #hole)),
            Kind::Untyped(digits) => quote!(E::Untyped(#digits)),
            Kind::Bool(value) => quote!(E::Bool(#value)),
            Kind::Unit => quote!(E::Unit),
            Kind::Count(count) => quote!(E::Count(#count)),
            Kind::Constant { name, hole, .. } => quote!(E::Constant(#name, #hole)),
            Kind::Field(name) => quote!(E::Field(&#first, #name)),
            Kind::Index(site) if !self.unchecked.contains(site) => {
                self.checked.borrow_mut().extend(value.node.filter(|_| !self.in_checked_copy));
                quote!(E::Index(&#first, &#second, Some(#site)))
            }
            Kind::Index(_) | Kind::Element => quote!(E::Index(&#first, &#second, None)),
            Kind::Range { start, end, site } => {
                let [start, end] = [(start, second), (end, operands.last())]
                    .map(|(&given, bound)| optional(given.then(|| quote!(&#bound))));
                quote!(E::Range(&#first, #start, #end, #site))
            }
            Kind::Deref => quote!(E::Deref(&#first)),
            Kind::Ref { mutable } => quote!(E::Ref(#mutable, &#first)),
            Kind::Unary(unary) => {
                let unary = operation(*unary, false);
                quote!(E::Unary(#unary, &#first))
            }
            Kind::Binary(binary) => {
                let binary = operation(*binary, is_flipped);
                quote!(E::Binary(#binary, &#first, &#second))
            }
            Kind::Test(symbol) => {
                let symbol = if is_flipped { &symbol[..1] } else { symbol };
                quote!(E::Test(#symbol, &#first, &#second))
            }
            Kind::Not => quote!(E::Not(&#first)),
            Kind::Cast { to, .. } => quote!(E::Cast(&#first, #to)),
            Kind::Build(hole, fields) => quote!(E::Build(#hole, &[#((#fields, #operands)),*])),
            Kind::Repeat(hole) => quote!(E::Repeat(#hole, &#first)),
            Kind::Call(call) => {
                let (hole, site, mode) =
                    (call.hole, call.site, format_ident!("{}", if call.is_pure { "Pure" } else { mode }));
                quote!(E::Call(Call { hole: #hole, site: #site, arguments: &[#(#operands),*], mode: CallMode::#mode }))
            }
            Kind::Pair => quote!(E::Pair(&#first, &#second)),
            Kind::Verbatim(text) => quote!(E::Verbatim(#text)),
            Kind::Receiver(hole) => quote!(E::Receiver(#hole, &#first)),
            Kind::Helper(helper) => helper_call(*helper, &operands),
            Kind::Site(site) => quote!(E::Site(#site)),
            Kind::Operator(operator, site) => {
                let name = format!("{operator:?}");
                quote!(E::Operator(#name, #site))
            }
            Kind::Identity => quote!(E::Identity(&#first, &#second)),
        }
    }

    /// Whether it is an index that has to be checked where it is used.
    pub fn is_checked(&self, element: &Expr) -> bool {
        matches!(element.kind, Kind::Index(site) if !self.unchecked.contains(&site))
    }

    /// `count` is the trip count of the loop that the condition is about.
    pub fn condition(&mut self, condition: &Condition, atoms: &[Atom], count: &Expr) -> Code {
        // Without branches it can be moved out of an enclosing loop. One that may panic must keep them.
        let is_total = |part: &Expr| {
            matches!(part.kind, Kind::Var(_) | Kind::Field(_) | Kind::Constant { .. } | Kind::Helper(Helper::Row))
                || part.length_of().is_some()
        };
        let is_eager = condition.atoms().iter().all(|&atom| atoms[atom].value(count).parts().into_iter().all(is_total));
        let eager = |word| match word {
            Word::Text(text) if is_eager => Word::Text(text.replace("&&", "&").replace("||", "|")),
            word => word,
        };
        self.words(condition.words().into_iter().map(eager).collect(), atoms, count)
    }

    pub fn words(&mut self, words: Vec<Word>, atoms: &[Atom], count: &Expr) -> Code {
        let mut code = Code::default();
        for word in words {
            match word {
                Word::Text(text) => code.text(text),
                Word::Number(number) => code.text(format!("rs::exact({number})")),
                Word::Atom(atom) => {
                    let value = self.value(atoms[atom].value(count));
                    code.expr(quote!(E::Helper("exact", Gives::Usize, &[#value])))
                }
                Word::Type(node) => {
                    let witness = self.witness_of(node);
                    let hole = self.holes.fill(Filling::Type(witness));
                    code.text("rs::Type<").piece(quote!(P::Type(#hole))).text(">()")
                }
            };
        }
        code
    }

    pub fn require_numbers(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            let witness = self.witness_of(node);
            self.holes.require("require_number", witness);
        }
    }

    pub fn witness_of(&mut self, node: NodeId) -> usize {
        let expr = self.tree.node(node);
        self.holes.type_of(node, first_span(expr), is_place(expr))
    }
}

pub(super) fn operation(Operation { symbol, hole, site }: Operation, is_flipped: bool) -> TokenStream {
    let (symbol, hole) = if is_flipped && symbol == "-" { ("+", None) } else { (symbol, hole) };
    let hole = optional(hole);
    quote!(Operation { symbol: #symbol, hole: #hole, site: #site })
}

fn helper_call(helper: Helper, operands: &[TokenStream]) -> TokenStream {
    let (name, gives_first) = match helper {
        Helper::Len => ("len", false),
        Helper::Row => ("row", false),
        Helper::Span => ("span", false),
        Helper::SpanInclusive => ("span_inclusive", false),
        Helper::Nth { .. } => ("nth", true),
        Helper::StepPast => ("step_past", true),
        Helper::ExactCount => ("exact_count", false),
        Helper::Min => ("min", true),
        Helper::SaturatingSub => ("saturating_sub", true),
        Helper::CountSteps => ("count_steps", false),
        Helper::CountChunks => ("count_chunks", false),
        Helper::CountChunksExact => ("count_chunks_exact", false),
        Helper::CountWindows => ("count_windows", false),
        Helper::Applied => ("applied", true),
        Helper::Atomic => ("atomic", true),
        Helper::AtomicUpdate => ("atomic_update", true),
        Helper::AtomicThenRead => ("atomic_then_read", true),
        Helper::AtomicLoad => ("atomic_load", true),
    };
    // The end of a range is there only for the analysis.
    let operands = if let Helper::Nth { .. } = helper { &operands[..2] } else { operands };
    let gives = if gives_first { quote!(LikeFirst) } else { quote!(Usize) };
    quote!(E::Helper(#name, Gives::#gives, &[#(#operands),*]))
}
