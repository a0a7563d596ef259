//! The speed of the debugger beside that of `gpss run`, and the language server's time for an edit.

use std::error::Error;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

type BenchResult<T> = Result<T, Box<dyn Error>>;

const ROUND_COUNT: usize = 7;
/// Makes about ten million block entries.
const BANK: &str = "
Tellers STORAGE   2
        GENERATE  (Exponential(1,0,5))
        ASSIGN    Size,(DUniform(1,1,3))
        QUEUE     Hall
        GATE SNF  Tellers
        ENTER     Tellers
        DEPART    Hall
        ADVANCE   8,3
        LEAVE     Tellers
        TRANSFER  .8,,Done
        SEIZE     Manager
        ADVANCE   12,6
        RELEASE   Manager
Done    SAVEVALUE Served+,P$Size
        TERMINATE 1
Never   TERMINATE
        START     860000,NP
";

fn spawn_gpss(arguments: &[&str], directory: &Path) -> BenchResult<Child> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpss"));
    Ok(command
        .args(arguments)
        .current_dir(directory)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?)
}

fn compute_median(mut durations: Vec<Duration>) -> Duration {
    durations.sort();
    durations[durations.len() / 2]
}

/// Returns the time to the end of the run, and then that of `BACK 1`.
fn time_debugger(directory: &Path, stop: &str) -> BenchResult<[Duration; 2]> {
    let mut start = Instant::now();
    let mut child = spawn_gpss(&["debug", "m.gps", "--gpss-world"], directory)?;
    write!(child.stdin.take().ok_or("no input")?, "{stop}\nCONTINUE\nBACK 1\n")?;
    let (mut lines, mut durations) =
        (BufReader::new(child.stdout.take().ok_or("no output")?).lines(), [Duration::ZERO; 2]);
    for (expected, duration) in ["finished", "back"].into_iter().zip(&mut durations) {
        let line = lines.next().ok_or("the debugger has exited")??;
        assert!(line.starts_with(expected), "{line}");
        *duration = std::mem::replace(&mut start, Instant::now()).elapsed();
    }
    lines.for_each(drop);
    child.wait()?;
    Ok(durations)
}

fn measure_debugger(directory: &Path, title: &str, model: &str) -> BenchResult<()> {
    std::fs::write(directory.join("m.gps"), model)?;
    for stop in [
        "STOP ,Never",
        "STOP 99999999",
        "WATCH Q$Hall > 1000",
        "WATCH N$Done < 0",
        "WATCH W$Done > 9",
    ] {
        let (mut plain, mut forward, mut backward) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..ROUND_COUNT {
            let start = Instant::now();
            assert!(spawn_gpss(&["run", "m.gps", "--gpss-world"], directory)?.wait()?.success());
            plain.push(start.elapsed());
            let [run_time, back_time] = time_debugger(directory, stop)?;
            forward.push(run_time);
            backward.push(back_time);
        }
        let [plain, forward, backward] = [plain, forward, backward].map(compute_median);
        println!(
            "{title}, {stop}: {:.2} of the speed of `gpss run` ({plain:.0?}); BACK 1 takes {backward:.1?}",
            plain.div_duration_f64(forward)
        );
    }
    Ok(())
}

fn measure_language_server(directory: &Path) -> BenchResult<()> {
    let mut text = "GENERATE 10\n".to_owned();
    for stage in 1..=200 {
        writeln!(
            text,
            "QUEUE Line_{stage}\nSEIZE Desk_{stage}\nDEPART Line_{stage}\nADVANCE (Exponential(1,0,2))\nRELEASE Desk_{stage}"
        )?;
    }
    let mut child = spawn_gpss(&["lsp"], directory)?;
    let (mut input, mut output) = (
        child.stdin.take().ok_or("no input")?,
        BufReader::new(child.stdout.take().ok_or("no output")?),
    );
    let build_notification =
        |method: &str, params: Value| Message::from(Notification::new(method.to_owned(), params));
    Message::from(Request::new(1.into(), "initialize".to_owned(), json!({ "capabilities": {} })))
        .write(&mut input)?;
    Message::read(&mut output)?;
    build_notification("initialized", json!({})).write(&mut input)?;
    let document =
        json!({ "uri": "untitled:model", "languageId": "gpss", "version": 1, "text": "" });
    build_notification("textDocument/didOpen", json!({ "textDocument": document }))
        .write(&mut input)?;
    Message::read(&mut output)?;
    let mut durations = Vec::new();
    for count in 1..=ROUND_COUNT {
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": format!("{text}TERMINATE {count}") }] });
        let start = Instant::now();
        build_notification("textDocument/didChange", params).write(&mut input)?;
        assert!(matches!(Message::read(&mut output)?, Some(Message::Notification(_))));
        durations.push(start.elapsed());
    }
    drop(input);
    child.wait()?;
    println!("an edit of 1,002 blocks to its diagnostics: {:.1?}", compute_median(durations));
    Ok(())
}

fn main() -> BenchResult<()> {
    let directory = tempfile::tempdir()?;
    // The reproduction mode has no batches, so the baseline is the event loop.
    measure_debugger(directory.path(), "with a GATE", BANK)?;
    // The command has a faster profile for a model with no GATE.
    measure_debugger(directory.path(), "with no GATE", &BANK.replace("GATE SNF  Tellers", "MARK"))?;
    measure_language_server(directory.path())
}
