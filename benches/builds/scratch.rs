//! A crate such as a user would have, with the stock release profile.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::rounds::measure_time;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct ScratchCrate {
    directory: PathBuf,
}

impl ScratchCrate {
    pub(crate) fn create() -> Self {
        let scratch = Self { directory: Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds") };
        fs::create_dir_all(scratch.directory.join("src"))
            .expect("the target directory is writable");
        let manifest = format!(
            "[workspace]\n\
             [package]\nname = \"scratch\"\nedition = \"2024\"\n\
             [dependencies]\ngpss = {{ path = {PROJECT:?} }}\n"
        );
        scratch.write_file("Cargo.toml", &manifest);
        // The project's versions are already downloaded, so no network is needed.
        let lock = fs::read_to_string(Path::new(PROJECT).join("Cargo.lock"));
        scratch.write_file("Cargo.lock", &lock.expect("Cargo.lock exists"));
        scratch
    }

    pub(crate) fn write_file(&self, file: &str, text: &str) {
        fs::write(self.directory.join(file), text).expect("the target directory is writable");
    }

    pub(crate) fn build_dependencies(&self) {
        self.measure_baseline();
    }

    /// Returns the nanoseconds to build a program with no model.
    pub(crate) fn measure_baseline(&self) -> f64 {
        self.measure_build("fn main() { println!(\"no model\"); }")
    }

    /// Returns the nanoseconds to build a program that runs the model in `file` and prints its
    /// report.
    pub(crate) fn measure_model(&self, file: &str) -> f64 {
        let nanoseconds = self.measure_build(&format!(
            "gpss::gpss! {{ model Generated from {file:?}; }}
            fn main() -> Result<(), gpss::Error> {{
                let mut model = Generated::seeded(1);
                model.run()?;
                println!(\"{{}}\", model.report());
                Ok(())
            }}"
        ));
        assert!(self.run_cargo("run").contains("TERMINATE"), "{file} printed no report");
        nanoseconds
    }

    fn measure_build(&self, program: &str) -> f64 {
        self.write_file("src/main.rs", program);
        measure_time(|| self.run_cargo("build")).1
    }

    fn run_cargo(&self, command: &str) -> String {
        let output = Command::new(env!("CARGO"))
            .args([command, "--release", "--offline", "--target-dir", "target"])
            // A compilation cache would hit in every round but the first.
            .env("RUSTC_WRAPPER", "")
            .current_dir(&self.directory)
            .output()
            .expect("Cargo runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
