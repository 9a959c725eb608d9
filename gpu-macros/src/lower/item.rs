//! Lowers the item that a source has at a position, and binds it.

use syn::Pat;

use super::Lowering;
use super::sequence::{Item, Source, copied};
use crate::ir::effects::{How, writes};
use crate::ir::{Expr, Form, Helper, Kind, Operator, SiteId};

impl<'a> Lowering<'a> {
    pub fn item(&mut self, source: &Source<'a>, position: Expr, site: SiteId) -> Item {
        let borrowed = |mutable, place| Item::One(Expr::new(Kind::Ref { mutable }, [place]));
        match source {
            Source::Positions => Item::One(position),
            Source::Range { start, end } => {
                if end.is_none() {
                    let adding = Expr::leaf(Kind::Operator(Operator::Sum, site));
                    self.stabilise(Expr::helper(Helper::StepPast, [start.clone(), position.clone(), adding]), "next");
                }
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
                let last = self.arithmetic("-", inner.count.clone(), Expr::count(1), site);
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

    pub fn mapped(&mut self, function: &'a syn::Expr, item: Item) -> Item {
        let value = self.apply(function, vec![item]);
        Item::One(self.stabilise(value, "item"))
    }

    pub fn item_without_effects(&mut self, source: &Source<'a>, position: Expr, site: SiteId, remedy: &str) -> Item {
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
}
