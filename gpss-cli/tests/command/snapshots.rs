//! `--save-snapshot` and `--resume`.

use crate::{SHOP_MODEL, TestDirectory, split_arguments};

const BANK_MODEL: &str = "\
GENERATE (Exponential(1,0,10))
QUEUE Line
SEIZE Teller
DEPART Line
ADVANCE (Exponential(1,0,9))
RELEASE Teller
TERMINATE 1
START 500
";

fn create_directory() -> TestDirectory {
    let directory =
        TestDirectory::with_files(&[("bank.gps", BANK_MODEL), ("shop.gps", SHOP_MODEL)]);
    let arguments = split_arguments("run bank.gps --seed 3 --until 1000 --save-snapshot saved");
    directory.run_gpss(&arguments).assert_status(0);
    directory
}

#[test]
fn resumed_run_prints_the_report_of_a_direct_run() {
    let directory = create_directory();
    let run = |line| directory.run_gpss(&split_arguments(line)).assert_status(0).stdout;
    let expected = run("run bank.gps --seed 3 --until 3000");
    run("run bank.gps --resume saved --until 2000 --save-snapshot saved");
    assert_eq!(run("run bank.gps --resume saved --until 3000"), expected);
}

#[test]
fn comments_and_layout_of_the_model_may_change() {
    let directory = create_directory();
    directory
        .write_file("bank.gps", BANK_MODEL.replace('\n', "   ; a comment\r\n\r\n").to_lowercase());
    directory.run_gpss(&split_arguments("run bank.gps --resume saved --start 5")).assert_status(0);
}

#[test]
fn misuse_is_an_error_that_overwrites_nothing() {
    let directory = create_directory();
    let saved = std::fs::read(directory.get_path("saved")).unwrap();
    directory.write_file("truncated", &saved[..saved.len() / 2]);
    for (line, expected) in [
        ("run shop.gps --resume saved --start 1", "of another model"),
        ("run bank.gps --resume truncated", "truncated or has been edited"),
        ("run bank.gps --resume shop.gps", "not a snapshot"),
        ("run bank.gps --resume saved --gpss-world", "another generator"),
        ("run bank.gps --save-snapshot shop.gps", "it exists, and is not a snapshot"),
        ("run bank.gps --save-snapshot missing/saved", "directory does not exist"),
        ("run bank.gps shop.gps --save-snapshot saved", "take one model"),
        ("run bank.gps --resume saved --replications 3", "not to an experiment"),
        ("diff bank.gps shop.gps --save-snapshot saved", "not to `gpss diff`"),
    ] {
        directory
            .run_gpss(&split_arguments(line))
            .assert_status(2)
            .assert_stderr_contains(expected);
    }
    assert_eq!(std::fs::read(directory.get_path("saved")).unwrap(), saved);
    assert_eq!(std::fs::read_to_string(directory.get_path("shop.gps")).unwrap(), SHOP_MODEL);
}

#[test]
fn blank_that_delimits_an_operand_makes_another_model() {
    let directory = TestDirectory::with_files(&[
        ("spread.gps", "GENERATE 10,3\nTERMINATE 1"),
        ("offset.gps", "GENERATE 10, 3\nTERMINATE 1"),
    ]);
    directory
        .run_gpss(&split_arguments("run spread.gps --gpss-world --start 1 --save-snapshot saved"))
        .assert_status(0);
    directory
        .run_gpss(&split_arguments("run offset.gps --gpss-world --start 1 --resume saved"))
        .assert_stderr_contains("of another model");
}

#[test]
fn resumed_run_does_not_repeat_the_writes_of_the_setup_commands() {
    let model = "PROCEDURE AddHeader() BEGIN Open(1,\"log.txt\"); Write(1,\"header\"); RETURN Close(1); END;\nCode EQU AddHeader()\nGENERATE 1\nTERMINATE 1\nSTART 9";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    for flags in [&["--until", "5", "--save-snapshot", "saved"][..], &["--resume", "saved"]] {
        let output = directory.run_gpss(&[&["run", "m.gps"], flags].concat());
        assert_eq!(output.status, Some(0), "{output:?}");
    }
    assert_eq!(std::fs::read_to_string(directory.get_path("log.txt")).unwrap().lines().count(), 1);
}

#[test]
fn start_after_a_snapshot_of_a_finished_start_at_time_0_resets() {
    let directory = TestDirectory::with_files(&[(
        "m.gps",
        "GENERATE ,,,4\nQUEUE Line\nDEPART Line\nTERMINATE 1",
    )]);
    directory.run_gpss(&["run", "m.gps", "--start", "2", "--save-snapshot", "saved"]);
    let output = directory
        .run_gpss(&["run", "m.gps", "--resume", "saved", "--start", "2", "--format", "csv"]);
    assert!(output.stdout.contains("LINE,,entries,2,"), "{output:?}");
}
