//! `gpss fmt`.

use std::fs;

use crate::TestDirectory;

/// Returns the bytes of a file after it is formatted, and asserts that a second pass changes nothing.
#[track_caller]
fn format_bytes(bytes: impl AsRef<[u8]>, flags: &[&str]) -> Vec<u8> {
    let directory = TestDirectory::with_files(&[]);
    directory.write_file("m.gps", bytes);
    directory.run_gpss(&[&["fmt", "m.gps"], flags].concat()).assert_status(0);
    directory.run_gpss(&[&["fmt", "--check", "m.gps"], flags].concat()).assert_status(0);
    fs::read(directory.get_path("m.gps")).unwrap()
}

#[track_caller]
fn assert_formatted(text: &str, expected: &str) {
    assert_eq!(String::from_utf8(format_bytes(text, &[])).unwrap(), expected);
}

#[test]
fn columns_are_aligned() {
    assert_formatted(
        "generate 10, 3;arrive\n  Again:\tTEST   GE Q$Line,1 // wait  \n\n* note\nTERMINATE   ; done\n",
        "        generate  10, 3         ;arrive\nAgain:  TEST GE   Q$Line,1      // wait\n\n* note\n        TERMINATE               ; done\n",
    );
    assert_formatted(
        "Очередь_клиентов STORAGE 2\n10 ENTER Очередь_клиентов",
        "Очередь_клиентов STORAGE   2\n10               ENTER     Очередь_клиентов",
    );
}

#[test]
fn procedures_points_strings_and_errors_are_kept() {
    let kept = "  0,1/ 1,2 ; points\nPROCEDURE  Twice(A)  BEGIN\n      RETURN  2#A;\nEND;\n  ADVANCE   (1 +\n/* a\n  TERMINATE  */\n";
    assert_formatted(
        &format!("F FUNCTION RN1,C2\n{kept}SHOW \"a  ;  b\""),
        &format!("F       FUNCTION  RN1,C2\n{kept}        SHOW      \"a  ;  b\""),
    );
}

#[test]
fn classic_comments_stay_comments() {
    assert_formatted(
        " SIMULATE\n GENERATE 5 arrivals\n TERMINATE                       1 customer leaves;\n PUTPIC (AC1)\n  at  ***\n END\n  notes  here",
        "        SIMULATE\n        GENERATE  5             arrivals\n        TERMINATE                1 customer leaves;\n        PUTPIC    (AC1)\n  at  ***\n        END\n  notes  here",
    );
}

#[test]
fn encoding_and_line_endings_are_kept() {
    assert_eq!(
        format_bytes(b"\xC0 TERMINATE\r\nMARK\rMARK\x1a", &["--encoding", "windows-1251"]),
        b"\xC0       TERMINATE\r\n        MARK\r        MARK\x1a"
    );
    let to_utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(
        format_bytes(to_utf16("\u{FEFF}MARK\r\n"), &[]),
        to_utf16("\u{FEFF}        MARK\r\n")
    );
}

#[test]
fn check_and_standard_input_change_no_file() {
    let directory =
        TestDirectory::with_files(&[("m.gps", "MARK\n"), ("rich.gps", "{\\rtf1 MARK\\par}")]);
    directory
        .run_gpss(&["fmt", "--check", "m.gps"])
        .assert_status(1)
        .assert_stdout_contains("m.gps is not formatted");
    directory
        .run_gpss(&["fmt", "rich.gps"])
        .assert_status(2)
        .assert_stderr_contains("not plain text");
    assert_eq!(directory.run_script(&["fmt", "-"], "MARK\n"), "        MARK\n");
    assert_eq!(fs::read_to_string(directory.get_path("m.gps")).unwrap(), "MARK\n");
}
