//! Run-time errors. After each, the harness prints and compares the reports.
//!
//! Invalid values are computed from the clock or from savevalues, so that only a run can find them.

use gpss::ErrorKind::*;
use gpss::{Kind, Stop};

#[test]
fn error_has_location_and_clock_and_persists_until_clear() {
    let mut case = build_case!(
        r#"
        GENERATE 4
        SAVEVALUE Seen+,1
        TEST E XN1,2,Done
        RELEASE Desk
Done    TERMINATE 1
        START 5
    "#
    );
    let error = case.run().unwrap_err();
    assert_eq!((error.kind(), error.entity()), (NotOwner, Some((Kind::Facility, "DESK"))));
    assert_eq!((error.block(), error.transaction(), error.clock()), (Some(4), Some(2), 8.0));
    assert_savevalues!(case, Seen = 2);
    assert_eq!(case.run(), Err(error));
    case.apply_to_both(|model| model.clear());
    assert_eq!(case.apply_to_both(|model| model.start(1)), Ok(Stop::TerminationCount));
}

#[test]
fn no_start_bad_time_and_deadlock_are_recoverable() {
    let mut case = build_case!(
        r#"
        GENERATE 2,,,1
        GATE LS Door
        LOGIC S Door
        TERMINATE 1
    "#
    );
    assert_eq!(case.run().unwrap_err().kind(), NoStart);
    let error = case.apply_to_both(|model| model.start(1)).unwrap_err();
    assert_eq!((error.kind(), error.entity()), (Deadlock, Some((Kind::Switch, "DOOR"))));
    for time in [1.0, f64::INFINITY] {
        assert_eq!(case.apply_to_both(|model| model.run_until(time)).unwrap_err().kind(), BadTime);
    }
    assert_eq!(case.run_until(9).end_time(), 9.0);
}

#[test]
fn invalid_resource_operations_are_errors() {
    build_case!(
        r#"
Pool    STORAGE 2
Waits   QTABLE Line,1,1,2
        GENERATE 1,,,1
        TRANSFER ,TG1
Reseize SEIZE Desk
        SEIZE Desk
Usurp   SEIZE Desk
        PREEMPT Desk
Alien   RETURN Desk
Hoard   SEIZE Desk
        TERMINATE
Merged  SPLIT 1,Holder
Heap    ASSEMBLE 2
Holder  SEIZE Desk
        TRANSFER ,Heap
Greedy  ENTER Pool,(AC1+2)
Minus   ENTER Pool,(-AC1)
Giving  ENTER Pool
        LEAVE Pool,2
Leaving QUEUE Line
        DEPART Line,2
Unqueue QUEUE Line,(-AC1)
Zero    SEIZE (AC1-1)
NoPool  ENTER (AC1+5)
NoTable TABULATE (AC1+5)
Fed     TABULATE Waits
        TERMINATE
    "#
    )
    .assert_errors(&[
        ("Reseize", 1, AlreadyOwner),
        ("Usurp", 1, AlreadyOwner),
        ("Alien", 0, NotOwner),
        ("Hoard", 1, TerminatedOwner),
        ("Merged", 1, TerminatedOwner),
        ("Greedy", 0, BeyondCapacity),
        ("Minus", 0, ValueOutOfRange),
        ("Giving", 1, StorageUnderflow),
        ("Leaving", 1, QueueUnderflow),
        ("Unqueue", 0, ValueOutOfRange),
        ("Zero", 0, BadNumber),
        ("NoPool", 0, Undefined),
        ("NoTable", 0, Undefined),
        ("Fed", 0, Unsupported),
    ]);
}

#[test]
fn invalid_delays_counts_and_destinations_are_errors() {
    build_case!(
        r#"
Rate    EQU 1
        GENERATE 1,,,1
        TRANSFER ,TG1
Past    ADVANCE (-AC1)
Far     TRANSFER ,(AC1+999)
Typo    TRANSFER ,Nowhere
Unpair  MATCH (AC1+1)
Nested  EXECUTE (Nested+AC1-1)
Forever TEST E Rate,2
Fewer   SPLIT (-AC1)
NoHeap  ASSEMBLE (AC1-1)
NoBatch GATHER (AC1-1)
Orphan  ADOPT (AC1-1)
Upside  COUNT LS 1,3,AC1
Uneven  TRANSFER ALL,Past,(Past+AC1+2),2
Unset   LOOP 9,Past
Reborn  MARK
        GENERATE 100,,,1
        TERMINATE
Edge    MARK
    "#
    )
    .assert_errors(&[
        ("Past", 0, BadDelay),
        ("Far", 0, BadDestination),
        ("Typo", 0, UndefinedLabel),
        ("Unpair", 0, BadTarget),
        ("Nested", 0, BadTarget),
        ("Forever", 0, EndlessWait),
        ("Fewer", 0, ValueOutOfRange),
        ("NoHeap", 0, ValueOutOfRange),
        ("NoBatch", 0, ValueOutOfRange),
        ("Orphan", 0, ValueOutOfRange),
        ("Upside", 0, ValueOutOfRange),
        ("Uneven", 0, BadArgument),
        ("Unset", 0, Unassigned),
        ("Reborn", 1, EnteredGenerate),
        ("Edge", 0, PastLastBlock),
    ]);
}

#[test]
fn invalid_expression_values_are_errors() {
    build_case!(
        r#"
Grid    MATRIX ,2,2
Blank   MATRIX ,1,1
        INITIAL Blank,UNSPECIFIED
Plain   EQU 1
Plain   VARIABLE 5
Listed  FUNCTION (AC1+2),L2
1,1/2,2
        PROCEDURE Forget() BEGIN TEMPORARY Local; RETURN Local + 1; END;
        PROCEDURE Stray(Row) BEGIN TEMPORARY MATRIX Local[2]; Local[Row] = 1; END;
        GENERATE 1,,,1
        TRANSFER ,TG1
Divide  ASSIGN 1,(1/(AC1-1))
IntDiv  ASSIGN 1,(1\(AC1/2))
Modulus ASSIGN 1,(5@(-AC1))
Huge    ASSIGN 1,(10^(AC1#400))
Root    ASSIGN 1,(SQR(-AC1))
Spread  ASSIGN 1,(Uniform(1,5,AC1))
NoParam ASSIGN 1,P7
NoName  ASSIGN 1,(Unknown+1)
NoCell  ASSIGN 1,(MX$Blank(1,1)+1)
NoLocal PLUS (Forget())
Outside MSAVEVALUE Grid,(AC1+2),1,0
Beyond  PLUS (Stray(3))
NoPoint ASSIGN 1,FN$Listed
NoCurve ASSIGN 1,1,(AC1+5)
Mixup   ASSIGN 1,1
        ASSIGN 2,BV*1
Nobody  ASSIGN 1,(QueryXNPriority(99))
NotHis  ASSIGN 1,(QueryXNParameter(1,8))
Repeat  ASSIGN 1,(Copies("x",AC1+255))
Joined  ASSIGN 1,(Catenate(Copies("x",255),AC1))
Padded  ASSIGN 1,(Place("x","",AC1#1000000))
        TERMINATE
    "#
    )
    .assert_errors(&[
        ("Divide", 0, DivisionByZero),
        ("IntDiv", 0, DivisionByZero),
        ("Modulus", 0, ValueOutOfRange),
        ("Huge", 0, Overflow),
        ("Root", 0, ValueOutOfRange),
        ("Spread", 0, BadArgument),
        ("NoParam", 0, Unassigned),
        ("NoName", 0, Unassigned),
        ("NoCell", 0, Unassigned),
        ("NoLocal", 0, Unassigned),
        ("Outside", 0, BadIndex),
        ("Beyond", 0, BadIndex),
        ("NoPoint", 0, BadIndex),
        ("NoCurve", 0, Undefined),
        ("Mixup", 1, WrongVariable),
        ("Nobody", 0, NoSuchTransaction),
        ("NotHis", 0, Unassigned),
        ("Repeat", 0, StringTooLong),
        ("Joined", 0, StringTooLong),
        ("Padded", 0, StringTooLong),
    ]);
}

#[test]
fn infinite_recursion_is_an_error() {
    let mut case = build_case!(
        r#"
Circle  VARIABLE V$Circle+1
        PROCEDURE Dive(Depth) RETURN Dive(Depth + 1);
        GENERATE 1,,,1
        TRANSFER ,TG1
Calls   PLUS (Dive(1))
Reads   ASSIGN 1,V$Circle
        TERMINATE
    "#
    );
    // The depth in the message depends on the size of a stack frame, so it differs by build.
    for block in [3, 4] {
        let outcome = case.apply_to_both(|model| {
            model.restart();
            model.start(block.into()).map_err(|error| (error.kind(), error.block()))
        });
        assert_eq!(outcome, Err((RecursionLimit, Some(block))));
    }
}

#[test]
fn zero_time_loops_are_errors() {
    build_case!(
        r#"
        PROCEDURE Spin() WHILE (1) DO Turns = 1;
        GENERATE 1,,,1
        TRANSFER ,TG1
InPlus  PLUS (Spin())
Circle  TRANSFER ,Circle
Late    ADVANCE 1E17
Crawl   ADVANCE 1
        TRANSFER ,Crawl
    "#,
        instant_steps = 1000
    )
    .assert_errors(&[
        ("InPlus", 0, ZeroTimeLoop),
        ("Circle", 0, ZeroTimeLoop),
        ("Late", 2, ClockTooLarge),
    ]);
}

#[test]
fn exceeding_transaction_entity_or_membership_capacity_is_an_error() {
    build_case!(
        r#"
        GENERATE 1,,,1
        TRANSFER ,TG1
Clone   SPLIT 8
        TERMINATE
Lamps   ASSIGN 1,(AC1#1000)
Lamp    LOGIC S P1
        ASSIGN 1+,1
        TRANSFER ,Lamp
Numbers ASSIGN 1,0
Member  JOIN Club,P1
        ASSIGN 1+,1
        TRANSFER ,Member
    "#,
        capacity = 8,
        entities = 10
    )
    .assert_errors(&[
        ("Clone", 0, TooManyTransactions),
        ("Lamps", 1, TooManyEntities),
        ("Numbers", 1, TooManyMemberships),
    ]);
}

#[test]
fn exceeding_queue_membership_capacity_is_an_error() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
        ASSIGN 1,40
Next    QUEUE P1
        LOOP 1,Next
        TERMINATE 1
        START 1
    "#
    );
    let error = case.run().unwrap_err();
    // The capacity is 32 more than the one queue that flow analysis finds: 40 down to 8.
    assert_eq!((error.kind(), error.entity()), (TooManyQueues, Some((Kind::Queue, "7"))));
}

#[test]
fn transaction_sna_in_command_is_an_error() {
    let mut case = build_case!(
        r#"
Age     VARIABLE M1
        SHOW V$Age
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    );
    let error = case.run().unwrap_err();
    assert_eq!((error.kind(), error.block()), (NoTransaction, None));
}

#[test]
fn decreasing_computed_function_points_are_an_error() {
    let mut case = build_case!(
        r#"
Edge    EQU X1
Stairs  FUNCTION AC1,D2
5,1/Edge,2
        GENERATE 1
        TERMINATE FN$Stairs
        START 1
    "#
    );
    assert_eq!(case.run().unwrap_err().kind(), BadFunction);
}

#[test]
fn oversized_computed_matrix_is_an_error() {
    let mut case = build_case!(
        r#"
Side    EQU X1+100000
Grid    MATRIX ,Side,Side
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    );
    assert_eq!(case.run().unwrap_err().kind(), TooLarge);
}

#[test]
fn diverging_integral_is_an_error() {
    let mut case = build_case!(
        r#"
Level   EQU 1
Level   INTEGRATE (Level#Level)
        GENERATE 2
        TERMINATE 1
        START 1
    "#
    );
    // The solution, 1 / (1 - t), has no value at 1.
    let error = case.run().unwrap_err();
    assert_eq!(error.kind(), Integration);
    assert!((error.clock() - 1.0).abs() < 1e-3, "{error}");
}
