//! GPSS V.

use gpss::ErrorKind;

#[test]
fn typed_parameters_are_distinct_and_initially_zero() {
    let case = run_case!(
        "v",
        "
       SIMULATE
       GENERATE   ,,,1,,2PF,2PH,1PB,3PL
       SAVEVALUE  FRESH,PF2+PH2+PB1+5    nothing has been assigned
       ASSIGN     1,100000,PF
       ASSIGN     1,-300,PH
       ASSIGN     1,7.9,PB
       ASSIGN     1+,100,PB
       ASSIGN     1,0.1,PL
       ASSIGN     3,2.5,PL
       SAVEVALUE  WORD,PF1
       SAVEVALUE  HALF,PH1
       SAVEVALUE  BYTE,PB1
       SAVEVALUE  ONLY,P3,XL             only one type has three
       SAVEVALUE  TENTH,PL1,XL
       TERMINATE  1
       START      1
       END"
    );
    assert_savevalues!(case, Fresh = 5, Word = 100_000, Half = -300, Byte = 107, Only = 2.5);
    assert_eq!(case.get_report().savevalue("tenth").unwrap().value(), f64::from(0.1f32));
}

#[test]
fn suffixes_and_indirection_address_typed_parameters() {
    let case = run_case!(
        "v",
        "
       GENERATE   ,,,1,,2PF,3PH
       MARK       2PF
       ASSIGN     1,3,PH
 TURN  ADVANCE    K10
       ASSIGN     PH1,PH1*10,PH          the parameter whose number is in PH1
       TEST E     PH1,10,*+2
       ASSIGN     1,1,PH
       LOOP       1PH,TURN
       SAVEVALUE  SINCE,MP2PF
       ASSIGN     1,2,PF
       SAVEVALUE  THERE,PH*PF1
       SAVEVALUE  THIRD,*3
       TRANSFER   SBR,SUB,1PF
       TRANSFER   ,OUT+1
 SUB   TRANSFER   PF,1,1
 OUT   TERMINATE
       TERMINATE  1
       START      1"
    );
    assert_savevalues!(case, Since = 30, There = 20, Third = 30);
    assert_block_counts!(case, Out = (0, 0));
}

#[test]
fn only_referenced_parameters_use_memory() {
    gpss::gpss! {
        #[gpss(dialect = "v", inline, capacity = 99)]
        model Bytes = " GENERATE 1,,,,,255PF,255PH,255PB,255PL
            ASSIGN 255,1,PB
            ADVANCE PB1+PB2+PB3+PB4+PB5+PB6+PB7+PB8+PB9+PB255
            TERMINATE 1";

        #[gpss(dialect = "v", inline, capacity = 99)]
        model Words = " GENERATE 1,,,,,255PF,255PH,255PB,255PL
            ASSIGN 255,1,PF
            ADVANCE PF1+PF2+PF3+PF4+PF5+PF6+PF7+PF8+PF9+PF255
            TERMINATE 1";
    }
    // Each of 100 records has ten parameters, which differ by 3 bytes, and is padded to 8.
    let difference = (size_of::<Words>() - size_of::<Bytes>()) / 100;
    assert!((24..=32).contains(&difference), "{difference}");
    assert!(size_of::<Words>() < 20_000);
}

#[test]
fn all_1020_parameters_can_be_used() {
    let case = run_case!(
        "v",
        "
       GENERATE   ,,,1,,255PF,255PH,255PB,255PL
       SAVEVALUE  1,255
 NEXT  ASSIGN     X1,X1,PF
       ASSIGN     X1,X1*2,PH
       ASSIGN     X1,X1/3,PB
       ASSIGN     X1,X1/4,PL
       SAVEVALUE  1-,1
       TEST E     X1,0,NEXT
       SAVEVALUE  SUM,PF255+PH254+PB253+PL2,XL
       TERMINATE  1
       START      1"
    );
    assert_savevalues!(case, Sum = 255.0 + 508.0 + 84.0 + 0.5);
}

#[test]
fn typed_savevalues_and_matrices_accept_initial_lists() {
    let case = run_case!(
        "v",
        "
 1     MATRIX     MH,2,3
 1     MATRIX     ML,1,1
       INITIAL    X1,5/XH1-XH3,7/XL$RATE,1.5/LS2
       INITIAL    MH1(1-2,2-3),4/ML1(1,1),0.25
       GENERATE   ,,,1
       SAVEVALUE  1+,2.9,H
       SAVEVALUE  1,100,XB
       MSAVEVALUE 1+,2,3,1.7,MH
       SAVEVALUE  SUM,MH1(1,1)+MH1(1,2)+MH1(2,3)+LS2+LR2+XH3
       SAVEVALUE  RATE+,ML1(1,1),XL
       SELECT E   4,1,3,7,XH
       SAVEVALUE  FOUND,P4
       TERMINATE  1
       START      1"
    );
    assert_savevalues!(case, 1 = 5, XH1 = 9, XH2 = 7, XB1 = 100, Sum = 17, Rate = 1.75, Found = 2);
    let report = format!("{:#}", case.get_report());
    assert!([" XH1 ", " XB1 ", " RATE ", " MH1 ", " ML1 "].iter().all(|row| report.contains(row)));
}

#[test]
fn out_of_range_value_is_an_error() {
    let mut case = build_classic_case!(
        "v",
        "
 GRID  MATRIX     MB,1,1
       INITIAL    X1,127/X2,32767
       GENERATE   ,,,1,,2PH,1PB
       TRANSFER   ,TG1
 BYTE  ASSIGN     1,X1,PB
       ASSIGN     1+,1,PB
 HALF  ASSIGN     1,0-X2-1,PH
 SAVE  SAVEVALUE  1,X2,H
       SAVEVALUE  1+,1,H
 WORD  SAVEVALUE  3,X2*X2*X1
 CELL  MSAVEVALUE GRID,1,1,X2,MB
 NONE  ASSIGN     X1,1,PH
 RANK  PRIORITY   X1
       PRIORITY   X1+1
 TIME  ADVANCE    200
       MARK       1PB
       TERMINATE"
    );
    let errors = [
        ("Byte", 1),
        ("Half", 0),
        ("Save", 1),
        ("Word", 0),
        ("Cell", 0),
        ("None", 0),
        ("Rank", 1),
        ("Time", 1),
    ];
    case.assert_errors(&errors.map(|(label, offset)| (label, offset, ErrorKind::ValueOutOfRange)));
}

#[test]
fn fractions_are_truncated_by_gpss_v_rules() {
    let case = run_case!(
        "v",
        "
 1     VARIABLE   10*(11/3)
 2     FVARIABLE  10*(11/3)
 3     VARIABLE   7/X9+17@5*2
 1     BVARIABLE  X1'E'30*FNU1+SNE1
 2     BVARIABLE  (X1'L'30+LS1)*FNU1
 SLOPE FUNCTION   C1,C2
0,0/10,25
       GENERATE   ,,,1
       SAVEVALUE  1,V1
       SAVEVALUE  2,V2
       SAVEVALUE  3,V3
       SAVEVALUE  4,BV1*10+BV2
       SAVEVALUE  5,FN$SLOPE*2           2.5 is truncated first
       SAVEVALUE  EXACT,FN$SLOPE,XL
       SEIZE      1
       ADVANCE    3,FN$SLOPE             only the product is truncated
       SAVEVALUE  6,C1
       RELEASE    1
       ADVANCE    1
       SAVEVALUE  7,FR1*2
       TERMINATE  1
       START      1"
    );
    assert_savevalues!(case, 1 = 30, 2 = 36, 3 = 4, 4 = 10, 5 = 4, Exact = 2.5, 6 = 8, 7 = 2 * 777);
}

#[test]
fn spread_is_uniform_over_integers() {
    let case = run_case!(
        "v",
        "
 GAPS  TABLE      IA,7,1,7
       GENERATE   10,2
       TABULATE   GAPS
       TERMINATE  1
       START      5001"
    );
    let table = case.get_report().table("gaps").unwrap();
    let counts = Vec::from_iter(table.classes().map(|class| class.frequency));
    assert_eq!(
        (table.count(), counts[0], counts[6], case.get_report().end_time().fract()),
        (5000, 0, 0, 0.0)
    );
    assert!(counts[1..6].iter().all(|count| (900..1100).contains(count)), "{counts:?}");
}

#[test]
fn tables_record_rates_differences_and_weights() {
    let case = run_case!(
        "v",
        "
 RATE  TABLE      RT,0,1,9,10
 STEP  TABLE      X1-,0,1,9
 LOAD  TABLE      X1,0,10,W9
       GENERATE   3,,,5                  at 3, 6, 9, 12 and 15
       SAVEVALUE  1+,N1
       TABULATE   RATE
       TABULATE   STEP
       TABULATE   LOAD,N1
       TERMINATE
       GENERATE   45
       TERMINATE  1
       START      1"
    );
    let statistics = ["rate", "step", "load"].map(|name| {
        case.get_report().table(name).map(|table| (table.count(), table.mean())).unwrap()
    });
    assert_eq!(statistics, [(4, 1.25), (4, 3.5), (15, 140.0 / 15.0)]);
}

#[test]
fn reset_keeps_absolute_clock_and_clear_keeps_listed_savevalues() {
    let case = run_case!(
        "v",
        "
       INITIAL    X$GAP,10
       GENERATE   X$GAP
       SAVEVALUE  BOTH,AC1*1000+C1
       SAVEVALUE  KEPT+,1
       SAVEVALUE  LOST+,1
       TERMINATE  1
       RMULT      1,3,5,7,9,11,13,15
       START      2
       CLEAR      X$KEPT
       INITIAL    X$GAP,7
       START      2
       RESET
       START      1
       END
 WHAT FOLLOWS END IS NOT READ"
    );
    assert_eq!(case.report_times, [20.0, 14.0, 21.0]);
    assert_savevalues!(case, Both = 21_007, Kept = 5, Lost = 3);
}

#[test]
fn names_get_lowest_unused_number_in_each_class() {
    let case = run_case!(
        "v",
        "
 SPARE EQU        3(2),F
       STORAGE    S$POOL,2/S4-S5,9
       GENERATE   ,,,1
       ASSIGN     1,2
       SEIZE      P1                     the one that is named below
       RELEASE    CPU
       SEIZE      1
       RELEASE    1
       SEIZE      DISK
       RELEASE    DISK
       QUEUE      LINE
       DEPART     1+0*P1
       ENTER      HALL,1000000
       SAVEVALUE  UNUSED,R$HALL
       SAVEVALUE  FIFTH,R5
       TERMINATE  1
       START      1"
    );
    let report = case.get_report();
    let numbers = ["cpu", "disk", "line", "pool", "hall"]
        .map(|name| report.value(name).unwrap().number().unwrap());
    assert_eq!(numbers, [2.0, 5.0, 1.0, 1.0, 2.0]);
    let labels = Vec::from_iter(report.facilities().map(|facility| facility.label().to_string()));
    assert_eq!(labels, ["1", "CPU", "DISK"]);
    assert_savevalues!(case, Unused = i32::MAX - 1_000_000, Fifth = 9);
}

#[test]
fn blocked_generate_defers_next_arrival() {
    let mut case = build_classic_case!(
        "v",
        "
 MAKE  GENERATE   3
       SEIZE      DESK
       ADVANCE    10
       RELEASE    DESK
       TERMINATE
 FEED  GENERATE   ,,,,5                  as fast as the gate lets them through
       GATE SNF   BIN
 INTO  ENTER      BIN
       ADVANCE    20
       LEAVE      BIN
       TERMINATE
 BIN   STORAGE    4"
    );
    // The second leaves the GENERATE at 13, so the third arrives at 16.
    for (time, counts) in [(5, (1, 0)), (15, (2, 0)), (16, (3, 1)), (25, (3, 0)), (26, (4, 1))] {
        case.run_until(time);
        assert_block_counts!(case, Make = counts);
    }
    assert_block_counts!(case, Feed = (9, 1), Into = (8, 0));
}

#[test]
fn blocked_generate_resumes_when_its_transaction_is_redirected() {
    let mut case = build_classic_case!(
        "v",
        "
 MAKE  GENERATE   4
       SEIZE      DESK
       ADVANCE    100
       RELEASE    DESK
 AWAY  TERMINATE
       GENERATE   ,,10,1
       FUNAVAIL   DESK,CO,,,,,RE,AWAY
       TERMINATE"
    );
    case.run_until(14);
    assert_block_counts!(case, Make = (3, 1), Away = (1, 0));
}

#[test]
fn ties_are_fifo_first_arrival_is_at_one_and_split_counts_copies() {
    let case = run_case!(
        "v",
        "
       GENERATE   ,,,1
       SAVEVALUE  FIRST,C1
 COPY  SPLIT      8,COPY+1,1
       ADVANCE    5
       SAVEVALUE  ORDER,X$ORDER*10+P1
       LOGICI     1
       TERMINATE  1
       START      9"
    );
    assert_savevalues!(case, First = 1, Order = 123_456_789);
    assert_block_counts!(case, Copy = (9, 0));
    assert!(case.get_report().switch(1).unwrap().is_set());
}

#[test]
fn link_orders_by_parameter_and_transfer_probability_is_per_thousand() {
    let case = run_case!(
        "v",
        "
 KEYS  FUNCTION   N1,L3
,20/,30/,10                              a list leaves x out
       INITIAL    XH1,1000
       GENERATE   1,,,3,,1PF
       ASSIGN     1,FN$KEYS
       LINK       1,1PF
 BACK  SAVEVALUE  ORDER,X$ORDER*100+P1
       TRANSFER   .XH1,*-1,*+1
       TERMINATE  1
       GENERATE   9
       UNLINK     1,BACK,ALL
       TERMINATE
       START      3"
    );
    assert_savevalues!(case, Order = 102_030);
}

#[test]
fn unindented_block_whose_operand_is_a_verb_keyword_has_no_label() {
    let case = run_case!(
        "v",
        "
GENERATE 1
SAVEVALUE COUNT+,2
SAVEVALUE MARK,7
TERMINATE 1
START 3"
    );
    assert_savevalues!(case, Count = 6, Mark = 7);
}
