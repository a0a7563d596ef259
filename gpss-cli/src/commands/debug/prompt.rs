//! The debugger's prompt, with history and completion.

use rustyline::completion::{Completer, extract_word};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, highlight, hint, validate};

use crate::failure::{ExitStatus, Failure};

/// The words that can be completed, in upper case.
struct Words(Vec<String>);

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (start, prefix) = extract_word(line, position, None, |character| {
            !(character.is_alphanumeric() || "_.".contains(character))
        });
        let prefix = prefix.to_uppercase();
        Ok((start, self.0.iter().filter(|word| word.starts_with(&prefix)).cloned().collect()))
    }
}

impl hint::Hinter for Words {
    type Hint = String;
}

impl highlight::Highlighter for Words {}

impl validate::Validator for Words {}

impl Helper for Words {}

pub(super) struct Prompt(Editor<Words, DefaultHistory>);

fn to_failure(error: ReadlineError) -> Failure {
    ExitStatus::InvalidUsage.with_message(format!("cannot read from the terminal: {error}"))
}

impl Prompt {
    pub(super) fn new() -> Result<Self, Failure> {
        let config =
            Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        Editor::with_config(config).map(Self).map_err(to_failure)
    }

    /// Returns the next line, or `None` after Ctrl-D. Tab completes any of `words`.
    pub(super) fn read_line(&mut self, words: Vec<String>) -> Result<Option<String>, Failure> {
        self.0.set_helper(Some(Words(words)));
        match self.0.readline("(gpss) ") {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(to_failure(error)),
        }
    }
}
