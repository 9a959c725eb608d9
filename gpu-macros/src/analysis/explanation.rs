//! Words the refusal of a loop that can race.

use super::access::{Access, Manner};
use crate::errors::Errors;
use crate::ir::Operator;
use crate::syntax::{Tree, bare, quoted};

/// Two accesses that different iterations may make to one place. They can be the same access.
pub(super) struct Conflict<'g> {
    pub write: &'g Access<'g>,
    pub manner: Manner,
    pub other: &'g Access<'g>,
    pub other_manner: Manner,
    /// Whether all their indices have affine forms.
    pub is_affine: bool,
}

const VOUCH: &str = "If you know that iterations never meet, write `#[parallel(unsafe(independent))]`";

fn spelling(access: &Access, tree: &Tree) -> String {
    let index = access.swapped.and_then(|index| index.node).map(|index| format!("[{}]", quoted(tree.node(index))));
    quoted(tree.node(access.node)) + &index.unwrap_or_default()
}

pub(super) fn refuse(conflict: &Conflict, tree: &Tree, errors: &mut Errors) {
    let Conflict { write, other, .. } = conflict;
    let [written, used] = [write, other].map(|access| spelling(access, tree));
    let verb = if conflict.other_manner.writes() { "write" } else { "read" };
    let is_one_statement = write.node == other.node && written == used
        || write.update.zip(other.update).is_some_and(|(a, b)| a.node == b.node);
    let problem = match is_one_statement {
        true => format!("several iterations of this `#[parallel]` loop can write `{written}`"),
        false => format!(
            "one iteration of this `#[parallel]` loop writes `{written}`, and another can {verb} it as `{used}`"
        ),
    };
    errors.at(bare(tree.node(write.node)), format_args!("{problem}\nhelp: {}", remedy(conflict, is_one_statement)));
    if !is_one_statement {
        errors.at(
            bare(tree.node(other.node)),
            format_args!("this is the {verb} that can race with the write of `{written}`"),
        );
    }
}

fn remedy(conflict: &Conflict, is_one_statement: bool) -> String {
    let is_update = conflict.write.update.is_some_and(|update| update.operator != Operator::Replace);
    let remedy = match (conflict.manner, conflict.other_manner) {
        (Manner::Atomic, _) | (_, Manner::Atomic) => {
            "a place that is updated atomically must be so everywhere in the loop: mark the other statement `#[atomic]` too, or move it out of the loop"
        }
        (Manner::Reduce(_), Manner::Reduce(_)) => {
            "a reduction takes one operator: use a variable for each, and combine them after the loop"
        }
        (Manner::Reduce(_), _) | (_, Manner::Reduce(_)) => {
            "a reduction has no value until the loop ends: use it after the loop, or remove `#[parallel]` if each step needs the one before"
        }
        _ if !conflict.write.is_indexed() => {
            "declare it inside the loop if each iteration needs its own; lend a call only the iteration's own part of it; make it a reduction, such as `sum += x`, `m = m.max(x)` or `#[parallel(reduce(..))]`; or remove `#[parallel]`"
        }
        _ if conflict.other.call.is_some() && conflict.other.container() != conflict.write.container() => {
            "a call can read all that it is given: pass it only the fields that it needs, or make it a local closure"
        }
        _ if !conflict.is_affine => {
            return format!(
                "an index keeps iterations apart only if it is a sum of loop variables times values that are fixed before the loop. \
                 A local closure may compute it, but not a function. \
                 Otherwise mark the statement `#[atomic]`. {VOUCH}"
            );
        }
        _ if is_one_statement && is_update => "mark the statement `#[atomic]`, or give each iteration its own element",
        _ if is_one_statement => {
            "give each iteration its own element, or mark the statement `#[atomic]` if any iteration's value will do"
        }
        _ => {
            "if each step needs the one before, remove `#[parallel]`: the loop still runs on the GPU. If it needs the old values, write to a second array"
        }
    };
    remedy.to_owned()
}

/// The panic of a loop whose run-time values let two accesses meet.
pub(super) fn overlap(write: &Access, other: &Access, tree: &Tree) -> String {
    let [written, used] = [write, other].map(|access| spelling(access, tree));
    let meeting = if written == used {
        format!("`{written}` can be the same element in two")
    } else {
        format!("`{written}` in one can be `{used}` in another")
    };
    format!(
        "iterations of this `#[parallel]` loop would race: with these sizes and strides, {meeting}, or an index overflows its type"
    )
}
