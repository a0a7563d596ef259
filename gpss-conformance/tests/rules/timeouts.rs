//! The TIMEOUT clause.

use gpss::ErrorKind;

#[test]
fn waiter_leaves_after_its_timeout_unless_granted_by_then() {
    // The owner holds the desk from 1 to 11. The others would time out at 10, 11 and 12.
    let case = run_case!(
        "      GENERATE 1,,,4
               QUEUE Line
               SEIZE Desk TIMEOUT 8,Quit
               DEPART Line
               SAVEVALUE Served+,XN1
               ADVANCE 10
               RELEASE Desk
               TERMINATE 1
         Quit  DEPART Line
               SAVEVALUE QuitTimes+,AC1
               TERMINATE 1
               START 4"
    );
    assert_savevalues!(case, Served = 1 + 3, QuitTimes = 10 + 12);
    assert_eq!(case.report_times, [21.0]);
    assert_eq!(case.get_report().facility("Desk").unwrap().entries(), 2);
}

#[test]
fn timeout_of_0_expires_at_the_end_of_the_instant() {
    let case = run_case!(
        "Seat  STORAGE 1
               GENERATE 5,,,4
               ENTER Seat TIMEOUT 0,Balk
         Sit   ADVANCE 10
               LEAVE Seat
               TERMINATE 1
         Balk  TERMINATE 1
               START 4"
    );
    assert_block_counts!(case, Sit = (2, 0), Balk = (2, 0));
}

#[test]
fn failed_retries_keep_the_timer_and_a_new_wait_restarts_it() {
    let case = run_case!(
        "      GENERATE ,,,1
               ASSIGN Goal,3
         Again TEST GE X$Level,P$Goal TIMEOUT 4.5,Late
               ASSIGN Goal+,(P$Goal)
               TRANSFER ,Again
         Late  SAVEVALUE Time,AC1
               SAVEVALUE LastGoal,P$Goal
               TERMINATE 1
               GENERATE 1
               SAVEVALUE Level+,1
               TERMINATE
               START 1"
    );
    assert_savevalues!(case, Time = 6.0 + 4.5, LastGoal = 12);
}

#[test]
fn clock_condition_that_holds_at_the_timeout_takes_precedence() {
    let case = run_case!(
        "      GENERATE ,,,1
               TEST GE AC1,7 TIMEOUT 7,Late
               GATE LS Never TIMEOUT 2,Shut
         Late  TERMINATE 1
         Shut  TERMINATE 1
               START 1"
    );
    assert_block_counts!(case, Late = (0, 0), Shut = (1, 0));
    assert_eq!(case.report_times, [9.0]);
}

#[test]
fn link_and_preempt_time_out_and_displace_stops_a_timer() {
    let case = run_case!(
        "       GENERATE 1,,,3
                LINK Shelf,FIFO TIMEOUT 10,Stale
         Taken  ADVANCE 100
                TERMINATE 1
         Stale  PREEMPT Crane,PR TIMEOUT 1,Quit
                SAVEVALUE StaleTime,AC1
                ADVANCE 50
                RETURN Crane
         Quit   TERMINATE 1
                GENERATE 5,,,1
                UNLINK Shelf,Taken,1
                ADVANCE 8.5
                DISPLACE 4,Taken
                TERMINATE
                START 3"
    );
    // The arrivals are transactions 1, 3 and 4.
    assert_savevalues!(case, StaleTime = 12);
    assert_block_counts!(case, Taken = (2, 0), Stale = (1, 0), Quit = (1, 0));
    assert_eq!(case.report_times, [113.5]);
}

#[test]
fn classic_dialect_has_the_clause_and_keeps_its_comments() {
    let case = run_case!(
        "h",
        "
       SIMULATE
       GENERATE  1,,,3
       MARK
       SEIZE     DESK TIMEOUT 9,QUIT   GIVE UP
       SEIZE     TILL   TIMEOUT HERE, IF EVER
 WORK  ADVANCE   10
       RELEASE   TILL
       RELEASE   DESK
       TERMINATE 1
 QUIT  TERMINATE 1
       START     3
       END
"
    );
    assert_block_counts!(case, WORK = (2, 0), QUIT = (1, 0));
}

#[test]
fn negative_timeout_is_an_error() {
    let mut case = build_case!(
        "     GENERATE ,,,1
              TRANSFER ,TG1
         Bad  SEIZE Desk TIMEOUT (AC1-1),Quit
              RELEASE Desk
         Quit TERMINATE 1"
    );
    case.assert_errors(&[("Bad", 0, ErrorKind::BadDelay)]);
}
