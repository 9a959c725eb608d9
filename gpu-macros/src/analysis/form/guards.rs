//! Reads the tests around an access.

use crate::analysis::condition::Condition;
use crate::analysis::space::Guard;
use crate::ir::{Expr, Kind, Operation};

use super::Forms;

impl Forms<'_> {
    /// What a test says of the loop's variables, where it has this outcome.
    pub fn guards(&mut self, test: &Expr, holds: bool, found: &mut Vec<Guard>) {
        match (&test.kind, &test.operands[..]) {
            (Kind::Not | Kind::Unary(_), [inner]) => self.guards(inner, !holds, found),
            (Kind::Var(variable), _) if let Some(definition) = self.definition(*variable) => {
                self.guards(definition, holds, found)
            }
            (Kind::Test(symbol), both) if *symbol == if holds { "&&" } else { "||" } => {
                both.iter().for_each(|part| self.guards(part, holds, found))
            }
            (Kind::Call(call), [_, _]) if call.is_pure && call.name == "is_multiple_of" && holds => {
                found.extend(self.remainder(test).map(Guard::Zero));
            }
            (Kind::Binary(Operation { symbol, .. }), [left, right]) if self.depends_on_position(test) => {
                let before = self.conditions.len();
                let margin =
                    self.exact(left, true, true).zip(self.exact(right, true, true)).map(|(left, right)| left - right);
                let guard = margin.filter(|margin| !margin.is_fixed()).and_then(|margin| match (*symbol, holds) {
                    (">=", true) | ("<", false) => Some(Guard::NonNegative(margin)),
                    (">", true) | ("<=", false) => Some(Guard::NonNegative(margin - 1)),
                    ("<=", true) | (">", false) => Some(Guard::NonNegative(-margin)),
                    ("<", true) | (">=", false) => Some(Guard::NonNegative(-margin - 1)),
                    ("==", true) | ("!=", false) => Some(Guard::Zero(margin)),
                    ("!=", true) | ("==", false) => Some(Guard::NonZero(margin)),
                    _ => None,
                });
                // A test whose operands may have wrapped says nothing.
                match guard.filter(|_| !self.conditions[before..].contains(&Condition::FALSE)) {
                    Some(guard) => found.push(guard),
                    None => self.conditions.truncate(before),
                }
            }
            _ => {}
        }
    }
}
