//! What GPSS/H adds to GPSS V.

use gpss::{ErrorKind, Model};

#[test]
fn clock_is_real_and_only_integer_division_truncates() {
    let case = run_case!(
        "h",
        "
         REAL       &HALF
         INTEGER    &SEVEN
         LET        &SEVEN=7.9
 TWICE   VARIABLE   AC1*2
 EXACT   FVARIABLE  7/2
         GENERATE   2.5,,0,,,1PH,1PL
         TEST G     AC1,0,GONE          the offset is 0
         BLET       &HALF=&SEVEN/2+&SEVEN/2.+FLT(1)/4
         BLET       XL(MIXED)=&HALF
         BLET       PL(WHEN)=AC1/2
         BLET       PH(COUNT)=V(TWICE)/3
         BLET       XL(SUM)=PL(WHEN)+PH(COUNT)+V(EXACT)/2+1/0
         BLET       XL(MATHS)=SQRT(9)+FIX(ACOS(-1))+ASIN(0)+ATAN(0)+ABS(-1)/2
         TERMINATE  1
 GONE    TERMINATE                      Nobody counts here
         START      1"
    );
    assert_savevalues!(case, Mixed = 6.75, Sum = 1.25 + 1.0 + 1.75, Maths = 6);
    assert_block_counts!(case, Gone = (1, 0));
}

#[test]
fn sna_accepts_any_expression() {
    let case = run_case!(
        "h",
        "
 TIMES   MATRIX     ML,2,2
         STORAGE    S(DOCK),3/S(YARD),4
         INITIAL    ML(TIMES,2,1),1.5/XH(PICK),1
         GENERATE   ,,,1
         ASSIGN     WHICH,DOCK,PH
         ENTER      PH(WHICH)+XH(PICK),3
         ADVANCE    ML(TIMES,XH(PICK)+1,_  the operands go on
                    PH(WHICH))
         BLET       XL(AREA)=S(YARD)*AC1+R(DOCK)
         BLET       PH(TURNS)=3
 AGAIN   LOOP       (TURNS)PH,AGAIN
         BLET       X(TURNS)=N(AGAIN)*XID1
         TERMINATE  1
         START      1"
    );
    assert_savevalues!(case, Area = 7.5, Turns = 3);
}

const EXPECTED_JOURNAL: [&str; 8] = [
    "Run  Clock  Kind",
    "---  -----  ----",
    "  1    2.0  few |",
    "  3    6.0  some|",
    "  5   10.0  many|",
    "total  18.00 of 3 ***",
    "count 2",
    "count 1",
];

#[test]
fn do_and_if_control_runs_and_putpic_prints() {
    let mut case = build_classic_case!(
        "h",
        "
         INTEGER    &I,&RUNS,&SEEN(5)
         REAL       &TOTAL
         CHAR*4     &KIND
         GENERATE   2
         TERMINATE  1
         PUTPIC     LINES=2
Run  Clock  Kind
---  -----  ----
         DO         &I=1,5,2
         CLEAR
         START      &I,NP
         LET        &TOTAL=&TOTAL+AC1
         LET        &SEEN(&I)=1
         IF         &I<2
         LET        &KIND='few'
         ELSEIF     (&I'L'5)AND(&I<>4)
         LET        &KIND='so'||'me'
         ELSE
         LET        &KIND='many'
         ENDIF
         PUTPIC     (&I,AC1,&KIND)
***  ***.*  ****|
         ENDDO
         DO         &I=1,0
         START      1
         ENDDO
         PUTPIC     (&TOTAL,&SEEN(1)+&SEEN(2)+&SEEN(3)+&SEEN(5))
total ***.** of * ***
         LET        &RUNS=2
 DOWN    PUTSTRING  ('count '||&RUNS)
         LET        &RUNS=&RUNS-1
         IF         &RUNS>0
         GOTO       DOWN
         ENDIF
         CLEAR
         END"
    );
    case.apply_to_both(|model| model.run()).unwrap();
    assert_eq!(case.get_journal(), EXPECTED_JOURNAL);
    assert_eq!(case.get_report().end_time(), 10.0);
}

#[test]
fn infinite_command_loop_is_an_error() {
    gpss::gpss! { #[gpss(dialect = "h", instant_steps = 50_000)] model Endless = "
         GENERATE   1
         TERMINATE  1
         START      1
 TOP     CLEAR
         GOTO       TOP"; }
    let error = Endless::seeded(0).run_with(|_| {}).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ZeroTimeLoop);
}

#[test]
fn macros_take_arguments_and_call_macros() {
    let case = run_case!(
        "h",
        "
 NOTE    STARTMACRO
         BPUTPIC    (AC1)
#A at *.*
         ENDMACRO
 USE     STARTMACRO
 #C      SEIZE      #A
         ADVANCE    #B
         RELEASE    #A
 NOTE    MACRO      #A
         ENDMACRO
         GENERATE   ,,,1
 USE     MACRO      Saw,1.5             a comment
 USE     MACRO      Drill,MX(T,1,1)+2,THERE
         TERMINATE  1
 T       MATRIX     MX,1,1
         START      1"
    );
    assert_eq!(case.get_journal(), ["Saw at 1.5", "Drill at 3.5"]);
    assert_block_counts!(case, There = (1, 0));
}

#[test]
fn variates_have_expected_mean_and_variance() {
    let case = run_case!(
        "h",
        "
 EXPO    TABLE      RVEXPO(1,4),0,1,2
 NORM    TABLE      RVNORM(2,10,3),0,1,2
 TRI     TABLE      RVTRI(3,0,1,5),0,1,2
 UNIT    TABLE      FRN4,0,1,2
         GENERATE   1
         TABULATE   EXPO
         TABULATE   NORM
         TABULATE   TRI
         TABULATE   UNIT
         TERMINATE  1
         START      20000"
    );
    for (name, mean, variance) in [
        ("expo", 4.0, 16.0),
        ("norm", 10.0, 9.0),
        ("tri", 2.0, 21.0 / 18.0),
        ("unit", 0.5, 1.0 / 12.0),
    ] {
        let table = case.get_report().table(name).unwrap();
        let ratios = [table.mean() / mean, table.standard_deviation() / f64::sqrt(variance)];
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.03), "{name}: {ratios:?}");
    }
}

#[test]
fn host_accesses_ampervariables_and_typed_entities() {
    gpss::gpss! {
        #[gpss(dialect = "h")]
        model Dock(cranes: u32 = 1) {
                  INTEGER   &CRANES
                  LET       &CRANES=5
                  STORAGE   S(QUAY),&CRANES
                  GENERATE  ,,1000,1,,1PH,1PL
            Ship  TEST G    XH(TIDE),0
                  ENTER     QUAY
                  ADVANCE   PL(HOURS)
                  LEAVE     QUAY
                  TERMINATE 1
        }
        host {
            entry ship(hours: f32);
            savevalue tide;
        }
    }
    let mut dock = Dock::seeded(0).cranes(2);
    (0..3).for_each(|_| _ = dock.ship(1.5).unwrap());
    assert!(dock.set_tide(1e6).is_err());
    dock.set_tide(2.9).unwrap();
    dock.start(3).unwrap();
    assert_eq!(
        (dock.clock(), dock.savevalues().tide.value(), dock.input("cranes")),
        (3.0, 2.0, Some(2.0))
    );
}

#[test]
fn block_can_be_redefined_between_runs() {
    let case = run_case!(
        "h",
        "
 CREW    GENERATE   ,,,2
 WORK    ADVANCE    3
 SORT    TRANSFER   .999,,DONE
         SAVEVALUE  SORTED+,1
 DONE    SAVEVALUE  TOTAL+,AC1
         TERMINATE  1
         START      2
         CLEAR      X$TOTAL
 CREW    GENERATE   ,,,4
 WORK    ADVANCE    10
 SORT    TRANSFER   .001,,DONE
         START      4
 WORK    ADVANCE    3
         CLEAR      X$TOTAL
         START      4"
    );
    assert_savevalues!(case, Total = 2 * 3 + 4 * 10 + 4 * 3, Sorted = 4);
}
