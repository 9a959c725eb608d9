//! What `#[gpu]` leaves in the binary: a function's CUDA C, with holes for all that only rustc knows.
//!
//! A *hole* is an index into the [`Filling`](crate::holes::Filling)s of one instantiation. A *site* is an index
//! into [`Template::sites`], and a *variable* one into [`Template::variables`].

use crate::printable::Printable;

/// A stretch of CUDA C.
pub type Code = &'static [Piece];

/// One `#[gpu]` function.
pub struct Template {
    /// As the user spells it, for messages. So are the `parameters`.
    pub name: &'static str,
    pub c_name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub checks_overflow: bool,
    pub fast_math: bool,
    pub is_never_inlined: bool,
    /// The parameters come first.
    pub variables: &'static [Variable],
    pub parameters: &'static [&'static str],
    /// The hole of the return type.
    pub result: usize,
    pub sites: &'static [Site],
    /// Whether the function has a `#[parallel]` loop of its own.
    pub has_loops: bool,
    /// Whether it has a `println!` of its own.
    pub prints: bool,
    /// Whether one of its own loops is `unsafe(independent)`.
    pub vouches: bool,
    pub transfers: &'static [Transfer],
    /// The body as one thread runs it.
    pub alone: Code,
    /// The body as a team runs it.
    pub together: Code,
}

pub struct Variable {
    pub name: &'static str,
    /// The hole of its type. Without one it has the type of its first value.
    pub ty: Option<usize>,
    /// Whether it, or a field of it, may be replaced once it has a value.
    pub is_mutable: bool,
}

/// How little of a parameter that is a reference has to move, if it turns out to be a slice.
pub struct Transfer {
    pub parameter: usize,
    pub paging: Paging,
    pub overwrite: Option<Overwrite>,
}

/// Whether a slice can go through the device in [`Window`]s.
pub enum Paging {
    /// The hole of each call that it is passed to, and its position there.
    IfPagedBy(&'static [(usize, usize)]),
    /// This line may reach any of it.
    WholeAt(u32),
}

/// The elements that are stored to before any is read, unless the call panics.
pub enum Overwrite {
    Range(Amount, Amount),
    /// Those that the callee in this hole overwrites of its parameter at this position, given these arguments.
    ByCall(usize, usize, &'static [Option<Amount>]),
}

/// A `usize` that follows from the arguments.
pub enum Amount {
    Number(usize),
    /// Its hole.
    Constant(usize),
    /// Its value, or the length of a slice.
    Parameter(usize),
    Binary(&'static str, &'static Amount, &'static Amount),
}

/// The part of a paged slice that some iterations of a loop use.
pub struct Window {
    pub variable: usize,
    pub is_stored: bool,
    pub is_overwritten: bool,
    /// For each group of accesses, the last arguments of the prelude's `describe`.
    pub reaches: &'static [Code],
}

/// A place in the Rust source that can panic.
pub struct Site {
    pub line: u32,
    pub column: u32,
    /// Formats the message of a `panic!` or `assert!`.
    pub message: Option<fn(&[Printable]) -> String>,
}

pub enum Piece {
    Text(&'static str),
    /// What follows comes from this line of the Rust source.
    Line(u32),
    Expr(Expr),
    /// Evaluates an expression for its effects or its panics.
    Discard(Expr),
    /// The C name of the type in a hole.
    Type(usize),
    /// Declares a variable, of which each thread has its own copy.
    Declare(usize, Option<Expr>),
    /// The same, in the header of a `for`.
    Counter(usize, Expr),
    Assign(Expr, Expr),
    /// `place op= value`.
    Compound(Operation, Expr, Expr),
    Return(Expr),
    /// Jumps to the next [`Piece::Label`] of this name.
    Goto(&'static str),
    Label(&'static str),
    Panic(usize, &'static [Expr]),
    Print(usize, &'static [Expr]),
    /// The first code if any of the facts holds, else the second.
    When(&'static [Fact], Code, Code),
    /// Declares a variable of a team, which may have to live in memory that its members share.
    Local(Local),
    /// The next statement reads these variables, and perhaps shared memory through them.
    Read(&'static [Read]),
    Serial(Serial),
    Loop(Loop),
    /// Names a member's iterations of the enclosing [`Loop`], for the code that runs them.
    Dealing(Dealing),
    Hold(Hold),
    Reduce(Reduce),
    Batch(Batch),
    /// For this array of the enclosing [`Batch`], tests an index against a slice.
    CheckEarly(usize, Expr, Expr),
    /// The same, and loads that element.
    LoadEarly(usize, Expr, Expr),
}

/// An expression. Its type follows from its holes and those of its variables.
pub enum Expr {
    Variable(usize),
    /// Decimal digits, and the hole of their type.
    Literal(&'static str, usize),
    /// Digits on the right of a `Test`, with the type of its left.
    Untyped(&'static str),
    Bool(bool),
    Unit,
    /// A value that Rust has computed: its name, if it has one, and its hole.
    Constant(&'static str, usize),
    /// `-2` names the second of a tuple's fields from its end.
    Field(&'static Expr, &'static str),
    /// With no site, the index is known to be in bounds.
    Index(&'static Expr, &'static Expr, Option<usize>),
    /// An [`Expr::Index`] that the enclosing [`Batch`] may have loaded into this array.
    Early(usize, &'static Expr),
    /// An element that a [`Hold`] may keep in this variable.
    Held(usize, &'static Expr),
    /// `base[start..end]`, and its site.
    Range(&'static Expr, Option<&'static Expr>, Option<&'static Expr>, usize),
    Deref(&'static Expr),
    Ref(bool, &'static Expr),
    Unary(Operation, &'static Expr),
    Binary(Operation, &'static Expr, &'static Expr),
    /// An operator that means the same in C for every operand, and gives a `bool`.
    Test(&'static str, &'static Expr, &'static Expr),
    Not(&'static Expr),
    Cast(&'static Expr, usize),
    /// A tuple, struct, array or `Some`: the hole of its type, and its fields.
    Build(usize, &'static [(&'static str, Expr)]),
    Repeat(usize, &'static Expr),
    /// A tuple of two, with the type of the variable that it is given to.
    Pair(&'static Expr, &'static Expr),
    Call(Call),
    /// A method's receiver, borrowed or copied as the callee in the hole takes it.
    Receiver(usize, &'static Expr),
    /// A function of the prelude, which takes its arguments by value.
    Helper(&'static str, Gives, &'static [Expr]),
    /// A literal count, for a helper.
    Count(u64),
    /// C text: a member's position in a [`Dealing`], or the name of a reduction's operator.
    Verbatim(&'static str),
    /// Such a position in the outermost loop of a nest. If that is streamed, it counts from the start of the chunk.
    InChunk(&'static str),
    /// The second, which is evaluated only if the first is not zero.
    ZeroUnless(&'static Expr, &'static Expr),
    /// The number that the prelude reports a fault at this site by.
    Site(usize),
    /// A reduction operator of the prelude, and the site at which it may overflow.
    Operator(&'static str, usize),
    /// An operator's identity, in the type of a place that is not evaluated.
    Identity(&'static Expr, &'static Expr),
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub symbol: &'static str,
    /// The hole that says whether a `#[gpu]` impl defines the operator. Without one, the operands are primitive.
    pub hole: Option<usize>,
    pub site: usize,
}

pub struct Call {
    pub hole: usize,
    pub site: usize,
    pub arguments: &'static [Expr],
    pub mode: CallMode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallMode {
    /// Part of an expression, so it must have no effects.
    Pure,
    Alone,
    Together,
}

/// The type of a helper's result.
#[derive(Clone, Copy)]
pub enum Gives {
    Usize,
    LikeFirst,
}

/// Something that is known once types and callees are.
pub enum Fact {
    Always,
    /// The callee in this hole reaches a `#[parallel]` loop.
    Loops(usize),
    /// The callee in this hole may share or keep a mutable reference that it is given.
    Keeps(usize),
    /// The same, of this variable, which is its receiver or holds that.
    KeepsReceiver(usize, usize),
    /// This variable holds only integers or booleans.
    Integers(usize),
    /// It holds floats, or may.
    Floats(usize),
    /// The enclosing [`Loop`] has opened the [`Gathering`] of this name.
    Gathers(&'static str),
}

pub struct Local {
    pub line: u32,
    pub variable: usize,
    /// If any holds, and it is no reference, the whole team must see one copy.
    pub shared_if: &'static [Fact],
    pub shared_even_as_reference_if: &'static [Fact],
    pub value: Option<Expr>,
}

pub struct Read {
    pub variable: usize,
    pub depth: Depth,
}

/// How much is read through a variable.
#[derive(Clone, Copy)]
pub enum Depth {
    /// It, or a field of it, is copied, or an address is computed from it.
    Address,
    /// `len` is called on it.
    Length,
    Contents,
}

/// A run of plain statements that may store to shared memory, in which case one member runs it.
pub struct Serial {
    pub line: u32,
    pub reads: &'static [Read],
    /// Without those of its callee, if it is a call.
    pub own_reads: &'static [Read],
    pub writes: &'static [Write],
    /// It has an effect that must happen once, whatever it writes.
    pub once: bool,
    /// Variables that it gives their first value, for later statements to use.
    pub results: &'static [usize],
    /// The holes of its calls. If one has parallel work, the team runs `together`.
    pub calls: &'static [usize],
    /// It is one call, and nothing else.
    pub is_call: bool,
    /// It has a loop or a call.
    pub is_long: bool,
    pub alone: Code,
    pub together: Code,
}

pub struct Write {
    pub variable: usize,
    /// How the variable's own storage is written.
    pub own: Own,
    /// It may write through the mutable references that the variable holds.
    pub through: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Own {
    No,
    UnlessReference,
    Yes,
}

pub struct Loop {
    /// For `explain`, a fact on each line.
    pub summary: &'static str,
    pub line: u32,
    /// Who should own an iteration, if any fact of `nested` holds. Otherwise a thread does.
    pub owner: Owner,
    pub nested: &'static [Fact],
    /// If any holds, it stores to memory that was there before it.
    pub stores_if: &'static [Fact],
    /// If no parallel work follows in this function, unless one of these callees has some.
    pub last: Option<&'static [usize]>,
    /// If any holds, its result depends on which member runs which iteration.
    pub is_ordered_if: &'static [Fact],
    /// The trip count of each of the loops that are dealt out as one, from the one that a member steps along.
    pub counts: &'static [Expr],
    /// Which of those is the outermost in the source, and the first value of its counter.
    pub outermost: usize,
    pub start: Expr,
    pub windows: &'static [Window],
    /// If its iterations have loops of their own, how many they are at most.
    pub long_iterations: Option<usize>,
    /// The first and the last of its loops each give some access a unit stride.
    pub is_crossed: bool,
    /// Its body has no loop whose length varies.
    pub is_short: bool,
    /// The most iterations that the parallel loops inside it may have, as a `u32`, if that is known before it starts.
    pub inner: Option<Code>,
    /// Those step through memory by more than its own iterations do.
    pub is_across: bool,
    pub split: Option<Split>,
    pub gatherings: &'static [Gathering],
    /// Runs once the team may touch memory.
    pub check: Code,
    pub alone: Code,
    pub together: Code,
}

/// An iteration only leads up to one parallel loop. Several teams can share that, if each can do the rest for itself.
pub struct Split {
    /// The variables from outside whose contents that reads.
    pub reads: &'static [usize],
    /// The holes of its calls.
    pub calls: &'static [usize],
    /// As [`Loop::is_short`], of the inner loop.
    pub is_short: bool,
}

/// An array that a loop only updates, with one operator, so that a block can gather its updates first.
pub struct Gathering {
    pub name: &'static str,
    pub slice: Expr,
    pub operator: Expr,
}

pub struct Dealing {
    /// Of the prelude's `Deal`, which has the `fixed` positions of a nest's other loops too.
    pub name: &'static str,
    /// Runs before any iteration, once.
    pub test: Code,
    pub body: Code,
}

/// Keeps an element in registers, until the end of the scope.
pub struct Hold {
    pub variable: usize,
    /// Names what stores it then.
    pub guard: &'static str,
    pub slice: Expr,
    /// It is in bounds.
    pub index: Expr,
    /// The array of the enclosing [`Batch`] that may have it already.
    pub early: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Block,
    Warp,
    /// The next smaller team.
    Large,
    /// A warp or some of its lanes, or a thread within those.
    Small,
}

/// Combines the members' accumulators, so that each member holds the totals.
pub struct Reduce {
    pub parts: &'static [Accumulator],
    /// As [`Loop::last`].
    pub last: Option<&'static [usize]>,
}

pub struct Accumulator {
    pub variable: usize,
    pub operator: Expr,
    /// The operator is the user's, and takes an array as one value.
    pub is_whole: bool,
    pub exists_if: &'static [Fact],
}

/// A loop that one thread runs, some of whose loads can be made for several iterations before any of those runs.
pub struct Batch {
    /// The loop's header, if it is run with no batches.
    pub plain: Code,
    /// It is the thread's share of a parallel loop.
    pub is_dealt: bool,
    /// Its body can be written out several times: it has no label, and no loop whose length varies.
    pub is_short: bool,
    /// Names the position that `counters` are computed from.
    pub at: &'static str,
    /// The prelude's `Deal` of its iterations.
    pub deal: Code,
    pub counters: Code,
    pub loads: &'static [EarlyLoad],
    pub stages: &'static [Stage],
    /// The variables outside it that it changes.
    pub written: &'static [usize],
    /// Those through which it may change anything, if they hold a mutable reference.
    pub handed: &'static [usize],
    /// The holes of its calls.
    pub calls: &'static [usize],
    /// Of the body, roughly in operations, without those calls.
    pub size: usize,
    /// With its closing brace.
    pub body: Code,
}

/// One iteration's loads whose indices need only those of earlier stages.
pub struct Stage {
    /// Declares the variables of the indices.
    pub lets: Code,
    pub checks: Code,
    pub loads: Code,
}

pub struct EarlyLoad {
    /// The variable that holds a batch of these.
    pub array: usize,
    /// It is `variable`, or a part of that.
    pub slice: Expr,
    pub variable: usize,
    /// If only fields or elements of it are used, how many.
    pub parts: Option<usize>,
    /// Which of the stages makes it.
    pub depth: usize,
    /// Its index may be out of bounds.
    pub is_checked: bool,
    /// Neighbouring threads all load the same element, so it is in the cache.
    pub is_common: bool,
    /// Every iteration loads the same element, so a batch holds it once.
    pub is_invariant: bool,
}
