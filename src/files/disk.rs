//! File system operations that leave a file intact when they fail.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

/// Returns the canonical form of `path`, whether or not the file exists yet.
pub(super) fn canonicalize_path(path: &Path) -> io::Result<PathBuf> {
    if path.symlink_metadata().is_ok() {
        return path.canonicalize();
    }
    let path = std::path::absolute(path)?;
    let (directory, name) =
        path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(directory.canonicalize()?.join(name))
}

/// Returns the existing path under `base` that differs from `name` only in case.
pub(super) fn find_case_variant(base: &Path, name: &Path) -> Option<PathBuf> {
    let variant = name.components().try_fold(PathBuf::new(), |found, component| {
        let exact = found.join(component);
        let Component::Normal(part) = component else { return Some(exact) };
        if base.join(&exact).exists() {
            return Some(exact);
        }
        let lowercase = part.to_string_lossy().to_lowercase();
        let entries = Path::new(".").join(base).join(&found).read_dir().ok()?;
        let names = entries.flatten().map(|entry| entry.file_name());
        let matches = names.filter(|name| name.to_string_lossy().to_lowercase() == lowercase);
        Some(found.join(matches.min()?))
    });
    variant.filter(|variant| variant != name)
}

/// Returns `None` if there is no such file. Opening a pipe or a device could block for ever.
fn get_regular_file_metadata(path: &Path) -> io::Result<Option<fs::Metadata>> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata)),
        Ok(_) => Err(io::Error::other("not a regular file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Returns up to `max_len + 1` bytes of a file, or `None` if there is no such file.
pub(super) fn read_file(path: &Path, max_len: usize) -> io::Result<Option<Vec<u8>>> {
    let read_bytes = |_| {
        let mut bytes = Vec::new();
        File::open(path)?.take(max_len as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    get_regular_file_metadata(path)?.map(read_bytes).transpose()
}

/// Returns the metadata of the file, if it exists. Fails if the user may not write it.
pub(super) fn check_writable(path: &Path) -> io::Result<Option<fs::Metadata>> {
    let metadata = get_regular_file_metadata(path)?;
    if metadata.is_some() {
        File::options().write(true).open(path)?;
    }
    Ok(metadata)
}

/// Replaces a file's content atomically, and keeps its permissions.
pub(super) fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    // A rename would succeed even over a file that the user may not write.
    let metadata = check_writable(path)?;
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // `create_new` applies the default permissions; tempfile's own would be owner-only.
    let mut temporary =
        tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    if let Some(metadata) = metadata {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.as_file_mut().write_all(content)?;
    temporary.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Appends all of `content` to a file, or none of it.
pub(super) fn append_to_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    let previous_len = file.metadata()?.len();
    file.write_all(content).inspect_err(|_| _ = file.set_len(previous_len))
}
