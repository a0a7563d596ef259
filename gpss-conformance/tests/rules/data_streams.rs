//! OPEN, READ, WRITE, SEEK and CLOSE, as blocks and as procedures.

use std::process::Command;
use std::{env, fs};

/// The environment variable that is set in the child process of `run_test_in_child_process`.
const CHILD_MARKER: &str = "GPSS_TEST_CHILD";

#[test]
fn blocks_insert_replace_seek_and_read_to_the_end() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        OPEN (""),,Wrong
        WRITE "a"
        WRITE "c",1,Wrong,ON
        SEEK 2
        WRITE "b"
        WRITE "C",,,OFF
        SEEK 6
        WRITE 6,,,OFF
        SEEK 50
        WRITE "z"
        OPEN ("")
        SEEK -3
        SAVEVALUE Lines,""
Next    READ Line,,Finish
        SAVEVALUE Lines,(PolyCatenate(X$Lines,P$Line,"|"))
        TRANSFER ,Next
Finish  CLOSE Code,,Wrong
        SAVEVALUE Closed,P$Code
        TERMINATE
Wrong   TERMINATE
        START 1
    "#
    );
    assert_eq!(case.get_savevalue_text("Lines"), Some("a|b|C|||6|z|"));
    assert_savevalues!(case, Closed = 0);
    assert_block_counts!(case, Wrong = (0, 0));
}

#[test]
fn stream_error_takes_alternate_exit_and_close_returns_first_code() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        READ 1,2,Skip1
Wrong   TERMINATE
Skip1   WRITE "x",3,Skip2
        TRANSFER ,Wrong
Skip2   OPEN (Copies("n",250)),4,Skip3
        TRANSFER ,Wrong
Skip3   CLOSE 5,5,Skip4
        TRANSFER ,Wrong
Skip4   SEEK 1,6
        WRITE "x",2
        CLOSE 2,2
        CLOSE 3,3
        CLOSE 4,4
        CLOSE 6,6
        SAVEVALUE 2,P2
        SAVEVALUE 3,P3
        SAVEVALUE 4,P4
        SAVEVALUE 5,P5
        SAVEVALUE 6,P6
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 2 = 22, 3 = 32, 4 = 10, 5 = 43, 6 = 51);
    assert_block_counts!(case, Wrong = (0, 0));
}

#[test]
fn procedures_share_streams_with_blocks() {
    run_case!(
        r#"
        GENERATE 1,,,1
        WRITE "two",7
        TERMINATE 1
        SHOW Open(7,"")      ; 0
        SHOW Write(7,"one")  ; 0
        START 1
        SHOW Seek(7,1)       ; 3
        SHOW Read(7)         ; "one"
        SHOW Read(7)         ; "two"
        SHOW Read(7)         ; ""
        SHOW Close(7)        ; 0
        SHOW Write(7,"late") ; 32
        SHOW Close(8)        ; 43
    "#
    )
    .assert_show_results();
}

/// Runs only the test `name`, in a child process, and asserts that it passes.
fn run_test_in_child_process(name: &str) {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", name]).env(CHILD_MARKER, "1").output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}");
}

/// A model's file names are relative to the working directory, which all the threads of a process
/// share. This test changes it, so it runs in a process of its own.
#[test]
fn file_is_loaded_on_open_and_saved_on_close_or_at_the_end() {
    if env::var_os(CHILD_MARKER).is_none() {
        return run_test_in_child_process(
            "rules::data_streams::file_is_loaded_on_open_and_saved_on_close_or_at_the_end",
        );
    }
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
        OPEN "in.txt"
        OPEN "out.txt",2
        OPEN "unclosed.txt",3
        WRITE "kept",3
Next    READ 1,1,Finish
        WRITE (P1#2),2
        TRANSFER ,Next
Finish  WRITE "read"
        CLOSE
        CLOSE ,2
        OPEN "directory",4
        CLOSE 1,4
        SAVEVALUE Unreadable,P1
        SAVEVALUE NoDirectory,(Open(5,"absent/out.txt"))
        TERMINATE 1
        START 1
    "#
    );
    let original_directory = env::current_dir().unwrap();
    let (outcome, files) = case.apply_to_both(|model| {
        let directory = tempfile::tempdir().unwrap();
        env::set_current_dir(&directory).unwrap();
        fs::write("in.txt", "4\r\n10\n21").unwrap();
        fs::create_dir("directory").unwrap();
        let outcome = model.run();
        let files = ["in.txt", "out.txt", "unclosed.txt"].map(|name| fs::read_to_string(name).ok());
        env::set_current_dir(&original_directory).unwrap();
        (outcome, files)
    });
    assert_eq!(outcome, Ok(gpss::Stop::TerminationCount));
    assert_eq!(
        files.each_ref().map(Option::as_deref),
        [Some("4\r\n10\r\n21\r\nread\r\n"), Some("8\r\n20\r\n42\r\n"), Some("kept\r\n")]
    );
    assert_savevalues!(case, Unreadable = 11, NoDirectory = 11);
}
