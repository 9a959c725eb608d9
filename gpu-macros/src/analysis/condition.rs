//! Conditions on the values that are fixed during a loop. What cannot be decided now is tested before the loop starts.

use super::polynomial::{Polynomial, Symbol};
use crate::syntax::NodeId;

/// Each test of a polynomial also fails if computing it overflows an `i64`.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    NonNegative(Polynomial),
    NonZero(Polynomial),
    /// The second is positive, and divides the first.
    Multiple(Polynomial, Polynomial),
    /// It is not below the least value of this node's type.
    NotBelow(Polynomial, NodeId),
    NotAbove(Polynomial, NodeId),
    Known(Polynomial),
    Is64Bit(NodeId),
    IsUnsigned(NodeId),
    IsInteger(NodeId),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());
    pub const FALSE: Condition = Condition::Any(Vec::new());

    fn decided(holds: bool) -> Condition {
        if holds { Condition::TRUE } else { Condition::FALSE }
    }

    /// False, if a factor is too large to compute with.
    fn on(polynomial: Polynomial, test: impl FnOnce(Polynomial) -> Condition) -> Condition {
        if polynomial.terms().all(|(_, factor)| factor.unsigned_abs() < 1 << 63) {
            test(polynomial)
        } else {
            Condition::FALSE
        }
    }

    /// To take it for false is always safe, and is right unless an atom is negative.
    pub fn non_negative(value: Polynomial) -> Condition {
        match value.as_constant() {
            Some(constant) => Condition::decided(constant >= 0),
            None if value.sides().0.is_zero() && value.constant_term() < 0 => Condition::FALSE,
            None => Condition::on(value, Condition::NonNegative),
        }
    }

    pub fn non_zero(value: Polynomial) -> Condition {
        value
            .as_constant()
            .map_or_else(|| Condition::on(value, Condition::NonZero), |constant| Condition::decided(constant != 0))
    }

    pub fn multiple(value: Polynomial, divisor: Polynomial) -> Condition {
        match (value.as_constant(), divisor.as_constant()) {
            (Some(value), Some(divisor)) => Condition::decided(divisor > 0 && value % divisor == 0),
            _ => Condition::on(value, |value| Condition::on(divisor, |divisor| Condition::Multiple(value, divisor))),
        }
    }

    pub fn known(value: Polynomial) -> Condition {
        Condition::on(
            value,
            |value| if value.as_constant().is_some() { Condition::TRUE } else { Condition::Known(value) },
        )
    }

    pub fn not_below(value: Polynomial, like: NodeId) -> Condition {
        Condition::on(value, |value| {
            if value.as_constant() >= Some(0) { Condition::TRUE } else { Condition::NotBelow(value, like) }
        })
    }

    pub fn not_above(value: Polynomial, like: NodeId) -> Condition {
        let fits_any_type = value.as_constant().is_some_and(|constant| constant <= i8::MAX.into());
        Condition::on(value, |value| if fits_any_type { Condition::TRUE } else { Condition::NotAbove(value, like) })
    }

    pub fn all(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut kept: Vec<Condition> = Vec::new();
        for part in parts.into_iter().flat_map(|part| if let Condition::All(inner) = part { inner } else { vec![part] })
        {
            if part == Condition::FALSE {
                return part;
            }
            if !kept.iter().any(|known| known.implies(&part)) {
                kept.retain(|known| !part.implies(known));
                kept.push(part);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Condition::All(kept) }
    }

    pub fn any(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut kept = Vec::new();
        for part in parts.into_iter().flat_map(|part| if let Condition::Any(inner) = part { inner } else { vec![part] })
        {
            if part == Condition::TRUE {
                return part;
            }
            if !kept.contains(&part) {
                kept.push(part);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Condition::Any(kept) }
    }

    /// Any of several proofs. One that is evident is enough by itself.
    pub fn best(proofs: Vec<Condition>) -> Condition {
        proofs.iter().find(|proof| proof.is_evident()).cloned().unwrap_or_else(|| Condition::any(proofs))
    }

    fn implies(&self, other: &Condition) -> bool {
        match (self, other) {
            (Condition::NonNegative(tight), Condition::NonNegative(loose)) => {
                (loose.clone() - tight.clone()).as_constant() >= Some(0)
            }
            _ => self == other,
        }
    }

    /// Whether it holds for all atoms that are not negative and not huge. It must still be tested.
    pub fn is_evident(&self) -> bool {
        match self {
            Condition::All(parts) => parts.iter().all(Condition::is_evident),
            Condition::Any(parts) => parts.iter().any(Condition::is_evident),
            Condition::NonNegative(value) => value.sides().1.is_zero(),
            Condition::NonZero(value) => value.sides().1.is_zero() && value.constant_term() > 0,
            Condition::Multiple(..) => false,
            Condition::NotBelow(..)
            | Condition::NotAbove(..)
            | Condition::Known(_)
            | Condition::Is64Bit(_)
            | Condition::IsUnsigned(_)
            | Condition::IsInteger(_) => true,
        }
    }

    /// Whether it fails if some value, whose type the source does not show, is a float.
    pub fn rules_out_floats(&self) -> bool {
        match self {
            Condition::All(parts) => parts.iter().any(Condition::rules_out_floats),
            _ => matches!(self, Condition::IsInteger(_)),
        }
    }

    /// The atoms that it tests.
    pub fn atoms(&self) -> Vec<usize> {
        let atoms_of = |value: &Polynomial| -> Vec<_> {
            value
                .symbols()
                .filter_map(|symbol| if let Symbol::Atom(atom) = symbol { Some(atom) } else { None })
                .collect()
        };
        match self {
            Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(Condition::atoms).collect(),
            Condition::NonNegative(value)
            | Condition::NonZero(value)
            | Condition::Known(value)
            | Condition::NotBelow(value, _)
            | Condition::NotAbove(value, _) => atoms_of(value),
            Condition::Multiple(value, divisor) => [atoms_of(value), atoms_of(divisor)].concat(),
            Condition::Is64Bit(_) | Condition::IsUnsigned(_) | Condition::IsInteger(_) => Vec::new(),
        }
    }
}
