//! Calls of PLUS procedures, host functions and library procedures.

use std::collections::HashSet;

use gpss_runtime::{Body, Kind, Sna};

use super::library::{EXPERIMENT_HELP, LIBRARY, Library, get_distribution_name};
use super::{Lowered, Lowerer};
use crate::model::{Expr, ExprId, RefId};
use crate::syntax::{
    BlockKeyword, Class, Command, Expression, Form, Keyword, Procedure, Statement, Word,
    build_arity_error, get_last_segment,
};
use crate::{Code, Diagnostic, Span};

/// Returns the names for which `Mean` or `Quantile` reads a table. A name that also denotes a queue reads the
/// queue, since `TB` reads the table.
pub(super) fn find_table_names(statements: &[Statement]) -> HashSet<&str> {
    let tables = statements
        .iter()
        .filter(|statement| {
            statement.is_command(Command::Table) || statement.is_command(Command::Qtable)
        })
        .filter_map(|statement| Some(statement.label.as_ref()?.text.as_str()));
    let queues = statements
        .iter()
        .filter(|statement| statement.keyword == Some(Keyword::Block(BlockKeyword::Queue)))
        .filter_map(|statement| statement.get_operand(0)?.as_name());
    &tables.collect::<HashSet<_>>() - &queues.collect()
}

impl Lowerer<'_, '_> {
    pub(super) fn lower_conduct(&mut self, call: &Expression) -> Lowered<ExprId> {
        let experiments = || {
            self.procedures
                .iter()
                .filter(|(_, (_, procedure))| procedure.is_experiment)
                .map(|(&name, _)| name)
        };
        let unknown = |span| {
            Code::UnknownProcedure
                .to_diagnostic(span, "this is not the call of an EXPERIMENT")
                .with_help("it is written `CONDUCT Name(arguments)`")
        };
        let Form::Call(name, arguments) = &call.form else { return Err(unknown(call.span).into()) };
        match self.procedures.get(name.text.as_str()) {
            Some(&(body, procedure)) if procedure.is_experiment => self
                .lower_procedure_call((body, procedure), name, arguments, call.span)
                .map(|expr| self.push_expr(expr, call.span)),
            _ => Err(unknown(name.span).with_suggestion(&name.text, experiments()).into()),
        }
    }

    fn lower_procedure_call(
        &mut self,
        (body, procedure): (Body, &Procedure),
        name: &Word,
        arguments: &[Expression],
        span: Span,
    ) -> Lowered<Expr> {
        if procedure.body.is_some() && procedure.parameters.len() != arguments.len() {
            let error = build_arity_error(name, procedure.parameters.len(), arguments.len(), span);
            return Err(error
                .with_note(procedure.name.span, "it is defined here")
                .with_help("pass one argument for each parameter of the definition")
                .into());
        }
        self.has_called = true;
        Ok(Expr::Call(body, self.lower_values(arguments)))
    }

    fn lower_anova(
        &mut self,
        matrix: &Expression,
        replicates: &Expression,
        interactions: &Expression,
    ) -> Lowered<Expr> {
        let residuals = matrix
            .as_name()
            .map(|name| Word { text: format!("{name}_RESIDUALS"), span: matrix.span });
        let residuals = residuals
            .filter(|table| self.names.contains_key(&table.text))
            .map(|table| self.lower_named_entity(Kind::Table, &table))
            .transpose()?;
        Ok(Expr::Anova(
            self.lower_entity(Kind::Matrix, matrix),
            self.lower_term(replicates),
            self.lower_term(interactions),
            residuals,
        ))
    }

    pub(super) fn lower_call(
        &mut self,
        name: &Word,
        arguments: &[Expression],
        span: Span,
    ) -> Lowered<Expr> {
        if let Some(&function) = self.functions.get(name.text.as_str()) {
            let arity = self.model.interface.functions[function].arity;
            if arity != arguments.len() {
                let error = build_arity_error(name, arity, arguments.len(), span);
                return Err(error
                    .with_help("pass one argument for each parameter of the host's declaration")
                    .into());
            }
            return Ok(Expr::Host(function, self.lower_values(arguments)));
        }
        if let Some(&(body, procedure)) = self.procedures.get(name.text.as_str()) {
            if procedure.is_experiment {
                let message = format!("`{}` is an EXPERIMENT, which cannot be called", name.text);
                return Err(Code::UnknownProcedure
                    .to_diagnostic(name.span, message)
                    .with_help("make it a PROCEDURE")
                    .into());
            }
            return self.lower_procedure_call((body, procedure), name, arguments, span);
        }
        if let ("LENGTH", [array]) = (name.text.as_str(), arguments)
            && let Some(length) = self.lower_array_length(array)
        {
            return Ok(length);
        }
        if let Some(call) = self.lower_classic_call(name, arguments, span) {
            return call;
        }
        match LIBRARY.get(&name.text) {
            Some(&library) => self.lower_library_call(library, name, arguments, span),
            // A submodel qualifies each name that it passes on, even that of a shared procedure.
            None if name.span.instance != 0 && name.text.contains('.') => {
                let name = Word { text: get_last_segment(&name.text).to_owned(), span: name.span };
                self.lower_call(&name, arguments, span)
            }
            None => self.report_if_reachable(self.build_unknown_procedure_error(name), arguments),
        }
    }

    fn build_unknown_procedure_error(&self, name: &Word) -> Diagnostic {
        let help = match Class::from_mnemonic(&name.text) {
            Some(_) => {
                format!("an SNA is written `{0}$Name`, `{0}3` or `{0}*Parameter`", name.text)
            }
            None => "define it with PROCEDURE".to_owned(),
        };
        let own = self.procedures.keys().chain(self.functions.keys()).copied();
        let known = LIBRARY.keys().map(String::as_str).chain(own);
        let error = Code::UnknownProcedure
            .to_diagnostic(name.span, format!("undefined procedure `{}`", name.text))
            .with_help(help);
        if Class::from_mnemonic(&name.text).is_some() {
            error
        } else {
            error.with_suggestion(&name.text, self.diagnostics.limit_suggestions(known))
        }
    }

    /// Reports `error`, or inside a procedure defers it until the procedure is known to be
    /// reachable. An experiment's procedures are often unreachable.
    fn report_if_reachable(
        &mut self,
        error: Diagnostic,
        arguments: &[Expression],
    ) -> Lowered<Expr> {
        self.lower_values(arguments);
        let Some((body, _)) = self.scope else { return Err(error.into()) };
        self.deferred_errors.push((body, error));
        Ok(Expr::Invalid)
    }

    /// Lowers the queue or table whose observations a procedure summarizes.
    fn lower_observed_entity(&mut self, argument: &Expression) -> RefId {
        let is_table = argument.as_name().is_some_and(|name| self.table_names.contains(name));
        self.lower_entity(if is_table { Kind::Table } else { Kind::Queue }, argument)
    }

    fn lower_library_call(
        &mut self,
        library: Library,
        name: &Word,
        arguments: &[Expression],
        span: Span,
    ) -> Lowered<Expr> {
        if let Some(expected) = library.get_arity().filter(|&expected| expected != arguments.len())
        {
            let help = match library {
                Library::Distribution(distribution) => {
                    let name = get_distribution_name(distribution);
                    format!(
                        "it is written `{name}(stream,{})`",
                        distribution.get_argument_names().join(",")
                    )
                }
                _ => "every argument of a library procedure is required".to_owned(),
            };
            return Err(build_arity_error(name, expected, arguments.len(), span)
                .with_help(help)
                .into());
        }
        Ok(match library {
            Library::Math(operator) => Expr::Unary(operator, self.lower_term(&arguments[0])),
            Library::Strings(procedure) => Expr::Strings(procedure, self.lower_values(arguments)),
            Library::Distribution(distribution) => {
                let stream = self.lower_value(&arguments[0]);
                Expr::Sample(
                    distribution,
                    self.push_draw(stream),
                    self.lower_values(&arguments[1..]),
                )
            }
            Library::Query(query) => Expr::Query(query, self.lower_value(&arguments[0])),
            Library::QueryParameter => Expr::QueryParameter(
                self.lower_value(&arguments[0]),
                self.lower_entity(Kind::Parameter, &arguments[1]),
            ),
            Library::Mean => {
                let entity = self.lower_observed_entity(&arguments[0]);
                Expr::Sna(
                    if self.model[entity].kind == Kind::Table {
                        Sna::WeightedMean
                    } else {
                        Sna::MeanWait
                    },
                    entity,
                )
            }
            Library::Quantile => Expr::Quantile(
                self.lower_observed_entity(&arguments[0]),
                self.lower_term(&arguments[1]),
            ),
            Library::ShareAtMost => Expr::ShareAtMost(
                self.lower_observed_entity(&arguments[0]),
                self.lower_term(&arguments[1]),
            ),
            Library::NextArrival => return Err(super::arrivals::build_position_error(span).into()),
            Library::Empirical => self.lower_empirical(&arguments[0], &arguments[1])?,
            Library::Stream(call) => Expr::Stream(
                call,
                self.lower_value(&arguments[0]),
                arguments.get(1).map(|argument| self.lower_value(argument)),
            ),
            Library::DoCommand | Library::Anova if !self.is_interpreted => {
                return self.lower_library_call(
                    Library::Unsupported(EXPERIMENT_HELP),
                    name,
                    arguments,
                    span,
                );
            }
            Library::DoCommand => Expr::DoCommand(self.lower_value(&arguments[0])),
            Library::Anova => self.lower_anova(&arguments[0], &arguments[1], &arguments[2])?,
            Library::Unsupported(help) => {
                let error = Code::NotCompilable.to_diagnostic(
                    name.span,
                    format!("{} is not supported in a compiled model", name.text),
                );
                return self.report_if_reachable(error.with_help(help), arguments);
            }
        })
    }
}
