//! Rewrites the operands that GPSS World lacks, or has in another position.

use gpss_runtime::{Binary, SystemSna, Update, Width};

use super::expression::parse_typed_mnemonic;
use super::operands::get_integer;
use crate::Code;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{BlockKeyword, Class, Command, Expression, Form, Keyword, Statement};

const MAX_PARAMETERS: u32 = 255;

/// Returns the width that the type `operand` of a block or MATRIX specifies for an entity of
/// `class`.
fn parse_width(operand: &Expression, class: Class) -> Option<Width> {
    match (operand.as_name()?, class) {
        ("H", Class::Savevalue | Class::Matrix) => Some(Width::Halfword),
        ("X", Class::Savevalue | Class::Matrix) => Some(Width::Fullword),
        (letters, _) => {
            parse_typed_mnemonic(letters).filter(|&(own, _)| own == class).map(|(_, width)| width)
        }
    }
}

/// Fails if a comparison in a BVARIABLE, with no parentheses, is an operand of arithmetic,
/// of another comparison, or of an AND or OR with a constant.
fn reject_unjoined_comparison(expression: &Expression) -> Parsed<()> {
    let is_comparison =
        |side: &&Expression| matches!(side.form, Form::Binary(Binary::Compare(_), ..));
    match &expression.form {
        Form::Binary(operator, left, right) => {
            let is_logical =
                matches!(operator, Binary::Multiply | Binary::Add | Binary::And | Binary::Or);
            let sides = [&**left, &**right];
            let has_number = sides.iter().any(|side| matches!(side.form, Form::Number { .. }));
            if (!is_logical || has_number) && sides.iter().any(is_comparison) {
                return Err(Code::Syntax
                    .to_diagnostic(
                        expression.span,
                        "this uses the result of a comparison as a number",
                    )
                    .with_help(
                        "put parentheses around each comparison, and around the arithmetic in it",
                    )
                    .into());
            }
            reject_unjoined_comparison(left).and_then(|()| reject_unjoined_comparison(right))
        }
        Form::Group(inner) => reject_unjoined_comparison(inner),
        _ => Ok(()),
    }
}

/// Rewrites `*` and `+` between the conditions of a BVARIABLE as AND and OR.
fn rewrite_as_logical(expression: &mut Expression) {
    match &mut expression.form {
        Form::Binary(
            operator @ (Binary::Multiply | Binary::Add | Binary::And | Binary::Or),
            left,
            right,
        ) => {
            *operator = if matches!(operator, Binary::Multiply | Binary::And) {
                Binary::And
            } else {
                Binary::Or
            };
            [left, right].into_iter().for_each(|side| rewrite_as_logical(side));
        }
        Form::Group(inner) => rewrite_as_logical(inner),
        _ => {}
    }
}

impl Statement {
    fn map_operand(&mut self, index: usize, change: impl FnOnce(Expression) -> Expression) {
        if let Some(operand) = self.operands.get_mut(index) {
            *operand = operand.take().map(change);
        }
    }

    /// Creates a `command` statement with the source location of `self`.
    pub(super) fn derive_command(
        &self,
        command: Command,
        operands: impl IntoIterator<Item = Expression>,
    ) -> Self {
        let operands = operands.into_iter().map(Some).collect();
        Self {
            keyword: Some(Keyword::Command(command)),
            operands,
            verb_span: self.verb_span,
            ..Self::new(self.span)
        }
    }
}

impl Parser<'_, '_> {
    pub(super) fn rewrite_statement(
        &mut self,
        statement: &mut Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        if let Some(label) = statement
            .label
            .as_ref()
            .filter(|label| label.text.starts_with(|character: char| character.is_ascii_digit()))
        {
            if !statement.keyword.is_some_and(Keyword::needs_label)
                || statement.is_command(Command::Equ)
            {
                let error = Code::BadLabel.to_diagnostic(
                    label.span,
                    "only the definition of an entity can have a number for a label",
                );
                statement.label = None;
                return Err(error.with_help("use a name").into());
            }
            self.record_evidence(label.span, "a number for a label is");
        }
        match statement.keyword {
            Some(Keyword::Block(verb)) => self.rewrite_block(verb, statement),
            Some(Keyword::Command(command)) => self.rewrite_command(command, statement, expansion),
            None => Ok(()),
        }
    }

    fn rewrite_block(&mut self, verb: BlockKeyword, statement: &mut Statement) -> Parsed<()> {
        use BlockKeyword::*;
        if let Some(range @ Expression { form: Form::Binary(Binary::Subtract, ..), .. }) =
            statement.get_operand(0)
            && matches!(
                verb,
                Assign | Savevalue | Msavevalue | Favail | Funavail | Savail | Sunavail
            )
        {
            let error = Code::NotCompilable
                .to_diagnostic(range.span, "a range of entities in a block is not supported");
            return Err(error
                .with_help(
                    "write a block for each; if this is a subtraction, put it in parentheses",
                )
                .into());
        }
        if let Some(operator) = statement
            .operator
            .as_mut()
            .filter(|operator| matches!(operator.text.as_str(), "FU" | "FNU" | "FI" | "FNI"))
        {
            operator.text.remove(0);
        }
        let class_operand = |index| {
            statement
                .get_operand(index)
                .and_then(Expression::as_name)
                .and_then(parse_typed_mnemonic)
        };
        match verb {
            Generate => return self.declare_parameters(statement),
            Assign => self.move_type_operand(statement, 2, Class::Parameter),
            Savevalue => self.move_type_operand(statement, 2, Class::Savevalue),
            Msavevalue => self.move_type_operand(statement, 4, Class::Matrix),
            Split => statement.operands.truncate(3),
            // GPSS/H writes the storage as `S(Name)`.
            Bstorage => {
                if let Some(Expression {
                    form: Form::Sna(Class::Entity(gpss_runtime::Sna::S), storage, _),
                    ..
                }) = statement.get_operand(0)
                {
                    statement.operands[0] = Some((**storage).clone());
                }
            }
            Link if statement.get_operand(1).is_some_and(|order| match &order.form {
                Form::Name(name) => name != "FIFO" && name != "LIFO",
                form => matches!(form, Form::Number { .. } | Form::Typed(..)),
            }) =>
            {
                statement.map_operand(1, |order| Expression {
                    span: order.span,
                    depth: order.depth + 1,
                    form: Form::Sna(Class::Parameter, Box::new(order), Vec::new()),
                });
            }
            Transfer if let Some((Class::Parameter, width)) = class_operand(0) => {
                statement.map_operand(0, |mode| {
                    Expression::new_leaf(Form::Name("P".to_owned()), mode.span)
                });
                statement.map_operand(1, |parameter| parameter.with_width(width));
            }
            Count | Select
                if let Some((class @ (Class::Parameter | Class::Savevalue), width)) =
                    class_operand(4) =>
            {
                let letter = if class == Class::Parameter { "P" } else { "X" };
                statement.map_operand(4, |class| {
                    Expression::new_leaf(Form::Name(letter.to_owned()), class.span)
                        .with_width(width)
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// If the last operand is a type and its index is at least `from`, moves the type to operand A.
    fn move_type_operand(&mut self, statement: &mut Statement, from: usize, class: Class) {
        let last = statement.operands.iter().skip(from).last().and_then(Option::as_ref);
        if let Some((width, span)) =
            last.and_then(|operand| Some((parse_width(operand, class)?, operand.span)))
        {
            self.record_evidence(span, "this type is");
            self.classic_context.uses_halfword_type |=
                (class, width) == (Class::Parameter, Width::Halfword);
            statement.operands.pop();
            statement.map_operand(0, |entity| entity.with_width(width));
        }
    }

    /// Records operands F to I of GENERATE: as `2PF,3PH`, or in GPSS/360 as `5,F`.
    fn declare_parameters(&mut self, statement: &mut Statement) -> Parsed<()> {
        let from = statement.operands.len().min(5);
        let mut declared: Vec<Expression> = statement.operands.drain(from..).flatten().collect();
        let letter = declared.pop_if(|last| matches!(last.as_name(), Some("F" | "H")));
        let plain = if letter.is_some_and(|letter| letter.as_name() == Some("F")) {
            Width::Fullword
        } else {
            Width::Halfword
        };
        self.classic_context.has_default_parameters |= declared.is_empty();
        for operand in declared {
            let width = if let Form::Typed(width, _) = operand.form { width } else { plain };
            let count = get_integer(&operand).filter(|&count| count <= MAX_PARAMETERS).ok_or_else(|| {
                let error = Code::BadOperand.to_diagnostic(operand.span, "this is not a number of parameters");
                error.with_help(format!("it is up to {MAX_PARAMETERS} and a type, as in `2PF`, `3PH`, `1PB` or `4PL`"))
            })?;
            self.record_evidence(operand.span, "this operand is");
            let max_count = self.classic_context.parameters.entry(width).or_default();
            *max_count = count.max(*max_count);
        }
        Ok(())
    }

    fn rewrite_command(
        &mut self,
        command: Command,
        statement: &mut Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        match command {
            Command::Bvariable => {
                for condition in statement.operands.iter_mut().flatten() {
                    reject_unjoined_comparison(condition)?;
                    rewrite_as_logical(condition);
                }
            }
            Command::Function => statement.map_operand(0, |argument| match argument.form {
                Form::Call(name, mut stream) if name.text == "FRN" && stream.len() == 1 => {
                    Expression {
                        form: Form::Sna(Class::Random, Box::new(stream.remove(0)), Vec::new()),
                        ..argument
                    }
                }
                _ => argument,
            }),
            Command::Matrix if let Some(operand) = statement.get_operand(0) => {
                let error = || {
                    Code::BadOperand
                        .to_diagnostic(operand.span, "this is not a type of matrix")
                        .with_help("it is `MX`, `MH`, `MB` or `ML`")
                };
                let width = parse_width(operand, Class::Matrix).ok_or_else(error)?;
                statement.map_operand(0, |operand| operand.with_width(width));
            }
            Command::Table | Command::Qtable => rewrite_table(statement, expansion)?,
            Command::Clear => rewrite_clear(statement, expansion)?,
            Command::Opercol => {
                self.classic_context.operand_column =
                    statement.get_operand(0).and_then(get_integer).map(|column| column as usize)
            }
            Command::Filedef => {
                match (
                    statement.label.take(),
                    statement.get_operand(0).map(|operand| &operand.form),
                ) {
                    (Some(name), Some(Form::Text(file))) => {
                        let bound = self
                            .classic_context
                            .files
                            .entry(name.text.clone())
                            .or_insert_with(|| file.clone());
                        if bound != file {
                            let message = format!(
                                "an earlier FILEDEF binds `{}` to '{bound}' for the whole model",
                                name.text
                            );
                            let error = Code::DuplicateLabel.to_diagnostic(name.span, message);
                            return Err(error.with_help("give each file a name of its own").into());
                        }
                    }
                    _ => {
                        return Err(Code::BadOperand
                            .to_diagnostic(statement.span, "FILEDEF needs a name and a file")
                            .with_help("it is written `Name FILEDEF 'file'`")
                            .into());
                    }
                }
            }
            Command::Integer | Command::Real | Command::Char => {
                expansion.extend(statement.operands.iter().flatten().map(|operand| Statement {
                    span: operand.span,
                    ..statement.derive_command(command, [operand.clone()])
                }));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Removes the `W` prefix of operand D, and expands a table mode into a second statement.
fn rewrite_table(statement: &mut Statement, expansion: &mut Vec<Statement>) -> Parsed<()> {
    statement.map_operand(3, |classes| match classes.form {
        Form::Sna(Class::Block(gpss_runtime::BlockSna::W), count, _) => *count,
        _ => classes,
    });
    let mode = statement
        .get_operand(0)
        .and_then(Expression::as_name)
        .filter(|_| statement.is_command(Command::Table));
    let period = match (mode, statement.update) {
        (Some("RT"), _) => {
            Some(statement.operands.get_mut(4).and_then(Option::take).ok_or_else(|| {
                Code::MissingOperand
                    .to_diagnostic(statement.span, "a table of rates needs operand E (period)")
                    .with_help("it is written `Name TABLE RT,first limit,width,classes,period`")
            })?)
        }
        (Some("IA"), _) | (_, Some((Update::Subtract, _))) => None,
        _ => return Ok(()),
    };
    if statement.update.take().is_none() {
        statement
            .map_operand(0, |mode| Expression::new_leaf(Form::System(SystemSna::Ac1), mode.span));
    }
    expansion.extend([
        statement.clone(),
        Statement {
            label: statement.label.clone(),
            ..statement.derive_command(Command::TableMode, period)
        },
    ]);
    Ok(())
}

/// Saves the savevalues that a CLEAR preserves under generated names, and restores them after it.
fn rewrite_clear(statement: &mut Statement, expansion: &mut Vec<Statement>) -> Parsed<()> {
    let preserved: Vec<Expression> = statement.operands.drain(..).flatten().collect();
    if let Some(other) =
        preserved.iter().find(|operand| !matches!(operand.form, Form::Sna(Class::Savevalue, ..)))
    {
        let error = Code::BadOperand
            .to_diagnostic(other.span, "CLEAR can preserve only individual savevalues");
        return Err(error
            .with_help("list each, as in `CLEAR X1,XH$Count`; if this is a comment, put `;` first")
            .into());
    }
    let label = statement.label.take();
    let hidden =
        |index: usize| Expression::new_leaf(Form::Name(format!("#SPARED{index}")), statement.span);
    expansion.extend(preserved.iter().enumerate().map(|(index, savevalue)| {
        statement.derive_command(Command::Let, [hidden(index), savevalue.clone()])
    }));
    expansion.push(statement.clone());
    expansion.extend(preserved.into_iter().enumerate().map(|(index, savevalue)| {
        statement.derive_command(Command::Initial, [savevalue, hidden(index)])
    }));
    expansion[0].label = label;
    Ok(())
}
