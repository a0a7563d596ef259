//! A model in a `#![no_std]` library that has no allocator.

use std::path::Path;
use std::process::Command;

#[test]
fn inline_model_builds_without_std_or_an_allocator() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("no_std");
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo
        .current_dir("examples/no_std")
        .arg("build")
        .arg("--target-dir")
        .arg(&target)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    // Cargo rebuilds a crate when any file in this list changes.
    let paths = std::fs::read_dir(target.join("debug")).unwrap().map(|entry| entry.unwrap().path());
    let dependency_file = paths
        .into_iter()
        .find(|path| path.extension().is_some_and(|extension| extension == "d"))
        .unwrap();
    assert!(std::fs::read_to_string(dependency_file).unwrap().contains("barbershop.gps"));
}
