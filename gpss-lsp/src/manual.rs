//! Help texts, which are excerpts of the manual.
//!
//! A word is defined by each table row whose first cell has a code span that starts with the word, and
//! by a paragraph that starts with a code span and has one with the word and its operands.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gpss::__private::manual_pages::{BLOCKS, CLASSIC, COMMANDS, PLUS, SNAS};
use lsp_types::{Documentation, MarkupContent, MarkupKind};

/// The help for one word.
#[derive(Default)]
pub(crate) struct Entry {
    /// The first code span that defines it, such as `Uniform(s,min,max)`.
    pub(crate) syntax: &'static str,
    /// Markdown.
    pub(crate) text: String,
}

/// The entries, by their word in upper case.
pub(crate) type Index = BTreeMap<String, Entry>;

pub(crate) static VERBS: LazyLock<Index> =
    LazyLock::new(|| build_index(&[BLOCKS, COMMANDS, CLASSIC], |_| true));
pub(crate) static SNA_CLASSES: LazyLock<Index> =
    LazyLock::new(|| build_index(&[SNAS], |span| !span.contains('(')));
pub(crate) static PROCEDURES: LazyLock<Index> = LazyLock::new(|| {
    let mut index = build_index(&[PLUS, SNAS], |span| span.ends_with(')') && !span.contains(" ("));
    index.remove("NAME");
    index
});

pub(crate) fn to_markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub(crate) fn to_documentation(entry: Option<&Entry>) -> Option<Documentation> {
    entry.map(|entry| Documentation::MarkupContent(to_markdown(entry.text.clone())))
}

fn iter_code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// Returns the word that `span` is the syntax of, in upper case.
fn get_defined_word(span: &str) -> String {
    let span = ["Name ", "Label ", "F "]
        .into_iter()
        .find_map(|label| span.strip_prefix(label))
        .unwrap_or(span);
    span.split(|character: char| !character.is_alphanumeric())
        .next()
        .unwrap_or_default()
        .to_uppercase()
}

/// Replaces each link, which is relative to the manual, with its text.
fn remove_links(text: &str) -> String {
    let mut pieces = text.split("](");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |mut result, piece| {
        result.rfind('[').inspect(|&start| _ = result.remove(start));
        result + piece.split_once(')').map_or(piece, |(_, rest)| rest)
    })
}

fn split_cells(row: &str) -> Vec<&str> {
    row.strip_prefix('|').unwrap_or(row).trim_end_matches('|').split(" | ").map(str::trim).collect()
}

/// Returns each code span that `table` defines, with its description.
fn list_table_definitions(table: &str) -> Vec<(&str, String)> {
    let mut definitions = Vec::new();
    // A table with no first heading has a definition in each cell, which its row and column describe.
    let columns = table.strip_prefix("| | ").and_then(|rest| rest.lines().next()).map(split_cells);
    for cells in table.lines().skip(2).map(split_cells) {
        match &columns {
            Some(columns) => {
                definitions.extend(columns.iter().zip(&cells[1..]).flat_map(|(column, cell)| {
                    let text = format!("{cell}: {column}. {}", cells[0]);
                    iter_code_spans(cell).map(move |span| (span, text.clone()))
                }))
            }
            None => definitions.extend(
                iter_code_spans(cells[0])
                    .map(|span| (span, format!("{}: {}", cells[0], cells[1..].join(". ")))),
            ),
        }
    }
    definitions
}

fn build_index(pages: &[&'static str], is_relevant: fn(&str) -> bool) -> Index {
    let mut index = Index::new();
    for page in pages {
        let (paragraphs, mut entries) =
            (Vec::from_iter(page.split("\n\n").map(str::trim)), Index::new());
        let is_definition = |paragraph: &str| {
            paragraph.starts_with('`')
                && iter_code_spans(paragraph).next().is_some_and(|span| span.contains([' ', '(']))
        };
        for (position, &paragraph) in paragraphs.iter().enumerate() {
            let mut definitions = if paragraph.starts_with('|') {
                list_table_definitions(paragraph)
            } else {
                Vec::new()
            };
            if is_definition(paragraph) {
                let details = paragraphs[position + 1..]
                    .iter()
                    .take_while(|other| !other.starts_with('#') && !is_definition(other));
                let text = details.fold(paragraph.to_owned(), |text, other| text + "\n\n" + other);
                definitions.extend(
                    iter_code_spans(paragraph)
                        .filter(|span| span.contains([' ', '(']))
                        .map(|span| (span, text.clone())),
                );
            }
            for (syntax, text) in definitions.into_iter().filter(|(span, _)| is_relevant(span)) {
                let (entry, text) = (
                    entries
                        .entry(get_defined_word(syntax))
                        .or_insert(Entry { syntax, text: String::new() }),
                    remove_links(&text),
                );
                if !entry.text.contains(&text) {
                    entry.text = format!("{}\n\n{text}", entry.text).trim_start().to_owned();
                }
            }
        }
        // The first page that defines a word is its reference.
        entries.into_iter().for_each(|(word, entry)| _ = index.entry(word).or_insert(entry));
    }
    index
}

#[cfg(test)]
mod tests {
    use gpss_compiler::Dialect;
    use gpss_compiler::editor::{list_sna_classes, list_usages};

    use super::*;

    fn list_missing<'a>(index: &Index, words: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        words.into_iter().filter(|word| !index.contains_key(&word.to_uppercase())).collect()
    }

    #[test]
    fn manual_defines_every_verb() {
        let verbs =
            [Dialect::World, Dialect::H].into_iter().flat_map(list_usages).map(|usage| usage.verb);
        assert_eq!(list_missing(&VERBS, verbs), [""; 0]);
    }

    #[test]
    fn manual_defines_every_sna() {
        let classes = list_sna_classes().into_iter().map(|(mnemonic, _)| mnemonic);
        assert_eq!(
            list_missing(
                &SNA_CLASSES,
                classes.chain(["A1", "AC1", "C1", "M1", "PR", "TG1", "XN1", "Z1"])
            ),
            [""; 0]
        );
        assert_eq!(SNA_CLASSES["SM"].text, "`SM`: Storage. Maximum content");
    }

    #[test]
    fn manual_defines_procedures() {
        let names = [
            "Abs",
            "Atn",
            "Catenate",
            "Weibull",
            "Poisson",
            "QueryXNM1",
            "Seek",
            "Mean",
            "Quantile",
            "Empirical",
            "NextArrival",
        ];
        assert_eq!(list_missing(&PROCEDURES, names), [""; 0]);
        assert_eq!(PROCEDURES["UNIFORM"].syntax, "Uniform(s,min,max)");
    }

    #[test]
    fn entry_has_its_own_details_and_no_links() {
        let text = &VERBS["LINK"].text;
        assert!(text.contains("`LIFO`") && !text.contains("`BACK`"), "{text}");
        assert!(VERBS["RELEASE"].text.contains("to the next waiting transaction. A"));
    }
}
