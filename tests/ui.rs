//! The output of rustc for invalid models. The compiler's own tests cover each diagnostic.

#[test]
fn errors_are_reported_at_their_source_spans() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
