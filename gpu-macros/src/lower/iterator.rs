//! Lowers `for` loops and iterator chains to counted loops. Every source can give its item at any position.

use syn::{ExprMethodCall, Pat};

use super::Lowering;
use super::control::{Destination, Target};
use super::sequence::{Sequence, Source, stage_count};
use crate::ir::effects::{How, writes};
use crate::ir::{Block, Expr, For, Form, Helper, Kind, LabelId, Operation, Parallel, SiteId, Stmt, StmtKind, VarId};
use crate::syntax::options::LoopOptions;
use crate::syntax::{SOURCES, first_span, is_iterator, peel};

/// A pair is taken apart by its pattern without ever being built.
#[derive(Clone)]
pub(super) enum Item {
    One(Expr),
    Pair(Box<Item>, Box<Item>),
}

pub(super) fn count(count: u64) -> Expr {
    Expr::leaf(Kind::Count(count))
}

impl<'a> Lowering<'a> {
    pub fn for_loop(&mut self, expr: &'a syn::Expr, repeat: &'a syn::ExprForLoop) {
        let node = self.tree.id(expr);
        let parallel = self.take_directive("parallel", |owner, _| owner == Some(node)).map(|attribute| {
            let options = LoopOptions::parse(attribute).map_err(|error| self.errors.push(error)).unwrap_or_default().0;
            if !self.inlining.is_empty() {
                self.refuse(attribute, "a closure cannot hold a `#[parallel]` loop: use a `#[gpu]` function");
            }
            Parallel { node, options }
        });
        let target = self.target(repeat.label.as_ref(), true, Destination::Discard);
        let whole = self.nested(|this| {
            let body = |this: &mut Self| {
                this.with_reductions(node, |this| this.statements(&repeat.body.stmts, Destination::Discard))
            };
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

    /// A plain loop over `0..end`.
    pub fn count_to(&mut self, end: Expr, body: impl FnOnce(&mut Self, Expr)) {
        let (target, counter) = (self.target(None, false, Destination::Discard), self.variable("position", false));
        let header =
            For { label: 0, counter, start: count(0), end, inclusive: false, body: Block::new(), parallel: None };
        self.counted(target, header, |this| body(this, Expr::var(counter)));
    }

    /// Emits a loop that runs `body` on each item. Adaptors that need the items in order are stages of that loop's body.
    pub fn each(
        &mut self,
        mut items: &'a syn::Expr,
        target: Target,
        parallel: Option<Parallel>,
        body: impl FnOnce(&mut Self, Item),
    ) {
        let chain = std::iter::successors(Some(peel(items)), |expr| {
            if let syn::Expr::MethodCall(call) = expr { Some(peel(&call.receiver)) } else { None }
        });
        let adaptors = chain.map_while(|expr| {
            if let syn::Expr::MethodCall(call) = expr { is_iterator(&call.receiver).then_some(call) } else { None }
        });
        let mut stages: Vec<_> = adaptors.collect();
        stages.truncate(stage_count(&stages, parallel.is_some()));
        if let Some(first) = stages.last() {
            items = &first.receiver;
            if parallel.is_some() {
                self.refuse(
                    &first.method,
                    "a `#[parallel]` loop cannot run over `filter`: write `if .. { continue }` in its body",
                );
            }
        }

        let (site, label) = (self.site(first_span(items)), target.label);
        let sequence = self.items(items, site);
        let end = self.stabilise(sequence.count, "count");
        let stages: Vec<_> = stages.into_iter().rev().map(|call| (call, self.stage_state(call, site))).collect();
        let counter = self.variable("position", false);
        self.counted(
            target,
            For { label, counter, start: count(0), end, inclusive: false, body: Block::new(), parallel },
            |this| {
                // Once `take` has its fill, nothing before it is evaluated again.
                for (passed, most) in
                    stages.iter().filter(|(call, _)| call.method == "take").filter_map(|(_, state)| state.clone())
                {
                    let is_full = Expr::new(Kind::Test("=="), [Expr::var(passed), most]);
                    this.emit(StmtKind::If(is_full, vec![Stmt::new(StmtKind::Break(label), this.line)], Block::new()));
                }
                let item = match parallel {
                    Some(_) => this.item_without_effects(
                        &sequence.source,
                        Expr::var(counter),
                        site,
                        "be in a parallel loop's body",
                    ),
                    None => this.item(&sequence.source, Expr::var(counter), site),
                };
                let item =
                    stages.into_iter().fold(item, |item, (call, passed)| this.stage(call, item, passed, label, site));
                body(this, item);
            },
        );
    }

    /// For a stage that counts its items: its counter, and its argument.
    fn stage_state(&mut self, call: &'a ExprMethodCall, site: SiteId) -> Option<(VarId, Expr)> {
        matches!(&*call.method.to_string(), "enumerate" | "skip" | "step_by" | "take").then(|| {
            let passed = self.variable("passed", true);
            self.emit(StmtKind::Let(passed, Some(count(0))));
            let amount = self.amount(call);
            if call.method == "step_by" {
                // Panics if the step is 0.
                let steps = Expr::helper(Helper::CountSteps, [count(0), amount.clone(), Expr::leaf(Kind::Site(site))]);
                self.stabilise(steps, "steps");
            }
            (passed, amount)
        })
    }

    fn range(&mut self, range: &'a syn::ExprRange) -> Source<'a> {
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
    pub fn slice(&mut self, expr: &'a syn::Expr, mutable: Option<bool>) -> Expr {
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

    fn items(&mut self, expr: &'a syn::Expr, site: SiteId) -> Sequence<'a> {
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

    fn adapted(&mut self, call: &'a ExprMethodCall, site: SiteId) -> Sequence<'a> {
        let Sequence { count, source } = self.items(&call.receiver, site);
        // Items are found by position, where Rust would call the `map` for each one that it passes over.
        if call.method == "skip" || call.method == "step_by" {
            self.refuse_map(source.map(), call);
        } else if call.method == "rev" {
            self.refuse_map(source.map_before_cut(), call);
        }
        let (count, source) = match (&*call.method.to_string(), call.args.first()) {
            ("zip", Some(other)) => {
                let other = self.items(other, site);
                (Expr::helper(Helper::Min, [count, other.count]), Source::Pair(source.into(), other.source.into()))
            }
            ("enumerate", _) => (count, Source::Pair(Source::Positions.into(), source.into())),
            ("copied" | "cloned", _) => (count, Source::Copied(source.into())),
            ("map", Some(function)) => (count, Source::Mapped(source.into(), function)),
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
            ("take", _) => (Expr::helper(Helper::Min, [count, self.amount(call)]), Source::Taken(source.into())),
            _ => (self.refuse(&call.method, "on the GPU, `filter` cannot be zipped: use a `for` loop"), source),
        };
        Sequence { count, source }
    }

    fn refuse_map(&mut self, function: Option<&syn::Expr>, call: &ExprMethodCall) {
        if let Some(function) = function {
            self.refuse(function, format_args!("on the GPU, this `map` must come after `{}`", call.method));
        }
    }

    fn item(&mut self, source: &Source<'a>, position: Expr, site: SiteId) -> Item {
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
                // Rust may take one more item from the first of two iterators, and this does not.
                let first = self.item_without_effects(left, position.clone(), site, "come after `zip`");
                Item::Pair(first.into(), self.item(right, position, site).into())
            }
            Source::Reversed(inner) => {
                let last = self.arithmetic("-", inner.count.clone(), count(1), site);
                self.item(&inner.source, self.arithmetic("-", last, position, site), site)
            }
            Source::Stepped(inner, step) => self.item(inner, self.arithmetic("*", position, step.clone(), site), site),
            Source::Skipped(inner, skipped) => {
                self.item(inner, self.arithmetic("+", position, skipped.clone(), site), site)
            }
            Source::Taken(inner) => self.item(inner, position, site),
            Source::Copied(inner) => copied(self.item(inner, position, site)),
            Source::Mapped(inner, function) => {
                let item = self.item(inner, position, site);
                self.mapped(function, item)
            }
        }
    }

    fn mapped(&mut self, function: &'a syn::Expr, item: Item) -> Item {
        let value = self.apply(function, vec![item]);
        Item::One(self.stabilise(value, "item"))
    }

    fn item_without_effects(&mut self, source: &Source<'a>, position: Expr, site: SiteId, remedy: &str) -> Item {
        let first_own = self.variables.len();
        let (steps, item) = self.collect(|this| this.item(source, position, site));
        let changes = writes(&steps).iter().filter(|write| write.root < first_own).any(|write| {
            let root = &self.variables[write.root];
            write.how == How::Assigned
                || root.form == Form::MutableReference
                || root.mutable && write.how != How::Passed
        });
        if let Some(function) = source.map().filter(|_| changes) {
            self.refuse(function, format_args!("on the GPU, a `map` that changes variables must {remedy}"));
        }
        self.block.extend(steps);
        item
    }

    pub fn bind_item(&mut self, pattern: &'a Pat, item: Item) {
        match (pattern, item) {
            (Pat::Wild(_), _) => {}
            (Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }), item) => {
                self.bind_item(pat, item)
            }
            // An element stays a place, since a pattern inside it may bind references to its fields.
            (_, Item::One(element @ Expr { kind: Kind::Element, .. })) => self.bind_parts(pattern, element, true),
            (_, Item::One(value)) => self.bind(pattern, value),
            (Pat::Ident(_), pair) => self.bind(pattern, pair.into_value()),
            (Pat::Reference(reference), pair) => self.bind_item(&reference.pat, pair),
            (Pat::Tuple(tuple), Item::Pair(left, right)) if tuple.elems.len() == 2 => {
                self.bind_item(&tuple.elems[0], *left);
                self.bind_item(&tuple.elems[1], *right);
            }
            _ => drop(self.refuse(
                pattern,
                "on the GPU, the pair from `zip` or `enumerate` takes a name, or a pattern such as `(a, b)`",
            )),
        }
    }

    /// Applies an adaptor that needs the items in order. `passed` counts those that have reached it.
    fn stage(
        &mut self,
        call: &'a ExprMethodCall,
        item: Item,
        passed: Option<(VarId, Expr)>,
        label: LabelId,
        site: SiteId,
    ) -> Item {
        let (name, line) = (call.method.to_string(), self.line);
        let jump_if = |test: Expr, jump: StmtKind| StmtKind::If(test, vec![Stmt::new(jump, line)], Block::new());
        let Some((passed, amount)) = passed else {
            return match (&*name, call.args.first()) {
                ("map", Some(function)) => self.mapped(function, item),
                ("filter", Some(function)) => {
                    let item = self.named(item);
                    let keep = self.apply(function, vec![by_reference(item.clone())]);
                    self.emit(jump_if(Expr::new(Kind::Not, [keep]), StmtKind::Continue(label)));
                    item
                }
                ("copied" | "cloned", _) => copied(item),
                _ => Item::One(self.refuse(
                    &call.method,
                    format_args!("on the GPU, `{name}` cannot follow `filter`: use a `for` loop"),
                )),
            };
        };
        let position = self.stabilise(Expr::var(passed), "position");
        self.emit(StmtKind::Compound(Operation { symbol: "+", hole: None, site }, Expr::var(passed), count(1)));
        match &*name {
            "enumerate" => return Item::Pair(Item::One(position).into(), item.into()),
            "skip" => self.emit(jump_if(Expr::new(Kind::Test("<"), [position, amount]), StmtKind::Continue(label))),
            "step_by" => {
                let is_between = Expr::new(Kind::Test("!="), [self.arithmetic("%", position, amount, site), count(0)]);
                self.emit(jump_if(is_between, StmtKind::Continue(label)));
            }
            _ => {}
        }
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
}

/// What `filter` gives its closure. The parts of a pair are borrowed as their bindings need.
fn by_reference(item: Item) -> Item {
    match item {
        Item::One(value) => Item::One(Expr::new(Kind::Ref { mutable: false }, [value])),
        pair => pair,
    }
}

fn copied(item: Item) -> Item {
    match item {
        Item::One(reference) => Item::One(Expr::new(Kind::Deref, [reference])),
        pair => pair,
    }
}

impl Item {
    pub fn into_value(self) -> Expr {
        match self {
            Item::One(value) => value,
            Item::Pair(left, right) => Expr::new(Kind::Pair, [left.into_value(), right.into_value()]),
        }
    }
}
