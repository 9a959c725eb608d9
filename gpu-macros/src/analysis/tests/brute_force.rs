//! Holds the analysis against running every iteration: a loop that is accepted, and whose check passes, must not race.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use syn::{Expr, Stmt};

use super::analysed;
use crate::analysis::condition::Condition;
use crate::analysis::form::Atom;
use crate::analysis::polynomial::{Polynomial, Symbol};
use crate::syntax::{Tree, operator, peel, quoted};

fn index() -> impl Strategy<Value = String> {
    let stride = || select(&["0", "1", "1", "1", "2", "3", "4", "n", "m", "m", "d", "(m + 1)", "n * m"][..]);
    let offset = || select(&["", "", "", " + 1", " - 1", " + 2", " + m", " - m", " + d", " + n * m", " + d * m"][..]);
    let inner =
        select(&["j", "j", "j", "j", "(j + d) % 3", "(i + j) % 2", "(m - j)", "(j & 1)", "((j + 1) % (m + 1))"][..]);
    let wrap = select(
        &["#", "#", "#", "#", "#", "((#) * 64) as u8 as usize", "(#) as u8 as usize", "40 - (#)", "(#) % 8"][..],
    );
    (stride(), stride(), inner, offset(), wrap)
        .prop_map(|(a, b, j, c, wrap)| wrap.replace('#', &format!("{a} * i + {b} * {j}{c}")))
}

fn candidate() -> impl Strategy<Value = String> {
    let outer = select(
        &[
            "0..n",
            "0..n",
            "1..n",
            "d..n",
            "d + 1..n",
            "0..=n",
            "1..n - 1",
            "0..n / 2",
            "0..(n + 1) / 2",
            "(0..n).step_by(2)",
            "(d..n).rev()",
        ][..],
    );
    let inner = [
        "0..m",
        "0..m",
        "0..n",
        "1..m - 1",
        "0..i",
        "i..n",
        "i + 1..n",
        "0..3",
        "0..=i",
        "d..m",
        "((i + d) % 2..m).step_by(2)",
        "i * 2..(i * 2 + 2).min(m)",
        "(0..m).step_by(2)",
        "(d..=m).step_by(2)",
        "t..t + 2",
        "t..(t + 2).min(m)",
        "t..(t + 3).min(m + 1)",
        "0..(m - t).min(2)",
    ];
    let guards = [
        "true",
        "true",
        "true",
        "i != d",
        "i > d",
        "i == d",
        "j < i",
        "j > i",
        "j >= i",
        "j < d",
        "(i + j) % 2 == d",
        "(i + j) % 2 != 0",
        "(i + j) % 2 != d",
        "i % 2 == 0",
        "i - 1 < j",
        "j != 0",
        "j != m - 1",
        "j != i",
        "j < m",
        "j + 1 < m",
    ];
    let near = select(&["", " + 1", " - 1", " + m", " - m", " + m + 1", " + 2"][..]);
    (outer, select(inner.to_vec()), select(guards.to_vec()), index(), index(), near, 0..7).prop_map(
        |(outer, inner, guard, write, other, near, relation)| {
            let read = match relation {
                0 => other,
                1 => write.replace("* i", "* #").replace("* j", "* i").replace('#', "j"),
                2 => write.replace("* j", "* ((j + 1) % (m + 1))").replace("* i", "* ((i + n) % (n + 1))"),
                3 => write.replace("* i", "* (n - 1 - i)"),
                _ => format!("({write}){near}"),
            };
            let mut body = format!("for j in {inner} {{ if {guard} {{ a[{write}] = a[{read}]; }} }}");
            if inner.starts_with('t') || inner.contains("- t") {
                body = format!("for t in (0..m).step_by(2) {{ {body} }}");
            }
            format!("#[parallel] for i in {outer} {{ {body} }}")
        },
    )
}

type Variables = HashMap<String, u64>;

/// As a release build computes it.
fn evaluate(expr: &Expr, variables: &Variables) -> u64 {
    match peel(expr) {
        Expr::Cast(cast) if quoted(expr).trim_end_matches(')').ends_with("u8") => evaluate(&cast.expr, variables) % 256,
        Expr::Cast(cast) => evaluate(&cast.expr, variables),
        Expr::MethodCall(min) => evaluate(&min.receiver, variables).min(evaluate(&min.args[0], variables)),
        Expr::Binary(binary) => {
            let (a, b) = (evaluate(&binary.left, variables), evaluate(&binary.right, variables));
            match operator(&binary.op).symbol {
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                "/" => a / b,
                "%" => a % b,
                "&" => a & b,
                test => {
                    u64::from(test.contains(["<", "=", ">"][(a.cmp(&b) as i8 + 1) as usize]) != test.starts_with('!'))
                }
            }
        }
        leaf => quoted(leaf).parse().unwrap_or_else(|_| variables.get(&quoted(leaf)).copied().unwrap_or(1)),
    }
}

/// A range that has wrapped is cut short, which is enough to show its races.
fn items(range: &Expr, variables: &Variables) -> Vec<u64> {
    match peel(range) {
        Expr::Range(range) => {
            let [start, end] = [&range.start, &range.end].map(|limit| evaluate(limit.as_ref().unwrap(), variables));
            (start..end.saturating_add(matches!(range.limits, syn::RangeLimits::Closed(_)).into())).take(12).collect()
        }
        Expr::MethodCall(call) => {
            items(&call.receiver, variables).into_iter().step_by(if call.method == "rev" { 1 } else { 2 }).collect()
        }
        _ => unreachable!(),
    }
}

/// Each `(iteration, element, is_write)`. An index that has wrapped is out of bounds, so it reaches nothing.
fn run(statement: &Stmt, variables: &mut Variables, found: &mut Vec<(u64, u64, bool)>) {
    match statement {
        Stmt::Expr(Expr::ForLoop(repeat), _) => {
            for item in items(&repeat.expr, variables) {
                variables.insert(quote::ToTokens::to_token_stream(&repeat.pat).to_string(), item);
                run(&repeat.body.stmts[0], variables, found);
            }
        }
        Stmt::Expr(Expr::If(guard), _) if evaluate(&guard.cond, variables) != 0 => {
            run(&guard.then_branch.stmts[0], variables, found)
        }
        Stmt::Expr(Expr::Assign(assignment), _) => {
            for (side, is_write) in [(&assignment.left, true), (&assignment.right, false)] {
                let Expr::Index(element) = &**side else { unreachable!() };
                found.extend(
                    Some((variables["i"], evaluate(&element.index, variables), is_write))
                        .filter(|access| access.1 < 1 << 63),
                );
            }
        }
        _ => {}
    }
}

fn holds(condition: &Condition, atoms: &[u64], tree: &Tree) -> bool {
    let value = |value: &Polynomial| {
        let atom = |symbol: &Symbol| {
            if let Symbol::Atom(atom) = symbol { i64::try_from(atoms[*atom]).ok() } else { unreachable!() }
        };
        value.terms().try_fold(0_i64, |sum, (symbols, factor)| {
            sum.checked_add(
                symbols.iter().try_fold(factor as i64, |product, symbol| product.checked_mul(atom(symbol)?))?,
            )
        })
    };
    let is_byte = |node| quoted(tree.node(node)).ends_with("u8");
    match condition {
        Condition::All(parts) => parts.iter().all(|part| holds(part, atoms, tree)),
        Condition::Any(parts) => parts.iter().any(|part| holds(part, atoms, tree)),
        Condition::NonNegative(form) | Condition::NotBelow(form, _) => value(form) >= Some(0),
        Condition::NonZero(form) => value(form).is_some_and(|value| value != 0),
        Condition::Multiple(form, divisor) => value(form).zip(value(divisor)).is_some_and(|(a, b)| b > 0 && a % b == 0),
        Condition::NotAbove(form, node) => value(form).is_some_and(|value| !is_byte(*node) || value < 256),
        Condition::Known(form) => value(form).is_some(),
        Condition::Is64Bit(node) => !is_byte(*node),
        Condition::IsUnsigned(_) | Condition::IsInteger(_) => true,
    }
}

/// How many of the sizes tried were let through with several iterations, and how many were stopped.
fn check(source: &str) -> (usize, usize) {
    analysed(source, |result| {
        let (Ok((_, tree, plan)), mut counts) = (result, (0, 0)) else { return (0, 0) };
        let (parallel, Expr::ForLoop(outer)) = (&plan[&0], tree.node(0)) else { unreachable!() };
        for sizes in 0..6 * 6 * 4 {
            let mut variables =
                Variables::from([("n".into(), sizes % 6), ("m".into(), sizes / 6 % 6), ("d".into(), sizes / 36)]);
            let count = items(&outer.expr, &variables).len() as u64;
            let atom = |atom: &Atom| {
                if let Atom::Value(value) = atom { evaluate(tree.node(value.node.unwrap()), &variables) } else { count }
            };
            let atoms: Vec<_> = parallel.atoms.iter().map(atom).collect();
            let passes = |condition| holds(condition, &atoms, tree);
            if !parallel
                .checks
                .iter()
                .all(|check| passes(&check.trivial) || passes(&check.distinct) && passes(&check.exact))
            {
                counts.1 += 1;
                continue;
            }
            let mut found = Vec::new();
            run(&tree.body.stmts[0], &mut variables, &mut found);
            let race = found
                .iter()
                .find(|write| write.2 && found.iter().any(|other| other.1 == write.1 && other.0 != write.0));
            assert!(race.is_none(), "{source}\nraces at {race:?} with {variables:?}");
            counts.0 += usize::from(count > 1 && !found.is_empty());
        }
        counts
    })
}

#[test]
fn no_racing_loop_is_let_through() {
    let cases = std::env::var("RANDOM_LOOPS").map_or(500, |cases| cases.parse().unwrap());
    let (mut runner, strategy) = (TestRunner::deterministic(), candidate());
    let counts: Vec<_> = (0..cases).map(|_| check(&strategy.new_tree(&mut runner).unwrap().current())).collect();
    let [let_through, stopped] =
        [counts.iter().filter(|count| count.0 > 0).count(), counts.iter().filter(|count| count.1 > 0).count()];
    println!("of {cases} loops, {let_through} ran and {stopped} were stopped by their check at some sizes");
    assert!(let_through > cases / 10 && stopped > cases / 20);
}
