//! Detects a classic model that was compiled as GPSS World because no dialect was specified.

use std::collections::HashSet;

use crate::diagnostic::Diagnostics;
use crate::model::{Binding, Expr, Model};
use crate::syntax::{self, Command, DialectEvidence, Syntax};
use crate::{Code, Diagnostic, Dialect, Options, Sources};

/// The results of compiling a model in the dialect of its options.
pub(crate) struct DialectDetector<'a> {
    pub(crate) syntax: &'a Syntax,
    pub(crate) syntax_error_count: usize,
    pub(crate) model: &'a Model,
    pub(crate) diagnostics: &'a Diagnostics<'a>,
}

impl DialectDetector<'_> {
    /// Returns the one error that replaces all diagnostics, if `options` has no dialect and the
    /// model has evidence of a classic one.
    pub(crate) fn detect_wrong_dialect(
        &self,
        sources: &Sources,
        options: &Options,
    ) -> Option<Diagnostic> {
        let find_command = |command| {
            self.syntax
                .statements
                .iter()
                .find(|statement| statement.is_command(command) && !statement.has_error)
        };
        let has_delimiters =
            find_command(Command::Simulate).is_some() && find_command(Command::End).is_some();
        let classic_sna = options.dialect.is_none().then(|| self.find_classic_sna())?;
        if !has_delimiters && classic_sna.is_none() && !self.diagnostics.has_strict_errors() {
            return None;
        }
        let classic_options = Options {
            dialect: Some(Dialect::H),
            sandbox_root: options.sandbox_root.clone(),
            ..Options::default()
        };
        let mut diagnostics = Diagnostics::new(&classic_options);
        let mut classic_sources = Sources::new(sources.get_files()[0].clone());
        let classic = syntax::parse(&mut classic_sources, &classic_options, &mut diagnostics);
        let iter_evidence = || {
            classic
                .classic_context
                .evidence
                .iter()
                .filter(|evidence| classic_sources.find_file_index(evidence.span) == 0)
                .copied()
        };
        let find_delimiter = |command| {
            classic.classic_context.delimiters.iter().find(|&&(keyword, span)| {
                keyword == command && classic_sources.find_file_index(span) == 0
            })
        };
        let to_evidence =
            |&(_, span)| DialectEvidence { span, description: "this card is", requires_h: false };
        let (simulate, end) = (
            find_delimiter(Command::Simulate).map(to_evidence),
            find_delimiter(Command::End).map(to_evidence),
        );
        let error_count = diagnostics.get_error_count();
        let evidence = iter_evidence()
            .next()
            .filter(|_| error_count <= self.syntax_error_count)
            .or(classic_sna)
            .or(simulate.filter(|_| end.is_some()).map(|evidence| DialectEvidence {
                description: "SIMULATE with END is",
                ..evidence
            }))
            .or(simulate.or(end).filter(|_| error_count == 0 && self.syntax_error_count > 0))?;
        let (dialects, help) = match iter_evidence().any(|evidence| evidence.requires_h) {
            true => (
                "GPSS/H",
                "pass `#[gpss(dialect = \"h\")]` to the macro, or `--dialect h` to the command",
            ),
            false => (
                "GPSS V or GPSS/H",
                "pass `#[gpss(dialect = \"h\")]` to the macro, or `--dialect h` to the command; for the integer clock of GPSS V use `v`",
            ),
        };
        let message =
            format!("{} specific to {dialects}, and no dialect is specified", evidence.description);
        Some(
            Code::WrongDialect
                .to_diagnostic(evidence.span, message)
                .with_help(format!("{help}; to compile it as GPSS World use `world`")),
        )
    }

    /// Finds a classic SNA, such as `PH1`, that was lowered as a name with no value.
    fn find_classic_sna(&self) -> Option<DialectEvidence> {
        let model = self.model;
        let entities: HashSet<_> =
            model.references.iter().filter_map(|reference| reference.name).collect();
        let mut names = model.exprs.iter().filter_map(|expr| match *expr {
            Expr::Name(name) | Expr::UserVariable(name) if !entities.contains(&name) => {
                Some(&model[name])
            }
            _ => None,
        });
        let name = names
            .find(|name| name.binding == Binding::System && syntax::is_classic_sna(&name.text))?;
        Some(DialectEvidence { span: name.span, description: "this SNA is", requires_h: false })
    }
}
