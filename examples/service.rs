//! A service that shares a model between threads, saves it, and resumes it in a new process.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::sync::RwLock;
use std::{env, fs, thread};

use gpss::{Snapshot, gpss};

gpss! {
    model Depot {
        Docks   STORAGE   2
        Admit   QUEUE     Yard
                ENTER     Docks
                DEPART    Yard
                ADVANCE   (Exponential(1,0,P$Pallets))
                LEAVE     Docks
                TERMINATE
    }
    host {
        entry admit(pallets: u32);
    }
}

/// Handles the requests of one day, while another thread answers a query.
fn serve_day(depot: &RwLock<Depot>) -> Result<(), gpss::Error> {
    thread::scope(|scope| {
        let query = scope.spawn(|| depot.read().unwrap().iter_transactions().count());
        (1..=24).try_for_each(|hour| {
            let mut depot = depot.write().unwrap();
            depot.admit(100 + hour)?;
            let time = depot.clock() + 60.0;
            depot.run_until(time).map(drop)
        })?;
        query.join().expect("the query does not panic");
        Ok(())
    })
}

/// The second process: loads the state, serves another day, and prints the report.
fn resume_service(path: &Path) -> Result<(), Box<dyn Error>> {
    let mut depot = Depot::try_seeded(0)?;
    depot.load_snapshot(&Snapshot::from_bytes(fs::read(path)?))?;
    let depot = RwLock::new(depot);
    serve_day(&depot)?;
    print!("{}", depot.read().unwrap().report());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(path) = env::var_os("DEPOT_SNAPSHOT") {
        return resume_service(Path::new(&path));
    }
    let depot = RwLock::new(Depot::try_seeded(1)?);
    serve_day(&depot)?;
    let path = env::temp_dir().join(format!("depot-{}.snapshot", std::process::id()));
    fs::write(&path, depot.read().unwrap().save_snapshot()?.as_bytes())?;
    let restarted = Command::new(env::current_exe()?).env("DEPOT_SNAPSHOT", &path).output()?;
    fs::remove_file(path)?;

    serve_day(&depot)?;
    let expected = depot.read().unwrap().report().to_string();
    assert_eq!(String::from_utf8(restarted.stdout)?, expected);
    println!("{expected}The restarted service has the same report.");
    Ok(())
}
