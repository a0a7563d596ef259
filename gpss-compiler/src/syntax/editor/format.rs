//! Aligns the labels, verbs, operands and comments of a file. Only the blanks between those change.

use std::collections::BTreeMap;
use std::ops::Range;

use super::parse_standalone_file;
use crate::source::is_line_break;
use crate::syntax::{Syntax, hash_statements};
use crate::{Dialect, File, Fix, Options, Sources, Span};

const MIN_LABEL_WIDTH: usize = 8;
const MAX_LABEL_WIDTH: usize = 24;
const VERB_WIDTH: usize = 10;
/// A classic comment must start beyond the last operand column.
const MIN_OPERAND_WIDTH: usize = 14;
const MAX_COMMENT_COLUMN: usize = 64;

/// The offsets of the parts of a statement.
pub(super) struct Layout {
    pub(super) verb: Range<usize>,
    pub(super) operator: Option<Range<usize>>,
    /// The end of the operands.
    pub(super) end: usize,
    pub(super) has_error: bool,
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() && !is_line_break(character)
}

/// Returns the layout of each statement of `syntax`, which was parsed from `file`, in order.
pub(super) fn list_layouts(syntax: &Syntax, file: &File) -> Vec<Layout> {
    let to_range = |span: Span| span.start - file.start..span.end - file.start;
    let statements = syntax.statements.iter().filter(|statement| statement.keyword.is_some());
    let statements = statements.map(|statement| {
        (statement.verb_span, statement.operator.as_ref(), statement.span, statement.has_error)
    });
    let delimiters =
        syntax.classic_context.delimiters.iter().map(|&(_, span)| (span, None, span, false));
    let mut layouts = BTreeMap::new();
    // One classic card can stand for several statements.
    for (verb, operator, span, has_error) in statements.chain(delimiters) {
        let verb = to_range(verb);
        let operator =
            operator.map(|word| to_range(word.span)).filter(|range| range.start > verb.end);
        let layout = layouts.entry(verb.start).or_insert(Layout {
            end: verb.end,
            verb,
            operator,
            has_error,
        });
        layout.end = layout.end.max(to_range(span).end);
    }
    for layout in layouts.values_mut().filter(|layout| !layout.has_error) {
        // The parser drops some classic operands.
        let rest = &file.text[layout.end..];
        layout.end += rest
            .find(|character: char| character.is_whitespace() || ";/".contains(character))
            .unwrap_or(rest.len());
    }
    layouts.into_values().collect()
}

/// The fields of the first line of a statement, without the blanks around them. Each may be empty.
struct Line {
    /// The start of the line, and the end of its text.
    extent: Range<usize>,
    /// The line number and the label, the verb, the operator, the operands, and the comment.
    fields: [Range<usize>; 5],
}

impl Line {
    fn new(text: &str, Layout { verb, operator, end, .. }: Layout) -> Self {
        let start =
            text[..verb.start].trim_end_matches(|character| !is_line_break(character)).len();
        let start = text.len() - text[start..].trim_start_matches('\u{FEFF}').len();
        let line_end =
            text[verb.end..].find(is_line_break).map_or(text.len(), |len| verb.end + len);
        let trim_range = |range: Range<usize>| {
            let start = range.end - text[range.clone()].trim_start_matches(is_blank).len();
            start..start + text[start..range.end].trim_end_matches(is_blank).len()
        };
        let operator = operator.filter(|range| {
            range.end <= line_end && text[verb.end..range.start].chars().all(is_blank)
        });
        let operator = operator.unwrap_or(verb.end..verb.end);
        let operands = trim_range(operator.end..end.clamp(operator.end, line_end));
        // The blank after a classic `_` continues the operands.
        let extent = start..if end > line_end { operands.end } else { line_end };
        let comment = trim_range(operands.end..extent.end);
        Self { extent, fields: [trim_range(start..verb.start), verb, operator, operands, comment] }
    }

    /// Calls `set_gap` with each gap and its new width, given the zero-based `columns` of the fields.
    /// Returns the width of the line up to its comment.
    fn align_fields(
        &self,
        text: &str,
        columns: [usize; 5],
        mut set_gap: impl FnMut(Range<usize>, usize),
    ) -> usize {
        let (mut end, mut width, mut code_width) = (self.extent.start, 0, 0);
        for (index, (field, column)) in
            self.fields.iter().zip(columns).enumerate().filter(|(_, (field, _))| !field.is_empty())
        {
            // Further left, a bare comment could become operands under the OPERCOL of an including file.
            let is_bare_comment = index == 4
                && self.fields[3].is_empty()
                && !text[field.clone()].starts_with([';', '/']);
            let min_column = if is_bare_comment {
                text[self.extent.start..field.start].chars().count()
            } else {
                0
            };
            let start = column.max(min_column).max(width + usize::from(width > 0));
            set_gap(end..field.start, start - width);
            (end, width) = (field.end, start + text[field.clone()].chars().count());
            code_width = if index < 4 { width } else { code_width };
        }
        set_gap(end..self.extent.end, 0);
        code_width
    }
}

fn list_edits(syntax: &Syntax, file: &File) -> Vec<Fix> {
    let (text, mut edits, mut lines) = (&file.text, Vec::new(), Vec::<Line>::new());
    for layout in list_layouts(syntax, file).into_iter().filter(|layout| !layout.has_error) {
        if lines.last().is_none_or(|line| line.extent.end < layout.verb.start) {
            lines.push(Line::new(text, layout));
        }
    }
    let label_widths = lines.iter().map(|line| text[line.fields[0].clone()].chars().count() + 1);
    let label_width =
        match label_widths.filter(|&width| width <= MAX_LABEL_WIDTH).max().unwrap_or(0) {
            // Classic operands must start by column 25, unless their verb starts after column 16.
            15 => 16,
            width => width.max(MIN_LABEL_WIDTH),
        };
    let mut columns = [0, label_width, 0, label_width + VERB_WIDTH, 0];
    let commented = lines.iter().filter(|line| !line.fields[4].is_empty());
    let comment_columns = commented.map(|line| line.align_fields(text, columns, |_, _| {}) + 2);
    columns[4] = comment_columns
        .filter(|&column| column <= MAX_COMMENT_COLUMN)
        .fold(columns[3] + MIN_OPERAND_WIDTH, usize::max);
    for line in &lines {
        line.align_fields(text, columns, |gap, width| {
            let (span, replacement) =
                (Span::new(file.start + gap.start, file.start + gap.end), " ".repeat(width));
            edits.extend((text[gap] != replacement).then_some(Fix {
                span,
                replacement,
                is_certain: true,
            }));
        });
    }
    edits
}

/// Returns the edits that format `file`, in order. A line with an error, a comment line, a line of
/// points and a procedure have none. If `options` has no dialect, the one with fewer errors is used.
///
/// # Errors
///
/// Returns the reason if the formatted text would not have the same statements.
pub fn format_file(file: &File, options: &Options) -> Result<Vec<Fix>, &'static str> {
    let file = &File::from_text("", &file.text, "");
    let dialects =
        options.dialect.map_or(vec![Dialect::World, Dialect::H], |dialect| vec![dialect]);
    let mut parses = Vec::from_iter(
        dialects
            .into_iter()
            .map(|dialect| (parse_standalone_file(file, dialect, options), dialect)),
    );
    parses.sort_by_key(|&((_, error_count), _)| error_count);
    let (edits, min_error_count) = (list_edits(&parses[0].0.0, file), parses[0].0.1);
    let formatted = file.with_edits(edits.iter().map(|edit| (edit.span, &*edit.replacement)));
    let is_preserved = |((syntax, error_count), dialect): &((Syntax, usize), Dialect)| {
        let options = &Options { dialect: Some(*dialect), ..options.clone() };
        let (new_syntax, new_error_count) = parse_standalone_file(&formatted, *dialect, options);
        let compute_hash =
            |syntax, file: &File| hash_statements(syntax, &Sources::new(file.clone()), options);
        (new_error_count, compute_hash(&new_syntax, &formatted))
            == (*error_count, compute_hash(syntax, file))
    };
    let mut valid_parses = parses[1..]
        .iter()
        .filter(|((_, error_count), _)| *error_count == 0 && min_error_count == 0);
    match is_preserved(&parses[0]) && valid_parses.all(is_preserved) {
        true => Ok(edits),
        false => Err("aligning its columns would change its meaning"),
    }
}
