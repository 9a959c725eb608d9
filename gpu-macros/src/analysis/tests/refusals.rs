//! Loops that race, and the reason that each is given. Those that take rustc to find are in `gpu-runtime/tests/refused`.

use super::analysed;

const ORDER: &str = "if each step needs the one before";
const OWN_ELEMENT: &str = "give each iteration its own element";
const NOT_AFFINE: &str = "only if it is a sum of loop variables";
const NOT_INDEXED: &str = "declare it inside the loop";
const ONLY_FIELDS: &str = "only the fields that it needs";
const UNFINISHED: &str = "a reduction has no value until the loop ends";
const ONE_OPERATOR: &str = "a reduction takes one operator";
const NOT_ATOMIC: &str = "must be so everywhere in the loop";

/// The body of `#[parallel] for i in 0..n`, two things that the error must name, and its advice.
const RACES: &[(&str, [&str; 2], &str)] = &[
    ("a[i] = a[i + 1];", ["a[i]", "a[i + 1]"], ORDER),
    ("a[i + 1] += a[i];", ["a[i + 1]", "a[i]"], ORDER),
    ("a[i] = a[n - 1 - i];", ["a[i]", "a[n - 1 - i]"], ORDER),
    ("a[i] /= a[0];", ["a[i]", "a[0]"], ORDER),
    ("a[2 * i] = a[2 * i + 2];", ["a[2 * i]", "a[2 * i + 2]"], ORDER),
    ("a[i] = 1.0; a[2 * i] = 2.0;", ["a[i]", "a[2 * i]"], ORDER),
    ("let k = i + 1; let l = k + 1; a[k] = a[l];", ["a[k]", "a[l]"], ORDER),
    ("let before = &a[i - 1]; a[i] = *before;", ["a[i]", "a[i - 1]"], ORDER),
    ("let at = |k: usize| k + 1; a[at(i)] = a[i];", ["a[at (i)]", "a[i]"], ORDER),
    ("for j in 0..n { a[i * n + j] += a[j * n + i]; }", ["a[i * n + j]", "a[j * n + i]"], ORDER),
    ("for j in 0..m { a[i * m + j] = a[(i + 1) * m + j]; }", ["a[i * m + j]", "a[(i + 1) * m + j]"], ORDER),
    ("for j in 0..m { a[i * m + j] -= a[j]; }", ["a[i * m + j]", "a[j]"], ORDER),
    ("a.swap(i, i + 1);", ["a[i]", "a[i + 1]"], ORDER),
    ("for j in 0..n { a.swap(i * n + j, j * n + i); }", ["a[i * n + j]", "a[j * n + i]"], ORDER),
    ("if i % 2 == d { a[i] = a[i + 2]; }", ["a[i]", "a[i + 2]"], ORDER),
    (
        "for j in 1..m - 1 { if (i + j) % 2 == d { a[i * m + j] = a[(i + 1) * m + j + 1]; } }",
        ["a[i * m + j]", "a[(i + 1) * m + j + 1]"],
        ORDER,
    ),
    ("s.cells[i].x = s.cells[i + 1].x;", ["s.cells[i].x", "s.cells[i + 1].x"], ORDER),
    ("a[i] = total(a);", ["a[i]", "`a`"], ORDER),
    ("s.cells[i] = s.largest();", ["s.cells[i]", "`s`"], ONLY_FIELDS),
    ("a[d] = i as f64;", ["a[d]", "several iterations"], OWN_ELEMENT),
    ("for j in 0..m { a[i + j] = x[j] as f64; }", ["a[i + j]", "several iterations"], OWN_ELEMENT),
    ("for j in 0..5 { a[i * 4 + j] = j as f64; }", ["a[i * 4 + j]", "several iterations"], OWN_ELEMENT),
    ("for j in 0..=m { a[i * m + j] = j as f64; }", ["a[i * m + j]", "several iterations"], OWN_ELEMENT),
    ("a[i % m] = i as f64;", ["a[i % m]", "several iterations"], OWN_ELEMENT),
    ("a[i & 7] /= 2.0;", ["a[i & 7]", "#[atomic]"], OWN_ELEMENT),
    (
        "let row = &mut a[i * m..(i + 2) * m]; row[0] = 1.0;",
        ["a[i * m..(i + 2) * m]", "several iterations"],
        OWN_ELEMENT,
    ),
    ("smooth(&mut a[i..i + 3]);", ["a[i..i + 3]", "several iterations"], OWN_ELEMENT),
    ("a[..m].fill(i as f64);", ["a[.. m]", "several iterations"], OWN_ELEMENT),
    ("a[x[i]] = i as f64;", ["a[x[i]]", "unsafe(independent)"], NOT_AFFINE),
    ("a[i / 2] = i as f64;", ["a[i / 2]", "#[atomic]"], NOT_AFFINE),
    ("a[place(i, m)] = i as f64;", ["a[place (i , m)]", "local closure"], NOT_AFFINE),
    ("a[i * i] = i as f64;", ["a[i * i]", "#[atomic]"], NOT_AFFINE),
    ("let mut k = i; k /= 2; a[k] = i as f64;", ["a[k]", "#[atomic]"], NOT_AFFINE),
    ("smooth(&mut a[i..]);", ["a[i ..]", "#[atomic]"], NOT_AFFINE),
    ("b[x[i]] += 1; a[i] = b[i] as f64;", ["b[x[i]]", "several iterations"], NOT_AFFINE),
    ("b[x[i]] += 1; b[x[i] + 1] *= 2;", ["b[x[i]]", "several iterations"], NOT_AFFINE),
    ("b[x[i]] = 1; b[x[i] + 1] = 2;", ["b[x[i]]", "several iterations"], NOT_AFFINE),
    ("last = i;", ["`last`", "several iterations"], NOT_INDEXED),
    ("last = x[i] - last;", ["`last`", "reduction"], NOT_INDEXED),
    ("s.count = i;", ["s.count", "several iterations"], NOT_INDEXED),
    ("smooth(&mut a);", ["`a`", "own part"], NOT_INDEXED),
    ("last += x[i]; a[i] = last as f64;", ["`last`", "read"], UNFINISHED),
    ("last = last * 2 + x[i];", ["`last`", "reduction"], NOT_INDEXED),
    ("a[n - 1] += a[i];", ["a[n - 1]", "a[i]"], UNFINISHED),
    ("a[0] += a[i];", ["a[0]", "a[i]"], UNFINISHED),
    ("if i == 0 { last += 1; b[0] = last as u32; }", ["`last`", "read"], UNFINISHED),
    ("last += x[i]; last *= 2;", ["`last`", "write"], ONE_OPERATOR),
    ("#[atomic] a[x[i]] += 1.0; b[i] = a[i] as u32;", ["a[x[i]]", "a[i]"], NOT_ATOMIC),
    ("#[atomic] a[x[i]] = a[x[i]] * 2.0 + 1.0;", ["`x += v`", "`x = v`"], "`#[atomic]` takes one of"),
    ("#[atomic] last += 1; b[i] = last as u32;", ["`last`", "read"], NOT_ATOMIC),
];

#[test]
fn each_racing_loop_is_refused_for_its_reason() {
    let wrong = RACES.iter().filter_map(|(body, named, advice)| {
        let errors = analysed(&format!("let mut last = 0; #[parallel] for i in 0..n {{ {body} }}"), |result| {
            result.err().unwrap_or_default()
        });
        let is_right =
            errors.first().is_some_and(|error| named.iter().chain([advice]).all(|part| error.contains(part)));
        (!is_right).then(|| format!("{body}\n    {errors:?}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
fn an_inner_loop_is_held_to_the_same_rules() {
    let body = "#[parallel] for i in 0..n { #[parallel] for j in 1..m { a[i * m + j] = a[i * m + j - 1]; } }";
    assert!(analysed(body, |result| result.is_err_and(|errors| errors[0].contains(ORDER))));
}

#[test]
fn the_plainest_loops_need_no_check() {
    let body = "#[parallel] for i in 1..n - 1 { a[i] = x[i + 1] as f64; b[x[i]] += 1; }";
    assert!(analysed(body, |result| result
        .is_ok_and(|(_, _, plan)| plan.values().all(|parallel| parallel.checks.is_empty()))));
}
