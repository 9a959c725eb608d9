//! The intermediate representation. Expressions are pure, apart from panics; every effect is a statement.
//!
//! It has no types. Where one is needed there is a hole, which rustc fills.

pub mod effects;
pub mod holes;
pub mod update;

use proc_macro2::{Ident, Span, TokenStream};

use self::holes::HoleId;
use self::update::Update;
use crate::names::Namer;
use crate::syntax::NodeId;
use crate::syntax::options::LoopOptions;

pub type VarId = usize;
pub type SiteId = usize;
pub type LabelId = usize;
pub type Block = Vec<Stmt>;

pub struct Function {
    pub name: Ident,
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub parameters: usize,
    pub result: HoleId,
    pub body: Block,
    pub sites: Vec<Site>,
    pub customs: Vec<Custom>,
    pub names: Namer,
}

#[derive(Clone)]
pub struct Variable {
    /// The user's name for it. A temporary has none.
    pub ident: Option<Ident>,
    pub c_name: String,
    /// Whether it can change once it has a value.
    pub mutable: bool,
    pub form: Form,
    /// A closure uses it where its name means something else.
    pub is_shadowed: bool,
    pub ty: Option<HoleId>,
}

/// The operator of a `#[parallel(reduce(..))]`.
pub struct Custom {
    /// Of the runtime's `Custom`, in the host's code.
    pub name: Ident,
    /// The loop that it belongs to.
    pub parallel: Option<NodeId>,
    pub identity: Expr,
    pub ty: HoleId,
    /// Folds the second of its `operands` into the first.
    pub combine: Block,
    pub operands: [VarId; 2],
}

/// What a declaration's syntax shows of its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Unknown,
    Array,
    SharedReference,
    MutableReference,
}

/// A place that can panic.
#[derive(Clone)]
pub struct Site {
    pub span: Span,
    /// A closure that formats the panic's values.
    pub message: Option<TokenStream>,
}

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
    Operator(update::Operator, SiteId),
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

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub line: u32,
    /// How the statement reads as an update of one place, if it does.
    pub update: Option<Box<Update>>,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Let(VarId, Option<Expr>),
    Assign(Expr, Expr),
    Compound(Operation, Expr, Expr),
    Discard(Expr),
    If(Expr, Block, Block),
    Scope(Option<LabelId>, Block),
    Loop(LabelId, Block),
    For(For),
    Break(LabelId),
    Continue(LabelId),
    Return(Expr),
    Panic(SiteId, Vec<Expr>),
    Print(SiteId, Vec<Expr>),
}

/// Counts from `start` to `end`, which are constants or variables that never change.
#[derive(Clone, Debug)]
pub struct For {
    pub label: LabelId,
    pub counter: VarId,
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    pub body: Block,
    pub parallel: Option<Parallel>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parallel {
    /// The `for` expression, which also names the loop.
    pub node: NodeId,
    pub options: LoopOptions,
}

impl For {
    pub fn has_constant_range(&self) -> bool {
        // Only a fixed array's length is left unsaved.
        self.start.variables().next().is_none()
            && (self.end.variables().next().is_none() || self.end.length_of().is_some())
    }
}

impl Expr {
    pub fn new(kind: Kind, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { kind, operands: operands.into(), node: None }
    }

    pub fn leaf(kind: Kind) -> Expr {
        Expr::new(kind, [])
    }

    pub fn var(variable: VarId) -> Expr {
        Expr::leaf(Kind::Var(variable))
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
            Kind::Call(call) if call.is_pure && matches!(&*call.name, "len" | "is_empty") => self.operands.first(),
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

impl Stmt {
    pub fn new(kind: StmtKind, line: u32) -> Stmt {
        Stmt { kind, line, update: None }
    }

    /// Its own expressions, not those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Let(_, value) => value.iter().collect(),
            StmtKind::Assign(place, value) | StmtKind::Compound(_, place, value) => vec![place, value],
            StmtKind::Discard(value) | StmtKind::If(value, ..) | StmtKind::Return(value) => vec![value],
            StmtKind::For(counted) => vec![&counted.start, &counted.end],
            StmtKind::Panic(_, values) | StmtKind::Print(_, values) => values.iter().collect(),
            StmtKind::Scope(..) | StmtKind::Loop(..) | StmtKind::Break(_) | StmtKind::Continue(_) => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StmtKind::If(_, then, otherwise) => vec![then, otherwise],
            StmtKind::Scope(_, body) | StmtKind::Loop(_, body) | StmtKind::For(For { body, .. }) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Itself and the statements inside it.
    pub fn all(&self) -> Vec<&Stmt> {
        statements(std::slice::from_ref(self))
    }

    /// Whether it is a loop, or has one inside it.
    pub fn has_loop(&self) -> bool {
        self.all().iter().any(|inner| matches!(inner.kind, StmtKind::For(_) | StmtKind::Loop(..)))
    }

    /// The variable that it declares.
    pub fn declared(&self) -> Option<VarId> {
        match self.kind {
            StmtKind::Let(variable, _) | StmtKind::For(For { counter: variable, .. }) => Some(variable),
            _ => None,
        }
    }

    /// What jumps to it name, if it is a loop or a labelled block.
    pub fn label(&self) -> Option<LabelId> {
        match self.kind {
            StmtKind::Scope(label, _) => label,
            StmtKind::Loop(label, _) | StmtKind::For(For { label, .. }) => Some(label),
            _ => None,
        }
    }

    /// Whether the statements after it are not reached.
    pub fn is_jump(&self) -> bool {
        matches!(self.kind, StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_))
    }

    /// The place that it assigns to.
    pub fn target(&self) -> Option<&Expr> {
        match &self.kind {
            StmtKind::Assign(place, _) | StmtKind::Compound(_, place, _) => Some(place),
            _ => None,
        }
    }

    pub fn as_parallel(&self) -> Option<(&For, Parallel)> {
        if let StmtKind::For(counted) = &self.kind { Some((counted, counted.parallel?)) } else { None }
    }

    /// The call that it is, if that may have effects.
    pub fn effectful_call(&self) -> Option<(&Call, &[Expr])> {
        self.expressions().into_iter().find_map(|value| Some((value.effectful_call()?, &value.operands[..])))
    }
}

/// The statements of a block and all those inside them, in order.
pub fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    block
        .iter()
        .flat_map(|statement| {
            [statement].into_iter().chain(statement.blocks().into_iter().flat_map(|inner| statements(inner)))
        })
        .collect()
}

/// The holes of a block's calls that may have effects.
pub fn calls(block: &[Stmt]) -> Vec<HoleId> {
    statements(block).into_iter().filter_map(|statement| Some(statement.effectful_call()?.0.hole)).collect()
}

pub fn has_parallel_loop(block: &[Stmt]) -> bool {
    statements(block).iter().any(|statement| statement.as_parallel().is_some())
}

/// A block's statements, without the braces that nothing jumps out of.
pub fn flattened(block: &[Stmt]) -> Vec<&Stmt> {
    let parts = block.iter().map(|statement| match &statement.kind {
        StmtKind::Scope(None, inner) if statement.update.is_none() => flattened(inner),
        _ => vec![statement],
    });
    parts.flatten().collect()
}
