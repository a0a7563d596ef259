//! What an editor needs to know about a model's text. All of it also works on text with errors.

mod cursor;
mod format;
mod highlight;
mod symbols;
mod verbs;

pub use cursor::{Cursor, Field, inspect_cursor};
pub use format::format_file;
pub use highlight::{TokenClass, classify_tokens};
pub use symbols::{Outline, Symbol, SymbolKind};
pub use verbs::{Usage, is_valid_name, list_sna_classes, list_usages};

use super::Syntax;
use super::parser::Parser;
use crate::diagnostic::Diagnostics;
use crate::{Dialect, File, Options, Span};

/// Parses `file` alone, with no INCLUDE or MACRO expanded. Also returns the number of errors.
fn parse_standalone_file(file: &File, dialect: Dialect, options: &Options) -> (Syntax, usize) {
    let options = Options {
        dialect: Some(dialect),
        world_delimiters: options.world_delimiters,
        ..Options::default()
    };
    let (mut diagnostics, mut classic_context, policy) =
        (Diagnostics::new(&options), Default::default(), options.get_policy());
    let parser = Parser::new(file, policy, &mut classic_context, &mut diagnostics);
    let syntax = if policy.has_card_syntax {
        parser.parse_cards(|_| false).0
    } else {
        parser.parse_statements()
    };
    (Syntax { classic_context, ..syntax }, diagnostics.get_error_count())
}

/// Returns the number of syntax errors in `file` alone.
pub fn count_syntax_errors(file: &File, dialect: Dialect, options: &Options) -> usize {
    parse_standalone_file(file, dialect, options).1
}

impl File {
    /// Returns a standalone file in which each span of `edits`, which are in order, is replaced by its text.
    #[must_use]
    pub fn with_edits<'a>(&self, edits: impl Iterator<Item = (Span, &'a str)>) -> Self {
        let (mut text, mut copied_len) = (String::new(), 0);
        for (span, replacement) in edits {
            text.extend([&self.text[copied_len..span.start - self.start], replacement]);
            copied_len = span.end - self.start;
        }
        Self::from_text("", &(text + &self.text[copied_len..]), "")
    }
}
