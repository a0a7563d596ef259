//! `NextArrival`.

use gpss::{ErrorKind, Stop};

#[test]
fn no_transaction_arrives_at_a_rate_of_0_and_a_final_0_ends_the_arrivals() {
    let (mut case, _) = build_both_modes!(
        "Rate FUNCTION  AC1,D3
         2,0/3,400/4,0
              GENERATE  (NextArrival(1,Rate,60))
              SAVEVALUE Outside+,((AC1<120)|(AC1>180))
         Done TERMINATE
              START     1"
    );
    assert_eq!(case.run(), Ok(Stop::NoEvents));
    assert_savevalues!(case, Outside = 0);
    assert!((330..470).contains(&case.get_report().block("Done").unwrap().entries()));
}

#[test]
fn refusal_does_not_defer_the_arrivals_of_a_classic_model() {
    let mut case = build_classic_case!(
        "h",
        " SIMULATE
RATE      FUNCTION  AC1,D2
1,100/2,0
          GENERATE  NEXTARRIVAL(1,RATE,10)
          SEIZE     DESK
          ADVANCE   50
          RELEASE   DESK
          TERMINATE 1
          START     1
          END"
    );
    assert!((70..130).contains(&case.run_until(20).block(1).unwrap().entries()));
}

#[test]
fn procedure_of_the_model_takes_precedence() {
    let case = run_case!(
        "PROCEDURE NextArrival(A,B,C) RETURN A+B+C;
         GENERATE  (NextArrival(1,2,4))
         SAVEVALUE Time,AC1
         TERMINATE 1
         START     2"
    );
    assert_savevalues!(case, Time = 14);
}

#[test]
fn negative_rate_is_an_error() {
    let mut case = build_case!(
        "Rate FUNCTION AC1,D2
         1,0/2,-3
         GENERATE  (NextArrival(1,Rate,1))
         TERMINATE 1
         START     1"
    );
    let error = case.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ValueOutOfRange);
    assert!(error.to_string().contains("must not be negative, but is -3"), "{error}");
}
