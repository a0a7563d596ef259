//! BSTORAGE, and storages with no capacity.

#[test]
fn work_in_progress_finishes_and_utilization_follows_the_capacity() {
    // Jobs run from 10 to 30 and from 40 to 60. The capacity is 1 from 10 to 20, and 2 from 40.
    let (mut case, _) = build_both_modes!(
        "Crew  STORAGE 0
               GENERATE 1,,,2
               ENTER Crew,XN1/3+1
               SAVEVALUE Starts+,AC1
               ADVANCE 20
               LEAVE Crew,XN1/3+1
               TERMINATE 1
               GENERATE 10,,,1
               BSTORAGE Crew,1
               ADVANCE 10
               BSTORAGE Crew,0
               ADVANCE 20
               BSTORAGE Crew,2
               TERMINATE
               START 2"
    );
    case.run().unwrap();
    assert_savevalues!(case, Starts = 10 + 40);
    let crew = case.get_report().storage("Crew").unwrap();
    assert_eq!(crew.utilization(), (20.0 + 2.0 * 20.0) / (10.0 + 2.0 * 20.0));
}

#[test]
fn gpss_h_names_the_storage_as_an_sna() {
    let case = run_case!(
        "h",
        "
       SIMULATE
       STORAGE   S(CREW),1
       GENERATE  1,,,2
       ENTER     CREW
       ADVANCE   20
       LEAVE     CREW
       TERMINATE 1
       GENERATE  5,,,1
       BSTORAGE  S(CREW),2
       TERMINATE
       START     2
       END
"
    );
    assert_eq!(case.report_times, [25.0]);
}
