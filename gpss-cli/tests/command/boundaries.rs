//! Values at a boundary: simultaneous events, class limits, and partial or zero units.

use crate::inline_models::{assert_csv_fields, run_lines};

#[test]
fn each_partial_depart_records_its_wait() {
    let twice = "GENERATE 1,,,1|QUEUE Line,2|ADVANCE 2|DEPART Line|QUEUE Other|ADVANCE 8|DEPART Other|DEPART Line|TERMINATE 1|START 1";
    assert_csv_fields(twice, &[], &["LINE,,mean_wait,6.0,", "OTHER,,mean_wait,8.0,"]);
    let in_loop = "GENERATE 1,,,1|ASSIGN Left,3|QUEUE Line,P$Left|Next ADVANCE 2|DEPART Line|LOOP Left,Next|QUEUE Other|ADVANCE 1|DEPART Other|TERMINATE 1|START 1";
    assert_csv_fields(in_loop, &[], &["LINE,,mean_wait,4.0,", "OTHER,,mean_wait,1.0,"]);
}

#[test]
fn weight_of_0_records_nothing() {
    let lines = "Sizes TABLE P1,0,1,3|GENERATE 1|ASSIGN 1,5|TABULATE Sizes|ASSIGN 1,100|TABULATE Sizes,0|TERMINATE 1|START 2,NP|SHOW TC$Sizes|SHOW TB$Sizes";
    assert_eq!(run_lines(lines, &[]).stdout, "2\n5\n");
}

#[test]
fn preemption_at_the_end_of_an_advance_leaves_no_residual_time() {
    let lines = "GENERATE ,,,1|ASSIGN Left,10|Again SEIZE Cpu|ADVANCE P$Left|RELEASE Cpu|TERMINATE 1|GENERATE ,,10,1,5|PREEMPT Cpu,PR,Again,Left,RE|ADVANCE 1|RETURN Cpu|TERMINATE|START 1";
    assert_csv_fields(lines, &[], &["end_time,11.0,"]);
    assert_csv_fields(lines, &["--gpss-world"], &["end_time,21.0,"]);
}

#[test]
fn second_interruption_keeps_the_residual_time() {
    let lines = "GENERATE ,,,1|SEIZE Saw|SEIZE Crew|ADVANCE 10|TERMINATE|Halted SAVEVALUE Left,P$Rest|TERMINATE 1|GENERATE ,,4,1|FUNAVAIL Saw,RE,Halted,Rest|FUNAVAIL Crew,RE,Halted,Rest|TERMINATE|START 1";
    assert_csv_fields(lines, &[], &["LEFT,,value,6.0,"]);
}

#[test]
fn depart_of_all_units_ends_the_wait() {
    let lines = "GENERATE ,,,1|QUEUE Line,2|ADVANCE 2|DEPART Line,2|ADVANCE 50|DEPART Line,2|TERMINATE 1|GENERATE ,,9,1|QUEUE Line,2|TERMINATE|START 1";
    assert_csv_fields(lines, &[], &["LINE,,mean_wait,2.0,"]);
}

#[test]
fn timeout_wakes_those_that_wait_for_its_time_despite_integration() {
    let lines = "Level EQU 0|Level INTEGRATE 1|GENERATE ,,,1|TEST GE AC1,10 TIMEOUT 10,Late|SAVEVALUE Passed,AC1|Late TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["PASSED,,value,10.0,"]);
}

#[test]
fn classic_outage_directly_after_a_release_applies_to_every_waiter() {
    let build_lines = |operands: &str| {
        format!(
            " GENERATE ,,,1| SEIZE MACH| ADVANCE 10| RELEASE MACH| FUNAVAIL MACH,,,,,,{operands}| ADVANCE 50| FAVAIL MACH| TERMINATE 1| GENERATE 1,,,3| ADVANCE 1| SEIZE MACH| SAVEVALUE STARTS+,AC1| ADVANCE 2| RELEASE MACH| TERMINATE|AWAY SAVEVALUE REMOVED+,1| TERMINATE| START 1"
        )
    };
    assert_csv_fields(&build_lines("RE,AWAY"), &["--dialect", "h"], &["REMOVED,,value,3.0,"]);
    assert_csv_fields(&build_lines("CO"), &["--dialect", "h"], &["STARTS,,value,36.0,"]);
}

#[test]
fn value_on_a_class_limit_is_in_that_class_despite_rounding() {
    let delay =
        "Stay TABLE M1,0.3,0.3,4|GENERATE 10,5|ADVANCE 0.3|TABULATE Stay|TERMINATE 1|START 1000";
    assert_csv_fields(delay, &[], &["STAY,1,frequency,1000,"]);
    for (table, class) in [("0.9,0,0.3,8", 4), ("0,-0.9,0.3,8", 4), ("1000000000001,1e12,1,8", 2)] {
        let lines = format!("Sizes TABLE {table}|GENERATE 1|TABULATE Sizes|TERMINATE 1|START 3");
        assert_csv_fields(&lines, &[], &[&format!("SIZES,{class},frequency,3,")]);
    }
}

#[test]
fn storage_command_that_admits_waiters_updates_the_block_counts() {
    let blocks = "Desk STORAGE 1|GENERATE 1|QUEUE Line|ENTER Desk|DEPART Line|ADVANCE 2.5|LEAVE Desk|TERMINATE 1";
    let experiment = r#"EXPERIMENT Grow() BEGIN DoCommand("START 4"); DoCommand("Desk STORAGE 4"); DoCommand("REPORT"); END;|CONDUCT Grow()"#;
    for commands in ["START 4|Desk STORAGE 4|REPORT", experiment] {
        assert_csv_fields(&format!("{blocks}|{commands}"), &[], &["m.gps,2,blocks,3,,current,4,"]);
    }
}
