//! Collects diagnostics, and applies severity options, suppression comments and count limits.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::{Category, Code, Diagnostic, Severity};
use crate::{Options, Sources, Span};

/// The prefix of a comment that suppresses diagnostics on its own line.
pub const SUPPRESSION_PREFIX: &str = "gpss: allow(";

/// The maximum number of errors reported, and separately of warnings.
const MAX_REPORTED: usize = 100;

/// Collects diagnostics, and assigns each the severity that the options specify.
pub(crate) struct Diagnostics<'a> {
    options: &'a Options,
    reported: Vec<Diagnostic>,
    error_count: usize,
    /// Maps the code and end position of each suppression comment to the start of its line.
    suppressions: BTreeMap<(Code, usize), usize>,
    /// The number of diagnostics pushed, reported or not, by code and by whether a comment
    /// suppresses them.
    counts: BTreeMap<(Code, bool), usize>,
    suggestion_count: Cell<usize>,
}

impl<'a> Diagnostics<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            options,
            reported: Vec::new(),
            error_count: 0,
            suppressions: BTreeMap::new(),
            counts: BTreeMap::new(),
            suggestion_count: Cell::new(0),
        }
    }

    pub(crate) fn push(&mut self, mut diagnostic: Diagnostic) {
        let (code, options) = (diagnostic.code, self.options);
        let is_suppressed = self.is_suppressed(code, diagnostic.span.start);
        *self.counts.entry((code, is_suppressed)).or_default() += 1;
        diagnostic.severity = match code.get_category() {
            Category::Fatal => Severity::Error,
            _ if is_suppressed => return,
            _ if options.deny.contains(&code) => Severity::Error,
            _ if options.allow.contains(&code) || code.is_allowed_by_default() => return,
            Category::RuntimeError if !options.lenient => diagnostic.severity,
            _ => Severity::Warning,
        };
        // Of the copies of a submodel's statement, only the first is reported.
        let get_key =
            |diagnostic: &Diagnostic| (diagnostic.code, diagnostic.span.start, diagnostic.span.end);
        let is_other_leak = |other: &Diagnostic| {
            code == Code::Leak
                && other.span == diagnostic.span
                && other.message != diagnostic.message
        };
        if self
            .reported
            .iter()
            .any(|other| get_key(other) == get_key(&diagnostic) && !is_other_leak(other))
        {
            return;
        }
        let is_error = diagnostic.severity == Severity::Error;
        let reported_count =
            if is_error { self.error_count } else { self.reported.len() - self.error_count };
        if reported_count < MAX_REPORTED {
            self.error_count += usize::from(is_error);
            self.reported.push(diagnostic);
        }
    }

    fn is_suppressed(&self, code: Code, position: usize) -> bool {
        let mut later = self.suppressions.range((code, position)..=(code, usize::MAX));
        later.next().is_some_and(|(_, &line)| line <= position)
    }

    /// Reads the `gpss: allow(name, ..)` comments of `file`. Each applies to its own line.
    pub(crate) fn read_suppressions(&mut self, file: &crate::File) {
        for (position, _) in file.text.match_indices(SUPPRESSION_PREFIX) {
            let (start, names) = (
                file.locate_line(file.start + position).1,
                file.text[position + SUPPRESSION_PREFIX.len()..]
                    .split([')', '(', '\n'])
                    .next()
                    .unwrap_or_default(),
            );
            let comment = Span::new(
                file.start + position,
                file.start + position + SUPPRESSION_PREFIX.len() + names.len(),
            );
            for name in names.split(',').map(str::trim) {
                match Code::from_name(name) {
                    Some(code) => {
                        _ = self.suppressions.insert((code, comment.end), file.start + start)
                    }
                    None if self.is_code_limit_reached(Code::IgnoredStatement, comment) => {}
                    None => self.push(
                        Code::IgnoredStatement
                            .to_diagnostic(comment, Code::format_unknown_name(name))
                            .with_help("the name is in the diagnostic's brackets"),
                    ),
                }
            }
        }
    }

    pub(crate) fn has_code(&self, code: Code) -> bool {
        self.counts.keys().any(|&(other, _)| other == code)
    }

    /// Returns true if `code` has reached the count limit, so that building one more diagnostic at
    /// `span` is wasted work.
    pub(crate) fn is_code_limit_reached(&self, code: Code, span: Span) -> bool {
        self.counts.get(&(code, self.is_suppressed(code, span.start))) >= Some(&MAX_REPORTED)
    }

    /// Returns `names` as candidates for [`Diagnostic::with_suggestion`], or no candidates after
    /// `MAX_REPORTED` calls, which bounds the cost of the searches.
    pub(crate) fn limit_suggestions<I: Iterator>(&self, names: I) -> std::iter::Take<I> {
        self.suggestion_count.update(|count| count + 1);
        names.take(if self.suggestion_count.get() <= MAX_REPORTED { usize::MAX } else { 0 })
    }

    pub(crate) fn get_error_count(&self) -> usize {
        self.error_count
    }

    /// Returns true if any diagnostic so far would be an error in a strict compilation.
    pub(crate) fn has_strict_errors(&self) -> bool {
        self.counts.keys().any(|(code, _)| code.get_category() != Category::Lint)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Returns true if the error count has reached its limit.
    pub(crate) fn is_error_limit_reached(&self) -> bool {
        self.error_count >= MAX_REPORTED
    }

    /// Returns true if the error count or the warning count has reached its limit.
    pub(crate) fn is_any_limit_reached(&self) -> bool {
        self.is_error_limit_reached() || self.reported.len() - self.error_count >= MAX_REPORTED
    }

    /// Returns the diagnostics in source order, each with a note for every instance that it is in,
    /// or else that its first note in an instance is in.
    pub(crate) fn into_sorted(mut self, sources: &Sources) -> Vec<Diagnostic> {
        for Diagnostic { span, notes, .. } in &mut self.reported {
            let mut spans = std::iter::once(*span).chain(notes.iter().map(|&(span, _)| span));
            let instances = sources
                .iter_enclosing_instances(spans.find(|span| span.instance > 0).unwrap_or(*span));
            notes.extend(
                instances.map(|instance| {
                    (instance.span, format!("in the instance `{}`", instance.name))
                }),
            );
        }
        self.reported.sort_by_key(|diagnostic| diagnostic.span.start);
        self.reported
    }
}
