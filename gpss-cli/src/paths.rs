//! File arguments, where `-` means standard input.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Returns the name that messages and results use for `path`.
pub(crate) fn get_display_name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub(crate) fn get_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Atomically creates or replaces the file at `path`. An existing file keeps its permissions, and a
/// symbolic link to it stays one.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // `create_new` applies the default permissions; tempfile's own would be owner-only.
    let mut file =
        tempfile::Builder::new().make_in(get_directory(&path), |path| File::create_new(path))?;
    match fs::metadata(&path).map(|metadata| metadata.permissions()) {
        Ok(permissions) if permissions.readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        Ok(permissions) => file.as_file().set_permissions(permissions)?,
        Err(_) => {}
    }
    file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
    Ok(file.persist(path).map(drop)?)
}
