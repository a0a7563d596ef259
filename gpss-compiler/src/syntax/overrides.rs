//! Applies overrides from outside a model's text to its syntax tree: command-line flags and inputs.

use super::{Command, Expression, Form, Keyword, Statement, Syntax, Word, parse_file};
use crate::diagnostic::Diagnostics;
use crate::options::METRIC_PREFIX;
use crate::{
    Code, DataRow, File, FileOrigin, FunctionData, Interface, Options, Role, Sources, Span,
    StartOverride,
};

/// The commands that an override can target, by precedence. A storage's EQU only numbers it, so the
/// override applies to its STORAGE.
const OVERRIDE_TARGETS: [Command; 3] = [Command::Storage, Command::Equ, Command::Let];

/// The maximum number of dropped commands that a warning lists.
const MAX_LISTED_COMMANDS: usize = 20;

/// A value that is set from outside the model's text.
#[derive(Clone, Debug)]
pub(crate) struct Override {
    pub(crate) name: Word,
    pub(crate) source: OverrideSource,
}

/// Identifies the command that holds an [`Override`]'s value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum OverrideSource {
    /// The command's operand is the input with this index.
    Input(usize),
    /// The command was parsed from the source that has this span.
    File(Span),
}

pub(super) fn apply_overrides(
    syntax: Syntax,
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) -> Syntax {
    let mut applier = OverrideApplier { syntax, sources, options, diagnostics };
    let overrides = &options.overrides;
    applier.replace_starts(overrides.starts);
    overrides.settings.iter().for_each(|(name, value)| applier.apply_setting(name, value));
    for (source, text) in &overrides.appended {
        let statements = applier.parse_source(source, text);
        applier.syntax.statements.extend(statements);
    }
    let metrics = overrides.metrics.iter().map(|(name, text)| (format!("--metric {name}"), text));
    let series = overrides.series.iter().map(|text| ("--series".to_owned(), text));
    for ((source, expression), number) in metrics.chain(series).zip(1..) {
        // On a card, a blank outside parentheses would begin a comment.
        let operand = match options.get_policy().has_card_syntax {
            true => format!("({expression})"),
            false => expression.clone(),
        };
        let mut statements =
            applier.parse_source(&source, &format!("METRIC_{number}_ FVARIABLE {operand}"));
        if let Some(Statement { label: Some(label), .. }) = statements.first_mut() {
            label.text = format!("{METRIC_PREFIX}{number}");
        }
        applier.syntax.statements.extend(statements);
    }
    overrides.functions.iter().for_each(|data| applier.replace_points(data));
    applier.declare_interface(&options.interface);
    applier.syntax
}

struct OverrideApplier<'a, 'd> {
    syntax: Syntax,
    sources: &'a mut Sources,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics<'d>,
}

impl OverrideApplier<'_, '_> {
    fn add_source(&mut self, name: &str, text: &str) -> usize {
        let file = File::from_text(name, text, &self.sources.get_files()[0].base_directory);
        self.sources.add_file(file, FileOrigin::Options)
    }

    fn parse_source(&mut self, source: &str, text: &str) -> Vec<Statement> {
        let (index, mut parsed) = (self.add_source(source, text), Syntax::default());
        parse_file(index, &mut parsed, self.sources, self.options, self.diagnostics);
        self.syntax.procedures.extend(parsed.procedures);
        parsed.statements
    }

    fn replace_starts(&mut self, starts: StartOverride) {
        let (flag, replacement) = match starts {
            StartOverride::Unchanged => return,
            StartOverride::Count(count) => {
                ("--start", self.parse_source("--start", &format!("START {count}")))
            }
            StartOverride::Removed(flag) => (flag, Vec::new()),
        };
        let statements = &mut self.syntax.statements;
        let is_start = |statement: &Statement| statement.is_command(Command::Start);
        let find_range = |start| super::classic::find_enclosing_range(statements, start);
        let first = statements
            .iter()
            .position(is_start)
            .map_or(statements.len(), |index| *find_range(index).start());
        let last = statements.iter().rposition(is_start).map(|index| *find_range(index).end());
        let last = last.filter(|_| matches!(starts, StartOverride::Count(_)));
        let replaced = first..last.map_or(statements.len(), |last| last + 1);
        // Blocks among the replaced commands are kept.
        let blocks =
            statements[replaced.clone()].iter().filter(|statement| !statement.is_any_command());
        let kept: Vec<_> = replacement.into_iter().chain(blocks.cloned()).collect();
        let removed = Vec::from_iter(statements.splice(replaced, kept));
        self.warn_of_dropped_commands(flag, &removed);
    }

    /// Replacing a single START is the purpose of `flag`, so that alone gets no warning.
    fn warn_of_dropped_commands(&mut self, flag: &str, removed: &[Statement]) {
        let commands = Vec::from_iter(removed.iter().filter(|statement| {
            matches!(statement.keyword, Some(Keyword::Command(command)) if !matches!(command, Command::End | Command::Simulate))
        }));
        let mut others = commands.iter().filter(|statement| !statement.is_command(Command::Start));
        let Some(subject) = others.next().or(commands.get(1)) else { return };
        let mut listed =
            Vec::from_iter(commands.iter().take(MAX_LISTED_COMMANDS).map(|statement| {
                let verb = statement.keyword.map_or("", Keyword::as_str);
                format!("{verb} (line {})", self.sources.get_line(statement.span).number)
            }));
        if commands.len() > listed.len() {
            listed.push(format!("and {} more", commands.len() - listed.len()));
        }
        let help = match commands.iter().any(|statement| statement.is_command(Command::Reset)) {
            true => format!(
                "the statistics then include the warm-up: omit `{flag}`, or pass `--warmup`"
            ),
            false => format!("omit `{flag}` to run them"),
        };
        let message = format!("`{flag}` drops these commands: {}", listed.join(", "));
        self.diagnostics
            .push(Code::IgnoredStatement.to_diagnostic(subject.span, message).with_help(help));
    }

    fn replace_points(&mut self, FunctionData { name, source, rows }: &FunctionData) {
        let name = name.to_uppercase();
        let definitions =
            self.syntax.iter_labels(Command::Function).filter(|&(_, label)| label == name);
        let positions = Vec::from_iter(definitions.map(|(position, _)| position));
        let Some(&position) = positions.first() else { return };
        if let Some(&later) = positions.get(1) {
            let message = format!("this definition of `{name}` overrides the points from {source}");
            let error =
                Code::DuplicateLabel.to_diagnostic(self.syntax.statements[later].span, message);
            return self
                .diagnostics
                .push(error.with_help("delete one of its definitions, or rename it"));
        }
        let (spans, statement) =
            (add_rows(self.sources, source, rows), &mut self.syntax.statements[position]);
        let has_xs = rows.iter().any(|row| row.x.is_some());
        if !has_xs && ![0, rows.len()].contains(&statement.points.len()) {
            let message = format!(
                "{source} has {} values for the {} points of `{name}`",
                rows.len(),
                statement.points.len()
            );
            let error = Code::BadFunction.to_diagnostic(statement.span, message);
            statement.has_error = true;
            return self.diagnostics.push(error.with_help(
                "supply a column of x values too, or delete the points to number them from 1",
            ));
        }
        let points = rows.iter().zip(spans).enumerate().map(|(index, (row, [x_span, y_span]))| {
            let create_number = |value: f64, span| {
                Expression::new_leaf(Form::Number { value, is_integer: value.fract() == 0.0 }, span)
            };
            let own_x = statement.points.get(index).filter(|_| !has_xs).map(|(x, _)| x.clone());
            (
                own_x.unwrap_or_else(|| create_number(row.x.unwrap_or((index + 1) as f64), x_span)),
                create_number(row.y, y_span),
            )
        });
        statement.points = points.collect();
        if let Some(Some(shape)) = statement.operands.get_mut(1) {
            let letter =
                String::from_iter(self.sources.get_text(shape.span).chars().take(1)).to_uppercase();
            shape.form = Form::Name(format!("{letter}{}", rows.len()));
        }
    }

    fn add_override(&mut self, name: Word, source: OverrideSource) {
        let is_earlier_setting = |earlier: &&Override| {
            earlier.name.text == name.text && matches!(earlier.source, OverrideSource::File(_))
        };
        if let Some(earlier) = self.syntax.overrides.iter().find(is_earlier_setting) {
            let error = Code::DuplicateLabel
                .to_diagnostic(name.span, format!("`{}` is given a value twice", name.text));
            self.diagnostics
                .push(error.with_note(earlier.name.span, "the first").with_help("delete one"));
        }
        self.syntax.overrides.push(Override { name, source });
    }

    fn declare_interface(&mut self, Interface { source, values, functions }: &Interface) {
        let functions = functions.iter().map(|function| function.name.as_str());
        let names = Vec::from_iter(values.iter().map(|value| value.name.as_str()).chain(functions));
        if names.is_empty() {
            return;
        }
        let source = self.add_source(source, &names.join("\n"));
        let mut start = self.sources.get_files()[source].start;
        for (index, name) in names.into_iter().enumerate() {
            let word =
                Word { text: name.to_uppercase(), span: Span::new(start, start + name.len()) };
            start = word.span.end + 1;
            if values.get(index).is_some_and(|value| value.role == Role::Input) {
                self.bind_input(index, &word);
            }
            self.syntax.declared.push(word);
        }
    }

    fn bind_input(&mut self, input: usize, name: &Word) {
        self.add_override(name.clone(), OverrideSource::Input(input));
        let position = self.syntax.find_override_target(&name.text).map_or_else(
            || {
                let (label, keyword) = (Some(name.clone()), Some(Keyword::Command(Command::Equ)));
                self.syntax
                    .statements
                    .insert(0, Statement { label, keyword, ..Statement::new(name.span) });
                0
            },
            |(position, _)| position,
        );
        let statement = &mut self.syntax.statements[position];
        statement.operands.truncate(statement.is_command(Command::Let).into());
        statement.operands.push(Some(Expression::new_leaf(Form::Input(input), statement.span)));
    }

    fn apply_setting(&mut self, name: &str, value: &str) {
        let word = name.to_uppercase();
        if let Some((index, command)) = self.syntax.find_override_target(&word) {
            let text = match command {
                Command::Let => format!("LET &{name}={value}"),
                _ => format!("{name} {} {value}", Keyword::Command(command).as_str()),
            };
            let source = self.sources.get_files().len();
            let mut statements = self.parse_source("--set", &text);
            if let (Command::Let, Some(statement)) = (command, statements.first_mut()) {
                // A GOTO may lead to it.
                statement.label = self.syntax.statements[index].label.take();
            }
            let file = &self.sources.get_files()[source];
            let span = Span::new(file.start, file.start + file.text.trim_end().len());
            self.add_override(Word { text: word, span }, OverrideSource::File(span));
            self.syntax.statements.splice(index..=index, statements);
            return;
        }
        let source = self.add_source("--set", &format!("{name}={value}"));
        let file = &self.sources.get_files()[source];
        let length = file.text.find('=').unwrap_or(0);
        let names =
            OVERRIDE_TARGETS.into_iter().flat_map(|command| self.syntax.iter_labels(command));
        let span = Span::new(file.start, file.start + length);
        self.diagnostics.push(
            Code::BadLabel
                .to_diagnostic(span, format!("the model has no EQU or STORAGE called `{word}`"))
                .with_help(match name.contains('[') {
                    true => "an element of an array takes its value from `--data` or `--sweep`"
                        .to_owned(),
                    false => format!("define it in the model, as in `{name} EQU {value}`"),
                })
                .with_suggestion(&word, names.map(|(_, label)| label)),
        );
    }
}

/// Adds a source with each of `rows` on its line, and returns the spans of their x and y values.
fn add_rows(sources: &mut Sources, name: &str, rows: &[DataRow]) -> Vec<[Span; 2]> {
    let (mut text, mut ranges, mut line_count) = (String::new(), Vec::new(), 0);
    for row in rows {
        text.extend(std::iter::repeat_n('\n', row.line.saturating_sub(line_count + 1)));
        line_count = row.line;
        let start = text.len();
        text += &row.x.map(|x| format!("{x},")).unwrap_or_default();
        let middle = text.len();
        text += &format!("{}\n", row.y);
        ranges.push([(start, start.max(middle.saturating_sub(1))), (middle, text.len() - 1)]);
    }
    let index = sources.add_file(File::from_text(name, &text, ""), FileOrigin::Options);
    let base = sources.get_files()[index].start;
    Vec::from_iter(
        ranges.into_iter().map(|row| row.map(|(start, end)| Span::new(base + start, base + end))),
    )
}

impl Syntax {
    /// Returns the index and keyword of the statement whose operand an override of `name` replaces.
    fn find_override_target(&self, name: &str) -> Option<(usize, Command)> {
        OVERRIDE_TARGETS.into_iter().find_map(|command| {
            let mut labels = self.iter_labels(command);
            labels.find(|&(_, label)| label == name).map(|(index, _)| (index, command))
        })
    }

    /// Iterates over the index and label of each `command` statement.
    fn iter_labels(&self, command: Command) -> impl Iterator<Item = (usize, &str)> {
        self.statements.iter().enumerate().filter_map(move |(index, statement)| {
            let label = match command {
                _ if !statement.is_command(command) => None,
                Command::Let => statement.get_operand(0)?.as_name()?.strip_prefix('&'),
                _ => statement.label.as_ref().map(|label| label.text.as_str()),
            };
            Some((index, label?))
        })
    }
}
