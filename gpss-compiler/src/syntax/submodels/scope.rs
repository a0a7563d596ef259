//! Copies a submodel for one instance: qualifies its own names, and substitutes its arguments.
//!
//! A keyword or a transaction's parameter is also qualified, since only lowering can recognise one.
//! It reads the [last segment](crate::syntax::get_last_segment) of those.

use std::collections::{HashMap, HashSet};

use super::{OuterNames, Ownership, Submodel, build_size_error};
use crate::syntax::parser::Parsed;
use crate::syntax::{Expression, Form, Plus, Procedure, Statement, Word};
use crate::{Code, Span};

/// The approximate size of the text of a statement or an expression, apart from its names.
const NODE_BYTES: usize = 2;

pub(super) struct Scope<'a> {
    submodel: &'a Submodel,
    /// The [`Span::instance`] of the copy.
    instance: u32,
    /// The qualified name of the instance.
    name: &'a Word,
    arguments: HashMap<&'a str, &'a Expression>,
    ownership: Ownership<'a>,
    own_procedures: HashSet<&'a str>,
    /// The arguments and temporaries of the procedure that is being copied.
    locals: HashSet<&'a str>,
    remaining_bytes: usize,
}

/// The meaning of a name in an instance.
enum Resolved<'a> {
    Name(String),
    Argument(&'a Expression),
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        submodel: &'a Submodel,
        (instance, name): (u32, &'a Word),
        arguments: &'a [Expression],
        outer_names: &'a OuterNames,
    ) -> Self {
        let get_text = |word: &'a Word| &*word.text;
        Self {
            submodel,
            instance,
            name,
            arguments: submodel.parameters.iter().map(get_text).zip(arguments).collect(),
            ownership: Ownership::new(submodel, outer_names),
            own_procedures: submodel.procedures.iter().map(|own| get_text(&own.name)).collect(),
            locals: HashSet::new(),
            remaining_bytes: 0,
        }
    }

    /// Subtracts the size of the copy from `remaining_bytes`, and fails if that reaches 0.
    pub(super) fn copy_submodel(
        &mut self,
        remaining_bytes: &mut usize,
    ) -> Parsed<(Vec<Statement>, Vec<Procedure>)> {
        self.remaining_bytes = *remaining_bytes;
        let Submodel { statements, procedures, .. } = self.submodel;
        let copy = self.copy_each(statements, Self::copy_statement).and_then(|statements| {
            Ok((statements, self.copy_each(procedures, Self::copy_procedure)?))
        });
        *remaining_bytes = self.remaining_bytes;
        copy
    }

    fn copy_each<T, U>(
        &mut self,
        items: &'a [T],
        mut copy: impl FnMut(&mut Self, &'a T) -> Parsed<U>,
    ) -> Parsed<Vec<U>> {
        items.iter().map(|item| copy(self, item)).collect()
    }

    fn charge_bytes(&mut self, count: usize) -> Parsed<()> {
        self.remaining_bytes = self.remaining_bytes.saturating_sub(NODE_BYTES + count);
        if self.remaining_bytes == 0 { Err(build_size_error(self.name.span)) } else { Ok(()) }
    }

    fn relocate_span(&self, span: Span) -> Span {
        Span { instance: self.instance, ..span }
    }

    fn qualify_name(&mut self, text: &str) -> Parsed<String> {
        self.charge_bytes(self.name.text.len() + text.len())?;
        Ok(format!("{}.{text}", self.name.text))
    }

    fn resolve_name(&mut self, text: &str, span: Span) -> Parsed<Resolved<'a>> {
        let (head, tail) = text.split_at(text.find('.').unwrap_or(text.len()));

        self.charge_bytes(text.len())?;
        Ok(Resolved::Name(match self.arguments.get(head) {
            // Unqualified, a local would capture a name in an argument of the instance.
            _ if self.locals.contains(text) => self.qualify_name(text)?,
            Some(&argument) if tail.is_empty() => return Ok(Resolved::Argument(argument)),
            Some(&argument) => self.get_argument_name(argument, head, span)? + tail,
            None if self.ownership.is_shared(head) => text.to_owned(),
            None => self.qualify_name(text)?,
        }))
    }

    /// Returns the name that `argument` consists of, for a use of `parameter` that needs one.
    fn get_argument_name(
        &mut self,
        argument: &Expression,
        parameter: &str,
        span: Span,
    ) -> Parsed<String> {
        let name = argument.as_name().ok_or_else(|| {
            let message = format!("the argument for `{parameter}` must be a name");
            Code::BadOperand
                .to_diagnostic(self.relocate_span(span), message)
                .with_help("pass the name of an array, a matrix, a procedure or an instance")
        })?;
        self.charge_bytes(name.len()).map(|()| name.to_owned())
    }

    fn copy_word(&mut self, word: &Word) -> Parsed<Word> {
        let text = match self.resolve_name(&word.text, word.span)? {
            Resolved::Name(text) => text,
            Resolved::Argument(argument) => {
                self.get_argument_name(argument, &word.text, word.span)?
            }
        };
        Ok(Word { text, span: self.relocate_span(word.span) })
    }

    fn copy_definition(&mut self, label: &Word) -> Parsed<Word> {
        let span = self.relocate_span(label.span);
        if self.arguments.contains_key(&*label.text) {
            let message = format!("`{}` is a parameter, so it cannot be defined", label.text);
            return Err(Code::DuplicateLabel
                .to_diagnostic(span, message)
                .with_help("rename one")
                .into());
        }
        Ok(Word { text: self.qualify_name(&label.text)?, span })
    }

    /// A procedure that the submodel does not define is the model's, the host's or the library's.
    fn copy_callee(&mut self, name: &Word) -> Parsed<Word> {
        match &*name.text {
            text if self.own_procedures.contains(text) => self.copy_definition(name),
            text if self.arguments.contains_key(text) => self.copy_word(name),
            text => self
                .charge_bytes(text.len())
                .map(|()| Word { text: text.to_owned(), span: self.relocate_span(name.span) }),
        }
    }

    fn copy_boxed(&mut self, expression: &'a Expression) -> Parsed<Box<Expression>> {
        self.copy_expression(expression).map(Box::new)
    }

    fn copy_expression(&mut self, expression: &'a Expression) -> Parsed<Expression> {
        let span = self.relocate_span(expression.span);
        let form = match &expression.form {
            Form::Unary(operator, inner) => Form::Unary(*operator, self.copy_boxed(inner)?),
            Form::Group(inner) => Form::Group(self.copy_boxed(inner)?),
            Form::Binary(operator, left, right) => {
                Form::Binary(*operator, self.copy_boxed(left)?, self.copy_boxed(right)?)
            }
            _ => self.copy_term(expression)?,
        };
        self.charge_bytes(0).and_then(|()| Expression::new(form, span))
    }

    /// This is separate from [`Self::copy_expression`] to keep the frames of that recursion small.
    fn copy_term(&mut self, expression: &'a Expression) -> Parsed<Form> {
        Ok(match &expression.form {
            Form::Name(text) => match self.resolve_name(text, expression.span)? {
                Resolved::Name(text) => Form::Name(text),
                Resolved::Argument(argument) => {
                    self.charge_bytes(estimate_bytes(argument))?;
                    argument.form.clone()
                }
            },
            Form::Sna(class, number, indices) => Form::Sna(
                *class,
                self.copy_boxed(number)?,
                self.copy_each(indices, Self::copy_expression)?,
            ),
            Form::Call(name, arguments) => Form::Call(
                self.copy_callee(name)?,
                self.copy_each(arguments, Self::copy_expression)?,
            ),
            Form::Element(name, indices) => Form::Element(
                self.copy_word(name)?,
                self.copy_each(indices, Self::copy_expression)?,
            ),
            leaf => self.charge_bytes(estimate_bytes(expression)).map(|()| leaf.clone())?,
        })
    }

    fn copy_optional(&mut self, operand: &'a Option<Expression>) -> Parsed<Option<Expression>> {
        self.charge_bytes(0)?;
        operand.as_ref().map(|operand| self.copy_expression(operand)).transpose()
    }

    fn copy_statement(&mut self, statement: &'a Statement) -> Parsed<Statement> {
        self.charge_bytes(statement.verb_span.end - statement.verb_span.start)?;
        let operator = statement.operator.clone();
        Ok(Statement {
            label: statement.label.as_ref().map(|label| self.copy_definition(label)).transpose()?,
            aliases: Vec::new(),
            keyword: statement.keyword,
            verb_span: self.relocate_span(statement.verb_span),
            span: self.relocate_span(statement.span),
            operator: operator.map(|word| Word { span: self.relocate_span(word.span), ..word }),
            operands: self.copy_each(&statement.operands, Self::copy_optional)?,
            update: statement.update.map(|(update, span)| (update, self.relocate_span(span))),
            points: self.copy_each(&statement.points, |scope, (x, y)| {
                Ok((scope.copy_expression(x)?, scope.copy_expression(y)?))
            })?,
            timeout: match statement.timeout.as_deref() {
                Some((delay, exit)) => {
                    Some(Box::new((self.copy_expression(delay)?, self.copy_expression(exit)?)))
                }
                None => None,
            },
            has_error: statement.has_error,
        })
    }

    fn copy_procedure(&mut self, procedure: &'a Procedure) -> Parsed<Procedure> {
        self.locals = procedure.list_locals().into_iter().map(|(name, _)| &*name.text).collect();
        Ok(Procedure {
            name: self.copy_definition(&procedure.name)?,
            parameters: self.copy_each(&procedure.parameters, Self::copy_word)?,
            body: procedure.body.as_ref().map(|body| self.copy_plus(body)).transpose()?,
            ..*procedure
        })
    }

    fn copy_plus(&mut self, statement: &'a Plus) -> Parsed<Plus> {
        self.charge_bytes(0)?;
        Ok(match statement {
            Plus::Sequence(statements) => {
                Plus::Sequence(self.copy_each(statements, Self::copy_plus)?)
            }
            Plus::If(condition, body, otherwise) => Plus::If(
                self.copy_expression(condition)?,
                Box::new(self.copy_plus(body)?),
                otherwise.as_ref().map(|body| self.copy_plus(body).map(Box::new)).transpose()?,
            ),
            Plus::While(condition, body) => {
                Plus::While(self.copy_expression(condition)?, Box::new(self.copy_plus(body)?))
            }
            Plus::Temporary(names) => {
                Plus::Temporary(self.copy_each(names, |scope, (name, sizes)| {
                    Ok((scope.copy_word(name)?, scope.copy_each(sizes, Self::copy_expression)?))
                })?)
            }
            Plus::Assign(target, value) => self.copy_assignment(target, value)?,
            Plus::Call(call) => Plus::Call(self.copy_expression(call)?),
            Plus::Return(value) => Plus::Return(self.copy_optional(value)?),
            Plus::Label(label) | Plus::Goto(label) => {
                self.charge_bytes(label.text.len()).map(|()| statement.clone())?
            }
        })
    }

    fn copy_assignment(&mut self, target: &'a Expression, value: &'a Expression) -> Parsed<Plus> {
        let copy = self.copy_expression(target)?;
        if !matches!(copy.form, Form::Element(..)) {
            self.get_argument_name(&copy, target.as_name().unwrap_or_default(), target.span)?;
        }
        Ok(Plus::Assign(copy, self.copy_expression(value)?))
    }
}

/// Returns the approximate size of the text of `expression`.
fn estimate_bytes(expression: &Expression) -> usize {
    let sum = |parts: &[Expression]| parts.iter().map(estimate_bytes).sum::<usize>();
    NODE_BYTES
        + match &expression.form {
            Form::Text(text) | Form::Name(text) | Form::RustValue(_, text) => text.len(),
            Form::Sna(_, number, indices) => estimate_bytes(number) + sum(indices),
            Form::Call(name, parts) | Form::Element(name, parts) => name.text.len() + sum(parts),
            Form::Unary(_, inner) | Form::Group(inner) | Form::Typed(_, inner) => {
                estimate_bytes(inner)
            }
            Form::Binary(_, left, right) => estimate_bytes(left) + estimate_bytes(right),
            Form::Number { .. } | Form::System(_) | Form::Input(_) | Form::Here => 0,
        }
}
