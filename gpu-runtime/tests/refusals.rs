//! Mistakes that must not compile, and what their errors say. `TRYBUILD=overwrite` accepts new wording.

#[test]
fn each_mistake_has_its_error() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
