//! Seeded choices, and a record of which were made.

use std::collections::BTreeSet;

pub type Type = &'static str;

pub const TYPES: &[Type] =
    &["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f32", "f64", "bool"];

pub struct Generator {
    state: u64,
    /// Whether overflow wraps, rather than panics.
    pub wraps: bool,
    /// What an expression may read, and its type.
    pub readable: Vec<(String, Type)>,
    /// Each choice that there was, and each that was taken, with the type that it was for.
    pub offered: BTreeSet<(Type, &'static str)>,
    pub chosen: BTreeSet<(Type, &'static str)>,
}

impl Generator {
    pub fn new(seed: u64, wraps: bool) -> Generator {
        let (readable, offered, chosen) = Default::default();
        Generator { state: seed.wrapping_mul(0xd134_2543_de82_ef95), wraps, readable, offered, chosen }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    pub fn choose(&mut self, ty: Type, choices: &[&'static str]) -> &'static str {
        let choice = choices[self.below(choices.len())];
        self.offered.extend(choices.iter().map(|&choice| (ty, choice)));
        self.chosen.insert((ty, choice));
        choice
    }

    pub fn any_type(&mut self) -> Type {
        self.choose("", TYPES)
    }

    /// Replaces each `{..}` that `part` knows. Other braces are Rust's own.
    pub fn expand(&mut self, template: &str, mut part: impl FnMut(&mut Self, &str) -> Option<String>) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((part(self, name)?, rest))) {
                Some((part, rest)) => text += &(part + rest),
                None => text += &format!("{{{piece}"),
            }
        }
        text
    }
}
