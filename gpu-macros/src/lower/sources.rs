//! Reads an iterator chain as a count and a source of items by position.

use syn::ExprMethodCall;

use super::Lowering;
use super::sequence::{Sequence, Source};
use crate::ir::{Expr, Helper, Kind, SiteId};
use crate::syntax::{SOURCES, is_iterator, peel};

impl<'a> Lowering<'a> {
    pub fn range(&mut self, range: &'a syn::ExprRange) -> Source<'a> {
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

    pub fn items(&mut self, expr: &'a syn::Expr, site: SiteId) -> Sequence<'a> {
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
                    _ => Expr::count(u64::MAX),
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
    pub fn amount(&mut self, call: &'a ExprMethodCall) -> Expr {
        let amount = call.args.first().map_or_else(|| Expr::count(1), |argument| self.value(argument));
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
        if call.method == "rev" || call.method == "skip" || call.method == "step_by" {
            for limits in source.inclusive_ranges() {
                let operands = [count.clone(), Expr::helper(Helper::Span, limits), Expr::leaf(Kind::Site(site))];
                self.stabilise(Expr::helper(Helper::ExactCount, operands), "counted");
            }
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
}
