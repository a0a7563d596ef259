//! Checks the manual's models, commands, shown output and links.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::{Regex, escape};

use crate::{CommandOutput, TestDirectory};

fn read_pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir("../docs").unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["../README.md", "../ARCHITECTURE.md"].map(PathBuf::from));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

/// Runs the command after the `$` in `console`, and asserts that its output is the lines that follow.
/// A line of `...` matches any number of lines. A line after the debugger's prompt is input.
fn assert_console_output(directory: &TestDirectory, console: &str) {
    let console = console.replace("\\\n", "");
    let (command, expected) = console.strip_prefix("$ gpss ").unwrap().split_once('\n').unwrap();
    let arguments = shlex::split(command).unwrap();
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let (script, expected): (Vec<_>, Vec<_>) =
        expected.lines().partition(|line| line.starts_with("(gpss) "));
    let actual = match script.is_empty() {
        true => {
            let CommandOutput { stdout, stderr, .. } = directory.run_gpss(&arguments);
            stderr + &stdout
        }
        false => directory.run_script(&arguments, &script.join("\n").replace("(gpss) ", "")),
    };
    let to_pattern =
        |line| if line == "..." { "(.*\n)*".to_owned() } else { escape(line) + " *\n" };
    let pattern = format!("^{}$", String::from_iter(expected.into_iter().map(to_pattern)));

    assert!(Regex::new(&pattern).unwrap().is_match(&actual), "{command}\n{actual}");
}

/// A model whose first line is a comment with a file name is saved for the commands that follow it.
/// The compiler's tests cover diagnostics.md.
#[test]
fn models_have_no_diagnostics_and_commands_match_shown_output() {
    let directory = TestDirectory::with_files(&[
        ("examples/clinic.gps", include_str!("../../../examples/clinic.gps")),
        ("examples/roster.gps", include_str!("../../../examples/roster.gps")),
        ("examples/calls.csv", include_str!("../../../examples/calls.csv")),
    ]);
    let (fence, mut console_count) = (Regex::new("(?s)```(\\w+)\n(.*?)```").unwrap(), 0);
    for (_, page) in read_pages().iter().filter(|(path, _)| !path.ends_with("diagnostics.md")) {
        for (_, [language, text]) in fence.captures_iter(page).map(|captures| captures.extract()) {
            match (language, text.lines().next().unwrap().strip_prefix("; ")) {
                ("gpss", Some(name)) => directory.write_file(name, text),
                ("gpss", None) => {
                    directory.write_file("m.gps", text);
                    assert_eq!(
                        directory.run_gpss(&["check", "m.gps"]).assert_status(0).stdout,
                        "",
                        "{text}"
                    );
                }
                ("console", _) => {
                    assert_console_output(&directory, text);
                    console_count += 1;
                }
                _ => {}
            }
        }
    }
    assert!(console_count >= 8, "{console_count}");
}

#[test]
fn link_targets_exist() {
    let to_anchor = |heading: &str| {
        let slug = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        slug.replace(
            |character: char| !character.is_alphanumeric() && !"-_".contains(character),
            "",
        )
    };
    let link = Regex::new(r"\]\(([\w./]+\.\w+|)(#[\w-]+|)\)").unwrap();
    for (path, page) in read_pages() {
        for (link_text, [file, fragment]) in
            link.captures_iter(&page).map(|captures| captures.extract())
        {
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = |target: &Path| {
                let text = fs::read_to_string(target).unwrap();
                text.lines().any(|line| line.starts_with('#') && to_anchor(line) == fragment[1..])
            };
            assert!(
                target.exists() && (fragment.is_empty() || has_anchor(&target)),
                "{path:?}: {link_text}"
            );
        }
    }
}
