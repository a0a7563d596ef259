//! Reading and saving data streams.

use std::fs;

use crate::TestDirectory;

const SUM_MODEL: &str = r#"
        GENERATE  ,,,1
        OPEN      ("in.txt"),1,Done
Next    READ      Line,1,Done
        SAVEVALUE Rows+,1
        SAVEVALUE Sum+,P$Line
        TRANSFER  ,Next
Done    TERMINATE 1
        START     1,NP
        SHOW      PolyCatenate(X$Rows," ",X$Sum)
"#;

fn read_file(directory: &TestDirectory, name: &str) -> String {
    fs::read_to_string(directory.get_path(name)).unwrap()
}

#[test]
fn read_ignores_line_endings_byte_order_marks_and_blank_lines() {
    let utf16 = "\u{FEFF}1.5\r\n2.5\r\n1000\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let directory = TestDirectory::with_files(&[("m.gps", SUM_MODEL)]);
    for content in [
        b"1.5\n2.5\n1000".to_vec(),
        b"1.5\r2.5\r1000\r".to_vec(),
        b"\n1.5 \r\n\r\n\t2.5\r\n  \r\n1e3\r\n\r\n\x1a".to_vec(),
        "\u{FEFF}\n1.5\n2.5\n1000\n".into(),
        utf16.collect(),
    ] {
        directory.write_file("in.txt", &content);
        assert_eq!(
            directory.run_gpss(&["run", "m.gps"]).assert_status(0).stdout,
            "3 1004\n",
            "{content:?}"
        );
    }
}

#[test]
fn partly_numeric_line_is_an_error_with_its_text_file_and_line() {
    let directory = TestDirectory::with_files(&[("m.gps", SUM_MODEL)]);
    for text in ["1,5", "1 000", "\"7\"", "12kg", "Demand"] {
        directory.write_file("in.txt", format!("1\n\n{text}\n2\n"));
        let expected = format!("the string `{text}` from line 3 of in.txt is not a number");
        directory.run_gpss(&["run", "m.gps"]).assert_status(3).assert_stderr_contains(&expected);
        directory
            .run_gpss(&["run", "m.gps", "--gpss-world"])
            .assert_status(0)
            .assert_stderr_contains(&expected);
    }
}

#[test]
fn error_locates_text_after_the_stream_is_closed() {
    let model =
        "GENERATE 1\nOPEN (\"in.txt\")\nREAD 1\nREAD 2\nCLOSE\nADVANCE P1\nTERMINATE 1\nSTART 1";
    let directory = TestDirectory::with_files(&[("m.gps", model), ("in.txt", "2,5\nnote\n")]);
    directory
        .run_gpss(&["run", "m.gps"])
        .assert_status(3)
        .assert_stderr_contains("`2,5` from line 1 of in.txt");
}

#[test]
fn reading_a_missing_file_is_an_error_even_with_an_exit() {
    let directory = TestDirectory::with_files(&[("m.gps", SUM_MODEL)]);
    directory
        .run_gpss(&["run", "m.gps"])
        .assert_status(3)
        .assert_stderr_contains("cannot read `in.txt`: no such file\n");
    directory.write_file("In.TXT", "1\n");
    if !directory.get_path("in.txt").exists() {
        directory
            .run_gpss(&["run", "m.gps"])
            .assert_status(3)
            .assert_stderr_contains("no such file, but `In.TXT` exists");
    }
}

#[test]
fn unhandled_open_error_names_the_full_path() {
    let path = format!("{}/out.txt", "absent".repeat(20));
    let model = format!("GENERATE 1\nOPEN (\"{path}\")\nWRITE 1\nCLOSE\nTERMINATE 1\nSTART 1");
    let expected = format!("cannot open `{path}`: no such directory");
    TestDirectory::with_files(&[("m.gps", &model)])
        .run_gpss(&["run", "m.gps"])
        .assert_status(3)
        .assert_stderr_contains(&expected);
}

#[test]
fn open_streams_are_saved_after_success_error_and_timeout() {
    let log = "GENERATE 1\nOPEN (\"log.txt\")\nWRITE AC1\nSAVEVALUE 1,(1/(AC1-3))\nTERMINATE 1";
    for (flags, status, expected) in [
        (["--start", "2"], 0, "1\r\n2\r\n"),
        (["--until", "1"], 0, "1\r\n"),
        (["--start", "9"], 3, "1\r\n2\r\n3\r\n"),
    ] {
        let directory = TestDirectory::with_files(&[("m.gps", log)]);
        directory.run_gpss(&[&["run", "m.gps"], &flags[..]].concat()).assert_status(status);
        assert_eq!(read_file(&directory, "log.txt"), expected);
    }
    let endless =
        "GENERATE ,,,1\nOPEN (\"log.txt\")\nWRITE 7\nTERMINATE\nGENERATE 1\nTERMINATE\nSTART 1";
    let directory = TestDirectory::with_files(&[("m.gps", endless)]);
    directory.run_gpss(&["run", "m.gps", "--timeout", "0.05"]).assert_status(3);
    assert_eq!(read_file(&directory, "log.txt"), "7\r\n");
}

#[test]
fn saving_preserves_other_lines_and_byte_order_mark() {
    let model = "GENERATE 1\nOPEN (\"in.txt\")\nSEEK 99\nWRITE 3\nCLOSE\nTERMINATE 1\nSTART 1";
    let directory = TestDirectory::with_files(&[("m.gps", model), ("in.txt", "\u{FEFF}1\n\n2")]);
    directory.run_gpss(&["run", "m.gps"]).assert_status(0);
    assert_eq!(read_file(&directory, "in.txt"), "\u{FEFF}1\r\n\r\n2\r\n3\r\n");
}

#[test]
fn second_writer_and_reopening_with_another_file_are_errors() {
    let run_blocks = |blocks: &str| {
        let model =
            format!("GENERATE 1,,,1\nOPEN (\"a.txt\")\nWRITE 1\n{blocks}\nTERMINATE 1\nSTART 1");
        let directory = TestDirectory::with_files(&[("m.gps", &model)]);
        let output = directory.run_gpss(&["run", "m.gps"]);
        assert_eq!(read_file(&directory, "a.txt"), "1\r\n");
        output
    };
    run_blocks("OPEN (\"./a.txt\"),2\nWRITE 2,2")
        .assert_status(3)
        .assert_stderr_contains("data streams 1 and 2 both write");
    run_blocks("OPEN (\"b.txt\")\nWRITE 2")
        .assert_status(3)
        .assert_stderr_contains("`b.txt`: data stream 1 is still open");
    run_blocks("OPEN (\"a.txt\"),2\nREAD 1,2\nADVANCE P1")
        .assert_status(0)
        .assert_stdout_contains("2.000");
}

/// A limit on file size simulates a full disk.
#[cfg(unix)]
#[test]
fn failed_save_leaves_the_file_intact() {
    let original = "1234567\n".repeat(2000);
    for (close, status) in [("CLOSE", 3), ("CLOSE Unread", 3), ("", 3), ("CLOSE ,,Done", 0)] {
        let model = format!(
            "GENERATE 1\nOPEN (\"big.txt\")\nWRITE 1\n{close}\nDone TERMINATE 1\nSTART 1,NP"
        );
        let directory = TestDirectory::with_files(&[("m.gps", &model), ("big.txt", &original)]);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" run m.gps"]);
        let output =
            shell.arg(env!("CARGO_BIN_EXE_gpss")).current_dir(&directory.0).output().unwrap();
        crate::CommandOutput::from(output)
            .assert_status(status)
            .assert_stderr_contains("cannot save `big.txt`: file too large");
        assert_eq!(read_file(&directory, "big.txt"), original);
        assert_eq!(fs::read_dir(&directory.0).unwrap().count(), 2, "a temporary file remains");
    }
}

#[cfg(unix)]
#[test]
fn saving_preserves_permissions_and_symbolic_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let model = "GENERATE 1\nOPEN (\"link.txt\")\nWRITE 1\nCLOSE\nTERMINATE 1\nSTART 1";
    let directory = TestDirectory::with_files(&[("m.gps", model), ("real.txt", "2\n")]);
    let [real, link] = ["real.txt", "link.txt"].map(|name| directory.get_path(name));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    directory.run_gpss(&["run", "m.gps"]).assert_status(0);
    assert!(link.is_symlink());
    assert_eq!(read_file(&directory, "real.txt"), "1\r\n2\r\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
