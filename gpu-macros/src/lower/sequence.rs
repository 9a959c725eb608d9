//! Describes an iterator chain as items by position, and says which of its adaptors cannot be had that way.

use syn::ExprMethodCall;

use crate::ir::Expr;

/// Items by position. Its expressions are all stable.
pub(super) struct Sequence<'a> {
    pub count: Expr,
    pub source: Source<'a>,
}

pub(super) enum Source<'a> {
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
    Pair(Box<Source<'a>>, Box<Source<'a>>),
    Reversed(Box<Sequence<'a>>),
    Stepped(Box<Source<'a>>, Expr),
    Skipped(Box<Source<'a>>, Expr),
    Taken(Box<Source<'a>>),
    Copied(Box<Source<'a>>),
    Mapped(Box<Source<'a>>, &'a syn::Expr),
}

impl<'a> Source<'a> {
    fn inner(&self) -> Vec<&Source<'a>> {
        match self {
            Source::Range { .. } | Source::Elements { .. } | Source::Parts { .. } | Source::Positions => Vec::new(),
            Source::Pair(left, right) => vec![left, right],
            Source::Reversed(inner) => vec![&inner.source],
            Source::Stepped(inner, _) | Source::Skipped(inner, _) | Source::Mapped(inner, _) => vec![inner],
            Source::Taken(inner) | Source::Copied(inner) => vec![inner],
        }
    }

    /// The function of a `map` in it.
    pub fn map(&self) -> Option<&'a syn::Expr> {
        if let Source::Mapped(_, function) = self {
            Some(function)
        } else {
            self.inner().into_iter().find_map(Source::map)
        }
    }

    /// That of one whose last items `take` or `zip` may cut off.
    pub fn map_before_cut(&self) -> Option<&'a syn::Expr> {
        match self {
            Source::Pair(left, right) if matches!(**left, Source::Positions) => right.map_before_cut(),
            Source::Pair(..) | Source::Taken(_) => self.map(),
            _ => self.inner().into_iter().find_map(Source::map_before_cut),
        }
    }
}

/// How many of a chain's adaptors, which are given last first, take their items in order instead of by position.
pub(super) fn stage_count(adaptors: &[&ExprMethodCall], is_parallel: bool) -> usize {
    let is_any = |call: &ExprMethodCall, names: &[&str]| names.iter().any(|name| call.method == name);
    let from_filter = adaptors.iter().rposition(|call| call.method == "filter").map_or(0, |filter| filter + 1);
    if is_parallel {
        return from_filter;
    }
    let in_order = adaptors.iter().take_while(|call| !is_any(call, &["rev", "zip"])).count();
    let passes_over = adaptors.iter().position(|call| is_any(call, &["skip", "step_by"])).unwrap_or(usize::MAX);
    let from_map = adaptors[..in_order].iter().rposition(|call| call.method == "map").filter(|&map| map > passes_over);
    from_map.map_or(0, |map| map + 1).max(from_filter)
}
