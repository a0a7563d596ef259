//! GENERATE, ADVANCE, TERMINATE, PRIORITY and BUFFER.

use gpss::Stop;

#[test]
fn generate_applies_offset_limit_priority_and_function_modifier() {
    let case = run_case!(
        r#"
Triple  FUNCTION AC1,D2
0,3/100,3
Even    GENERATE 10,,3,4,7
        SAVEVALUE N$Even,AC1
        SAVEVALUE Rank,PR
        TERMINATE
        GENERATE 7,,0,1
        SAVEVALUE NoOffset,AC1
        TERMINATE
Burst   GENERATE ,,,3
        SAVEVALUE BurstAt,AC1
        TERMINATE
        GENERATE 4,FN$Triple,,2
        SAVEVALUE Scaled+,AC1
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 1 = 3, 2 = 13, 3 = 23, 4 = 33, Rank = 7, NoOffset = 7, BurstAt = 0);
    assert_savevalues!(case, Scaled = 12 + 24);
    assert_block_counts!(case, Even = (4, 0), Burst = (3, 0));
}

#[test]
fn spreads_are_uniform_and_a_bare_function_multiplies() {
    let case = run_case!(
        r#"
Triple  FUNCTION AC1,D2
0,3/100,3
        GENERATE 10,5,,1
        SAVEVALUE Born,AC1
        ADVANCE 20,10
        SAVEVALUE Spread,M1
        MARK
        ADVANCE 4,FN$Triple
        SAVEVALUE Scaled,M1
        MARK
        ADVANCE 10,(FN$Triple)
        SAVEVALUE Bracketed,M1
        TERMINATE 1
        START 1
    "#
    );
    // Stream 1 begins .842366, .777717, .880991.
    assert_savevalues!(case, Born = 5.0 + 10.0 * 0.842366, Spread = 10.0 + 20.0 * 0.777717);
    assert_savevalues!(case, Scaled = 12, Bracketed = 7.0 + 6.0 * 0.880991);
}

#[test]
fn refused_arrivals_accumulate_in_generate_and_are_numbered_when_scheduled() {
    let case = run_case!(
        r#"
Door    GENERATE 2
        SEIZE Desk
        SPLIT 1,Twin
        ADVANCE 100
Twin    SAVEVALUE TwinNumber,XN1
        TERMINATE
        GENERATE 11
        SAVEVALUE TimerNumber,XN1
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, Door = (5, 4));
    // Priming creates 1 and 2, and the first arrival's successor is 3.
    assert_savevalues!(case, TimerNumber = 2, TwinNumber = 4);
}

#[test]
fn terminate_decrements_count_and_releases_no_resource() {
    let mut case = build_case!(
        r#"
Pool    STORAGE 5
        GENERATE 10
        QUEUE Line
        ENTER Pool
        JOIN Club
        TERMINATE 3
        START 7
    "#
    );
    assert_eq!(case.run(), Ok(Stop::TerminationCount));
    let report = case.get_report();
    assert_eq!((report.end_time(), report.termination_count()), (30.0, -2));
    assert_eq!(report.queue("Line").unwrap().content(), 3);
    assert_eq!(report.storage("Pool").unwrap().content(), 3);
    assert_eq!(report.group("Club").unwrap().size(), 0);
}

#[test]
fn only_buffer_bu_and_a_lower_priority_yield() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 1,,1
        ADVANCE 0
        ADVANCE
        PRIORITY 0
        SAVEVALUE Straight,(X$Straight#10+P1)
        TERMINATE

        GENERATE 2,,,1
        SPLIT 1,,1
        SAVEVALUE Buffered,(X$Buffered#10+P1)
        BUFFER
        SAVEVALUE Buffered,(X$Buffered#10+P1)
        TERMINATE

        GENERATE 3,,,1
        SPLIT 1,,1
        SAVEVALUE Yielded,(X$Yielded#10+P1)
        PRIORITY 0,BU
        SAVEVALUE Yielded,(X$Yielded#10+P1)
        TERMINATE

        GENERATE 4,,,1
        SPLIT 1,,1
        PRIORITY -1
        SAVEVALUE Lowered,(X$Lowered#10+P1)
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Straight = 12, Buffered = 1212, Yielded = 1212);
    // The copy, too, drops to -1, and joins ahead of its parent.
    assert_savevalues!(case, Lowered = 21);
}
