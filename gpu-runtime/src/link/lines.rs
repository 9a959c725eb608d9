//! Lays out a function's text: its indentation, and the `#line` directives that lead a profiler to the Rust source.

use std::fmt::Write;

/// Starts a line of a function's draft that says which line of the Rust source the next ones come from.
pub(super) const DIRECTIVE: &str = "#line ";

/// Appends `draft`, indented by its braces. One that opens a block ends its line, and one that closes it starts its line.
pub(super) fn lay_out(draft: &str, file: &str, first_line: u32, to: &mut String) {
    let escaped = file.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    });
    writeln!(to, "{DIRECTIVE}{first_line} \"{}\"", escaped.collect::<String>()).unwrap();
    let (mut depth, mut directive) = (0, &*format!("{DIRECTIVE}{first_line}"));
    for line in draft.lines() {
        if line.starts_with(DIRECTIVE) {
            directive = line;
            continue;
        }
        depth -= usize::from(line.starts_with('}'));
        writeln!(to, "{directive}\n{:1$}{line}", "", if line.is_empty() { 0 } else { 4 * depth }).unwrap();
        depth += usize::from(line.ends_with('{') && !line.starts_with("//"));
    }
}

/// The text that people read.
pub(super) fn without_directives(source: &str) -> String {
    source.split_inclusive('\n').filter(|line| !line.starts_with(DIRECTIVE)).collect()
}
