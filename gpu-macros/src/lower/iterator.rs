//! Lowers `for` loops and iterator chains to counted loops. Every source can give its item at any position.

use syn::{ExprMethodCall, Pat};

use super::Lowering;
use super::control::{Destination, Target};
use crate::ir::update::Operator;
use crate::ir::{Block, Expr, For, Form, Helper, Kind, LabelId, Operation, Parallel, SiteId, Stmt, StmtKind, VarId};
use crate::syntax::options::LoopOptions;
use crate::syntax::{first_span, peel};

const SOURCES: &[&str] =
    &["iter", "iter_mut", "into_iter", "chunks", "chunks_mut", "chunks_exact", "chunks_exact_mut", "windows"];
const ADAPTORS: &[&str] = &["zip", "enumerate", "rev", "step_by", "skip", "take", "copied", "cloned", "map", "filter"];

pub fn is_iterator(expr: &syn::Expr) -> bool {
    match peel(expr) {
        syn::Expr::Range(_) => true,
        syn::Expr::MethodCall(call) => {
            let name = call.method.to_string();
            SOURCES.contains(&&*name) || ADAPTORS.contains(&&*name) && is_iterator(&call.receiver)
        }
        _ => false,
    }
}

/// Items by position. Its expressions are all stable.
struct Sequence {
    count: Expr,
    source: Source,
}

enum Source {
    /// A range with no end has only its start.
    Range {
        start: Expr,
        end: Option<(Expr, bool)>,
    },
    /// Each item is a reference, mutable or not, or if that is not known then whatever its pattern makes of the element.
    Elements {
        slice: Expr,
        mutable: Option<bool>,
    },
    Parts {
        slice: Expr,
        size: Expr,
        overlap: bool,
        exact: bool,
        mutable: bool,
    },
    Positions,
    Pair(Box<Source>, Box<Source>),
    Reversed(Box<Sequence>),
    Stepped(Box<Source>, Expr),
    Skipped(Box<Source>, Expr),
    Copied(Box<Source>),
}

/// A pair is taken apart by its pattern without ever being built.
#[derive(Clone)]
enum Item {
    One(Expr),
    Pair(Box<Item>, Box<Item>),
}

fn count(count: u64) -> Expr {
    Expr::leaf(Kind::Count(count))
}

impl<'a> Lowering<'a> {
    pub fn for_loop(&mut self, expr: &'a syn::Expr, repeat: &'a syn::ExprForLoop) {
        let node = self.tree.id(expr);
        let parallel = self.take_directive("parallel", |owner, _| owner == Some(node)).map(|attribute| {
            let options = LoopOptions::parse(attribute).map_err(|error| self.errors.push(error)).unwrap_or_default();
            Parallel { node, options }
        });
        let target = self.target(repeat.label.as_ref(), true, Destination::Discard);
        let whole = self.nested(|this| {
            let body = |this: &mut Self| this.statements(&repeat.body.stmts, Destination::Discard);
            match (peel(&repeat.expr), super::pattern::plain_name(&repeat.pat)) {
                (syn::Expr::Range(range), name)
                    if range.end.is_some() && name.is_none_or(|name| name.mutability.is_none()) =>
                {
                    let Source::Range { start, end: Some((end, inclusive)) } = this.range(range) else { return };
                    let counter = match name {
                        Some(name) => this.declare(&name.ident, false, Form::Unknown),
                        None => this.variable("turn", false),
                    };
                    this.counted(
                        target,
                        For { label: 0, counter, start, end, inclusive, body: Block::new(), parallel },
                        body,
                    );
                }
                (items, _) => this.each(items, target, parallel, |this, item| {
                    this.bind_item(&repeat.pat, item);
                    body(this);
                }),
            }
        });
        self.emit(StmtKind::Scope(None, whole));
    }

    fn counted(&mut self, target: Target, header: For, body: impl FnOnce(&mut Self)) {
        let (label, parallel_from) = (target.label, header.parallel.map(|_| header.counter));
        let body = self.within(Target { parallel_from, ..target }, body);
        self.emit(StmtKind::For(For { label, body, ..header }));
    }

    /// Emits a loop that runs `body` on each item that comes through the `map`s and `filter`s that `items` ends with.
    fn each(
        &mut self,
        mut items: &'a syn::Expr,
        target: Target,
        parallel: Option<Parallel>,
        body: impl FnOnce(&mut Self, Item),
    ) {
        let mut stages = Vec::new();
        while let syn::Expr::MethodCall(call) = peel(items)
            && (call.method == "map" || call.method == "filter")
            && is_iterator(&call.receiver)
        {
            if parallel.is_some() {
                self.refuse(&call.method, "a `#[parallel]` loop cannot run over `map` or `filter`: do that in its body, with `let` or `continue`");
            }
            stages.push(call);
            items = &call.receiver;
        }
        let (site, label) = (self.site(first_span(items)), target.label);
        let sequence = self.items(items, site);
        let (end, counter) = (self.stabilise(sequence.count, "count"), self.variable("position", false));
        self.counted(
            target,
            For { label, counter, start: count(0), end, inclusive: false, body: Block::new(), parallel },
            |this| {
                let item = this.item(&sequence.source, Expr::var(counter), site);
                let item = stages.into_iter().rev().fold(item, |item, stage| this.stage(stage, item, label));
                body(this, item);
            },
        );
    }

    fn range(&mut self, range: &'a syn::ExprRange) -> Source {
        let Some(start) = range.start.as_deref() else {
            return Source::Range { start: self.refuse(range, "a range to iterate over needs a start"), end: None };
        };
        let mut bounds =
            self.operands([start].into_iter().chain(range.end.as_deref())).into_iter().zip(["start", "end"]);
        let mut next = |this: &mut Self| bounds.next().map(|(bound, name)| this.stabilise(bound, name));
        let (first, end) = (next(self).expect("there is a start"), next(self));
        let witness = self.witness_of(start);
        self.holes.require("require_integer", witness);
        Source::Range { start: first, end: end.map(|end| (end, matches!(range.limits, syn::RangeLimits::Closed(_)))) }
    }

    /// A slice or array as a stable reference.
    fn slice(&mut self, expr: &'a syn::Expr, mutable: Option<bool>) -> Expr {
        let slice = match mutable {
            Some(mutable) => self.borrow(expr, mutable),
            None => self.value(expr),
        };
        let witness = self.witness_of(expr);
        self.holes.require("require_slice", witness);
        match &slice.operands[..] {
            // A variable that never changes needs no second name.
            [whole] if mutable.is_some() && whole.as_var().is_some() && self.is_stable(whole) => whole.clone(),
            _ if mutable.is_some() => {
                let whole = Expr::new(Kind::Range { start: false, end: false, site: 0 }, slice.operands.clone());
                self.stabilise(Expr { operands: vec![whole], ..slice }, "items")
            }
            _ => self.stabilise(slice, "items"),
        }
    }

    fn items(&mut self, expr: &'a syn::Expr, site: SiteId) -> Sequence {
        let elements = |slice: Expr, mutable| Sequence {
            count: Expr::helper(Helper::Len, [slice.clone()]),
            source: Source::Elements { slice, mutable },
        };
        let call = match peel(expr) {
            syn::Expr::Range(range) => {
                let source = self.range(range);
                let count = match &source {
                    Source::Range { start, end: Some((end, false)) } => {
                        Expr::helper(Helper::Span, [start.clone(), end.clone()])
                    }
                    Source::Range { start, end: Some((end, true)) } => {
                        Expr::helper(Helper::SpanInclusive, [start.clone(), end.clone()])
                    }
                    _ => count(u64::MAX),
                };
                return Sequence { count, source };
            }
            syn::Expr::MethodCall(call) if is_iterator(expr) => call,
            other => return elements(self.slice(other, None), None),
        };
        let name = call.method.to_string();
        match &*name {
            "into_iter" => self.items(&call.receiver, site),
            "iter" | "iter_mut" => {
                elements(self.slice(&call.receiver, Some(name == "iter_mut")), Some(name == "iter_mut"))
            }
            _ if SOURCES.contains(&&*name) => {
                let (mutable, overlap, exact) = (name.ends_with("_mut"), name == "windows", name.contains("exact"));
                let (slice, size) = (self.slice(&call.receiver, Some(mutable)), self.amount(call));
                let counter = if overlap {
                    Helper::CountWindows
                } else if exact {
                    Helper::CountChunksExact
                } else {
                    Helper::CountChunks
                };
                let count = Expr::helper(
                    counter,
                    [Expr::helper(Helper::Len, [slice.clone()]), size.clone(), Expr::leaf(Kind::Site(site))],
                );
                Sequence {
                    count: self.stabilise(count, "count"),
                    source: Source::Parts { slice, size, overlap, exact, mutable },
                }
            }
            _ => self.adapted(call, site),
        }
    }

    /// The one argument of an adaptor.
    fn amount(&mut self, call: &'a ExprMethodCall) -> Expr {
        let amount = call.args.first().map_or_else(|| count(1), |argument| self.value(argument));
        self.stabilise(amount, "amount")
    }

    fn adapted(&mut self, call: &'a ExprMethodCall, site: SiteId) -> Sequence {
        let Sequence { count, source } = self.items(&call.receiver, site);
        let (count, source) = match (&*call.method.to_string(), call.args.first()) {
            ("zip", Some(other)) => {
                let other = self.items(other, site);
                (Expr::helper(Helper::Min, [count, other.count]), Source::Pair(source.into(), other.source.into()))
            }
            ("enumerate", _) => (count, Source::Pair(Source::Positions.into(), source.into())),
            ("copied" | "cloned", _) => (count, Source::Copied(source.into())),
            ("rev", _) => {
                let count = self.stabilise(count, "count");
                (count.clone(), Source::Reversed(Sequence { count, source }.into()))
            }
            ("step_by", _) => {
                let step = self.amount(call);
                let steps = Expr::helper(Helper::CountSteps, [count, step.clone(), Expr::leaf(Kind::Site(site))]);
                (self.stabilise(steps, "count"), Source::Stepped(source.into(), step))
            }
            ("skip", _) => {
                let skipped = self.amount(call);
                (Expr::helper(Helper::SaturatingSub, [count, skipped.clone()]), Source::Skipped(source.into(), skipped))
            }
            ("take", _) => (Expr::helper(Helper::Min, [count, self.amount(call)]), source),
            _ => (
                self.refuse(
                    &call.method,
                    "on the GPU, `map` and `filter` must come after an iterator's other adaptors",
                ),
                source,
            ),
        };
        Sequence { count, source }
    }

    fn item(&mut self, source: &Source, position: Expr, site: SiteId) -> Item {
        let borrowed = |mutable, place| Item::One(Expr::new(Kind::Ref { mutable }, [place]));
        match source {
            Source::Positions => Item::One(position),
            Source::Range { start, end } => {
                let (inclusive, end) =
                    (end.as_ref().is_some_and(|(_, inclusive)| *inclusive), end.iter().map(|(end, _)| end.clone()));
                Item::One(Expr::helper(
                    Helper::Nth { inclusive },
                    [start.clone(), position].into_iter().chain(end).collect::<Vec<_>>(),
                ))
            }
            Source::Elements { slice, mutable } => {
                let element = Expr::new(Kind::Element, [slice.clone(), position]);
                mutable.map_or(Item::One(element.clone()), |mutable| borrowed(mutable, element))
            }
            Source::Parts { slice, size, overlap, exact, mutable } => {
                let start = if *overlap { position } else { self.arithmetic("*", position, size.clone(), site) };
                let start = self.stabilise(start, "start");
                let left = self.arithmetic("-", Expr::helper(Helper::Len, [slice.clone()]), start.clone(), site);
                let len =
                    if *overlap || *exact { size.clone() } else { Expr::helper(Helper::Min, [size.clone(), left]) };
                let end = self.arithmetic("+", start.clone(), len, site);
                borrowed(*mutable, Expr::new(Kind::Range { start: true, end: true, site }, [slice.clone(), start, end]))
            }
            Source::Pair(left, right) => {
                Item::Pair(self.item(left, position.clone(), site).into(), self.item(right, position, site).into())
            }
            Source::Reversed(inner) => {
                let last = self.arithmetic("-", inner.count.clone(), count(1), site);
                self.item(&inner.source, self.arithmetic("-", last, position, site), site)
            }
            Source::Stepped(inner, step) => self.item(inner, self.arithmetic("*", position, step.clone(), site), site),
            Source::Skipped(inner, skipped) => {
                self.item(inner, self.arithmetic("+", position, skipped.clone(), site), site)
            }
            Source::Copied(inner) => match self.item(inner, position, site) {
                Item::One(reference) => Item::One(Expr::new(Kind::Deref, [reference])),
                pair => pair,
            },
        }
    }

    fn bind_item(&mut self, pattern: &'a Pat, item: Item) {
        match (pattern, item) {
            (Pat::Wild(_), _) => {}
            (Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }), item) => {
                self.bind_item(pat, item)
            }
            // An element stays a place, since a pattern inside it may bind references to its fields.
            (_, Item::One(element @ Expr { kind: Kind::Element, .. })) => self.bind_parts(pattern, element, true),
            (_, Item::One(value)) => self.bind(pattern, value),
            (Pat::Reference(reference), pair) => self.bind_item(&reference.pat, pair),
            (Pat::Tuple(tuple), Item::Pair(left, right)) if tuple.elems.len() == 2 => {
                self.bind_item(&tuple.elems[0], *left);
                self.bind_item(&tuple.elems[1], *right);
            }
            _ => {
                drop(self.refuse(
                    pattern,
                    "on the GPU, the pair from `zip` or `enumerate` must be taken apart: write `(a, b)`",
                ))
            }
        }
    }

    /// The value of a closure that is written as the last argument of `call`.
    fn apply(&mut self, call: &'a ExprMethodCall, arguments: Vec<Item>) -> Expr {
        let Some(syn::Expr::Closure(closure)) = call.args.last().map(peel) else {
            return self.refuse(&call.args, "on the GPU, this must be a closure: write `|x| f(x)`");
        };
        if let Some(keyword) = &closure.capture {
            self.refuse(keyword, "a closure on the GPU runs where it is written, so it needs no `move`");
        }
        let (visible, target) = (self.scope.len(), self.target(None, false, Destination::Discard));
        closure.inputs.iter().zip(arguments).for_each(|(pattern, argument)| self.bind_item(pattern, argument));
        self.targets.push(Target { is_closure: true, ..target });
        let value = self.value(&closure.body);
        self.targets.pop();
        self.scope.truncate(visible);
        value
    }

    fn stage(&mut self, call: &'a ExprMethodCall, item: Item, label: LabelId) -> Item {
        if call.method == "map" {
            let value = self.apply(call, vec![item]);
            return Item::One(self.stabilise(value, "item"));
        }
        let item = self.named(item);
        let keep = self.apply(call, vec![by_reference(item.clone())]);
        self.emit(StmtKind::If(
            Expr::new(Kind::Not, [keep]),
            vec![Stmt::new(StmtKind::Continue(label), self.line)],
            Block::new(),
        ));
        item
    }

    /// An item whose parts are variables, so that they can be borrowed.
    fn named(&mut self, item: Item) -> Item {
        match item {
            Item::One(value) => {
                Item::One(if value.kind == Kind::Element { value } else { self.stabilise(value, "item") })
            }
            Item::Pair(left, right) => Item::Pair(self.named(*left).into(), self.named(*right).into()),
        }
    }

    /// A method that runs an iterator to its end.
    pub fn consume(&mut self, expr: &'a syn::Expr, call: &'a ExprMethodCall) -> Expr {
        let (name, site) = (call.method.to_string(), self.site(call.method.span()));
        let result = self.variable(if name == "fold" { "folded" } else { "total" }, true);
        let first =
            match (&*name, call.args.first()) {
                ("sum" | "product", None) => {
                    let operator =
                        Expr::leaf(Kind::Operator(if name == "sum" { Operator::Sum } else { Operator::Product }, site));
                    Expr::new(Kind::Identity, [operator, Expr::var(result)])
                }
                ("count", None) => count(0),
                ("all" | "any", Some(_)) => Expr::leaf(Kind::Bool(name == "all")),
                ("fold", Some(first)) => self.value(first),
                _ if ADAPTORS.contains(&&*name) => return self.refuse(
                    expr,
                    "on the GPU, an iterator must be used where it is made: in a `for`, or by a method such as `sum`",
                ),
                _ => return self.refuse(
                    &call.method,
                    "on the GPU, an iterator can be run by `for`, `sum`, `product`, `count`, `all`, `any` or `fold`",
                ),
            };
        let witness = self.holes.type_of(self.tree.id(expr), call.method.span(), false);
        self.set_type(result, witness);
        if matches!(&*name, "sum" | "product") {
            self.holes.require("require_number", witness);
        }
        self.emit(StmtKind::Let(result, Some(first)));
        let target = self.target(None, false, Destination::Discard);
        let label = target.label;
        let whole = self.nested(|this| {
            this.each(&call.receiver, target, None, |this, item| this.absorb(call, result, item, label, site))
        });
        self.emit(StmtKind::Scope(None, whole));
        Expr::var(result)
    }

    /// Adds one item to the result of `consume`.
    fn absorb(&mut self, call: &'a ExprMethodCall, result: VarId, item: Item, label: LabelId, site: SiteId) {
        let (name, result) = (call.method.to_string(), Expr::var(result));
        let operation = |symbol| Operation { symbol, hole: None, site };
        match (&*name, item) {
            ("count", _) => self.emit(StmtKind::Compound(operation("+"), result, count(1))),
            ("sum", Item::One(value)) => self.emit(StmtKind::Compound(operation("+"), result, value)),
            ("product", Item::One(value)) => self.emit(StmtKind::Compound(operation("*"), result, value)),
            ("fold", item) => {
                let next = self.apply(call, vec![Item::One(result.clone()), item]);
                self.emit(StmtKind::Assign(result, next));
            }
            ("all" | "any", item) => {
                let holds = self.apply(call, vec![item]);
                self.emit(StmtKind::Assign(result.clone(), holds));
                let decided = if name == "any" { result } else { Expr::new(Kind::Not, [result]) };
                self.emit(StmtKind::If(decided, vec![Stmt::new(StmtKind::Break(label), self.line)], Block::new()));
            }
            _ => drop(self.refuse(&call.receiver, "pairs cannot be added up")),
        }
    }
}

/// What `filter` gives its closure. The parts of a pair are borrowed as their bindings need.
fn by_reference(item: Item) -> Item {
    match item {
        Item::One(value) => Item::One(Expr::new(Kind::Ref { mutable: false }, [value])),
        pair => pair,
    }
}
