//! Lays out a model that `macro_rules!` has assembled.
//!
//! A token that was substituted for a metavariable keeps the position that it has in the caller. Its
//! position in the model is that of the metavariable, which is found in the template's source text.

use std::ops::Range;

use proc_macro2::{LineColumn, Span};

use crate::tokens::Piece;

/// A `$name` in a template.
struct Metavariable {
    range: Range<LineColumn>,
    /// True if it directly follows a word, as in `Q$name`, so that its `$` is also the model's.
    follows_word: bool,
    /// True if it begins a repetition, so that it can stand for several tokens.
    is_repeated: bool,
}

/// The text between a model's braces.
pub(crate) struct Template {
    file: String,
    range: Range<LineColumn>,
    /// The text from the opening brace on, with its first line padded to its column.
    lines: Vec<String>,
}

impl Template {
    pub(crate) fn new(braces: Span) -> Self {
        let text = format!(
            "{:1$}{2}",
            "",
            braces.start().column,
            braces.source_text().unwrap_or_default()
        );
        Self {
            file: braces.file(),
            range: braces.start()..braces.end(),
            lines: text.lines().map(str::to_owned).collect(),
        }
    }

    /// Returns the code and the `//` comment of the line with this `number`.
    pub(crate) fn split_line(&self, number: usize) -> (&str, &str) {
        let line =
            self.lines.get(number.wrapping_sub(self.range.start.line)).map_or("", String::as_str);
        line.split_once("//").unwrap_or((line, ""))
    }

    /// Returns true if only the start of a repetition can precede `position` on its line.
    pub(crate) fn is_line_start(&self, position: LineColumn) -> bool {
        let mut prefix = self.split_line(position.line).0.chars().take(position.column);
        prefix.all(|character| character.is_whitespace() || "$(".contains(character))
    }

    fn contains(&self, piece: &Piece) -> bool {
        self.range.contains(&piece.start) && piece.span.file() == self.file
    }

    fn list_metavariables(&self, range: Range<LineColumn>) -> Vec<Metavariable> {
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        let in_line = |line| {
            let code = self.split_line(line).0;
            code.match_indices('$').filter_map(move |(offset, _)| {
                let (before, after) = (&code[..offset], &code[offset + 1..]);
                let (column, len) = (
                    before.chars().count(),
                    after.chars().take_while(|&next| is_in_word(next)).count(),
                );
                (len > 0).then(|| Metavariable {
                    range: LineColumn { line, column }..LineColumn {
                        line,
                        column: column + 1 + len,
                    },
                    follows_word: before.ends_with(is_in_word),
                    is_repeated: before.trim_end().ends_with("$("),
                })
            })
        };
        let metavariables = (range.start.line..=range.end.line).flat_map(in_line);
        metavariables.filter(|metavariable| range.contains(&metavariable.range.start)).collect()
    }

    /// Returns the metavariables that `tree_count` token trees between the template's own tokens at
    /// `from` and `to` can stand for. If `to` is earlier, a repetition has begun again.
    fn find_metavariables(
        &self,
        from: LineColumn,
        to: LineColumn,
        tree_count: usize,
    ) -> Vec<Metavariable> {
        if from <= to {
            return self.list_metavariables(from..to);
        }
        let mut found = self.list_metavariables(from..LineColumn { column: usize::MAX, ..from });
        let mut leading = self.list_metavariables(LineColumn { column: 0, ..to }..to);
        found.extend(
            leading.split_off(leading.len().saturating_sub(tree_count.saturating_sub(found.len()))),
        );
        found
    }

    /// Gives each piece that has been substituted the position of its metavariable. A model that is
    /// forwarded whole keeps its own layout.
    pub(crate) fn position_substitutions(&self, pieces: &mut [Piece]) -> syn::Result<()> {
        if !pieces.iter().any(|piece| self.contains(piece)) {
            return Ok(());
        }
        let (mut from, mut runs) = (self.range.start, Vec::new());
        runs.extend(
            pieces.chunk_by_mut(|first, second| !self.contains(first) && !self.contains(second)),
        );
        for index in 0..runs.len() {
            let to = runs.get(index + 1).map_or(self.range.end, |next| next[0].start);
            match &mut runs[index] {
                [own] if self.contains(own) => {
                    // A literal or an expression has the position of its metavariable already.
                    if own.is_fragment
                        && let [metavariable, ..] = &self.list_metavariables(own.start..own.end)[..]
                    {
                        metavariable.assign_position(std::slice::from_mut(own));
                    }
                    from = own.end;
                }
                run => self.position_run(run, from, to)?,
            }
        }
        Ok(())
    }

    fn position_run(
        &self,
        mut run: &mut [Piece],
        from: LineColumn,
        to: LineColumn,
    ) -> syn::Result<()> {
        let depth = run[0].depth;
        let is_tree_end = |piece: &Piece| piece.depth == depth && !piece.is_opening();
        let tree_count = run.iter().filter(|piece| is_tree_end(piece)).count();
        let metavariables = self.find_metavariables(from, to, tree_count);
        let Some(last) = metavariables.len().checked_sub(1) else {
            let message = "this token's position in the model is unknown, so its line breaks are too\nhelp: pass it as a `literal` or an `expr`, or on a line of its own";
            return Err(syn::Error::new(run[0].span, message));
        };
        let repeated =
            metavariables.iter().position(|metavariable| metavariable.is_repeated).unwrap_or(last);
        for (index, metavariable) in metavariables.iter().enumerate() {
            let extra_count =
                if index == repeated { tree_count.saturating_sub(last + 1) } else { 0 };
            let mut ends = run.iter().enumerate().filter(|(_, piece)| is_tree_end(piece));
            let len = ends.nth(extra_count).map_or(run.len(), |(end, _)| end + 1);
            metavariable.assign_position(run.split_off_mut(..len).unwrap_or_default());
        }
        Ok(())
    }
}

impl Metavariable {
    fn assign_position(&self, pieces: &mut [Piece]) {
        if let Some(first) = pieces.first_mut() {
            (first.start, first.needs_dollar) = (self.range.start, self.follows_word);
        }
        if let Some(last) = pieces.last_mut() {
            last.end = self.range.end;
        }
    }
}
