//! Builds models with the macro, in a scratch crate, and runs them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::model::RandomModel;

const RUN_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct ScratchCrate {
    directory: PathBuf,
    /// Concurrent tests would overwrite each other's models.
    _lock: File,
}

impl ScratchCrate {
    /// `driver` is the source of a module with a function `run_compiled(model, seed)`.
    pub(crate) fn new(driver: &str) -> Self {
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        fs::create_dir_all(directory.join("src")).unwrap();
        let lock = File::create(directory.join("lock")).unwrap();
        lock.lock().unwrap();
        let manifest = format!(
            "[package]\nname = \"models\"\nedition = \"2024\"\n\n\
             [dependencies]\ngpss = {{ path = {workspace:?}, features = [\"serde\"] }}\n\n\
             [profile.dev]\ndebug = false\nincremental = false\nopt-level = 0\n\n\
             [workspace]\n"
        );
        fs::write(directory.join("Cargo.toml"), manifest).unwrap();
        fs::copy(workspace.join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
        fs::write(directory.join("src/driver.rs"), driver).unwrap();
        Self { directory, _lock: lock }
    }

    /// Returns the path of the file `name` in the working directory of the models.
    pub(crate) fn get_path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// Builds `models`, replacing those of the previous build. The error is Cargo's output.
    pub(crate) fn build_models(&self, models: &[RandomModel]) -> Result<(), String> {
        let model_directory = self.directory.join("models");
        _ = fs::remove_dir_all(&model_directory);
        fs::create_dir(&model_directory).unwrap();
        let (mut items, mut arms) = (String::new(), String::new());
        for model in models {
            let inputs = model
                .find_samples()
                .map(|samples| format!("(samples: [f64; 3] = {samples:?})"))
                .unwrap_or_default();
            let (seed, title, attribute) =
                (model.seed, model.format_title(), model.format_attribute());
            fs::write(model_directory.join(format!("{seed}.gps")), &model.text).unwrap();
            items += &format!(
                "gpss::gpss! {{ {attribute} model {title}{inputs} from \"models/{seed}.gps\"; }}\n"
            );
            arms += &format!(
                "(\"{seed}\", \"gpss_world\") => || run_compiled({title}::gpss_world(), {seed}),\n\
                 (\"{seed}\", \"seeded\") => || run_compiled({title}::seeded({seed}), {seed}),\n"
            );
        }
        let main = format!(
            "#![allow(deprecated)]\nmod driver;\nuse driver::run_compiled;\n{items}\
             fn main() {{\nlet arguments: Vec<String> = std::env::args().collect();\n\
             let run_selected: fn() = match (&*arguments[1], &*arguments[2]) {{\n{arms}_ => unreachable!(),\n}};\n\
             run_selected();\n}}\n"
        );
        fs::write(self.directory.join("src/main.rs"), main).unwrap();
        let output = Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--offline", "--target-dir", "target"])
            .current_dir(&self.directory)
            .output()
            .unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into_owned())
        }
    }

    /// Runs the model of `seed`, created by `constructor`. Returns its standard error, in which the
    /// transcript and the journal are interleaved.
    pub(crate) fn run_model(&self, seed: u64, constructor: &str) -> Result<String, String> {
        let path = self.directory.join("transcript.txt");
        let mut child = Command::new(self.directory.join("target/debug/models"))
            .args([&seed.to_string(), constructor])
            .current_dir(&self.directory)
            .stderr(File::create(&path).unwrap())
            .spawn()
            .unwrap();
        let start = Instant::now();
        while child.try_wait().unwrap().is_none() {
            if start.elapsed() > RUN_TIMEOUT {
                child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let (status, transcript) = (child.wait().unwrap(), fs::read_to_string(path).unwrap());
        if status.success() {
            return Ok(transcript);
        }
        let lines: Vec<_> = transcript.lines().collect();
        let last_lines = lines[lines.len().saturating_sub(5)..].join("\n");
        Err(format!("the compiled model ended with {status}:\n{last_lines}"))
    }
}
