//! `Quantile` and `ShareAtMost`.

use gpss::ErrorKind;

#[test]
fn queues_and_tables_summarize_their_observations_since_the_reset() {
    // Transaction n waits n, and the table gets n - 5 with a weight of 2.
    let case = run_case!(
        "Sizes TABLE     (XN1-5),0,1,2
               GENERATE  100,,,10
               QUEUE     Line
               ADVANCE   XN1
               DEPART    Line
               TABULATE  Sizes,2
               SAVEVALUE Median,(Quantile(Line,0.5))
               SAVEVALUE Least,(Quantile(Line,0))
               SAVEVALUE Tail,(Quantile(Line,0.875))
               SAVEVALUE Exact,(ShareAtMost(Line,4.999))
               SAVEVALUE Rounded,(ShareAtMost(Line,X$Median))
               SAVEVALUE Negative,(Quantile(Sizes,0.2))
               SAVEVALUE Zero,(ShareAtMost(Sizes,0))
               TERMINATE 1
               START     2,NP
               RESET
               START     8"
    );
    assert_savevalues!(case, Median = 6, Least = 3, Tail = 9, Exact = 0.25, Rounded = 0.5);
    assert_savevalues!(case, Negative = -1, Zero = 0.375);
}

#[test]
fn computed_queues_have_sketches_and_a_condition_waits_for_one() {
    let case = run_case!(
        "Line ARRAY     2
              GENERATE  10,,,4
              ASSIGN    Lane,(XN1@2+1)
              QUEUE     Line[P$Lane]
              ADVANCE   (P$Lane#3)
              DEPART    Line[P$Lane]
              TERMINATE
              GENERATE  ,,,1
              ASSIGN    Lane,2
              SAVEVALUE Empty,(Quantile(Line[P$Lane],0.5)+ShareAtMost(Line[P$Lane],9))
              TEST G    (Quantile(Line[P$Lane],0.5)),0
              SAVEVALUE Woken,AC1
              SAVEVALUE Wait,(Quantile(Line[P$Lane],0.5))
              TERMINATE 1
              START     1"
    );
    assert_savevalues!(case, Empty = 0, Woken = 16, Wait = 6);
}

#[test]
fn classic_dialect_has_the_procedures() {
    let case = run_case!(
        "h",
        " SIMULATE
          GENERATE  10
          QUEUE     LINE
          ADVANCE   3
          DEPART    LINE
          SAVEVALUE 1,QUANTILE(LINE,0.5)+SHAREATMOST(LINE,3),XL
          TERMINATE 1
          START     2
          END"
    );
    assert_savevalues!(case, XL1 = 4);
}

#[test]
fn fraction_outside_0_to_1_is_an_error() {
    let mut case =
        build_case!("GENERATE 95 \n ADVANCE (Quantile(Line,AC1)) \n TERMINATE 1 \n START 1");
    let error = case.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ValueOutOfRange);
    assert!(error.to_string().contains("must be from 0 to 1, but is 95"), "{error}");
}
