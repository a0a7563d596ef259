//! One compiled model, and the conversions between its spans and the protocol's positions.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use gpss_compiler::editor::{
    Cursor, Outline, Symbol, TokenClass, classify_tokens, format_file, inspect_cursor,
};
use gpss_compiler::{Code, Compilation, Dialect, File, Fix, Options, Span, compile};
use gpss_runtime::{Kind, KindSet};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types::{Location, Position, Range, TextEdit, Uri};

pub(crate) struct Analysis {
    pub(crate) options: Options,
    pub(crate) compilation: Compilation,
    /// The URI of each file of the compilation, unless it is the expansion of a macro.
    pub(crate) uris: Vec<Option<Uri>>,
    line_indexes: Vec<OnceCell<LineIndex>>,
    outline: OnceCell<Outline>,
    /// The classified tokens of each file.
    tokens: Vec<OnceCell<Vec<(TokenClass, Span)>>>,
    /// The kinds of entity that the name which ends at each position denotes.
    entity_kinds: OnceCell<HashMap<usize, KindSet>>,
}

impl Analysis {
    /// Compiles `file`, which is at `uri`. `find_uri` returns the URI of an included file.
    pub(crate) fn new(
        file: File,
        uri: &Uri,
        mut options: Options,
        find_uri: impl Fn(&std::path::Path) -> Option<Uri>,
    ) -> Self {
        let mut compilation = compile(file.clone(), &options);
        // An editor has no flag for each file.
        if options.dialect.is_none()
            && compilation
                .diagnostics
                .iter()
                .any(|diagnostic| diagnostic.code == Code::WrongDialect)
        {
            options.dialect = Some(Dialect::H);
            compilation = compile(file, &options);
        }
        let included =
            compilation.sources.get_files()[1..].iter().map(|file| find_uri(file.path.as_deref()?));
        let uris = Vec::from_iter([Some(uri.clone())].into_iter().chain(included));
        Self {
            options,
            compilation,
            line_indexes: vec![OnceCell::new(); uris.len()],
            tokens: vec![OnceCell::new(); uris.len()],
            uris,
            outline: OnceCell::new(),
            entity_kinds: OnceCell::new(),
        }
    }

    pub(crate) fn get_dialect(&self) -> Dialect {
        self.options.dialect.unwrap_or_default()
    }

    pub(crate) fn get_outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            Outline::new(self.compilation.sources.get_files()[0].clone(), &self.options)
        })
    }

    /// Returns the class and span of each token of a file that is not a name or punctuation.
    pub(crate) fn get_tokens(&self, file_index: usize) -> &[(TokenClass, Span)] {
        self.tokens[file_index].get_or_init(|| {
            let file = &self.compilation.sources.get_files()[file_index];
            let tokens = classify_tokens(file, self.get_dialect(), &self.options).into_iter();
            tokens
                .map(|(range, class)| {
                    (class, Span::new(file.start + range.start, file.start + range.end))
                })
                .collect()
        })
    }

    pub(crate) fn find_file_index(&self, uri: &Uri) -> Option<usize> {
        self.uris.iter().position(|other| other.as_ref() == Some(uri))
    }

    /// Returns the kinds of entity that the model uses `symbol` as.
    pub(crate) fn list_entity_kinds(&self, symbol: &Symbol) -> Vec<Kind> {
        let kinds = self.entity_kinds.get_or_init(|| {
            let (model, mut kinds) = (
                self.compilation.plan.as_ref().map_or_else(|model| &**model, |plan| &plan.model),
                HashMap::<_, KindSet>::new(),
            );
            for reference in model.references.iter().filter(|reference| reference.name.is_some()) {
                kinds.entry(reference.span.end).or_default().insert(reference.kind);
            }
            kinds
        });
        let union = KindSet(
            symbol
                .occurrences
                .iter()
                .filter_map(|span| kinds.get(&span.end))
                .fold(0, |union, kinds| union | kinds.0),
        );
        Kind::ALL.iter().copied().filter(|&kind| union.contains(kind)).collect()
    }

    fn get_line_index(&self, file_index: usize) -> &LineIndex {
        self.line_indexes[file_index]
            .get_or_init(|| LineIndex::new(&self.compilation.sources.get_files()[file_index].text))
    }

    pub(crate) fn to_range(&self, span: Span) -> Range {
        let file_index = self.compilation.sources.find_file_index(span);
        let (file, index) =
            (&self.compilation.sources.get_files()[file_index], self.get_line_index(file_index));
        let [start, end] = [span.start, span.end].map(|position| {
            let line_col = index.line_col(TextSize::new(
                file.text.floor_char_boundary(position.saturating_sub(file.start)) as u32,
            ));
            Position::new(
                line_col.line,
                index.to_wide(WideEncoding::Utf16, line_col).map_or(0, |wide| wide.col),
            )
        });
        Range::new(start, end)
    }

    /// Returns `None` for a span in the expansion of a macro.
    pub(crate) fn to_location(&self, span: Span) -> Option<Location> {
        Some(Location::new(
            self.uris[self.compilation.sources.find_file_index(span)].clone()?,
            self.to_range(span),
        ))
    }
}

/// Returns the offset of `position` in `text`, or of the end of its line or of `text` if it is beyond that.
pub(crate) fn to_offset(
    text: &str,
    index: &LineIndex,
    Position { line, character }: Position,
) -> usize {
    let Some(range) = index.line(line) else { return text.len() };
    let line_len = text[range].trim_end_matches('\n').len() as u32;
    let column = index
        .to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character.min(line_len) })
        .map_or(line_len, |LineCol { col, .. }| col);
    text.floor_char_boundary(usize::from(range.start()) + column.min(line_len) as usize)
}

/// One file of an analysis. A *position* is an offset as in a [`Span`].
pub(crate) struct Document {
    pub(crate) analysis: Rc<Analysis>,
    pub(crate) file_index: usize,
}

impl Document {
    pub(crate) fn get_file(&self) -> &File {
        &self.analysis.compilation.sources.get_files()[self.file_index]
    }

    pub(crate) fn contains(&self, span: Span) -> bool {
        self.analysis.compilation.sources.find_file_index(span) == self.file_index
    }

    pub(crate) fn to_position(&self, position: Position) -> usize {
        self.get_file().start
            + to_offset(
                &self.get_file().text,
                self.analysis.get_line_index(self.file_index),
                position,
            )
    }

    /// Returns the span of the word that contains `position` or ends there. It may be empty.
    pub(crate) fn find_word(&self, position: usize) -> Span {
        let (before, after) = self.get_file().text.split_at(position - self.get_file().start);
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        Span::new(
            position - (before.len() - before.trim_end_matches(is_in_word).len()),
            position + after.len() - after.trim_start_matches(is_in_word).len(),
        )
    }

    /// Returns the class and the span of the token at `position`, unless it is a name or punctuation.
    pub(crate) fn find_token(&self, position: usize) -> Option<(TokenClass, Span)> {
        let mut tokens = self.analysis.get_tokens(self.file_index).iter().copied();
        tokens.rfind(|(_, span)| (span.start..=span.end).contains(&position))
    }

    pub(crate) fn inspect_cursor(&self, position: usize) -> Cursor {
        let prefix = self.get_file().text[..position - self.get_file().start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let is_in_plus = self
            .analysis
            .get_outline()
            .procedures
            .iter()
            .any(|span| (span.start + 1..=span.end).contains(&position));
        inspect_cursor(prefix, self.analysis.get_dialect(), is_in_plus)
    }

    pub(crate) fn list_formatting_edits(&self) -> Result<Vec<TextEdit>, String> {
        let edits = format_file(self.get_file(), &self.analysis.options)
            .map_err(|reason| format!("cannot format the file: {reason}"))?;
        let to_span = |span: Span| {
            Span::new(self.get_file().start + span.start, self.get_file().start + span.end)
        };
        Ok(edits
            .into_iter()
            .map(|Fix { span, replacement, .. }| {
                TextEdit::new(self.analysis.to_range(to_span(span)), replacement)
            })
            .collect())
    }
}
