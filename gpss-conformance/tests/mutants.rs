//! Mutates one line, or swaps two lines, of a working model. A mutant that fails or leaks must get a diagnostic.

use gpss::{GpssWorld, Model, Report, Verb};
use gpss_compiler::{Backend, File, Options, compile};
use gpss_interpreter::Interpreter;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::interpreter::compile_plan;
use crate::journal::Journal;

fn render_diagnostics(text: &str) -> Vec<String> {
    let compilation = compile(File::from_text("model", text, ""), &Options::default());
    compilation
        .diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(&compilation.sources, true, false))
        .collect()
}

/// Returns true if a queue or storage holds more than the live transactions can account for.
fn has_leak(report: Report<'_>) -> bool {
    let live: u64 = report.blocks().map(|block| u64::from(block.current())).sum();
    report.queues().any(|queue| queue.content() > live)
        || report.storages().any(|storage| u64::from(storage.content()) > 24 * live)
}

/// Returns true if `text` fails, leaks, or has not ended by twice `expected_end_time`. A model
/// that does not compile in lenient mode counts as failing.
fn is_misbehaving(text: &str, expected_end_time: f64) -> bool {
    let options = Options {
        lenient: true,
        backend: Backend::Reference,
        capacity: Some(5_000),
        instant_steps: Some(50_000),
        ..Options::default()
    };
    let Ok(plan) = compile_plan(text, &options) else { return true };
    let mut model = Interpreter::new(plan, GpssWorld::default(), Journal::default());
    model.run_until(2.0 * expected_end_time).is_err()
        || model.report().termination_count() > 0
        || has_leak(model.report())
}

/// Returns the byte ranges of the label and of the names in the operands of `line`.
fn find_names(line: &str) -> Vec<std::ops::Range<usize>> {
    let words = line.split(|character: char| !character.is_alphanumeric());
    let is_name =
        |word: &&str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    let get_offset = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    words
        .filter(is_name)
        .map(|word| get_offset(word)..get_offset(word) + word.len())
        .filter(|name| !line[name.end..].starts_with('('))
        .collect()
}

fn find_verb(line: &str) -> Option<&str> {
    line.split_whitespace()
        .take(2)
        .find(|word| Verb::ALL.iter().any(|verb| verb.as_keyword() == *word))
}

/// Returns `line` with each pair of neighbouring operands or arguments swapped.
fn list_operand_swaps(line: &str) -> Vec<String> {
    let swap_at = |(comma, _): (usize, &str)| {
        let (before, after) = (&line[..comma], &line[comma + 1..]);
        let first = before.rsplit([' ', ',', '(']).next().unwrap();
        let second = after.split([' ', ',', ')']).next().unwrap();
        format!(
            "{}{second},{first}{}",
            &before[..before.len() - first.len()],
            &after[second.len()..]
        )
    };
    line.split(';').next().unwrap().match_indices(',').map(swap_at).collect()
}

fn generate_mutants(text: &str, rng: &mut Xoshiro256PlusPlus) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let mut mutants = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(verb) = find_verb(line) else { continue };
        if let Some(next) = lines.get(index + 1).filter(|next| find_verb(next).is_some()) {
            mutants.push([&lines[..index], &[next, line], &lines[index + 2..]].concat().join("\n"));
        }
        let mut add_mutant = |changed: String| {
            mutants.push(
                [&lines[..index], &[changed.as_str()], &lines[index + 1..]].concat().join("\n"),
            )
        };
        if ["RELEASE", "RETURN", "DEPART", "LEAVE", "TERMINATE"].contains(&verb) {
            // Deletes the block. Its label, if any, moves to a block with no effect.
            add_mutant(
                line.split_whitespace()
                    .next()
                    .filter(|first| *first != verb)
                    .map_or(String::new(), |label| format!("{label} ADVANCE 0")),
            );
        }
        for [first, second] in [["SEIZE", "ENTER"], ["RELEASE", "LEAVE"]] {
            if verb == first || verb == second {
                add_mutant(line.replacen(verb, if verb == first { second } else { first }, 1));
            }
        }
        list_operand_swaps(line).into_iter().for_each(&mut add_mutant);
        for name in find_names(line) {
            let letter = rng.random_range(name.start + 1..name.end);
            add_mutant(format!("{}z{}", &line[..letter], &line[letter..]));
            add_mutant(format!("{}q{}", &line[..letter], &line[letter + 1..]));
        }
    }
    mutants
}

#[test]
fn at_least_95_percent_of_misbehaving_mutants_get_a_diagnostic() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut paths: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/models/working"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
    paths.sort();
    let (mut misbehaving_count, mut missed) = (0, Vec::new());
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(render_diagnostics(&text), Vec::<String>::new(), "{path:?}");
        let options = Options { backend: Backend::Reference, ..Options::default() };
        let plan = compile_plan(&text, &options).unwrap();
        let mut original = Interpreter::new(plan, GpssWorld::default(), Journal::default());
        original.run().unwrap();
        assert!(!is_misbehaving(&text, original.clock()), "{path:?}");
        for mutant in generate_mutants(&text, &mut rng)
            .into_iter()
            .filter(|mutant| is_misbehaving(mutant, original.clock()))
        {
            misbehaving_count += 1;
            if render_diagnostics(&mutant).is_empty() {
                missed.extend(
                    mutant
                        .lines()
                        .zip(text.lines())
                        .find(|(new, old)| new != old)
                        .map(|(new, old)| format!("{old} -> {new}")),
                );
            }
        }
    }
    println!(
        "{} of {misbehaving_count} flagged; missed: {missed:#?}",
        misbehaving_count - missed.len()
    );
    assert!(
        misbehaving_count >= 200 && missed.len() * 20 <= misbehaving_count,
        "{misbehaving_count} misbehave; missed: {missed:#?}"
    );
}
