//! Storages, queues and tables.

use gpss::Report;

fn get_frequencies(report: Report<'_>, table: &str) -> Vec<u64> {
    report.table(table).unwrap().classes().map(|class| class.frequency).collect()
}

#[test]
fn leave_grants_each_request_that_fits_and_new_request_may_overtake() {
    let case = run_case!(
        r#"
Pool    STORAGE 5
        GENERATE 1,,,1
        ENTER Pool,4
        ADVANCE 9
        LEAVE Pool,2
        TERMINATE
        GENERATE 2,,,1
        ENTER Pool,3
        SAVEVALUE Large,AC1
        TERMINATE
        GENERATE 3,,,1
        ENTER Pool,2
        SAVEVALUE Medium,AC1
        TERMINATE
        GENERATE 4,,,1
        ENTER Pool
        SAVEVALUE Small,AC1
        TERMINATE
        GENERATE 20,,,1
        LEAVE Pool
        LEAVE Pool,2
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Small = 4, Medium = 10, Large = 20);
    let pool = case.get_report().storage("Pool").unwrap();
    assert_eq!((pool.entries(), pool.content()), (10, 5));
}

#[test]
fn unavailable_storage_refuses_entry_until_savail() {
    let case = run_case!(
        r#"
Pool    STORAGE 2
        GENERATE 1,,,1
        ENTER Pool
        SUNAVAIL Pool
        ADVANCE 4
        LEAVE Pool
        SAVEVALUE Held,S$Pool
        ADVANCE 4
        SAVAIL Pool
        SAVEVALUE Granted,S$Pool
        TERMINATE
        GENERATE 2,,,2
        ENTER Pool
        SAVEVALUE Entered+,AC1
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Held = 0, Granted = 2, Entered = 9 + 9);
}

#[test]
fn depart_records_each_transactions_own_wait_in_every_qtable() {
    let case = run_case!(
        r#"
Fine    QTABLE Line,0,2,4
Coarse  QTABLE Line,5,5,2
        GENERATE 1,,,1
        QUEUE Line,2
        ADVANCE 9
        DEPART Line,2
        TERMINATE
        GENERATE 2,,,1
        QUEUE Line
        ADVANCE 2
        DEPART Line
        QUEUE Line
        DEPART Line
        TERMINATE
        START 1
    "#
    );
    let report = case.get_report();
    let line = report.queue("Line").unwrap();
    assert_eq!((line.entries(), line.zero_entries(), line.max_content()), (4, 1, 3));
    // The waits are 0, 2, 9 and 9.
    assert_eq!(get_frequencies(report, "Fine"), [1, 1, 0, 2]);
    assert_eq!(get_frequencies(report, "Coarse"), [2, 2]);
    assert_eq!(report.table("Fine").unwrap().mean(), 5.0);
}

#[test]
fn tabulate_applies_weight_and_upper_limits_are_inclusive() {
    let case = run_case!(
        r#"
Sizes   TABLE P1,-1,1.5,4
        GENERATE 1,,,1
        ASSIGN 1,-1
        TABULATE Sizes
        ASSIGN 1,0.5
        TABULATE Sizes,2
        ASSIGN 1,2
        TABULATE Sizes,0.9
        ASSIGN 1,40
        TABULATE Sizes
        TERMINATE 1
        START 1
    "#
    );
    // The limits are -1, 0.5 and 2.
    assert_eq!(get_frequencies(case.get_report(), "Sizes"), [1, 2, 0, 1]);
    assert_eq!(case.get_report().table("Sizes").unwrap().mean(), 10.0);
}
