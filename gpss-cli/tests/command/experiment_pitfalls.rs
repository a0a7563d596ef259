//! Experiments whose results could mislead: each gets the right estimate, or a message.

use crate::TestDirectory;
use crate::inline_models::{assert_csv_fields, assert_error, run_lines};

const TICKS: &str = "Mean EQU 4\nGENERATE Mean,1\nTERMINATE 1\nSTART 2";

#[test]
fn swept_capacity_must_be_an_integer() {
    let blocks = "GENERATE 10|ENTER Doctors|ADVANCE 15|LEAVE Doctors|TERMINATE 1|START 5";
    for (definitions, sweep) in [
        ("Doctors STORAGE 2", "Doctors=2..3:0.5"),
        ("Staff EQU 2|Doctors STORAGE Staff", "Staff=2.5"),
    ] {
        assert_error(&format!("{definitions}|{blocks}"), &["--sweep", sweep], "the value 2.5");
    }
    let output = run_lines(&format!("Doctors STORAGE 2|{blocks}"), &["--set", "Doctors=2.5"]);
    assert!(output.stderr.contains("the capacity 2.5 is truncated to 2"), "{output:?}");
}

#[test]
fn metric_or_series_that_fails_names_the_cause() {
    let lines = "GENERATE 10|SAVEVALUE Lost,0|TERMINATE 1|START 5";
    for flags in
        [&["--metric", "rate=1/X$Lost"][..], &["--series", "rate=1/X$Lost", "--every", "20"]]
    {
        let output = run_lines(lines, flags);
        assert!(
            output.stderr.contains("`rate` has a missing value: division by zero"),
            "{output:?}"
        );
    }
}

const DEADLOCKING_PORT: &str = "Berths STORAGE 2|GENERATE (Exponential(1,0,10))|QUEUE Anchor|SEIZE Tug|ENTER Berths|DEPART Anchor|ADVANCE 1|RELEASE Tug|ADVANCE 8,4|SEIZE Tug|ADVANCE 1|RELEASE Tug|LEAVE Berths|TERMINATE";

#[test]
fn deadlocked_scenario_is_diagnosed_and_meets_no_target() {
    for target in ["wait<2", "queues.Anchor.mean_wait<2"] {
        let flags = format!(
            "--until 500 --replications 8 --sweep Berths=1,20 --metric wait=Mean(Anchor) --target {target}"
        );
        let output = run_lines(DEADLOCKING_PORT, &Vec::from_iter(flags.split(' ')));
        assert!(output.stderr.contains("warning[deadlock]"), "{output:?}");
        assert!(
            output.stdout.contains("is Berths = 20") && output.stdout.contains("never ended"),
            "{output:?}"
        );
    }
}

#[test]
fn deadlock_of_a_closed_population_meets_no_target() {
    let lines = "GENERATE 10,5,,5|Top QUEUE Line|SEIZE Desk|DEPART Line|ADVANCE 1|TEST L AC1,100|RELEASE Desk|ADVANCE 20,5|TRANSFER ,Top";
    let flags = ["--until", "10000", "--metric", "wait=Mean(Line)", "--target", "wait<5"];
    let output = run_lines(lines, &flags);
    assert!(
        output.stdout.contains("never ended") && !output.stdout.contains("is met"),
        "{output:?}"
    );
}

#[test]
fn event_that_no_replication_has_is_bounded_by_the_replication_count() {
    let lines =
        "Long BVARIABLE (QM$Line>7)|GENERATE 10,5|QUEUE Line|Out DEPART Line|TERMINATE 1|START 100";
    // -ln(0.05) / 30, and that over 100 transactions.
    for (metric, half_width) in [
        ("QM$Line>7", "0.0998"),
        ("BV$Long", "0.0998"),
        ("QC$Line-N$Out", "0.0998"),
        ("Q$Line/QC$Line", "0.000998"),
    ] {
        assert_csv_fields(
            lines,
            &["--metric", &format!("event={metric}")],
            &[&format!(",event,0,{half_width}")],
        );
    }
}

#[test]
fn max_replications_also_limits_the_first_batch() {
    let flags = ["--precision", "clock.end_time=0.001%", "--max-replications", "10"];
    let output = run_lines("GENERATE 10,5|TERMINATE 1|START 5", &flags);
    assert!(output.stdout.contains("after 10 replications"), "{output:?}");
    let output = run_lines(
        "GENERATE 10,5|TERMINATE 1|START 5",
        &[&flags[..], &["--replications", "101..108"]].concat(),
    );
    assert!(output.stdout.contains("after 8 replications"), "{output:?}");
}

#[test]
fn results_of_several_models_name_each_file_and_failure() {
    let directory = TestDirectory::with_files(&[("a.gps", "ADVANSE"), ("b.gps", TICKS)]);
    let arguments = ["run", "a.gps", "b.gps", "--sweep", "Mean=4,5", "--replications", "2"];
    assert!(directory.run_gpss(&arguments).stdout.contains("==> b.gps <=="));
    let csv = directory.run_gpss(&[&arguments[..], &["--format", "csv"]].concat()).stdout;
    assert!(csv.starts_with("file,setting.Mean,kind,") && csv.contains("\na.gps,,error,"), "{csv}");
}

#[test]
fn merge_reads_a_part_that_a_shell_saved_as_utf16() {
    let directory = TestDirectory::with_files(&[("m.gps", TICKS)]);
    let part = directory.run_gpss(&["run", "m.gps", "--format", "part"]).stdout;
    let units = std::iter::once(0xFEFF).chain(part.encode_utf16());
    directory.write_file("wide.json", Vec::from_iter(units.flat_map(u16::to_le_bytes)));
    directory.write_file("plain.json", part);
    let [wide, plain] =
        ["wide.json", "plain.json"].map(|name| directory.run_gpss(&["merge", name]));
    assert_eq!((wide.status, wide.stdout), (Some(0), plain.stdout));
}

#[test]
fn series_of_a_run_with_no_report_belongs_to_none() {
    let lines = "GENERATE 10|TERMINATE 1|START 3|RESET|START 3,NP";
    let flags = ["--series", "clock=AC1", "--every", "25"];
    assert_csv_fields(lines, &flags, &["m.gps,1,series,clock,25,", "m.gps,,series,clock,50,"]);
    let page = run_lines(lines, &[&flags[..], &["--format", "html"]].concat()).stdout;
    assert_eq!(page.matches("Outside any report").count(), 1);
}
