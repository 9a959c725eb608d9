//! Keeps the names of one C scope distinct.

use std::collections::HashSet;

#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn without(reserved: &[&str]) -> Names {
        Names(reserved.iter().map(|&name| name.to_owned()).collect())
    }

    /// `wanted`, with a number after it if that is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut candidates = (1..).map(|n| if n == 1 { wanted.to_owned() } else { format!("{wanted}_{n}") });
        candidates.find(|name| self.0.insert(name.clone())).expect("numbers do not run out")
    }
}
