//! Diagnostics of labels, operands and commands, and the options that set their severity. In a
//! model, `|` denotes a line break.

use gpss_compiler::{Code, Dialect, Options};

use crate::{
    assert_diagnostics, assert_diagnostics_with, compile_inline_text, summarize_diagnostics,
};

#[test]
fn invalid_timeout_or_capacity_is_an_error_at_its_line() {
    for (block, expected) in [
        ("GATE LS Open TIMEOUT -1,Out", "error bad_constant 3"),
        ("GATE LS Open TIMEOUT 1,Nowhere", "error undefined_label 3"),
        ("GATE LS Open TIMEOUT 1", "error syntax 3"),
        ("GATE LS Open,Out TIMEOUT 1,Out", "error bad_operand 3"),
        ("ADVANCE 1 TIMEOUT 1,Out", "error bad_operand 3"),
        ("BSTORAGE Crew,-1", "error bad_constant 3"),
    ] {
        let text = format!(
            "Crew STORAGE 1|GENERATE 9|{block}|LOGIC I Open|ENTER Crew|LEAVE Crew|Out TERMINATE 1"
        );
        assert_diagnostics(&text, &[expected]);
    }
}

#[test]
fn commands_and_blocks_may_be_interleaved() {
    assert_diagnostics(
        "Tills STORAGE 1|START 5|Tills STORAGE 3|START 5|GENERATE 9|ENTER Tills|ADVANCE 20|LEAVE Tills|TERMINATE 1",
        &[],
    );
}

#[test]
fn independent_errors_are_all_reported_without_cascading() {
    assert_diagnostics(
        "Cut VARIABLE 2*3|GENERATE 9|Next SEIZ Desk|ADVANCE V$Cut|RELEASE Desk|ENTER Chairs|TRANSFER .1,Out,Next",
        &[
            "error star_for_multiply 1",
            "error unknown_verb 3",
            "error undefined_entity 6",
            "error undefined_label 7",
        ],
    );
}

#[test]
fn options_and_comments_set_the_severity() {
    let model = "GENERATE 1|SEIZE A|ADVANCE 2|RELEASE A|TEST L AC1,9,Gone|TERMINATE 1";
    assert_diagnostics(model, &["warning overload 2", "error undefined_label 5"]);
    assert_diagnostics_with(
        &Options { lenient: true, deny: vec![Code::Overload], ..Options::default() },
        model,
        &["error overload 2", "warning undefined_label 5"],
    );
    assert_diagnostics_with(
        &Options { allow: vec![Code::Overload, Code::UndefinedLabel], ..Options::default() },
        model,
        &[],
    );
    assert_diagnostics(
        &model.replace("SEIZE A", "SEIZE A ; on purpose, gpss: allow(leak, overload)"),
        &["error undefined_label 5"],
    );
    assert_diagnostics(
        &model.replace("ADVANCE 2", "ADVANCE 2 ; gpss: allow(overload)"),
        &["warning overload 2", "error undefined_label 5"],
    );
}

#[test]
fn unreachable_experiment_reports_no_error() {
    let experiment = "EXPERIMENT Sweep() BEGIN Once(); END;|PROCEDURE Once() BEGIN DoCommand(\"START 1\"); END;|GENERATE 9";
    assert_diagnostics(&format!("{experiment}|TERMINATE 1"), &[]);
    assert_diagnostics(
        &format!("{experiment}|PLUS (Once())|TERMINATE 1"),
        &["error not_compilable 2"],
    );
}

#[test]
fn verb_used_as_label_reports_one_error() {
    for (label, block) in [
        ("Leave", "TERMINATE 1"),
        ("Leave", "TERMINATE"),
        ("Test", "ADVANCE 3,1"),
        ("Count", "SAVEVALUE 1+,1"),
        ("Return", "TRANSFER ,Out"),
    ] {
        let text = format!("GENERATE 5|TRANSFER .5,Out,{label}|{label} {block}|Out TERMINATE 1");
        assert_diagnostics(&text, &["error bad_label 3"]);
    }
}

#[test]
fn suppressed_errors_do_not_count_toward_the_limit() {
    let allowed =
        (0..150).map(|index| format!("TRANSFER .5,,Gone_{index} ; gpss: allow(undefined_label)|"));
    let text = format!("GENERATE 1|{}TRANSFER .5,,Missing|TERMINATE 1", String::from_iter(allowed));
    assert_diagnostics(&text, &["error undefined_label 152"]);
}

#[test]
fn name_with_no_value_is_an_error_as_a_quantity() {
    for blocks in [
        "ADVANCE Typo",
        "ADVANCE 5,Typo",
        "TERMINATE Typo",
        "SPLIT Typo,Out",
        "QUEUE Line,Typo|DEPART Line",
        "TRANSFER Typo,Out,Out",
        "ASSIGN 1,(Uniform(1,0,Typo))",
        "TEST L AC1,Typo,Out",
    ] {
        let compilation = compile_inline_text(&format!("GENERATE 9|{blocks}|Out TERMINATE 1"));
        assert_eq!(summarize_diagnostics(&compilation)[0], "error name_as_value 2", "{blocks}");
        let help = compilation.diagnostics[0].help.as_deref().unwrap();
        assert!(help.contains("TYPO EQU") && help.contains("input"), "{help}");
    }
    assert_diagnostics(
        "GENERATE 9|ASSIGN 1,Typo|ADVANCE P1|TERMINATE 1",
        &["error name_as_value 3"],
    );
    assert_diagnostics(
        "GENERATE 9|ASSIGN 1,Gold|TEST E P1,Gold,Out|ASSIGN 1,4|ADVANCE P1|Out TERMINATE 1",
        &[],
    );
    assert_diagnostics("GENERATE (Exponential(Arrivals,0,9))|TERMINATE 1", &[]);
}

#[test]
fn random_draw_in_an_integrate_operand_is_an_error() {
    let text = "Level EQU 0
        Level INTEGRATE V$Rate,(Uniform(1,2,3)),Done
        Rate VARIABLE 2#FN$Noise
        Noise FUNCTION RN1,C2
        0,0/1,1
        Done TERMINATE 1";
    assert_diagnostics(text, &["error bad_operand 2", "error bad_operand 4"]);
}

#[test]
fn sna_in_place_of_an_assigned_name_is_reported_unless_indirection_is_used() {
    assert_diagnostics(
        "GENERATE 9|ASSIGN Laps,1|ASSIGN P$Laps,(P$Laps+1)|TERMINATE 1",
        &["warning sna_as_name 3"],
    );
    assert_diagnostics(
        "INITIAL X$Total,1|GENERATE 9|SAVEVALUE X$Total+,1|TERMINATE 1",
        &["warning sna_as_name 3"],
    );
    assert_diagnostics("GENERATE 9|ASSIGN Slot,2|ASSIGN P$Slot,5|ADVANCE P*Slot|TERMINATE 1", &[]);
    assert_diagnostics("GENERATE 9|ASSIGN Slot,2|ASSIGN P$Slot,5|ADVANCE P2|TERMINATE 1", &[]);
}

#[test]
fn variable_name_as_an_argument_is_reported() {
    assert_diagnostics(
        "Age VARIABLE C1|Pace FUNCTION Age,D2|5,1/9,2|GENERATE 1|ADVANCE FN$Pace|TERMINATE 1",
        &["warning name_as_value 2"],
    );
    assert_diagnostics(
        "Age VARIABLE C1|Ages TABLE Age,1,1,9|GENERATE 1|TABULATE Ages|TERMINATE 1",
        &["error name_as_value 2"],
    );
}

#[test]
fn command_cannot_read_a_parameter_before_the_first_start() {
    assert_diagnostics(
        "GENERATE 5|ASSIGN Base,3|RMULT P$Base|TERMINATE 1|START 1",
        &["error unassigned_parameter 3"],
    );
}

#[test]
fn redefinition_needs_a_start_before_it_and_changes_only_numbers() {
    let options = Options { dialect: Some(Dialect::H), ..Options::default() };
    assert_diagnostics_with(
        &options,
        " START 1| GENERATE 9| WORK ADVANCE 1| WORK ADVANCE 2| TERMINATE 1",
        &["error duplicate_label 4"],
    );
    assert_diagnostics_with(
        &options,
        " GENERATE 9| WORK ADVANCE 1| TERMINATE 1| START 1| WORK ADVANCE AC1| START 1",
        &["error not_compilable 5"],
    );
}
