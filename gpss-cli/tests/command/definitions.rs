//! Names and entities that are used before, or without, their definitions.

use crate::inline_models::{assert_csv_fields, assert_error, run_lines};

#[test]
fn name_that_is_read_before_its_definition_stops_the_run() {
    for definitions in [
        "Till ARRAY Size|Size EQU 2",
        "Till ARRAY Size|INITIAL X$Till[1],1",
        "Copy EQU Size|Size EQU 2",
        "INITIAL X$Stock,Size|Size EQU 2",
    ] {
        let output = run_lines(&format!("{definitions}|GENERATE 1|TERMINATE 1|START 1"), &[]);
        assert!(output.status != Some(0) && output.stderr.contains("SIZE"), "{output:?}");
    }
}

#[test]
fn table_cannot_be_the_computed_argument_of_mean() {
    let lines = "Stay TABLE M1,0,1,3|PROCEDURE GetMean(Which) RETURN Mean(Which);|GENERATE 1|TABULATE Stay|TERMINATE 1|START 1|SHOW GetMean(Stay)";
    assert_error(lines, &[], "can be the table `STAY`");
    let with_queue = "Job TABLE M1,0,1,3|GENERATE 1|ASSIGN 1,Job|QUEUE P1|ADVANCE 2|DEPART P1|TABULATE P1|SAVEVALUE Wait,(Mean(P1))|TERMINATE 1|START 1";
    assert_csv_fields(with_queue, &[], &["WAIT,,value,2.0,"]);
}

#[test]
fn rate_at_time_0_of_a_discrete_function_is_diagnosed() {
    for (points, is_diagnosed) in [("0,5/1,9", true), ("1,5/2,9", false)] {
        let lines = format!(
            "Rate FUNCTION AC1,D2|{points}|GENERATE (NextArrival(1,Rate,60))|TERMINATE 1|START 1"
        );
        assert_eq!(run_lines(&lines, &[]).stderr.contains("never applies"), is_diagnosed);
    }
}

#[test]
fn clear_above_a_definition_stops_the_run() {
    for (definition, interval) in
        [("Gap FUNCTION RN1,C2|0,5/1,10", "FN$Gap"), ("Gap MATRIX ,1,1", "MX$Gap(1,1)")]
    {
        let output =
            run_lines(&format!("CLEAR|{definition}|GENERATE {interval}|TERMINATE 1|START 1"), &[]);
        assert!(
            output.status == Some(3) && output.stderr.contains("GAP is not defined"),
            "{output:?}"
        );
    }
    assert_error(
        "CLEAR|Rate FUNCTION AC1,D1|1,5|GENERATE (NextArrival(1,Rate,60))|TERMINATE 1|START 1",
        &[],
        "or CLEAR",
    );
}

#[test]
fn name_with_no_value_is_no_operand_of_any_calculation() {
    for block in ["ASSIGN 2,(Sqr(Typo))", "ASSIGN 2,Typo,Half", "INDEX 1,Typo"] {
        let lines =
            format!("Half FUNCTION RN1,D1|1,0.5|GENERATE 1|ASSIGN 1,1|{block}|TERMINATE 1|START 1");
        let output = run_lines(&lines, &[]);
        assert!(
            output.status == Some(3) && output.stderr.contains("unassigned_name"),
            "{output:?}"
        );
    }
}

#[test]
fn size_of_a_temporary_matrix_may_be_defined_after_a_call() {
    let lines = "PROCEDURE Double(Arg) BEGIN RETURN Arg#2; END;|Gap EQU Double(2)|Size EQU 3|PROCEDURE GetLast() BEGIN TEMPORARY MATRIX Cells[Size]; Cells[3]=7; RETURN Cells[3]; END;|GENERATE Gap|ADVANCE (GetLast())|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["end_time,11.0,"]);
}

#[test]
fn classic_storage_is_unlimited_until_its_definition() {
    let lines = " GENERATE 1| ENTER DOCK| ADVANCE 5| LEAVE DOCK| TERMINATE 1| START 10| CLEAR| STORAGE S$DOCK,2| START 10";
    assert_csv_fields(
        lines,
        &["--dialect", "v"],
        &["DOCK,,capacity,2147483647,", "DOCK,,capacity,2,"],
    );
}

#[test]
fn classic_name_that_is_only_stored_gets_a_low_number() {
    let lines = " PICK FUNCTION RN1,D2|.5,NORTH/1,SOUTH| GENERATE 1,,,,,1PB| ASSIGN 1,FN$PICK,PB| ENTER PB1| LEAVE PB1| TERMINATE 1| START 20";
    assert_csv_fields(lines, &["--dialect", "v"], &["end_time,20.0,"]);
}

#[test]
fn timeout_in_gpss_v_is_an_integer() {
    assert_error(
        " GENERATE 1| SEIZE CPU TIMEOUT 2.5,OUT|OUT TERMINATE 1| START 1",
        &["--dialect", "v"],
        "must be an integer",
    );
}

#[test]
fn operand_that_a_mode_ignores_is_diagnosed() {
    for block in ["UNLINK Line,Done,1,BACK,3", "SELECT NU 2,1,3,Done", "REMOVE Set,1,5"] {
        let output = run_lines(&format!("GENERATE 1|{block}|Done TERMINATE 1|START 1"), &[]);
        assert!(output.stderr.contains("ignores this operand"), "{output:?}");
    }
}

#[test]
fn shared_procedure_can_be_passed_to_a_nested_instance() {
    let lines = "PROCEDURE GetTime() BEGIN RETURN 7; END;|Inner SUBMODEL (Time)|ADVANCE (Time())|ENDSUBMODEL|Outer SUBMODEL|Part INSTANCE Inner(GetTime)|ENDSUBMODEL|GENERATE 1|One INSTANCE Outer|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["end_time,8.0,"]);
}

#[test]
fn local_in_a_submodel_can_select_a_parameter() {
    let lines = "Stage SUBMODEL|PROCEDURE Read_One(Which) BEGIN RETURN P$Which; END;|ADVANCE (Read_One(2))|ENDSUBMODEL|GENERATE 1,,,1|ASSIGN 2,7|One INSTANCE Stage|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["end_time,8.0,"]);
}

#[test]
fn rates_cannot_be_redefined_by_a_command() {
    let lines = "Rate FUNCTION AC1,D1|1,5|GENERATE (NextArrival(1,Rate,60))|TERMINATE 1";
    let directory = crate::TestDirectory::with_files(&[
        ("m.gps", &lines.replace('|', "\n")),
        ("rate.gps", "Rate FUNCTION AC1,D1\n1,9"),
    ]);
    let output = directory.run_script(&["debug", "m.gps"], "INCLUDE \"rate.gps\"");
    assert!(output.contains("cannot be redefined"), "{output}");
}
