//! Finds the indices that the program has just tested itself, as in `while k < a.len() { a[k] = 0; k += step }`.

use std::collections::HashSet;

use crate::ir::effects::{Write, field_path, writes};
use crate::ir::{Expr, Kind, SiteId, Stmt, StmtKind};

/// An index, and the slice whose length it is below.
type Bound<'a> = (&'a Expr, &'a Expr);

pub fn guarded_sites(body: &[Stmt]) -> HashSet<SiteId> {
    let mut sites = HashSet::new();
    visit(body, Vec::new(), &mut sites);
    sites
}

fn visit<'a>(block: &'a [Stmt], mut known: Vec<Bound<'a>>, sites: &mut HashSet<SiteId>) {
    for statement in block {
        let changes = writes(std::slice::from_ref(statement));
        let survives = |bound: &Bound| !changes.iter().any(|write| spoils(write, bound));
        for part in statement.expressions().into_iter().flat_map(Expr::parts) {
            if let (Kind::Index(site), [slice, index]) = (&part.kind, &part.operands[..])
                && known.iter().any(|bound| bound.0.same_as(index) && bound.1.same_as(slice))
            {
                sites.insert(*site);
            }
        }
        let StmtKind::If(test, then, otherwise) = &statement.kind else {
            known.retain(survives);
            statement.blocks().into_iter().for_each(|inner| visit(inner, known.clone(), sites));
            continue;
        };
        let mut after = known.clone();
        for (branch, holds) in [(then, true), (otherwise, false)] {
            visit(branch, [known.clone(), bounds(test, holds)].concat(), sites);
            if branch.last().is_some_and(Stmt::is_jump) {
                after.extend(bounds(test, !holds));
            }
        }
        known = after.into_iter().filter(survives).collect();
    }
}

/// What a test shows, where it has this outcome.
fn bounds(test: &Expr, holds: bool) -> Vec<Bound<'_>> {
    let (index, length) = match (&test.kind, &test.operands[..]) {
        (Kind::Not, [inner]) => return bounds(inner, !holds),
        (Kind::Test(symbol), both) if *symbol == if holds { "&&" } else { "||" } => {
            return both.iter().flat_map(|part| bounds(part, holds)).collect();
        }
        (Kind::Binary(operation), [left, right]) if operation.symbol == if holds { "<" } else { ">=" } => (left, right),
        _ => return Vec::new(),
    };
    let is_length = !matches!(&length.kind, Kind::Call(call) if call.name != "len");
    let reads_no_memory = index.parts().iter().all(|part| !part.is_projection() && !matches!(part.kind, Kind::Call(_)));
    let slice = length.length_of().filter(|slice| slice.root().is_some() && !field_path(slice).1);
    slice.filter(|_| is_length && reads_no_memory).map(|slice| (index, slice)).into_iter().collect()
}

/// A write to elements changes no length.
fn spoils(write: &Write, (index, slice): &Bound) -> bool {
    index.variables().any(|variable| variable == write.root)
        || slice.root() == Some(write.root) && !field_path(write.place).1
}
