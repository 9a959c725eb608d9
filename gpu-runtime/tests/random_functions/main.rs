//! Generates annotated functions, builds them, and holds each against plain Rust on every back end, bit for bit.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `RANDOM_FUNCTIONS` | How many. From 2,000 on, they must cover every type, operator and pattern between them. |
//! | `RANDOM_SEED` | That of the first function. Each has its own, which is in its name. |
//! | `RANDOM_BUILD_ONLY` | If set, the tests are written but not run: `.ci/gpu` builds them for another machine. |

mod expression;
mod function;
mod generator;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::generator::Generator;

/// Files compile side by side.
const FUNCTIONS_IN_A_FILE: usize = 100;

const WORKSPACE: &str = r#"
[workspace]
members = ["checking", "wrapping"]
resolver = "3"

[profile.dev]
debug = false
incremental = false

[profile.dev.build-override]
opt-level = 1

[profile.dev.package.wrapping]
debug-assertions = false
overflow-checks = false
"#;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[test]
fn random_functions_mean_what_they_mean_in_rust() {
    let (folder, runtime) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join("random-functions"), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (first, count) = (setting("RANDOM_SEED", 0), setting("RANDOM_FUNCTIONS", 24));
    let (mut offered, mut chosen) = (BTreeSet::new(), BTreeSet::new());
    for (package, wraps) in [("checking", false), ("wrapping", true)] {
        let tests = folder.join(package).join("tests");
        let _ = fs::remove_dir_all(&tests);
        fs::create_dir_all(&tests).unwrap();
        let manifest = format!(
            "[package]\nname = {package:?}\nedition = \"2024\"\n[dependencies]\ngpu-runtime = {{ path = {runtime:?}, features = [\"testing\"] }}"
        );
        fs::write(folder.join(package).join("Cargo.toml"), manifest).unwrap();
        let seeds: Vec<_> = (first..first + count).filter(|seed| (seed % 2 == 0) == wraps).collect();
        for (file, seeds) in seeds.chunks(FUNCTIONS_IN_A_FILE).enumerate() {
            let mut source = include_str!("harness.rs").to_owned();
            for &seed in seeds {
                let mut generator = Generator::new(seed, wraps);
                source += &generator.test(seed);
                offered.extend(generator.offered);
                chosen.extend(generator.chosen);
            }
            fs::write(tests.join(format!("random_{package}_{file}.rs")), source).unwrap();
        }
    }
    let missed: Vec<_> = offered.difference(&chosen).collect();
    assert!(count < 2000 || missed.is_empty(), "not covered: {missed:?}");
    fs::write(folder.join("Cargo.toml"), WORKSPACE).unwrap();
    // The versions that this build used are there to be used again.
    let _ = fs::copy(runtime.with_file_name("Cargo.lock"), folder.join("Cargo.lock"));

    if std::env::var_os("RANDOM_BUILD_ONLY").is_none() {
        let mut cargo = Command::new(env!("CARGO"));
        let status = cargo
            .args(["test", "--offline", "--quiet", "--no-fail-fast", "--target-dir", "target"])
            .current_dir(&folder)
            .status()
            .unwrap();
        assert!(status.success(), "the functions are in {}", folder.display());
    }
}
