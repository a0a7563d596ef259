//! The scan of GPSS V and GPSS/H. Each `ORDER` savevalue collects one digit from each transaction that passes.

#[test]
fn releaser_reacquires_entity_before_waiters() {
    let case = run_case!(
        "h",
        "
       STORAGE    S(CREW),1
       GENERATE   ,,1,1
       SEIZE      DESK
       ENTER      CREW
       ADVANCE    10
       RELEASE    DESK
       LEAVE      CREW
       SAVEVALUE  FREE,F(DESK)+S(CREW)+1
       SEIZE      DESK
       ENTER      CREW
       ADVANCE    10
       RELEASE    DESK
       LEAVE      CREW
       TERMINATE
       GENERATE   ,,2,1,5
       SEIZE      DESK
       SAVEVALUE  GOTDESK,AC1
       RELEASE    DESK
       TERMINATE  1
       GENERATE   ,,2,1,5
       ENTER      CREW
       SAVEVALUE  GOTCREW,AC1
       TERMINATE  1
       START      2
    "
    );
    assert_savevalues!(case, FREE = 1, GOTDESK = 21, GOTCREW = 21);
}

#[test]
fn refused_transactions_retry_by_priority_and_then_by_arrival_at_any_block() {
    let case = run_case!(
        "v",
        "
       GENERATE   ,,1,1
       TRANSFER   ,WAIT
       GENERATE   ,,2,1
       TRANSFER   ,WAIT
       GENERATE   ,,3,1
       TRANSFER   ,GATED
       GENERATE   ,,4,1
       TRANSFER   ,WAIT
       GENERATE   ,,5,1,1
       TRANSFER   BOTH,WAIT,WAIT
       GENERATE   ,,6,1,2
 GATED GATE NU    DESK
 WAIT  SEIZE      DESK
       SAVEVALUE  ORDER,V$DIGIT
       ADVANCE    10
       RELEASE    DESK
       TERMINATE  1
       GENERATE   ,,11,1
       TRANSFER   ,WAIT
 DIGIT VARIABLE   X$ORDER*10+XID1
       START      7
    "
    );
    // Transaction 7 arrives in the instant of the first RELEASE, and stays behind the refused ones.
    assert_savevalues!(case, ORDER = 1652347);
}

#[test]
fn leave_admits_every_request_that_fits_in_scan_order() {
    let case = run_case!(
        "h",
        "
       STORAGE    S(CREW),4
       GENERATE   ,,1,1
       ENTER      CREW,4
       ADVANCE    10
       LEAVE      CREW,3
       ADVANCE    10
       LEAVE      CREW,1
       TERMINATE
       GENERATE   2,,,4
       ASSIGN     1,FN(UNITS),PH
       ENTER      CREW,PH1
       SAVEVALUE  ORDER,X(ORDER)*100+PH1*10+AC1/10.
       TERMINATE  1
 UNITS FUNCTION   AC1,D4
2,4/4,2/6,1/8,1
       START      3
    "
    );
    // The request for 4 never fits. Two units and then one are taken at 11, and the last at 21.
    assert_savevalues!(case, ORDER = 211112);
}

#[test]
fn active_transaction_yields_only_when_blocked_or_at_buffer() {
    let case = run_case!(
        "h",
        "
       GENERATE   ,,1,1,5
       GATE LS    GO
       SAVEVALUE  ORDER,X(ORDER)*10+1
       TERMINATE  1
       GENERATE   ,,2,1
       GATE LS    GO
       SAVEVALUE  ORDER,X(ORDER)*10+2
       TERMINATE  1
       GENERATE   ,,3,1
       LOGIC S    GO
       SAVEVALUE  ORDER,X(ORDER)*10+3
       BUFFER
       SAVEVALUE  ORDER,X(ORDER)*10+4
       PRIORITY   PR,BUFFER
       SAVEVALUE  ORDER,X(ORDER)*10+6
       TERMINATE  1
       GENERATE   ,,3,1
       SAVEVALUE  ORDER,X(ORDER)*10+5
       TERMINATE  1
       START      4
    "
    );
    assert_savevalues!(case, ORDER = 312456);
}

#[test]
fn waiting_preemptor_acquires_facility_at_return() {
    let case = run_case!(
        "h",
        "
       GENERATE   ,,1,1
       SEIZE      CPU
       SEIZE      DISK
       ADVANCE    50
       RELEASE    CPU
       RELEASE    DISK
       SAVEVALUE  LOW,AC1
       TERMINATE  1
       GENERATE   1,,10,3,4
       PREEMPT    CPU,PR
       SAVEVALUE  RANKED,AC1
       ADVANCE    4
       RETURN     CPU
       TERMINATE  1
       GENERATE   1,,30,2
       PREEMPT    DISK
       SAVEVALUE  PLAIN,AC1
       ADVANCE    3
       RETURN     DISK
       TERMINATE  1
       GENERATE   1,,100,2
       PREEMPT    TAPE
       SAVEVALUE  SECOND,AC1
       ADVANCE    7
       RETURN     TAPE
       TERMINATE  1
       START      8
    "
    );
    // An owner that came by PREEMPT refuses a plain PREEMPT, although it preempted no transaction.
    assert_savevalues!(case, RANKED = 18, PLAIN = 33, LOW = 69, SECOND = 107);
}

#[test]
fn next_waiter_is_woken_when_first_seizes_another_facility() {
    let case = run_case!(
        "h",
        "
       INITIAL    X1,1
       GENERATE   ,,1,1
       SEIZE      1
       ADVANCE    10
       SAVEVALUE  1,2
       RELEASE    1
       TERMINATE
       GENERATE   ,,2,1
       SEIZE      X1
       SAVEVALUE  OTHER,F2
       RELEASE    2
       TERMINATE  1
       GENERATE   ,,3,1
       SEIZE      1
       SAVEVALUE  NEXT,AC1
       RELEASE    1
       TERMINATE  1
       START      2
    "
    );
    assert_savevalues!(case, OTHER = 1, NEXT = 11);
}
