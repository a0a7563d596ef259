//! The interpreter and the macro print the same report.

use gpss::{Generator, GpssWorld, Model, Seeded, gpss};
use gpss_compiler::{Backend, Options};
use gpss_interpreter::Interpreter;

use crate::interpreter::compile_plan;
use crate::journal::Journal;

gpss! { model Workshop from "../tests/models/workshop.gps"; }

const TEXT: &str = include_str!("../../tests/models/workshop.gps");

fn run_and_report(mut model: impl Model) -> String {
    model.start(2_000).unwrap();
    model.report().to_string()
}

fn assert_reports_match(generator: impl Generator) {
    let options =
        Options { title: "Workshop".into(), backend: Backend::Reference, ..Options::default() };
    let plan = compile_plan(TEXT, &options).unwrap();
    assert_eq!(
        run_and_report(Interpreter::new(plan, generator.clone(), Journal::default())),
        run_and_report(Workshop::new(generator, Journal::default()))
    );
}

#[test]
fn interpreter_and_macro_reports_match_with_both_generators() {
    assert_reports_match(GpssWorld::default());
    for seed in 0..5 {
        assert_reports_match(<Seeded>::new(seed));
    }
}
