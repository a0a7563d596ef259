//! The file system as a model sees it: either the disk, or writes in memory on top of the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{MAX_TOTAL_BYTES, disk};

/// The content of a file, as the chunks that were appended. Clones share them.
type Content = Vec<Arc<[u8]>>;

#[derive(Clone, Debug, Default)]
pub(super) enum FileSystem {
    #[default]
    Disk,
    Overlay(Overlay),
}

/// The files that one state of a run has written. An earlier clone still reads what it read before,
/// whatever a later one has committed.
#[derive(Clone, Debug, Default)]
pub(super) struct Overlay {
    written: BTreeMap<PathBuf, Content>,
    disk_state: Arc<Mutex<DiskState>>,
}

#[derive(Debug, Default)]
struct DiskState {
    /// The result of the first read of each file.
    original: BTreeMap<PathBuf, Option<Vec<u8>>>,
    committed: BTreeMap<PathBuf, Content>,
}

fn count_content_bytes(content: &Content) -> usize {
    content.iter().map(|chunk| chunk.len()).sum()
}

impl Overlay {
    fn lock_disk_state(&self) -> MutexGuard<'_, DiskState> {
        self.disk_state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_file(&self, path: &Path, max_len: usize) -> io::Result<Option<Vec<u8>>> {
        if let Some(content) = self.written.get(path) {
            return Ok(Some(content.concat()));
        }
        let original = &mut self.lock_disk_state().original;
        if !original.contains_key(path) {
            original.insert(path.to_owned(), disk::read_file(path, max_len)?);
        }
        Ok(original[path].clone())
    }

    fn append_to_file(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.count_bytes() + bytes.len() > MAX_TOTAL_BYTES {
            return Err(io::Error::other(format!(
                "the debugger holds at most {} MiB of written files",
                MAX_TOTAL_BYTES >> 20
            )));
        }
        self.written.entry(path.to_owned()).or_default().push(bytes.into());
        Ok(())
    }

    pub(super) fn count_bytes(&self) -> usize {
        self.written.values().map(count_content_bytes).sum()
    }

    /// Writes to the disk what differs from the last commit of any clone. Returns the first failure.
    pub(super) fn commit(&self) -> Result<(), (&Path, io::Error)> {
        let committed = &mut self.lock_disk_state().committed;
        let results = self.written.iter().map(|(path, content)| {
            if committed.get(path) == Some(content) {
                return Ok(());
            }
            let (old, new) = (committed.get(path).map(|old| old.concat()), content.concat());
            let result = match old.and_then(|old| new.strip_prefix(&*old)) {
                Some([]) => Ok(()),
                Some(suffix) => disk::append_to_file(path, suffix),
                None => disk::replace_file(path, &new),
            };
            result
                .map(|()| _ = committed.insert(path.clone(), content.clone()))
                .map_err(|error| (path.as_path(), error))
        });
        // One failure must not keep the other files from being written.
        results.fold(Ok(()), Result::and)
    }
}

impl FileSystem {
    /// Returns up to `max_len + 1` bytes of a file, or `None` if there is no such file.
    pub(super) fn read_file(&self, path: &Path, max_len: usize) -> io::Result<Option<Vec<u8>>> {
        match self {
            Self::Disk => disk::read_file(path, max_len),
            Self::Overlay(overlay) => overlay.read_file(path, max_len),
        }
    }

    /// Returns the length of a file that has been written.
    pub(super) fn get_file_len(&self, path: &Path) -> Option<u64> {
        match self {
            Self::Disk => path.metadata().ok().map(|metadata| metadata.len()),
            Self::Overlay(overlay) => {
                overlay.written.get(path).map(|content| count_content_bytes(content) as u64)
            }
        }
    }

    /// Appends `bytes` to a file if `appends` is true, and otherwise replaces its content.
    pub(super) fn write_file(
        &mut self,
        path: &Path,
        bytes: &[u8],
        appends: bool,
    ) -> io::Result<()> {
        match self {
            Self::Disk if appends => disk::append_to_file(path, bytes),
            Self::Disk => disk::replace_file(path, bytes),
            Self::Overlay(overlay) => {
                if !appends && overlay.written.remove(path).is_none() {
                    disk::check_writable(path)?;
                }
                overlay.append_to_file(path, bytes)
            }
        }
    }
}
