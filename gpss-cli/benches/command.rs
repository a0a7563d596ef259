//! The time from starting `gpss run` to having the report of a 20-block model.

use std::process::Command;
use std::time::Instant;

const RUN_COUNT: usize = 200;
const MODEL: &str = "
Tellers STORAGE   2
Waits   QTABLE    Hall,0,2,10
        GENERATE  (Exponential(1,0,5))
        TEST L    Q$Hall,10,Away
        QUEUE     Hall
        ENTER     Tellers
        DEPART    Hall
        ADVANCE   8,3
        LEAVE     Tellers
        TRANSFER  .8,,Done
        QUEUE     Office
        SEIZE     Manager
        DEPART    Office
        ADVANCE   12,6
        RELEASE   Manager
Done    SAVEVALUE Served+,1
        SAVEVALUE Stay,M1
        TERMINATE
Away    SAVEVALUE Lost+,1
        TERMINATE
        GENERATE  480
        TERMINATE 1
        START     1
";

fn main() -> std::io::Result<()> {
    let directory = tempfile::tempdir()?;
    let path = directory.path().join("bank.gps");
    std::fs::write(&path, MODEL)?;
    let mut durations = Vec::new();
    for _ in 0..RUN_COUNT {
        let start = Instant::now();
        let output = Command::new(env!("CARGO_BIN_EXE_gpss")).arg("run").arg(&path).output()?;
        durations.push(start.elapsed());
        assert!(String::from_utf8_lossy(&output.stdout).contains("480.000    20"), "{output:?}");
    }
    durations.sort();
    let [min, median, max] = [0, RUN_COUNT / 2, RUN_COUNT - 1].map(|rank| durations[rank]);
    println!(
        "command to report: median {median:.2?}, from {min:.2?} to {max:.2?} in {RUN_COUNT} runs"
    );
    Ok(())
}
