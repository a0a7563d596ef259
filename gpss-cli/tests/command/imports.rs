//! The imports between the command's files form no cycle.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use regex_lite::Regex;

/// Adds the source of each module under `directory` to `modules`, keyed by `prefix` and its path.
fn read_modules(directory: &Path, prefix: &str, modules: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let module = format!("{prefix}{}", path.file_stem().unwrap().display());
        if path.is_dir() {
            read_modules(&path, &format!("{module}::"), modules);
        } else if module != "main" {
            modules.insert(module, fs::read_to_string(path).unwrap());
        }
    }
}

/// Returns each pair of an importing and an imported module.
fn find_imports() -> Vec<(String, String)> {
    let mut modules = BTreeMap::new();
    read_modules(Path::new("src"), "", &mut modules);
    let absolute_path = Regex::new(r"\bcrate::([\w:]*)(?:\{([^}]*)\})?").unwrap();
    let child_declaration = Regex::new(r"\bmod (\w+);").unwrap();
    let mut imports = Vec::new();
    for (module, source) in &modules {
        assert!(!source.contains("super::"), "{module} must import by `crate::` paths");
        let children = child_declaration.captures_iter(source);
        let mut paths = Vec::from_iter(children.map(|child| format!("{module}::{}", &child[1])));
        for captures in absolute_path.captures_iter(source) {
            let group = captures.get(2).map_or("", |group| group.as_str());
            assert!(!group.contains('{'), "{module} must not nest import groups");
            let items = group.trim().trim_end_matches(',').split(',');
            paths.extend(items.map(|item| format!("{}{}", &captures[1], item.trim())));
        }
        for path in paths {
            let imported = modules
                .keys()
                .rfind(|candidate| format!("{path}::").starts_with(&format!("{candidate}::")));
            let imported = imported.unwrap_or_else(|| panic!("{module}: no module has {path}"));
            imports.push((module.clone(), imported.clone()));
        }
    }
    assert!(imports.len() > modules.len(), "{imports:?}");
    imports
}

#[test]
fn imports_have_no_cycle() {
    let (mut graph, mut nodes) = (DiGraph::<String, ()>::new(), BTreeMap::new());
    for (module, imported) in find_imports() {
        let [source, target] = [module, imported]
            .map(|name| *nodes.entry(name.clone()).or_insert_with(|| graph.add_node(name)));
        graph.add_edge(source, target, ());
    }
    for component in tarjan_scc(&graph) {
        let modules = Vec::from_iter(component.iter().map(|&node| &graph[node]));
        assert_eq!(modules.len(), 1, "import cycle: {modules:?}");
    }
}
