//! End-to-end tests that run the built `gpss` command.

mod boundaries;
mod classic_cards;
mod comments;
mod data_files;
mod debugger;
mod definitions;
mod edge_cases;
mod experiment_pitfalls;
mod experiments;
mod fidelity;
mod fixes;
mod formats;
mod formatter;
mod hints;
mod imports;
mod inline_models;
mod language_server;
mod manual;
mod measurement;
mod modes;
mod overrides;
mod single_runs;
mod snapshots;
mod staffing;
mod subcommands;
mod targets;
mod untrusted_models;

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Customer n arrives at time 10n and leaves 4 later.
const SHOP_MODEL: &str = "\
Service EQU 4
Chairs  STORAGE 2
        GENERATE 10
        ENTER Chairs
        ADVANCE Service
        LEAVE Chairs
        TERMINATE 1
";
const ENDLESS_MODEL: &str = "GENERATE 1\nTERMINATE\nSTART 1\n";

/// The temporary working directory of the command.
struct TestDirectory(TempDir);

#[derive(Debug)]
struct CommandOutput {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl TestDirectory {
    /// Creates a directory with `files`, each a relative path and its content.
    fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| directory.write_file(name, text));
        directory
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gpss"));
        command.args(arguments).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run_gpss(&self, arguments: &[&str]) -> CommandOutput {
        self.build_command(arguments).output().unwrap().into()
    }

    /// Runs the command with `script` as its input, and asserts success. Returns standard output and
    /// standard error, interleaved.
    #[track_caller]
    fn run_script(&self, arguments: &[&str], script: &str) -> String {
        self.write_file("script.txt", script);
        let (input, output) = (
            File::open(self.get_path("script.txt")).unwrap(),
            File::create(self.get_path("output.txt")).unwrap(),
        );
        let status = self
            .build_command(arguments)
            .stdin(input)
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .status()
            .unwrap();
        let output = std::fs::read_to_string(self.get_path("output.txt")).unwrap();
        assert!(status.success(), "{status}\n{output}");
        output
    }
}

impl From<std::process::Output> for CommandOutput {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl CommandOutput {
    #[track_caller]
    fn assert_status(self, expected: i32) -> Self {
        assert_eq!(self.status, Some(expected), "{self:#?}");
        self
    }

    #[track_caller]
    fn assert_stdout_contains(self, expected: &str) -> Self {
        assert!(
            self.stdout.contains(expected),
            "expected {expected:?} in stdout:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    fn assert_stderr_contains(self, expected: &str) -> Self {
        assert!(
            self.stderr.contains(expected),
            "expected {expected:?} in stderr:\n{}",
            self.stderr
        );
        self
    }

    fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn split_arguments(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Runs `gpss run m.gps` with `flags`, where `m.gps` contains `model`.
fn run_model(model: &str, flags: &[&str]) -> CommandOutput {
    TestDirectory::with_files(&[("m.gps", model)]).run_gpss(&[&["run", "m.gps"], flags].concat())
}

/// Like [`run_model`], but asserts success and returns the output of `--format json`.
#[track_caller]
fn run_model_as_json(model: &str, flags: &[&str]) -> Value {
    run_model(model, &[flags, &["--format", "json"]].concat()).assert_status(0).parse_json()
}
