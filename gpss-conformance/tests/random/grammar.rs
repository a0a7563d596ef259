//! Reads the files in `grammars/`, and expands their rules at random.
//!
//! A rule starts with `== symbol feature..`, and applies to a model that has all those features.
//! `;;` starts a comment line. In the text of a rule:
//!
//! | Form | Expansion |
//! |---|---|
//! | `{a\|b}` | One of the alternatives |
//! | `%symbol%` | One of that symbol's rules |
//! | `%x=symbol%` | The same, which a later `%x%` in this rule repeats |
//! | `?a` | A name that is unique to this expansion of the rule |
//! | `--` | The end of the inline part. The remaining lines go below all the segments. |

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

pub(crate) static WORLD: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    rules: parse_rules(&[
        include_str!("grammars/world/outline.txt"),
        include_str!("grammars/world/operands.txt"),
        include_str!("grammars/world/resources.txt"),
        include_str!("grammars/world/routing.txt"),
        include_str!("grammars/world/sets.txt"),
        include_str!("grammars/world/data.txt"),
    ]),
    initializers: &[
        (&["P1", "*1"], "set_selector"),
        (&["P2", "Tag"], "set_numbers"),
        (&["P$Note"], "set_note"),
    ],
});

pub(crate) static CLASSIC: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    rules: parse_rules(&[
        include_str!("grammars/classic/outline.txt"),
        include_str!("grammars/classic/scan.txt"),
    ]),
    initializers: &[
        (&["PH1"], "set_selector"),
        (&["PH2", "2PH"], "set_key"),
        (&["PB1", "LINK"], "set_units"),
    ],
});

pub(crate) static NETWORK: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    rules: parse_rules(&[include_str!("grammars/network.txt")]),
    initializers: &[],
});

pub(crate) static WAITING: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    rules: parse_rules(&[include_str!("grammars/waiting.txt")]),
    initializers: &[],
});

/// From this depth on, a symbol expands to its first rule, which must terminate.
const MAX_DEPTH: usize = 5;

struct Rule {
    symbol: &'static str,
    features: Vec<&'static str>,
    text: String,
}

fn parse_rules(files: &[&'static str]) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let lines = files.iter().flat_map(|file| file.lines());
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with(";;")) {
        if let Some(heading) = line.strip_prefix("== ") {
            let mut words = heading.split_whitespace();
            let symbol = words.next().expect("a heading has a symbol");
            rules.push(Rule { symbol, features: words.collect(), text: String::new() });
        } else {
            let text = &mut rules.last_mut().expect("a file starts with a heading").text;
            text.extend([if text.is_empty() { "" } else { "\n" }, line]);
        }
    }
    rules
}

pub(crate) struct Grammar {
    rules: Vec<Rule>,
    /// For each parameter, the operands that read it and the symbol that initializes it.
    pub(crate) initializers: &'static [(&'static [&'static str], &'static str)],
}

impl Grammar {
    pub(crate) fn list_features(&self) -> BTreeSet<&'static str> {
        self.rules.iter().flat_map(|rule| &rule.features).copied().collect()
    }

    /// Returns the capitalized symbols. Each expands to the definition of the same GPSS name.
    pub(crate) fn list_defined_names(&self) -> BTreeSet<&'static str> {
        let symbols = self.rules.iter().map(|rule| rule.symbol);
        symbols.filter(|symbol| symbol.starts_with(char::is_uppercase)).collect()
    }
}

pub(crate) struct Expander {
    grammar: &'static Grammar,
    random: Xoshiro256PlusPlus,
    /// The lines that came after a `--`.
    pub(crate) detached_lines: String,
    features: BTreeSet<&'static str>,
    expansion_count: usize,
}

struct Scope {
    depth: usize,
    /// The suffix of the names that are unique to this expansion.
    number: usize,
    bindings: HashMap<String, String>,
}

impl Expander {
    pub(crate) fn new(
        grammar: &'static Grammar,
        random: Xoshiro256PlusPlus,
        features: BTreeSet<&'static str>,
    ) -> Self {
        Self { grammar, random, detached_lines: String::new(), features, expansion_count: 0 }
    }

    pub(crate) fn expand_root(&mut self, symbol: &str) -> String {
        self.expand_symbol(symbol, 0)
    }

    fn expand_symbol(&mut self, symbol: &str, depth: usize) -> String {
        let is_applicable = |rule: &&Rule| {
            let is_narrower =
                matches!((symbol, rule.symbol), ("step", "inner" | "block") | ("inner", "block"));
            (rule.symbol == symbol || is_narrower)
                && rule.features.iter().all(|feature| self.features.contains(feature))
        };
        let mut candidates: Vec<&Rule> = self.grammar.rules.iter().filter(is_applicable).collect();
        if depth >= MAX_DEPTH {
            candidates.truncate(1);
        }
        // A model has few steps, and they should exercise its features.
        let get_weight = |rule: &&Rule| {
            (1 + 3 * rule.features.len()) * if rule.symbol == symbol { 2 } else { 1 }
        };
        let weighted_candidates: Vec<_> =
            candidates.iter().flat_map(|rule| vec![*rule; get_weight(rule)]).collect();
        let rule = weighted_candidates.choose(&mut self.random).expect(symbol);
        self.expansion_count += 1;
        let mut scope = Scope { depth, number: self.expansion_count, bindings: HashMap::new() };
        let text = self.expand_text(&rule.text, &mut scope);
        let Some((inline, detached)) = text.split_once("\n--\n") else { return text };
        self.detached_lines.extend([detached, "\n"]);
        inline.to_owned()
    }

    fn expand_text(&mut self, mut rest: &str, scope: &mut Scope) -> String {
        let mut text = String::new();
        while let Some(start) = rest.find(['{', '%', '?']) {
            text += &rest[..start];
            let (marker, after) = rest[start..].split_at(1);
            let (expansion, after) = match marker {
                "{" => {
                    let (choices, after) = split_alternatives(after);
                    let choice = choices
                        .choose(&mut self.random)
                        .expect("there is at least one alternative");
                    (self.expand_text(choice, scope), after)
                }
                "%" => {
                    let (reference, after) = after.split_once('%').expect("a `%` is closed");
                    (self.expand_reference(reference, scope), after)
                }
                _ => (format!("Label{}{}", after[..1].to_uppercase(), scope.number), &after[1..]),
            };
            text += &expansion;
            rest = after;
        }
        text + rest
    }

    fn expand_reference(&mut self, reference: &str, scope: &mut Scope) -> String {
        if let Some((name, symbol)) = reference.split_once('=') {
            let text = self.expand_symbol(symbol, scope.depth + 1);
            scope.bindings.insert(name.to_owned(), text.clone());
            return text;
        }
        let bound_text = scope.bindings.get(reference).cloned();
        bound_text.unwrap_or_else(|| self.expand_symbol(reference, scope.depth + 1))
    }
}

/// Splits the `text` after a `{` into its alternatives and the text after the matching `}`.
fn split_alternatives(text: &str) -> (Vec<&str>, &str) {
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            '|' | '}' if depth == 0 => {
                choices.push(&text[start..index]);
                start = index + 1;
                if character == '}' {
                    return (choices, &text[start..]);
                }
            }
            _ => {}
        }
    }
    panic!("a brace is not closed before: {text}");
}
