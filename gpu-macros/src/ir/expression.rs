//! Expressions. They are pure, apart from panics.

use super::{HoleId, Operator, SiteId, VarId};
use crate::syntax::NodeId;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub operands: Vec<Expr>,
    /// The syntax that has this value, if there is any.
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Var(VarId),
    /// Decimal digits.
    Literal(String, HoleId),
    /// The digits of a literal in a pattern, which has the type of what it is tested against.
    Untyped(String),
    Bool(bool),
    Unit,
    /// A `usize` that lowering made up.
    Count(u64),
    /// Something that Rust evaluates: its tokens, and its name in C if it has one.
    Constant {
        source: String,
        name: String,
        hole: HoleId,
    },
    Field(String),
    Index(SiteId),
    /// An index that an iterator has made, and so is in bounds.
    Element,
    /// `base[start..end]`. Its operands are the base and the bounds that it has.
    Range {
        start: bool,
        end: bool,
        site: SiteId,
    },
    Deref,
    Ref {
        mutable: bool,
    },
    Unary(Operation),
    Binary(Operation),
    /// An operator on primitives that gives a `bool`. `&&` and `||` short-circuit.
    Test(&'static str),
    Not,
    Cast {
        to: HoleId,
        written: String,
    },
    /// A tuple, struct, array or `Some`, with the name of each operand's field.
    Build(HoleId, Vec<String>),
    Repeat(HoleId),
    /// An item of `zip` or `enumerate`, which has the type of the variable that it is given to.
    Pair,
    Call(Call),
    /// The operand, borrowed or copied as the method in this hole takes it.
    Receiver(HoleId),
    Helper(Helper),
    Site(SiteId),
    /// C text that an emitter has made up.
    Verbatim(String),
    /// A reduction operator of the prelude.
    Operator(Operator, SiteId),
    /// Of an operator, in the type of a place that is not evaluated.
    Identity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub symbol: &'static str,
    /// Says whose impl it is. None if the operands are known to be primitive.
    pub hole: Option<HoleId>,
    pub site: SiteId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: String,
    pub hole: HoleId,
    pub site: SiteId,
    /// The first operand is a receiver, which the callee may borrow.
    pub is_method: bool,
    /// If not, the call is the whole of its statement's value.
    pub is_pure: bool,
    /// It is the `len` or `is_empty` of a slice or an array, and not a user's method of that name.
    pub is_length: bool,
}

/// A function of the prelude.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helper {
    Len,
    /// Stands for any element of a slice or array. Its length is that of a fixed array, or else 0.
    Row,
    /// The number of integers in `start..end`.
    Span,
    SpanInclusive,
    /// The operands are a range's start, an offset that is within the range, and its last value or the one after.
    Nth {
        inclusive: bool,
    },
    /// What an open range holds once it has given the item at a position. It overflows as its `Sum` operand does.
    StepPast,
    /// The operands are a count, and the `Span` of an inclusive range that it may come from. Panics if that was too long to count.
    ExactCount,
    Min,
    SaturatingSub,
    CountSteps,
    CountChunks,
    CountChunksExact,
    CountWindows,
    /// The operands are a value, an operator and a total.
    Applied,
    /// The operands are a place, an operator and a value.
    Atomic,
    AtomicUpdate,
    AtomicThenRead,
    AtomicLoad,
}

impl Expr {
    pub fn new(kind: Kind, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { kind, operands: operands.into(), node: None }
    }

    pub fn leaf(kind: Kind) -> Expr {
        Expr::new(kind, [])
    }

    /// That of an index, an operator or a call, which tells it from every other.
    pub fn site(&self) -> Option<SiteId> {
        match self.kind {
            Kind::Index(site) | Kind::Binary(Operation { site, .. }) | Kind::Call(Call { site, .. }) => Some(site),
            _ => None,
        }
    }

    pub fn var(variable: VarId) -> Expr {
        Expr::leaf(Kind::Var(variable))
    }

    pub fn count(count: u64) -> Expr {
        Expr::leaf(Kind::Count(count))
    }

    pub fn helper(helper: Helper, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr::new(Kind::Helper(helper), operands)
    }

    pub fn as_var(&self) -> Option<VarId> {
        if let Kind::Var(variable) = self.kind { Some(variable) } else { None }
    }

    /// Whether it selects a part of its first operand.
    pub fn is_projection(&self) -> bool {
        matches!(self.kind, Kind::Field(_) | Kind::Index(_) | Kind::Element | Kind::Range { .. } | Kind::Deref)
    }

    /// Itself, then what it is a projection of, and so on to its base.
    pub fn layers(&self) -> impl Iterator<Item = &Expr> + Clone {
        std::iter::successors(Some(self), |part| part.operands.first().filter(|_| part.is_projection()))
    }

    /// Its projections, from its base outwards.
    pub fn projections(&self) -> Vec<&Expr> {
        let mut parts: Vec<_> = self.layers().filter(|part| part.is_projection()).collect();
        parts.reverse();
        parts
    }

    /// What its projections start from.
    pub fn base(&self) -> &Expr {
        if self.is_projection() { self.operands[0].base() } else { self }
    }

    /// The variable that it is a part of, if it is a place.
    pub fn root(&self) -> Option<VarId> {
        self.base().as_var()
    }

    /// The slice whose length it is.
    pub fn length_of(&self) -> Option<&Expr> {
        match &self.kind {
            Kind::Helper(Helper::Len) => self.operands.first(),
            Kind::Call(call) if call.is_length => self.operands.first(),
            _ => None,
        }
    }

    /// Its call, if that may have effects.
    pub fn effectful_call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { (!call.is_pure).then_some(call) } else { None }
    }

    /// Itself and all that it is made of.
    pub fn parts(&self) -> Vec<&Expr> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(&part.operands);
            next += 1;
        }
        parts
    }

    pub fn variables(&self) -> impl Iterator<Item = VarId> {
        self.parts().into_iter().filter_map(Expr::as_var)
    }

    /// Whether both were written alike, with the same variables.
    pub fn same_as(&self, other: &Expr) -> bool {
        let same_kind = match (&self.kind, &other.kind) {
            (Kind::Literal(a, _), Kind::Literal(b, _))
            | (Kind::Constant { source: a, .. }, Kind::Constant { source: b, .. }) => a == b,
            (Kind::Index(_), Kind::Index(_)) => true,
            (Kind::Range { start: a, end: b, .. }, Kind::Range { start: c, end: d, .. }) => (a, b) == (c, d),
            (Kind::Unary(a), Kind::Unary(b)) | (Kind::Binary(a), Kind::Binary(b)) => a.symbol == b.symbol,
            (Kind::Cast { written: a, .. }, Kind::Cast { written: b, .. }) => a == b,
            (Kind::Call(a), Kind::Call(b)) => a.is_pure && a.is_method && b.is_method && a.name == b.name,
            (a, b) => a == b,
        };
        same_kind
            && self.operands.len() == other.operands.len()
            && self.operands.iter().zip(&other.operands).all(|(a, b)| a.same_as(b))
    }
}
