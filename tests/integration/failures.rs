//! A run error reports its location, and the report can still be read.

#![allow(deprecated)]

use gpss::{ErrorKind, Kind, Model, gpss};

#[test]
fn error_reports_location_and_persists_until_clear() {
    gpss! { #[gpss(lenient)] model Wrong {
        GENERATE 10
        TEST G AC1,15,Out
        RELEASE Clerk
        Out TERMINATE 1
    } }
    let release_line = line!() - 3;
    let mut model = Wrong::seeded(0);
    let error = model.start(5).unwrap_err();
    assert_eq!(
        (error.kind(), error.block(), error.transaction(), error.clock()),
        (ErrorKind::NotOwner, Some(3), Some(2), 20.0)
    );
    assert_eq!(error.entity(), Some((Kind::Facility, "CLERK")));
    assert_eq!(
        format!("{error:?}"),
        format!(
            "line {release_line} (block 3, RELEASE), transaction 2, at time 20: the transaction does not own facility CLERK"
        )
    );
    assert_eq!(model.report().block(3).unwrap().current(), 1);
    assert!(model.report().to_string().contains("CEC XN"));
    assert_eq!(model.run_until(99.0), Err(error));
    model.clear();
    assert!(model.start(1).is_ok());
}

#[test]
fn deadlock_explanation_lists_waiters_and_owners() {
    gpss! { model Stuck = "GENERATE ,,1,1\nSEIZE A\nADVANCE 5\nSEIZE B\nRELEASE A\nRELEASE B\nTERMINATE 1
    GENERATE ,,2,1\nSEIZE B\nADVANCE 5\nSEIZE A\nRELEASE A\nRELEASE B\nTERMINATE 1"; }
    let mut model = Stuck::seeded(0);
    assert_eq!(model.start(2).unwrap_err().kind(), ErrorKind::Deadlock);
    let explanation = model.explain().unwrap().to_string();
    let waits: Vec<&str> =
        explanation.lines().skip(1).filter_map(|line| line.split("waits for ").nth(1)).collect();
    assert_eq!(
        waits,
        ["facility A, which transaction 1 owns", "facility B, which transaction 2 owns"]
    );
}

#[test]
fn capacity_error_names_block_with_highest_count() {
    gpss! { #[gpss(capacity = 10)] model Full {
        GENERATE 1
        ADVANCE 100
        TERMINATE 1
    } }
    let advance_line = line!() - 3;
    let error = Full::seeded(0).start(1).unwrap_err();
    assert_eq!((error.kind(), error.clock()), (ErrorKind::TooManyTransactions, 10.0));
    assert!(error.to_string().contains(&format!("the ADVANCE on line {advance_line}")), "{error}");
}

#[test]
fn run_without_start_suggests_a_start_command() {
    gpss! { model Idle {
        GENERATE 1
        TERMINATE 1
    } }
    let mut model = Idle::seeded(0);
    assert!(model.run().unwrap_err().to_string().contains("START 100"));
    assert_eq!(model.run_until(f64::NAN).unwrap_err().kind(), ErrorKind::BadTime);
    assert!(model.start(1).is_ok());
}

#[test]
fn range_errors_report_the_operand_and_the_limit() {
    gpss! { #[gpss(lenient)] model Amounts(
        entered: u32 = 2, left: u32 = 2, departed: u32 = 0, argument: f64 = 1.0
    ) = "Crew STORAGE 3
        GENERATE 1
        ENTER Crew,Entered
        LEAVE Crew,Left
        DEPART Line,Departed
        SAVEVALUE Result,(LOG(Argument))
        TERMINATE 1";
    }
    let cases = [
        ("entered", 4.0, "ENTER of 4 units exceeds the capacity of storage CREW (3)"),
        ("left", 5.0, "LEAVE of 5 units exceeds the content of storage CREW (2)"),
        ("departed", 1.0, "DEPART of 1 unit exceeds the content of queue LINE (0)"),
        ("argument", 0.0, "the argument of LOG must be positive, but is 0"),
    ];
    for (input, value, expected) in cases {
        let mut model = Amounts::seeded(0);
        model.set_input(input, value).unwrap();
        let message = model.start(1).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
