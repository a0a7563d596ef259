//! The files of `--save-snapshot` and `--resume`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use gpss::{Model, Snapshot};

use crate::failure::{ExitStatus, Failure};
use crate::paths::{get_directory, replace_file};

/// Reads the file at `path`, or returns `None` after its first bytes if it is not a snapshot.
fn read_snapshot(path: &Path, max_len: u64) -> io::Result<Option<Snapshot>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(Snapshot::SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
    if !Snapshot::SIGNATURE.starts_with(&bytes) {
        return Ok(None);
    }
    file.take(max_len).read_to_end(&mut bytes).map(|_| Some(Snapshot::from_bytes(bytes)))
}

/// Fails, before a long run, if saving to `path` would fail or would replace another kind of file.
pub(super) fn check_destination(path: &Path) -> Result<(), Failure> {
    let cause = match path.exists() {
        true if path.is_file() && matches!(read_snapshot(path, 0), Ok(Some(_))) => return Ok(()),
        true => "it exists, and is not a snapshot",
        false if get_directory(path).is_dir() => return Ok(()),
        false => "its directory does not exist",
    };
    Err(ExitStatus::InvalidUsage
        .with_message(format!("cannot save the snapshot to {}: {cause}", path.display())))
}

pub(super) fn load_file(model: &mut impl Model, path: &Path) -> Result<(), Failure> {
    let mut load = || -> Result<(), Box<dyn std::error::Error>> {
        let snapshot = read_snapshot(path, u64::MAX)?.ok_or(gpss::SnapshotError::NotASnapshot)?;
        let data = Vec::from_iter(model.report().iter_unnamed_inputs());
        model.load_snapshot(&snapshot)?;
        let has_same_data = model.report().iter_unnamed_inputs().eq(data);
        Ok(has_same_data.then_some(()).ok_or("it was saved with other values of `--data`")?)
    };
    load().map_err(|error| {
        ExitStatus::InvalidUsage
            .with_message(format!("cannot resume from {}: {error}", path.display()))
    })
}

/// Replaces the file at `path` atomically, so that a failure leaves an earlier snapshot intact.
pub(super) fn save_file(model: &impl Model, path: &Path) -> Result<(), Failure> {
    let save = || -> Result<(), Box<dyn std::error::Error>> {
        Ok(replace_file(path, model.save_snapshot()?.as_bytes())?)
    };
    save().map_err(|error| {
        ExitStatus::RunFailed
            .with_message(format!("cannot save the snapshot to {}: {error}", path.display()))
    })
}
