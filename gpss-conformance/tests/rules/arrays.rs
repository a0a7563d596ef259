//! ARRAY, and its members in operands.

use gpss::ErrorKind;

#[test]
fn select_and_count_range_over_the_members() {
    let case = run_case!(
        "Till ARRAY 3
         Other ARRAY 2
              GENERATE 10,,,2
              SELECT NU Free,Till
              SEIZE Till[P$Free]
              SAVEVALUE Other[P$Free],(100+P$Free)
              ADVANCE 100
              RELEASE Till[P$Free]
              TERMINATE
              GENERATE 25,,,1
              COUNT U Busy,Till
              SELECT MAX Best,Other,,,X
              SAVEVALUE BusyCount,P$Busy
              SAVEVALUE BestValue,X$Other[P$Best]
              SAVEVALUE Size,(Length(Till)+F$Till[3])
              TERMINATE 1
              START 1"
    );
    assert_savevalues!(case, BusyCount = 2, BestValue = 102, Size = 3);
    let report = case.get_report().to_string();
    assert!(
        ["TILL[1]", "TILL[3]", "OTHER[2]"].iter().all(|name| report.contains(name)),
        "{report}"
    );
}

#[test]
fn index_outside_the_array_is_an_error() {
    let mut case = build_case!(
        "Till ARRAY 3
              GENERATE ,,,1
              TRANSFER ,TG1
         Low  SEIZE Till[AC1]
         High QUEUE Till[AC1+4]
              TERMINATE 1"
    );
    case.assert_errors(&[("Low", 0, ErrorKind::BadIndex), ("High", 0, ErrorKind::BadIndex)]);
}

#[test]
fn each_instance_has_its_own_array() {
    let case = run_case!(
        "Bank SUBMODEL (Size)
         Desk ARRAY Size
         Desk STORAGE 2
              ENTER Desk[Size]
              SAVEVALUE Free,(R$Desk[1]+R$Desk[Size])
              LEAVE Desk[Size]
              ENDSUBMODEL
              GENERATE 1,,,1
         One  INSTANCE Bank(1)
         Many INSTANCE Bank(4)
              TERMINATE 1
              START 1"
    );
    case.assert_savevalue("One.Free", 2.0);
    case.assert_savevalue("Many.Free", 3.0);
    assert_eq!(case.get_report().storages().count(), 5);
}

#[test]
fn constant_and_computed_indices_produce_the_same_report() {
    let constant = run_case!(
        "Bay ARRAY 4
         Bay STORAGE 2
              INITIAL X$Bay[2],5
              GENERATE 3
              QUEUE Bay[3]
              ENTER Bay[3]
              SAVEVALUE Bay[4],\"text\"
              SAVEVALUE Total+,(X$Bay[2]+Q$Bay[1])
              ADVANCE 7
              LEAVE Bay[3]
              TERMINATE 1
              START 4,NP
              CLEAR OFF
         Bay STORAGE 3
              START 5"
    );
    let computed = run_case!(
        "Bay ARRAY 4
         Bay STORAGE 2
              INITIAL X$Bay[2],5
              GENERATE 3
              QUEUE Bay[3+PR]
              ENTER Bay[3+PR]
              SAVEVALUE Bay[4+PR],\"text\"
              SAVEVALUE Total+,(X$Bay[2]+Q$Bay[1])
              ADVANCE 7
              LEAVE Bay[3]
              TERMINATE 1
              START 4,NP
              CLEAR OFF
         Bay STORAGE 3
              START 5"
    );
    assert_eq!(constant.get_report().to_string(), computed.get_report().to_string());
    assert_eq!(constant.get_report().storages().count(), 4);
}
