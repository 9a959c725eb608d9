//! Random functions, made of the loops that the language accepts.
//!
//! A function reads `x`, and changes `y`, `z`, `bins` and its totals. `n >= m >= 3`, and each slice has `2 n² + 2` elements.
//! In a template, `{y i, y[i]}` is an expression of `y`'s element type that may also read what is listed, and `{u32 ..}`
//! one of that type, and `{owner}` is perhaps an option.

use crate::generator::{Generator, TYPES, Type};

const LOOPS: &[&str] = &[
    // Own element, row, column or tile.
    "#[parallel{owner}] for i in 0..n { y[i] = {y i, x[i], y[i]}; }",
    "#[parallel] for i in 0..n * n { let k = 2 * i; y[k + 1] = {y i, y[k], z[i]}; }",
    "#[parallel] for i in 0..n * m { if {bool i, x[i]} { continue; } z[n * m - 1 - i] = {z i, y[i]}; }",
    "#[parallel] for i in 0..(n * n) as u16 { z[(i * 2) as usize] = {z i, x[usize::from(i)]}; }",
    "#[parallel] for i in (1..=n).rev() { for j in 1..m { y[i * n + j] = {y i, j, y[i * n + j - 1]}; } }",
    "#[parallel{owner}] for j in 0..m { for i in 1..n { z[i * n + j] = {z i, j, z[(i - 1) * n + j]}; } }",
    "#[parallel] for i in 0..n { #[parallel] for j in 0..m { y[i * m + j] = {y i, j, x[j * n + i], z[i + j]}; } }",
    "#[parallel] for i in 0..n { #[parallel] for j in 0..3 { #[parallel] for k in 0..m / 3 { z[(k * 3 + j) * n + i] = {z i, j, k}; } } }",
    "#[parallel] for t in 0..n { for k in t * 5..((t + 1) * 5).min(4 * n) { y[k] = {y t, k, y[k]}; } }",
    "#[parallel] for i in 0..n { let last = {y i, x[i]}; rotate(&mut y[i * m..(i + 1) * m], last); }",
    "#[parallel{owner}] for i in 0..n { let mark = {z i}; let found = rotate_and_mark(&mut z[i * n..i * n + m], mark); total += found; }",
    "#[parallel] for (i, (to, &from)) in y.iter_mut().zip(x).enumerate().step_by(3) { *to = {y i, from@x, *to@y}; }",
    "#[parallel{owner}] for (i, part) in z.chunks_mut(n * m).enumerate() { #[parallel] for (j, to) in part.iter_mut().enumerate() { *to = {z i, j}; } }",
    "#[parallel(block)] for t in 0..3 { let mut tile = [{y t}; 40]; #[parallel] for k in 0..m { tile[k] = {y k, x[t * m + k]}; } #[parallel] for k in 0..m { y[t * m + k] = tile[m - 1 - k]; } }",
    // Indices that wrap around, or that come from floats.
    "#[parallel] for i in 0..n { #[parallel] for j in 0..m { y[i * m + j] = {y x[(i + n - 1) % n * m + (j + 1) % m], z[(j + m + 1) % m]}; } }",
    "#[parallel{owner}] for i in 0..m as i8 { z[i as usize] = {z x[(i - 2).rem_euclid(m as i8) as usize], y[(f32::from(i) * 1.5) as usize]}; }",
    // Reads of a part that no iteration writes.
    "for k in 0..3 { #[parallel{owner}] for i in k + 1..m { #[parallel] for j in k + 1..m { y[i * m + j] = {y y[i * m + k], y[k * m + j], y[i * m + j]}; } } }",
    "for k in 1..3 { #[parallel] for i in 0..n { for j in 0..k { z[k * n + i] = {z z[j * n + n - 1 - i], z[k * n + i]}; } } }",
    "for c in 0..2 { #[parallel] for i in 1..m - 1 { #[parallel] for j in 1..n - 1 { if (i + j) % 2 == c { y[i * n + j] = {y y[i * n + j - 1], y[(i + 1) * n + j]}; } } } }",
    "#[parallel] for i in 0..n { for j in 0..i { let t = {z z[i * n + j]}; z[i * n + j] = z[j * n + i]; z[j * n + i] = t; } }",
    // Reductions.
    "#[parallel] for i in 0..n * m { total += {u16 i, x[i]} as u64; net -= {i8 y[i]} as i64; net = net + 1; }",
    "#[parallel{owner}] for i in 0..n { #[parallel] for j in 0..m { hash ^= {u32 i, j, z[j]}; weight += {i8 i, j} as f64; } }",
    "#[parallel] for i in 0..n * n { hash = hash.wrapping_add({u32 x[i]}); state.0 &= {u8 x[i]} | 0xe7; state.1 |= {i32 i} & 0x10101; }",
    "#[parallel] for i in 0..n * n { peak = peak.max({f32 x[i]} + 0.0); let v = {i64 i, y[i]} >> 9; if v < net { net = v; } }",
    "#[parallel] for i in 0..n * m { ok = ok && {bool i, x[i]}; weight *= if i == 1 { -1.0 } else { 1.0 }; }",
    "#[parallel] for i in 0..n * m { if {bool i, z[i]} { ok = true; } }",
    "#[parallel{owner}] for i in 0..16 { #[parallel] for j in 0..n { bins[i] ^= {u32 i, j, x[j]}; } }",
    "let mut best = (net, 0); #[parallel(reduce(best = (i64::MIN, 0)))] for i in 0..n * m { best = better(best, ({i64 i, x[i]}, i)); } total += best.1 as u64;",
    // Accumulation at any index.
    "#[parallel{owner}] for i in 0..n * m { bins[{usize i, x[i]} % 16] ^= {u32 i, y[i]}; }",
    "#[parallel] for i in 0..n * m { bins[{usize z[i]} % 16] = 77; }",
    "let mut counts = [0_u16; 9]; #[parallel] for i in 0..n * m { counts[{usize i, x[i]} % 9] += 1; } total += u64::from(counts[{usize n} % 9]);",
    "let mut sums = [[0.0_f64; 3]; 5]; #[parallel] for i in 0..n * m { for k in 0..3 { sums[{usize x[i]} % 5][k] += {i8 i, k} as f64; } } weight += sums[2][1];",
    "let mut sums = [0.0_f32; 300]; #[parallel] for i in 0..n * m { #[atomic] sums[{usize i, x[i]} % 300] += {u8 i} as f32; } peak = sums[0] + sums[1];",
    "let mut next = 0_u32; #[parallel{owner}] for i in 0..n * m { if {bool i, y[i]} { let slot; #[atomic] { slot = next; next += 1; } hash ^= slot; } }",
];

const AROUND: &[&str] = &[
    "{loop}",
    "{loop}",
    "for round in 0..2 { {loop} y[round] = {y y[n], z[0]}; }",
    "if {bool y[0], z[1]} { {loop} } else { z[m] = {z z[0]}; {loop} }",
    "let seen = {y y[1]}; {loop} y[0] = seen;",
    "let mut local = [{z n}; 24]; for k in 1..m { local[k] = {z k, local[k - 1]@z, x[k]}; } {loop} z[..m].copy_from_slice(&local[..m]);",
    "let mut steps = 0; while steps < 2 { {loop} steps += 1; if {bool z[m]} { break; } }",
];

impl Generator {
    /// A function, and the test that checks it.
    pub fn test(&mut self, seed: u64) -> String {
        let types @ [x, y, z] = [(); 3].map(|()| self.any_type());
        self.readable = vec![("n".to_owned(), "usize"), ("x[m]".to_owned(), x)];
        let last = self.choose("", LOOPS);
        let first = self.choose("", AROUND);
        let body = [first, last].map(|template| format!("{{ {} }}", self.statements(template, types))).join("\n    ");
        format!(
            "\n#[gpu]\nfn function_{seed}(x: &[{x}], y: &mut [{y}], z: &mut [{z}], bins: &mut [u32], n: usize, m: usize) -> (u64, i64, u32, f64, f32, bool, (u8, i32)) {{\n    \
             let (mut total, mut net, mut hash, mut weight, mut peak, mut ok, mut state) = (1_u64, 5_i64, 9_u32, 0.5_f64, -1.0_f32, x.len() > 9, (255_u8, 0_i32));\n    \
             {body}\n    (total, net, hash, weight, peak, ok, state)\n}}\n\n\
             #[test]\nfn seed_{seed}() {{\n    check(|x: &[{x}], y: &mut [{y}], z: &mut [{z}], bins, n, m| function_{seed}(x, y, z, bins, n, m));\n}}\n"
        )
    }

    fn statements(&mut self, template: &str, types: [Type; 3]) -> String {
        let of_slice =
            |name: &str| ["x", "y", "z"].iter().position(|slice| *slice == name).map(|position| types[position]);
        self.expand(template, |this, part| match part.split_once(' ') {
            _ if part == "loop" => {
                let template = this.choose("", LOOPS);
                Some(format!("{{ {} }}", this.statements(template, types)))
            }
            _ if part == "owner" => Some(this.choose("", &["", "", "(block)", "(warp)"]).to_owned()),
            Some((wanted, reads)) => {
                let ty = of_slice(wanted).or(TYPES.iter().copied().find(|ty| *ty == wanted))?;
                let outer = this.readable.len();
                for read in reads.split(", ") {
                    // What is not an element of a slice is a counter, unless `@` names the slice that it came from.
                    let (value, slice) = read.split_once('@').unwrap_or((read, read.split('[').next()?));
                    this.readable.extend([(); 2].map(|()| {
                        of_slice(slice).map_or((format!("({value} as usize)"), "usize"), |ty| (value.to_owned(), ty))
                    }));
                }
                let expression = this.expression(ty, 2);
                this.readable.truncate(outer);
                Some(expression)
            }
            None => None,
        })
    }
}
