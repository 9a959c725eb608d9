//! Spells conditions and polynomials, for both emitters.

use super::condition::Condition;
use super::polynomial::{Polynomial, Symbol};
use crate::syntax::NodeId;

/// A part of a condition's text.
#[derive(Clone)]
pub enum Word {
    Text(String),
    /// An `Exact` with this value.
    Number(i128),
    Atom(usize),
    /// Something that stands for this node's type.
    Type(NodeId),
}

impl Condition {
    /// Its text, in the syntax that C and Rust share, against the runtime's `Exact`.
    pub fn words(&self) -> Vec<Word> {
        let text = |text: &str| vec![Word::Text(text.to_owned())];
        let joined = |parts: &[Condition], separator: &str| {
            let operand = |part: &Condition| match part {
                Condition::All(_) | Condition::Any(_) => [text("("), part.words(), text(")")].concat(),
                _ => part.words(),
            };
            parts.iter().map(operand).collect::<Vec<_>>().join(&text(separator)[..])
        };
        let receiver = |value: &Polynomial| match &words_of(value)[..] {
            [single] => vec![single.clone()],
            words => [&text("("), words, &text(")")].concat(),
        };
        match self {
            Condition::All(parts) if parts.is_empty() => text("true"),
            Condition::Any(parts) if parts.is_empty() => text("false"),
            Condition::All(parts) => joined(parts, "\n    && "),
            Condition::Any(parts) => joined(parts, "\n    || "),
            Condition::NonNegative(value) => {
                [sum(&value.sides().0, " + "), text(" >= "), sum(&value.sides().1, " + ")].concat()
            }
            Condition::NonZero(value) => [receiver(value), text(".is_not_zero()")].concat(),
            Condition::Multiple(value, divisor) => {
                [receiver(value), text(".is_multiple_of("), words_of(divisor), text(")")].concat()
            }
            Condition::Known(value) => [receiver(value), text(".is_known()")].concat(),
            Condition::NotBelow(value, like) => {
                [receiver(value), text(".not_below("), vec![Word::Type(*like)], text(")")].concat()
            }
            Condition::NotAbove(value, like) => {
                [receiver(value), text(".not_above("), vec![Word::Type(*like)], text(")")].concat()
            }
            Condition::IsUnsigned(like) => [vec![Word::Type(*like)], text(".is_unsigned()")].concat(),
            Condition::IsInteger(like) => [vec![Word::Type(*like)], text(".is_integer()")].concat(),
            Condition::Is64Bit(like) => [vec![Word::Type(*like)], text(".is_64_bit()")].concat(),
        }
    }
}

/// The text of a value, as an `Exact`.
pub fn words_of(value: &Polynomial) -> Vec<Word> {
    match value.sides() {
        (added, taken) if taken.is_zero() => sum(&added, " + "),
        (added, taken) => [sum(&added, " + "), vec![Word::Text(" - ".to_owned())], sum(&taken, " - ")].concat(),
    }
}

fn sum(value: &Polynomial, separator: &str) -> Vec<Word> {
    let product = |(monomial, factor): (&Vec<Symbol>, i128)| {
        let atoms = monomial.iter().map(|symbol| {
            if let Symbol::Atom(atom) = symbol {
                Word::Atom(*atom)
            } else {
                unreachable!("a condition has no counters")
            }
        });
        let factors = (factor != 1 || monomial.is_empty()).then_some(Word::Number(factor)).into_iter().chain(atoms);
        factors.map(|word| vec![word]).collect::<Vec<_>>().join(&Word::Text(" * ".to_owned()))
    };
    let mut terms: Vec<_> = value.terms().map(product).collect();
    terms.reverse();
    if terms.is_empty() { vec![Word::Number(0)] } else { terms.join(&Word::Text(separator.to_owned())) }
}
