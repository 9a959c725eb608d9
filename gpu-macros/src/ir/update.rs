//! Recognises statements that fold a value into a place, however they are spelled.

use super::{Expr, Kind, SiteId, Stmt, StmtKind};
use crate::syntax::NodeId;

/// Named as in the prelude and the CPU back end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Sum,
    Difference,
    WrappingSum,
    Product,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// `if x < m { m = x }`, which unlike `min` keeps a NaN that is there.
    Least,
    Greatest,
    /// Of the function's customs.
    Custom(usize),
    Quotient,
    ShiftLeft,
    ShiftRight,
    Replace,
    /// Only reads.
    Load,
}

#[derive(Clone, Debug)]
pub struct Update {
    /// The statement's expression, which also names the update.
    pub node: NodeId,
    pub operator: Operator,
    pub place: Expr,
    /// Each time that the statement spells the place.
    pub place_nodes: Vec<NodeId>,
    pub value: Expr,
    /// The expression that holds a `-` or `&&`, which an accumulator needs turned into `+` or `&`.
    pub operator_node: Option<NodeId>,
    /// Where overflow panics.
    pub site: SiteId,
    pub atomic: Option<Atomic>,
}

/// An update that is marked `#[atomic]`.
#[derive(Clone, Debug)]
pub struct Atomic {
    /// The place that takes the value, and whether it takes it after the update.
    pub capture: Option<(Expr, bool)>,
}

impl Operator {
    fn of_symbol(symbol: &str) -> Option<Operator> {
        Some(match symbol {
            "+" => Operator::Sum,
            "-" => Operator::Difference,
            "*" => Operator::Product,
            "&" | "&&" => Operator::And,
            "|" | "||" => Operator::Or,
            "^" => Operator::Xor,
            "/" => Operator::Quotient,
            "<<" => Operator::ShiftLeft,
            ">>" => Operator::ShiftRight,
            "min" => Operator::Min,
            "max" => Operator::Max,
            "wrapping_add" => Operator::WrappingSum,
            _ => return None,
        })
    }

    fn is_commutative(self) -> bool {
        !matches!(self, Operator::Difference | Operator::Quotient | Operator::ShiftLeft | Operator::ShiftRight)
    }

    /// Whether the two may act on one place in any order.
    pub fn commutes_with(self, other: Operator) -> bool {
        let additive = |operator| matches!(operator, Operator::Sum | Operator::Difference);
        self == other || additive(self) && additive(other)
    }
}

impl Update {
    /// `node` is the statement's expression, and `site` is for updates that have none of their own.
    pub fn recognise(statement: &Stmt, node: NodeId, site: SiteId) -> Option<Update> {
        let update = |operator, places: &[&Expr], value: &Expr, operator_node, site| {
            let place_nodes = places.iter().map(|place| place.node).collect::<Option<_>>()?;
            let (place, value) = (places[0].clone(), value.clone());
            place.root().map(|_| Update {
                node,
                operator,
                place,
                place_nodes,
                value,
                operator_node,
                site,
                atomic: None,
            })
        };
        match &statement.kind {
            StmtKind::Compound(operation, place, value) => {
                update(Operator::of_symbol(operation.symbol)?, &[place], value, Some(node), operation.site)
            }
            StmtKind::Assign(place, value) => {
                let (symbol, site) = match &value.kind {
                    Kind::Binary(operation) => (operation.symbol, operation.site),
                    Kind::Test(symbol) => (*symbol, site),
                    Kind::Call(call) if call.is_pure => (&*call.name, site),
                    _ => ("", site),
                };
                match (Operator::of_symbol(symbol), &value.operands[..]) {
                    (Some(operator), [old, new]) if old.same_as(place) => {
                        update(operator, &[place, old], new, value.node, site)
                    }
                    (Some(operator), [new, old]) if old.same_as(place) && operator.is_commutative() => {
                        update(operator, &[place, old], new, None, site)
                    }
                    _ => update(Operator::Replace, &[place], value, None, site),
                }
            }
            StmtKind::If(test, then, otherwise) if otherwise.is_empty() => {
                let ([Stmt { kind: StmtKind::Assign(place, value), .. }], Kind::Binary(comparison)) =
                    (&then[..], &test.kind)
                else {
                    return None;
                };
                let (greater, lesser) = match (comparison.symbol, &test.operands[..]) {
                    (">" | ">=", [left, right]) => (left, right),
                    ("<" | "<=", [left, right]) => (right, left),
                    _ => return None,
                };
                if greater.same_as(value) && lesser.same_as(place) {
                    update(Operator::Greatest, &[place, lesser], value, None, site)
                } else if lesser.same_as(value) && greater.same_as(place) {
                    update(Operator::Least, &[place, greater], value, None, site)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The operator that combines it with others of its kind in any order. `flag = true` is an `Or`.
    pub fn reduction(&self) -> Option<Operator> {
        match (self.operator, &self.value.kind) {
            (Operator::Replace, Kind::Bool(true)) => Some(Operator::Or),
            (Operator::Replace, Kind::Bool(false)) => Some(Operator::And),
            (
                Operator::Replace | Operator::Load | Operator::Quotient | Operator::ShiftLeft | Operator::ShiftRight,
                _,
            ) => None,
            (operator, _) => Some(operator),
        }
    }
}
