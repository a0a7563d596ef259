//! Data streams of a model that the host pauses and copies.

use std::fs;
use std::path::PathBuf;

use gpss::{ErrorKind, gpss};

/// Returns a path under `target`, with no file there. A compiled model's names are constants,
/// relative to the package.
fn prepare_path(name: &str) -> PathBuf {
    let path = PathBuf::from("target/data_files").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    _ = fs::remove_file(&path);
    path
}

#[test]
fn open_stream_is_complete_after_every_pause() {
    gpss! { model Log {
        GENERATE 1
        OPEN ("target/data_files/log.txt")
        WRITE AC1
        TERMINATE
        GENERATE ,,4.5,1
        SEEK 1
        WRITE "first",,,OFF
        SEEK 99
        TERMINATE
        GENERATE ,,5.5,1
        CLOSE
        TERMINATE 1
    } }
    let path = prepare_path("log.txt");
    let read_lines = || fs::read_to_string(&path).unwrap().replace("\r\n", " ");
    let mut model = Log::seeded(0);
    model.run_until(1.0).unwrap();
    assert_eq!(read_lines(), "1 ");
    model.run_until(3.0).unwrap();
    assert_eq!(read_lines(), "1 2 3 ");
    model.clone().run_until(4.0).unwrap();
    model.run_until(4.0).unwrap();
    assert_eq!(read_lines(), "1 2 3 4 ");
    model.run_until(5.0).unwrap();
    assert_eq!(read_lines(), "first 2 3 4 5 ");
    fs::write(&path, "what a copy has saved").unwrap();
    model.run_until(5.5).unwrap();
    assert_eq!(read_lines(), "first 2 3 4 5 ");
}

#[test]
fn error_keeps_the_end_of_a_long_path_and_the_explanation_keeps_all() {
    gpss! { model Missing {
        GENERATE 1
        OPEN (PolyCatenate(Copies("absent",12),"/out.txt"))
        TERMINATE 1
    } }
    let mut model = Missing::seeded(0);
    let error = model.start(1).unwrap_err();
    assert_eq!((error.kind(), error.block()), (ErrorKind::Io, Some(2)));
    assert!(error.to_string().ends_with("absent/out.txt`: no such directory"), "{error}");
    assert!(model.explain().unwrap().to_string().contains(&"absent".repeat(12)));
}
