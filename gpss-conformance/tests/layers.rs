//! The imports within each crate point one way.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A directory whose top-level modules are in layers.
struct ModuleTree {
    /// Relative to the workspace root.
    directory: &'static str,
    /// The start of an absolute path to one of its modules.
    path_prefix: &'static str,
    /// Each module may import those in its own row and in the rows above it.
    layers: &'static [&'static [&'static str]],
    /// Whether a module may import a name through its re-export in `lib.rs`.
    allows_reexports: bool,
    /// Text that must not occur in a module, in addition to the imports of later layers.
    is_forbidden: fn(module: &str, line: &str) -> bool,
}

const RUNTIME: ModuleTree = ModuleTree {
    directory: "gpss-runtime/src",
    path_prefix: "crate::",
    layers: &[
        &["language"],
        &["collections"],
        &["random"],
        &["interface"],
        &["state"],
        &["results"],
        &["execution"],
        &["control"],
        &["lib"],
    ],
    allows_reexports: false,
    is_forbidden: |module, line| {
        module != "execution" && line.starts_with("impl") && line.contains(" Simulation<")
    },
};

const COMPILER: ModuleTree = ModuleTree {
    directory: "gpss-compiler/src",
    path_prefix: "crate::",
    layers: &[
        &["source", "diagnostic", "dialect", "options", "limits", "reachability"],
        &["syntax"],
        &["model"],
        &["lower"],
        &["analysis"],
        &["checks"],
        &["plan"],
        &["ir"],
        &["session", "dialect_detection", "lib"],
    ],
    allows_reexports: true,
    is_forbidden: |_, _| false,
};

const COMMAND: ModuleTree = ModuleTree {
    directory: "gpss-cli/src",
    path_prefix: "crate::",
    layers: &[
        &["hint"],
        &["interrupt"],
        &["failure"],
        &["paths"],
        &["args"],
        &["output"],
        &["spreadsheet"],
        &["data"],
        &["load"],
        &["metric"],
        &["commands"],
        &["main"],
    ],
    allows_reexports: false,
    is_forbidden: |_, _| false,
};

const EXPERIMENTS: ModuleTree = ModuleTree {
    directory: "src/experiment",
    path_prefix: "crate::experiment::",
    layers: &[&["statistics"], &["results"], &["run"], &["render"]],
    allows_reexports: false,
    is_forbidden: |module, line| {
        line.contains("crate::Experiment") || module == "render" && line.contains("experiment::run")
    },
};

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

fn strip_comments(source: &str) -> String {
    let lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

fn get_leading_identifier(text: &str) -> &str {
    let is_delimiter = |character: char| !character.is_alphanumeric() && character != '_';
    text.trim_start().split(is_delimiter).next().unwrap_or_default()
}

/// Returns the first segment of each path in the use tree at the start of `text`.
fn parse_first_segments(text: &str) -> Vec<&str> {
    let (mut segments, mut depth) = (vec![get_leading_identifier(text)], 0);
    for (index, character) in text.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (..=0, _) => break,
            (1, '{' | ',') => segments.push(get_leading_identifier(&text[index + 1..])),
            _ => {}
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// Maps each name that the crate root re-exports to the module that defines it.
fn parse_reexports(root: &str) -> HashMap<&str, &str> {
    let trees = root.split("pub use ").skip(1).filter_map(|tree| tree.split_once("::"));
    trees
        .flat_map(|(module, tree)| {
            parse_first_segments(tree).into_iter().map(move |name| (name, module))
        })
        .collect()
}

impl ModuleTree {
    fn find_layer(&self, module: &str) -> Option<usize> {
        self.layers.iter().position(|modules| modules.contains(&module))
    }

    /// Returns the names and lines in `source` that break a rule. `path` is relative to `directory`.
    fn find_violations(
        &self,
        path: &Path,
        source: &str,
        reexports: &HashMap<&str, &str>,
    ) -> Vec<String> {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        let layer = self.find_layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        let source = strip_comments(source);
        // Only a test module, which is one level deeper, follows this attribute.
        let code = source.split("#[cfg(test)]").next().unwrap();
        let relative_root = "super::".repeat(path.iter().count());
        let trees =
            source.split(self.path_prefix).skip(1).chain(code.split(&relative_root).skip(1));
        let later_imports = trees.flat_map(parse_first_segments).filter(|name| {
            let imported_layer = self.find_layer(reexports.get(name).unwrap_or(name));
            imported_layer.or(self.find_layer("lib")).is_none_or(|imported| imported > layer)
        });
        let forbidden_lines = source.lines().filter(|line| (self.is_forbidden)(module, line));
        later_imports.chain(forbidden_lines).map(str::to_owned).collect()
    }

    fn assert_layered(&self) {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(self.directory);
        let root = match self.allows_reexports {
            true => strip_comments(&fs::read_to_string(directory.join("lib.rs")).unwrap()),
            false => String::new(),
        };
        let (reexports, files) = (parse_reexports(&root), list_files(&directory));
        assert!(files.len() > self.layers.len());
        for file in files {
            let (path, source) = (file.strip_prefix(&directory), fs::read_to_string(&file));
            let violations = self.find_violations(path.unwrap(), &source.unwrap(), &reexports);
            assert!(violations.is_empty(), "{}: {violations:?}", file.display());
        }
    }
}

#[test]
fn modules_import_only_earlier_layers() {
    [RUNTIME, COMPILER, COMMAND, EXPERIMENTS].iter().for_each(ModuleTree::assert_layered);
}

#[test]
fn detects_each_kind_of_violation() {
    let find = |line| RUNTIME.find_violations(Path::new("state/clock.rs"), line, &HashMap::new());
    for (line, expected) in [
        ("use crate::execution::Simulation;", "execution"),
        ("use crate::{language::Slot, control::Model};", "control"),
        ("use crate::Block;", "Block"),
        ("use super::super::results::Report;", "results"),
        ("impl<S> Simulation<S> {", "impl<S> Simulation<S> {"),
    ] {
        assert_eq!(find(line), [expected]);
    }
    assert!(find("use crate::language::Block;\n// crate::control").is_empty());
}
