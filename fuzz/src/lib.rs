//! Code that the fuzz targets share.

#![cfg(feature = "libfuzzer")]

mod mutation;

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::LazyLock;

use gpss::__private::Files;
use gpss_compiler::{Compilation, Dialect, File, Options, compile};
pub use mutation::{cross_inputs, mutate_input};

/// The only directory that a fuzzed model can access.
static SANDBOX_ROOT: LazyLock<PathBuf> =
    LazyLock::new(|| tempfile::tempdir().unwrap().keep().canonicalize().unwrap());

/// Compiles `text` with `options`, in the dialect that its first line names, as in `*h`.
pub fn compile_text(text: &str, options: Options) -> Compilation {
    let dialect =
        text.strip_prefix('*').and_then(|rest| rest.lines().next()?.parse::<Dialect>().ok());
    let options = Options { dialect, sandbox_root: Some(SANDBOX_ROOT.clone()), ..options };
    compile(File::from_text("model", text, &*SANDBOX_ROOT), &options)
}

/// Returns true for one input in `period`. Any mutation draws anew, so the corpus cannot drift
/// towards the inputs that are selected.
pub fn is_selected(bytes: &[u8], period: u64) -> bool {
    fnv::FnvBuildHasher::default().hash_one(bytes).is_multiple_of(period)
}

/// Returns options with which a run reaches each limit quickly.
pub fn get_small_limits() -> Options {
    Options {
        lenient: true,
        capacity: Some(150),
        entities: Some(200),
        instant_steps: Some(1_000),
        ..Options::default()
    }
}

/// Removes the files that earlier runs have written, and returns the files of a new run.
pub fn create_empty_sandbox() -> Files {
    for file in std::fs::read_dir(&*SANDBOX_ROOT).unwrap() {
        std::fs::remove_file(file.unwrap().path()).unwrap();
    }
    let mut files = Files::default();
    (files.base_directory, files.sandbox_root) = (SANDBOX_ROOT.clone(), Some(SANDBOX_ROOT.clone()));
    files
}

/// Makes a target use [`mutate_input`] and [`cross_inputs`].
#[macro_export]
macro_rules! use_text_mutations {
    () => {
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8],
                                      size: usize,
                                      max_size: usize,
                                      seed: u32| {
            $crate::mutate_input(bytes, size, max_size, seed)
        });

        libfuzzer_sys::fuzz_crossover!(|a: &[u8], b: &[u8], output: &mut [u8], seed: u32| {
            $crate::cross_inputs(a, b, output, seed)
        });
    };
}
