//! Command statements.

use gpss_runtime::{Kind, Slot, Sna, Width};

use super::library::EXPERIMENT_HELP;
use super::operands::Letter::{self, A, B, C, D, E, F, G, H};
use super::operands::Operands;
use super::{Deferred, Lowered, Lowerer};
use crate::Code;
use crate::model::{
    Assignment, Binding, Command, CommandStatement, Expr, Lvalue, RefId, TableSource, Target,
};
use crate::syntax::{Class, Command as CommandKeyword, Form, Keyword, Statement, Word};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn lower_commands(&mut self, statements: &[&'a Statement]) {
        let mut is_setup = true;
        for &statement in statements {
            let Some(keyword) = statement.keyword else { continue };
            is_setup &=
                !matches!(keyword, Keyword::Command(CommandKeyword::Start | CommandKeyword::Goto));
            let (command, ranges) = self.track_ranges(|lowerer| {
                let command = (!statement.has_error).then(|| match keyword {
                    Keyword::Command(verb) => lowerer.lower_command(verb, statement, is_setup),
                    Keyword::Block(verb) => {
                        lowerer.lower_block_as_command(verb, statement).map(Some)
                    }
                })?;
                lowerer.report_error(command)
            });
            match command {
                Some(command) => {
                    self.model.commands.extend(command.map(|command| CommandStatement {
                        command,
                        ranges,
                        span: statement.span,
                    }))
                }
                None => self.poison_name(statement.label.as_ref()),
            }
        }
    }

    /// Marks the `label` of a failed definition as assigned, so that its uses cause no further
    /// errors.
    fn poison_name(&mut self, label: Option<&Word>) {
        if let Some(name) = label
            .map(|label| self.intern_name(&label.text, label.span))
            .filter(|&name| self.model[name].binding == Binding::System)
        {
            self.model.names[name.index()].binding = Binding::Variable;
        }
    }

    /// Returns `None` for a statement that has no effect at run time.
    fn lower_command(
        &mut self,
        verb: CommandKeyword,
        statement: &'a Statement,
        is_setup: bool,
    ) -> Lowered<Option<Command>> {
        let operands = Operands::new(statement, Keyword::Command(verb), self.policy)?;
        check_no_extra_label(operands)?;
        Ok(Some(match verb {
            CommandKeyword::Equ => self.lower_equ(operands.get_label()?, operands, is_setup)?,
            CommandKeyword::Storage => Command::Storage {
                storage: match operands.get_label()? {
                    label if let Some(array) = self.find_array(&label.text) => {
                        self.define_members(array, label.span)
                    }
                    label => self.define_entity(Kind::Storage, label)?,
                },
                capacity: self.lower_required(operands, A)?,
            },
            CommandKeyword::Array => return self.lower_array_command(operands),
            CommandKeyword::Function => {
                self.lower_function_command(operands.get_label()?, operands, is_setup)?
            }
            CommandKeyword::Integrate => self.lower_integrate(operands.get_label()?, operands)?,
            CommandKeyword::Matrix => self.lower_matrix(operands)?,
            CommandKeyword::Table | CommandKeyword::Qtable => self.lower_table(operands)?,
            CommandKeyword::Variable | CommandKeyword::Fvariable | CommandKeyword::Bvariable => {
                self.lower_variable_command(operands)?
            }
            CommandKeyword::Initial => self.lower_initial(operands)?,
            CommandKeyword::Rmult => self.lower_rmult(operands),
            CommandKeyword::Reset => Command::Reset,
            CommandKeyword::Clear => Command::Clear {
                zero_data: operands.get_keyword(A, &["ON", "OFF"])? != Some("OFF"),
            },
            CommandKeyword::Start => Command::Start {
                count: self.lower_required(operands, A)?,
                print: operands.get_keyword(B, &["NP"])?.is_none(),
            },
            CommandKeyword::Show => Command::Show(self.lower_required(operands, A)?),
            CommandKeyword::Report => return self.lower_report(operands),
            CommandKeyword::Conduct if self.is_interpreted => {
                Command::Conduct(self.lower_conduct(operands.get_required(A)?)?)
            }
            CommandKeyword::Conduct => return reject_interactive(operands, EXPERIMENT_HELP),
            CommandKeyword::Step | CommandKeyword::Stop => {
                let help = "use `gpss debug`, call `step` or `run_until` from Rust, or put a TRACE block in the model";
                return reject_interactive(operands, help);
            }
            CommandKeyword::Continue => {
                let help = "use another START, which resumes where the previous one ended";
                return reject_interactive(operands, help);
            }
            CommandKeyword::Exit | CommandKeyword::Halt => {
                return reject_interactive(
                    operands,
                    "delete it: a run ends with the model's last command",
                );
            }
            // The parser has expanded each well-formed INCLUDE.
            CommandKeyword::Include => {
                let error = Code::BadOperand
                    .to_diagnostic(statement.span, "INCLUDE needs a file name in double quotes");
                return Err(error.with_help(operands.keyword.format_usage()).into());
            }
            CommandKeyword::Integer | CommandKeyword::Real | CommandKeyword::Char => {
                self.lower_declaration(statement)?
            }
            CommandKeyword::Let => Command::Assign(self.lower_let(statement)?),
            CommandKeyword::Putpic | CommandKeyword::Putstring => {
                Command::Evaluate(self.lower_picture(statement)?)
            }
            CommandKeyword::Goto => self.lower_goto(statement)?,
            CommandKeyword::TableMode => return self.lower_table_mode(statement),
            CommandKeyword::Here => {
                self.declare_command_label(statement);
                return Ok(None);
            }
            CommandKeyword::Simulate | CommandKeyword::End => return Ok(None),
            // The parser consumes or desugars these.
            CommandKeyword::Do
            | CommandKeyword::Enddo
            | CommandKeyword::Submodel
            | CommandKeyword::Endsubmodel
            | CommandKeyword::Instance
            | CommandKeyword::If
            | CommandKeyword::Elseif
            | CommandKeyword::Else
            | CommandKeyword::Endif
            | CommandKeyword::Macro
            | CommandKeyword::Startmacro
            | CommandKeyword::Filedef
            | CommandKeyword::Getlist
            | CommandKeyword::Opercol
            | CommandKeyword::Reallocate => return Ok(None),
        }))
    }

    fn lower_rmult(&mut self, operands: Operands<'_>) -> Command {
        let policy = self.policy;
        let seeds = (1..)
            .zip([A, B, C, D, E, F, G, H].into_iter().take(policy.rmult_stream_count))
            .map(|(stream, letter)| (stream, self.lower_optional(operands, letter)))
            .filter(|(_, seed)| seed.is_some() || !policy.rmult_drops_empty_operands);
        Command::Rmult(seeds.collect())
    }

    fn lower_report(&mut self, operands: Operands<'_>) -> Lowered<Option<Command>> {
        operands.get_keyword(B, &["NOW"])?;
        let Some(file) = operands.get(A) else { return Ok(Some(Command::Report)) };
        let warning =
            Code::IgnoredStatement.to_diagnostic(file.span, "REPORT with a file name does nothing");
        self.diagnostics.push(warning.with_help("delete it: each START produces a report"));
        Ok(None)
    }

    fn lower_initial(&mut self, operands: Operands<'_>) -> Lowered<Command> {
        let target = operands.get_required(A)?;
        let lvalue = match &target.form {
            Form::Name(_) => Lvalue::Matrix(self.lower_entity(Kind::Matrix, target)),
            Form::Sna(Class::Savevalue, number, _) => {
                Lvalue::Savevalue(self.lower_entity(Kind::Savevalue, number))
            }
            Form::Sna(Class::Entity(Sna::Ls), number, _) => {
                Lvalue::Switch(self.lower_entity(Kind::Switch, number))
            }
            Form::Sna(Class::Matrix, number, indices) if indices.len() == 2 => {
                Lvalue::Element(self.lower_entity(Kind::Matrix, number), self.lower_terms(indices))
            }
            Form::Element(name, indices) => self.lower_element(name, indices)?,
            _ => {
                let help = "it sets `X$Name`, `LS$Name`, `MX$Name(row,column)`, or an entire matrix by its name";
                return Err(Code::BadOperand
                    .to_diagnostic(target.span, "INITIAL cannot set this")
                    .with_help(help)
                    .into());
            }
        };
        let value = match operands.get(B) {
            Some(value)
                if operands.is_word(B, "UNSPECIFIED") && !matches!(lvalue, Lvalue::Switch(_)) =>
            {
                self.push_expr(Expr::Unspecified, value.span)
            }
            Some(value) if let Lvalue::Savevalue(entity) | Lvalue::Element(entity, _) = lvalue => {
                self.lower_stored_value(entity, value, true)
            }
            _ => self.lower_or_default(operands, B, 1.0),
        };
        Ok(Command::Assign(Assignment { lvalue, update: None, value }))
    }

    pub(super) fn define_entity(&mut self, kind: Kind, label: &Word) -> Lowered<RefId> {
        self.define_typed_entity(kind, None, label)
    }

    pub(super) fn define_typed_entity(
        &mut self,
        kind: Kind,
        width: Option<Width>,
        label: &Word,
    ) -> Lowered<RefId> {
        let reference = self.lower_typed_entity(kind, width, label)?;
        self.model.references[reference.0].is_definition = true;
        Ok(reference)
    }

    fn lower_matrix(&mut self, operands: Operands<'_>) -> Lowered<Command> {
        let width = operands.get(A).and_then(|operand| {
            if let Form::Typed(width, _) = operand.form { Some(width) } else { None }
        });
        let matrix = self.define_typed_entity(Kind::Matrix, width, operands.get_label()?)?;
        let mut sizes = vec![self.lower_required(operands, B)?, self.lower_required(operands, C)?];
        sizes.extend(
            [D, E, F, G].into_iter().filter_map(|letter| self.lower_optional(operands, letter)),
        );
        Ok(Command::Matrix { matrix, sizes })
    }

    /// Lowers TABLE and QTABLE.
    fn lower_table(&mut self, operands: Operands<'a>) -> Lowered<Command> {
        let table = self.define_entity(Kind::Table, operands.get_label()?)?;
        let source = match operands.get(A) {
            _ if operands.statement.is_command(CommandKeyword::Qtable) => {
                TableSource::Queue(self.lower_required_entity(Kind::Queue, operands, A)?)
            }
            Some(argument) => TableSource::Argument(
                self.defer_body(Deferred::Expression(argument), operands.statement.span),
            ),
            None => TableSource::None,
        };
        let shape = [
            self.lower_required(operands, B)?,
            self.lower_required(operands, C)?,
            self.lower_required(operands, D)?,
        ];
        Ok(Command::Table { table, source, shape })
    }

    /// Lowers VARIABLE, FVARIABLE and BVARIABLE.
    fn lower_variable_command(&mut self, operands: Operands<'a>) -> Lowered<Command> {
        let boolean = operands.statement.is_command(CommandKeyword::Bvariable);
        let variable = self.define_typed_entity(
            Kind::Variable,
            boolean.then_some(Width::Byte),
            operands.get_label()?,
        )?;
        let expression = operands.get_required(A)?;
        let body = match boolean {
            true => Deferred::Expression(expression),
            false => Deferred::Variable {
                expression,
                is_real: operands.statement.is_command(CommandKeyword::Fvariable),
            },
        };
        Ok(Command::Variable {
            variable,
            body: self.defer_body(body, operands.statement.span),
            boolean,
        })
    }

    fn lower_equ(
        &mut self,
        label: &Word,
        operands: Operands<'_>,
        is_setup: bool,
    ) -> Lowered<Command> {
        let (name, value) = (self.intern_label(label)?, self.lower_required(operands, A)?);
        let is_sole = is_setup
            && !self.reassigned.contains(label.text.as_str())
            && self.assignments.get(&name) == Some(&1);
        if let Some(constant) = self.model.get_constant(value).filter(|_| is_sole) {
            self.sole_values.insert(name, constant);
            if !self.has_called && !self.evaluated.contains(&name) {
                self.model.names[name.index()].binding = Binding::Constant(constant);
            }
        }
        Ok(Command::Assign(Assignment { lvalue: Lvalue::Name(name), update: None, value }))
    }

    fn lower_integrate(&mut self, label: &Word, operands: Operands<'a>) -> Lowered<Command> {
        let name = self.intern_label(label)?;
        let integral =
            Slot(self.model.integrals.iter().position(|&other| other == name).unwrap_or_default()
                as u16);
        let mut threshold = |level: Letter, block: Letter| -> Lowered<_> {
            if operands.get(level).or(operands.get(block)).is_none() {
                return Ok(None);
            }
            match (operands.get_required(level)?, self.lower_required_target(operands, block)?) {
                (level, Target::Block(block)) => {
                    Ok(Some((self.defer_body(Deferred::Term(level), level.span), block)))
                }
                _ => Err(Code::BadOperand
                    .to_diagnostic(
                        operands.get_required(block)?.span,
                        "this is not the label of a block",
                    )
                    .with_help(operands.keyword.format_usage())
                    .into()),
            }
        };
        let thresholds = [threshold(B, C)?, threshold(D, E)?];
        Ok(Command::Integrate {
            integral,
            derivative: self
                .defer_body(Deferred::Term(operands.get_required(A)?), operands.statement.span),
            thresholds,
        })
    }
}

/// Fails if a GPSS World command that defines nothing has a label.
fn check_no_extra_label(operands: Operands<'_>) -> Lowered<()> {
    let signature = operands.keyword.get_signature();
    match &operands.statement.label {
        Some(label) if signature.is_in_world() && !signature.requires_label => {
            let error = Code::BadLabel
                .to_diagnostic(label.span, format!("{} takes no label", operands.keyword.as_str()));
            Err(error.with_help(operands.keyword.format_usage()).into())
        }
        _ => Ok(()),
    }
}

/// Returns the error for a command that only GPSS World's interactive session has.
fn reject_interactive(operands: Operands<'_>, help: &str) -> Lowered<Option<Command>> {
    let verb = operands.keyword.as_str();
    let message =
        format!("{verb} is an interactive command, which a compiled model does not support");
    Err(Code::NotCompilable.to_diagnostic(operands.get_verb_span(), message).with_help(help).into())
}
