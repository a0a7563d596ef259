//! Diagnostics of submodels and arrays. In a model, `|` denotes a line break.

use gpss_compiler::{Code, Options};

use crate::{compile_inline_text, compile_text, render_diagnostics};

const INVALID_MODELS: &[&str] = &[
    "S SUBMODEL|SEIZE M|ADVANCE 1|ENDSUBMODEL|GENERATE 9|Cut INSTANCE S|TERMINATE 1",
    "S SUBMODEL (T)|ADVANCE T|ENDSUBMODEL|GENERATE 9|A INSTANCE S(1)|B INSTANCE S(-1)|TERMINATE 1",
    "S SUBMODEL|Inner INSTANCE T|ENDSUBMODEL|T SUBMODEL|Back INSTANCE S|ENDSUBMODEL|GENERATE 9|A INSTANCE S|TERMINATE 1",
    "Stage SUBMODEL (T)|ADVANCE T|ENDSUBMODEL|GENERATE 9|A INSTANCE Stage(1,2)|B INSTANCE Stagee(1)|INSTANCE Stage(1)|TERMINATE 1",
    "S SUBMODEL|MARK|ENDSUBMODEL|GENERATE 9|A INSTANCE S|A INSTANCE S|TERMINATE 1",
    "GENERATE 9|TERMINATE 1|S SUBMODEL|MARK|START 1",
    "GENERATE 9|TERMINATE 1|ENDSUBMODEL",
    "S SUBMODEL (T)|T ADVANCE 1|ENDSUBMODEL|GENERATE 9|A INSTANCE S(1)|TERMINATE 1",
    "Till ARRAY 3|GENERATE 9|SEIZE Till[4]|RELEASE Till|ADVANCE Q$Till[1,2]|TERMINATE 1",
    "Till ARRAY 0|Bay ARRAY 2|Bay EQU 3|GENERATE 9|TABULATE Till[1]|TERMINATE 1",
];

#[test]
fn each_invalid_model_points_at_definition_and_instance() {
    let render = |text: &&str| {
        let compilation = compile_inline_text(text);
        format!("=== {text}\n{}", render_diagnostics(&compilation))
    };
    insta::assert_snapshot!(String::from_iter(INVALID_MODELS.iter().map(render)));
}

#[test]
fn exponential_expansion_is_rejected() {
    let define = |level: usize| {
        format!("S{level}_ SUBMODEL\nA INSTANCE S{0}_\nB INSTANCE S{0}_\nENDSUBMODEL\n", level + 1)
    };
    let text = String::from_iter((0..30).map(define))
        + "S30_ SUBMODEL\nMARK\nENDSUBMODEL\nGENERATE 1\nTop INSTANCE S0_\nTERMINATE 1";
    let compilation = compile_text(&text, &Options::default());
    let codes = Vec::from_iter(compilation.diagnostics.iter().map(|diagnostic| diagnostic.code));
    assert_eq!(codes, [Code::TooLarge]);
}

#[test]
fn network_of_instances_runs_in_batches() {
    let text = "Stage SUBMODEL (T)|QUEUE Line|SEIZE M|DEPART Line|ADVANCE (Exponential(1,0,T))|RELEASE M|ENDSUBMODEL|\
        GENERATE (Exponential(1,0,9))|A INSTANCE Stage(3)|B INSTANCE Stage(4)|TERMINATE 1";
    let plan = compile_inline_text(text).plan.ok().unwrap();
    assert!(plan.get_batch_obstacle().is_none());
}
