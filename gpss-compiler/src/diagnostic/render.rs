//! Renders a diagnostic with its source lines.

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::{Sources, Span};

/// The maximum size of a snippet. Rendering time is proportional to it, although little is shown.
const MAX_SNIPPET_BYTES: usize = 16 << 10;

/// A span with its label, which is `None` for the primary span.
type Mark<'a> = (Span, Option<&'a str>);

impl Diagnostic {
    /// Renders the diagnostic with its source lines, in rustc's style. If `has_heading` is false,
    /// the text starts at the message, for embedding in one of rustc's diagnostics.
    pub fn render(&self, sources: &Sources, has_heading: bool, has_color: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = match has_heading {
            true => level.primary_title(&self.message).id(self.code.name()),
            false => {
                level.no_name().primary_title(format!("{} [{}]", self.message, self.code.name()))
            }
        };
        let mut marks = vec![(self.span, None)];
        marks.extend(self.notes.iter().map(|(span, note)| (*span, Some(note.as_str()))));
        let main = sources.find_file_index(self.span);
        marks.sort_by_key(|&(span, _)| {
            (sources.find_file_index(span) != main, sources.find_file_index(span))
        });
        let by_file =
            marks.chunk_by(|a, b| sources.find_file_index(a.0) == sources.find_file_index(b.0));
        let group = annotate_snippets::Group::with_title(title)
            .elements(by_file.flat_map(|marks| render_marks(marks, sources)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if has_color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Renders `marks`, which are in one file: in one snippet if they fit in `MAX_SNIPPET_BYTES`, and
/// otherwise separately. A mark on a longer line gets only its location.
fn render_marks<'a>(marks: &[Mark<'a>], sources: &'a Sources) -> Vec<Element<'a>> {
    let file = &sources.get_files()[sources.find_file_index(marks[0].0)];
    let (first, last) = marks.iter().fold((usize::MAX, 0), |(first, last), (span, _)| {
        (first.min(span.start), last.max(span.end))
    });
    let (line, start) = file.locate_line(first);
    let lines = start..file.find_line_end(last);
    match marks {
        _ if lines.len() <= MAX_SNIPPET_BYTES => {
            let offset = file.start + start;
            let annotations = marks.iter().map(|&(span, note)| {
                let kind = note.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
                kind.span(span.start - offset..span.end - offset).label(note)
            });
            let snippet = Snippet::source(&file.text[lines]).path(&file.name);
            vec![snippet.line_start(file.first_line + line).annotations(annotations).into()]
        }
        &[(span, note)] => {
            let location = Origin::path(&file.name).line(file.first_line + line);
            let note = note.map(|note| Level::NOTE.message(note).into());
            note.into_iter()
                .chain([location.char_column(sources.get_column(span)).into()])
                .collect()
        }
        _ => marks.chunks(1).flat_map(|mark| render_marks(mark, sources)).collect(),
    }
}
