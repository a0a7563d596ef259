//! SUBMODEL and INSTANCE.

#[test]
fn names_and_labels_belong_to_the_instance() {
    let case = run_case!(
        "Repeat SUBMODEL (Count)
         Increment EQU Count#2
               ASSIGN Left,Count
         Again SAVEVALUE Sum+,Increment
               LOOP Left,Again
               ENDSUBMODEL
               GENERATE 1,,,1
         Two   INSTANCE Repeat(2)
         Five  INSTANCE Repeat(2+3)
               SAVEVALUE Sum,(X$Two.Sum+X$Five.Sum)
               TERMINATE 1
               START 1"
    );
    case.assert_savevalue("Two.Sum", 2.0 * 4.0);
    case.assert_savevalue("Five.Sum", 5.0 * 10.0);
    assert_savevalues!(case, Sum = 58);
    case.assert_block_counts("Five.Again", (5, 0));
}

#[test]
fn arguments_may_be_entities_and_exit_labels() {
    let case = run_case!(
        "Try   SUBMODEL (Server,Refused)
               GATE NU Server,Refused
               SEIZE Server
               ADVANCE 15
               RELEASE Server
               ENDSUBMODEL
               GENERATE 10,,,4
         First INSTANCE Try(Fast,Second)
         Done  TERMINATE 1
         Second INSTANCE Try(Slow,Lost)
               TRANSFER ,Done
         Lost  TERMINATE 1
               START 4"
    );
    let get_entries = |name| case.get_report().facility(name).unwrap().entries();
    assert_eq!([get_entries("Fast"), get_entries("Slow")], [2, 2]);
    assert_block_counts!(case, Done = (4, 0), Lost = (0, 0));
}

#[test]
fn instances_nest_and_see_outer_definitions_and_parameters() {
    let case = run_case!(
        "Crew  STORAGE 5
         Factor EQU 3
         Inner SUBMODEL (Units)
               PROCEDURE Scale(Value) RETURN (Value#Factor#Units);
               TEST G Units,1,Skip
               ENTER Crew,Units
               ASSIGN Total+,(Scale(P$Weight))
               LEAVE Crew,Units
         Skip  ENDSUBMODEL
         Outer SUBMODEL (Units)
         Left  INSTANCE Inner(Units)
         Right INSTANCE Inner(Units+1)
               ENDSUBMODEL
               GENERATE 1,,,1
               ASSIGN Weight,10
               ASSIGN Total,0
         Small INSTANCE Outer(1)
         Large INSTANCE Outer(3)
               SAVEVALUE Result,P$Total
               TERMINATE 1
               START 1"
    );
    assert_savevalues!(case, Result = 10 * 3 * (2 + 3 + 4));
    assert_eq!(case.get_report().storage("Crew").unwrap().entries(), 2 + 3 + 4);
}

#[test]
fn new_keywords_remain_valid_names() {
    let case = run_case!(
        "Instance EQU 2
         Array STORAGE 4
                  GENERATE 1,,,1
         Submodel ENTER Array,Instance
         EndSubmodel SAVEVALUE Instance,S$Array
                  LEAVE Array,Instance
                  TERMINATE 1
                  START 1"
    );
    case.assert_savevalue("2", 2.0);
    assert_block_counts!(case, Submodel = (1, 0), EndSubmodel = (1, 0));
}

#[test]
fn local_of_a_procedure_does_not_capture_an_argument_of_the_instance() {
    let case = run_case!(
        "Size EQU 2
         Stage SUBMODEL (Extra)
               PROCEDURE AddExtra(Size) RETURN Extra+Size;
               SAVEVALUE Result,(AddExtra(1000))
               ENDSUBMODEL
               GENERATE 1
         Cut   INSTANCE Stage(Size)
               TERMINATE 1
               START 1"
    );
    case.assert_savevalue("Cut.Result", 1002.0);
}
