//! Comments and stray text that could be read as statements, and the reverse.

use crate::inline_models::{assert_csv_fields, run_lines};

#[test]
fn comment_after_a_procedure_with_no_final_semicolon_is_not_executed() {
    let lines = "Gap EQU 2|PROCEDURE GetOne() BEGIN RETURN 1; END|; Gap EQU 100|GENERATE Gap|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["end_time,2.0,"]);
}

#[test]
fn comment_may_touch_a_value_or_precede_else() {
    let lines = "PROCEDURE Pick(Arg) BEGIN/*one*/ IF (Arg) THEN RETURN 1;|* otherwise|ELSE RETURN 2; END;|GENERATE 16/*mean*/|ASSIGN 1,4|ADVANCE (8/*1+Pick(0))|TERMINATE 1|START 1|\x1a\r|";
    assert_csv_fields(lines, &[], &["end_time,20.0,"]);
}

#[test]
fn storage_with_the_name_of_a_verb_can_be_resized() {
    let lines = "Buffer: STORAGE 2|GENERATE 1|BSTORAGE Buffer,5|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["BUFFER,,capacity,5,"]);
}

#[test]
fn ignored_number_and_report_are_diagnosed() {
    for (lines, warning_count) in [
        ("GENERATE 10,|5|TERMINATE 1|START 1", 1),
        ("10 GENERATE 10|20|30 TERMINATE 1|40 START 1", 0),
        ("GENERATE 10|TERMINATE 1|REPORT|START 1|REPORT", 1),
    ] {
        assert_eq!(
            run_lines(lines, &[]).stderr.matches("ignored_statement").count(),
            warning_count,
            "{lines}"
        );
    }
}
