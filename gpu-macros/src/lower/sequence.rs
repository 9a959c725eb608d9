//! Describes an iterator chain as items by position.

use crate::ir::{Expr, Kind};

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

    /// The start and the end of each one in it.
    pub fn inclusive_ranges(&self) -> Vec<[Expr; 2]> {
        match self {
            Source::Range { start, end: Some((end, true)) } => vec![[start.clone(), end.clone()]],
            _ => self.inner().into_iter().flat_map(Source::inclusive_ranges).collect(),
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

/// A pair is taken apart by its pattern without ever being built.
#[derive(Clone)]
pub(super) enum Item {
    One(Expr),
    Pair(Box<Item>, Box<Item>),
}

impl Item {
    pub fn into_value(self) -> Expr {
        match self {
            Item::One(value) => value,
            Item::Pair(left, right) => Expr::new(Kind::Pair, [left.into_value(), right.into_value()]),
        }
    }
}

pub(super) fn copied(item: Item) -> Item {
    match item {
        Item::One(reference) => Item::One(Expr::new(Kind::Deref, [reference])),
        pair => pair,
    }
}
