//! TRANSFER, LOOP, EXECUTE and DISPLACE.

#[test]
fn transfer_computes_destinations_and_calls_subroutines() {
    let case = run_case!(
        r#"
Route   FUNCTION P1,L2
1,Wrong/2,Base
        GENERATE 1,,,1
        ASSIGN 1,2
        TRANSFER ,Plain
Wrong   TERMINATE
Plain   TRANSFER FN,Route,1
Base    TERMINATE
        ASSIGN 2,Ladder
        TRANSFER P,2,2
Ladder  TERMINATE
        TERMINATE
Caller  TRANSFER SBR,Helper,Home
        SAVEVALUE Returned,(P$Home-Caller)
        TRANSFER ,(Done+1)
Helper  SAVEVALUE Calls+,1
        TRANSFER P,Home,1
Done    TERMINATE
        TRANSFER ,FN$Route
        START 1
    "#
    );
    assert_savevalues!(case, Calls = 1, Returned = 0);
    assert_block_counts!(case, Wrong = (0, 0), Ladder = (0, 0), Done = (0, 0), Base = (1, 0));
}

#[test]
fn fractional_transfer_selects_operand_c_with_given_probability() {
    let case = run_case!(
        r#"
Share   EQU 0.35
        GENERATE 1,,,1
        TRANSFER .639,Wrong,First
First   TRANSFER .428,,Wrong
        TRANSFER 990,Wrong,Second
Second  TRANSFER Share,,Wrong
        TRANSFER (300+2),Wrong,Third
Third   TRANSFER 0,,Wrong
Done    TERMINATE
Wrong   TERMINATE
        START 1
    "#
    );
    // Stream 1 draws 638, 428, 989, 351 and 301, and C is taken for a draw below the thousandths.
    assert_block_counts!(case, Done = (1, 0), Wrong = (0, 0));
}

#[test]
fn pick_selects_uniformly_from_block_range() {
    let case = run_case!(
        r#"
        GENERATE 1,,,8
        TRANSFER PICK,First,Fourth
First   TERMINATE
Second  TERMINATE
Third   TERMINATE
Fourth  TERMINATE
        START 1
    "#
    );
    // Stream 1's uniforms times 4 truncate to 3 3 3 1 1 0 0 3.
    assert_block_counts!(case, First = (2, 0), Second = (2, 0), Third = (0, 0), Fourth = (4, 0));
}

#[test]
fn both_tries_b_then_c_and_waits_for_either() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,3
Fork    TRANSFER BOTH,,Quick
        SEIZE 1
        ADVANCE 20
        RELEASE 1
        TERMINATE
Quick   SEIZE 2
        SAVEVALUE XN1,AC1
        ADVANCE 5
        RELEASE 2
        TERMINATE
    "#
    );
    let report = case.run_until(4);
    for facility in [1, 2].map(|number| report.facility(number).unwrap()) {
        assert_eq!((facility.retry(), facility.delayed()), (1, 0));
    }
    assert_block_counts!(case, Fork = (3, 1));
    assert_eq!(case.run_until(30).facility(1).unwrap().entries(), 1);
    assert_savevalues!(case, 2 = 2, 3 = 7);
}

#[test]
fn all_tries_blocks_at_given_stride() {
    let case = run_case!(
        r#"
Pool    STORAGE 1
        GENERATE 1,,,4
        TRANSFER ALL,First,Last,3
First   SEIZE Desk
        SAVEVALUE AtDesk,XN1
        ADVANCE 100
        ENTER Pool
        SAVEVALUE InPool,XN1
        ADVANCE 100
Last    GATE LS Door
        SAVEVALUE Through+,AC1
        TERMINATE

        GENERATE 10,,,1
        TRANSFER ALL,Shut,Ajar
Shut    GATE LS Door
Ajar    LOGIC S Door
        TRANSFER ALL,Only
Only    TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    // Numbers 2 and 3 go to the other GENERATEs.
    assert_savevalues!(case, AtDesk = 1, InPool = 4, Through = 10 + 10);
    assert_block_counts!(case, Shut = (0, 0), Only = (1, 0));
}

#[test]
fn sim_reads_and_clears_the_delay_indicator() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        TRANSFER SIM,,Wrong
        GATE LS Door
        TRANSFER SIM,Wrong,Waited
Waited  TRANSFER SIM,Done,Wrong
Wrong   TERMINATE
Done    TERMINATE
        GENERATE 2,,,1
        LOGIC S Door
        TERMINATE
        START 1
    "#
    );
    assert_block_counts!(case, Done = (1, 0), Wrong = (0, 0));
}

#[test]
fn execute_performs_action_of_target_block() {
    let case = run_case!(
        r#"
        GENERATE 1,,,2
        EXECUTE Raise
        EXECUTE Grab
        EXECUTE Pause
        RELEASE Desk
        SAVEVALUE XN1,AC1
        EXECUTE Jump
Wrong   TERMINATE
Raise   SAVEVALUE Pot+,5
Grab    SEIZE Desk
Pause   ADVANCE 10
Jump    TRANSFER ,Done
Done    TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Pot = 10, 1 = 11, 2 = 21);
    assert_block_counts!(case, Wrong = (0, 0), Done = (2, 0));
}

#[test]
fn displace_removes_transaction_from_any_chain() {
    let case = run_case!(
        r#"
Pool    STORAGE 1
        GENERATE 1,,,1
        ASSIGN Unspent,0
        ADVANCE 30
        GENERATE 2,,,1
        SEIZE Desk
        GENERATE 3,,,1
        ENTER Pool
        GENERATE 4,,,1
        LINK Shelf,FIFO
        GENERATE 5,,,1
        GATE LS Door
        GENERATE 0.5,,,1
        FUNAVAIL Desk
        SUNAVAIL Pool
        ADVANCE 9.5
        DISPLACE 1,Timed,Unspent
        DISPLACE 2,Moved
        DISPLACE 3,Moved
        DISPLACE 4,Moved
        DISPLACE 5,Moved,,Wrong
        DISPLACE 99,Moved,,Missing
Wrong   TERMINATE
Missing TERMINATE
Timed   SAVEVALUE Rest,P$Unspent
Moved   SAVEVALUE Order,(X$Order#10+XN1)
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Rest = 21, Order = 12345);
    assert_block_counts!(case, Wrong = (0, 0), Missing = (1, 0));
    let report = case.get_report();
    assert_eq!(report.end_time(), 10.0);
    assert_eq!(report.facility("Desk").unwrap().delayed(), 0);
    assert_eq!(report.storage("Pool").unwrap().delayed(), 0);
    assert_eq!(report.user_chain("Shelf").unwrap().content(), 0);
    assert_eq!(report.switch("Door").unwrap().retry(), 0);
}

#[test]
fn optional_destinations_and_offsets_can_be_omitted() {
    let case = run_case!(
        r#"
Route   FUNCTION AC1,D1
0,Second
        GENERATE 1,,,1
        ASSIGN 1,First
        TRANSFER P,1
Wrong   TERMINATE
First   TRANSFER FN,Route
        TERMINATE
Second  ASSIGN 2,5
        LOOP 2
        SAVEVALUE Lowered,P2
        ASSIGN 2,0
        LOOP 2,Wrong
        SAVEVALUE Negative,P2
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Lowered = 4, Negative = -1);
}
