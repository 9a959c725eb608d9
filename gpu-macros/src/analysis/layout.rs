//! Finds how a nest steps through memory, so that neighbouring threads can be given neighbouring elements.
//!
//! These are estimates. They choose among ways to run a loop that all give its answer.

use super::facts::Facts;
use super::form::{Atom, Forms, Purpose};
use super::polynomial::{Polynomial, Symbol};
use crate::ir::{self, Expr, For, Kind, Stmt, VarId};

/// A constant step of up to this many elements still shares lines of the cache.
const SHORT_STEP: i128 = 8;

pub struct Layout {
    /// The levels of the nest, from the one that a thread steps along to the one that tells neighbouring threads apart.
    pub order: Vec<usize>,
    /// The first and the last each give some access a unit stride.
    pub is_crossed: bool,
    /// The parallel loops inside have longer strides than the nest's last level.
    pub is_across: bool,
    /// The greatest length of each of those, if all are known before the nest starts.
    pub inner: Option<Vec<Polynomial>>,
    pub atoms: Vec<Atom>,
}

/// How far a loop's counter moves an access: 0 for a short step, and more for each factor that is not a small constant.
type Stride = Option<usize>;

/// For one access, the stride of each of some loops.
struct Steps {
    strides: Vec<Stride>,
    is_store: bool,
}

pub fn layout(facts: &Facts, nest: &[&For]) -> Layout {
    let (mut forms, body) = (Forms::new(facts, nest[0], Purpose::Bounds), &nest[nest.len() - 1].body);
    let all = ir::statements(body);
    let inside: Vec<_> = all.iter().filter_map(|statement| Some(statement.as_parallel()?.0)).collect();
    let symbols: Vec<_> =
        nest.iter().chain(&inside).map(|counted| forms.of(&Expr::var(counted.counter))?.counters().pop()).collect();
    let accesses: Vec<_> = all.iter().flat_map(|statement| steps(statement, &symbols, &mut forms)).collect();

    // A load that many threads share costs as little as one that is side by side.
    let cost = |level: usize| accesses.iter().filter_map(|access| access.strides[level]).sum::<usize>();
    let has_unit_stride = |level: usize, is_store| {
        let others_move = |access: &Steps| access.strides[..nest.len()].iter().any(|stride| stride > &Some(0));
        accesses
            .iter()
            .any(|access| access.strides[level] == Some(0) && access.is_store == is_store && others_move(access))
    };
    let mut order: Vec<_> = (0..nest.len()).collect();
    // In a patch, the last level has the narrow side. The cache makes up for that in loads, but not in stores.
    order.sort_by_key(|&level| (std::cmp::Reverse(cost(level)), has_unit_stride(level, false)));
    let last = order[order.len() - 1];
    let is_crossed = order.len() > 1
        && cost(last) > 0
        && [true, false].iter().any(|&is_store| has_unit_stride(order[order.len() - 2], is_store));
    if is_crossed {
        order.swap(0, nest.len() - 2);
    }
    let is_across = (nest.len()..symbols.len())
        .any(|level| accesses.iter().any(|access| access.strides[level] > Some(0) && access.strides[last] == Some(0)));

    let length = |counted: &&For| {
        let length = forms.upper_limit(&counted.end)? - forms.of(&counted.start)? + i128::from(counted.inclusive);
        forms.space.estimate_greatest(&length).filter(|length| length.terms().all(|(_, factor)| factor.abs() < 1 << 62))
    };
    let inner = inside.iter().map(length).collect::<Option<Vec<_>>>().filter(|lengths| !lengths.is_empty());
    // What was taken for a number may not be one, and then its name cannot be written as a length.
    let inner = inner.filter(|_| forms.assumed_numbers.is_empty());
    Layout { order, is_crossed, is_across, inner, atoms: forms.atoms }
}

/// Whether an element is in the cache once another of its slice has been loaded, for this step along `counter` or for one
/// just before.
pub fn trails(forms: &mut Forms, counter: Option<VarId>, element: &Expr, leader: &Expr) -> bool {
    let (Some(own), Some(leading)) = (forms.of(&element.operands[1]), forms.of(&leader.operands[1])) else {
        return false;
    };
    let symbol = counter.and_then(|counter| forms.of(&Expr::var(counter))?.counters().pop());
    let step = symbol.map_or_default(|symbol| own.coefficient(symbol));
    let is_near = |steps: i128| {
        (leading.clone() - own.clone() - &step * &steps.into()).as_constant().is_some_and(|gap| gap.abs() <= SHORT_STEP)
    };
    element.operands[0].same_as(&leader.operands[0]) && (0..=2).any(is_near)
}

/// Of each access that a statement makes itself.
fn steps(statement: &Stmt, symbols: &[Option<Symbol>], forms: &mut Forms) -> Vec<Steps> {
    let (mut pending, mut found) = (statement.expressions(), Vec::new());
    while let Some(value) = pending.pop() {
        if !value.is_projection() {
            pending.extend(&value.operands);
            continue;
        }
        let indices: Vec<_> = value
            .layers()
            .filter(|part| matches!(part.kind, Kind::Index(_) | Kind::Element))
            .map(|part| &part.operands[1])
            .collect();
        // The last index comes first, and each before it has a row as one more factor.
        let index_forms: Vec<_> = indices.iter().map(|index| forms.of(index).unwrap_or_default()).collect();
        let stride = |symbol: &Option<Symbol>| {
            let by_index = index_forms
                .iter()
                .enumerate()
                .filter_map(|(rows, form)| Some(rows + stride(&form.coefficient((*symbol)?))?));
            by_index.max()
        };
        let is_store = statement.target().is_some_and(|target| std::ptr::eq(target, value));
        found.push(Steps { strides: symbols.iter().map(stride).collect(), is_store });
        pending.extend(indices);
    }
    found
}

fn stride(coefficient: &Polynomial) -> Stride {
    coefficient.terms().map(|(symbols, factor)| symbols.len() + usize::from(factor.abs() > SHORT_STEP)).max()
}
