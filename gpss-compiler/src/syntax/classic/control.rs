//! Desugars DO, IF and command labels into GOTO and HERE.
//!
//! A generated GOTO can have a second operand: a condition that prevents the jump when it is true.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use gpss_runtime::{Binary, Relation};

use crate::diagnostic::Diagnostics;
use crate::syntax::{Command, Expression, Form, Keyword, Statement};
use crate::{Code, Sources};

/// The fraction of its step by which the index of a DO may pass the last value, as the sum of three
/// steps of 0.1 passes 0.3. For any integer step, that is less than 1.
const STEP_TOLERANCE: f64 = 1e-10;

/// Returns the range of the outermost DO or IF that contains `index`, or else of that statement
/// alone.
pub(in crate::syntax) fn find_enclosing_range(
    statements: &[Statement],
    index: usize,
) -> RangeInclusive<usize> {
    let (mut depth, mut start) = (0usize, 0);
    for (position, statement) in statements.iter().enumerate() {
        start = if depth == 0 { position } else { start };
        depth +=
            usize::from(statement.is_command(Command::Do) || statement.is_command(Command::If));
        depth = depth.saturating_sub(
            (statement.is_command(Command::Enddo) || statement.is_command(Command::Endif)).into(),
        );
        if depth == 0 && position >= index {
            return start..=position;
        }
    }
    index..=index
}

pub(super) fn build_binary(operator: Binary, left: Expression, right: Expression) -> Expression {
    let (span, depth) = (left.span, left.depth.max(right.depth) + 1);
    Expression { form: Form::Binary(operator, Box::new(left), Box::new(right)), span, depth }
}

/// A DO or IF whose end has not been reached.
struct OpenConstruct {
    statement: Statement,
    /// The suffix that makes the construct's generated names unique.
    suffix: usize,
    /// The number of completed branches of an IF, or `None` after its ELSE.
    branches: Option<usize>,
}

impl OpenConstruct {
    fn build_name(&self, role: impl std::fmt::Display) -> Expression {
        Expression::new_leaf(Form::Name(format!("#{role}_{}", self.suffix)), self.statement.span)
    }

    fn build_label(&self, role: impl std::fmt::Display) -> Statement {
        self.statement.derive_command(Command::Here, [self.build_name(role)])
    }
}

struct ControlFlowDesugarer<'a, 'd> {
    output: Vec<Statement>,
    open: Vec<OpenConstruct>,
    diagnostics: &'a mut Diagnostics<'d>,
}

/// Reports each EQU after a START that would change the value of its name for the earlier runs too.
fn reject_late_equs(
    statements: &[Statement],
    sources: &Sources,
    diagnostics: &mut Diagnostics<'_>,
) {
    let (mut definitions, mut has_started) = (HashMap::new(), false);
    for statement in statements {
        has_started |= statement.is_command(Command::Start);
        if let Some(label) = statement.label.as_ref().filter(|_| statement.is_command(Command::Equ))
            && let value = statement.get_operand(0).map(|operand| sources.get_text(operand.span))
            && let Some((earlier, earlier_value)) =
                definitions.insert(&label.text, (label.span, value))
            && has_started
            && value != earlier_value
        {
            let message =
                format!("in this dialect the value of `{}` is the same in every run", label.text);
            let error = Code::DuplicateLabel
                .to_diagnostic(label.span, message)
                .with_note(earlier, "the earlier EQU");
            diagnostics.push(
                error.with_help("use a savevalue with INITIAL, or an ampervariable with LET"),
            );
        }
    }
}

/// Replaces each DO and IF with jumps, and moves EQU statements and declarations to the front.
pub(in crate::syntax) fn desugar_control_flow(
    mut statements: Vec<Statement>,
    sources: &Sources,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<Statement> {
    reject_late_equs(&statements, sources, diagnostics);
    statements.sort_by_key(|statement| match statement.keyword {
        Some(Keyword::Command(Command::Equ)) => 0,
        Some(Keyword::Command(Command::Integer | Command::Real | Command::Char)) => 1,
        _ => 2,
    });
    let mut desugarer = ControlFlowDesugarer { output: Vec::new(), open: Vec::new(), diagnostics };
    statements.into_iter().for_each(|statement| desugarer.desugar_statement(statement));
    while let Some(open) = desugarer.open.pop() {
        let verb = open.statement.keyword.map_or("", Keyword::as_str);
        let error = Code::Syntax
            .to_diagnostic(open.statement.verb_span, format!("this {verb} is unterminated"));
        desugarer.diagnostics.push(error.with_help(format!("add its END{verb}")));
        desugarer.end_construct(&open, &open.statement);
    }
    desugarer.output
}

impl ControlFlowDesugarer<'_, '_> {
    fn desugar_statement(&mut self, mut statement: Statement) {
        let Some(keyword @ Keyword::Command(command)) = statement.keyword else {
            if matches!(statement.keyword, Some(Keyword::Block(_)))
                && self.open.last().is_some_and(|open| open.statement.is_command(Command::If))
            {
                let error = Code::Syntax.to_diagnostic(
                    statement.verb_span,
                    "IF selects commands, and cannot contain a block",
                );
                self.diagnostics
                    .push(error.with_help("use TEST to send a transaction around a block"));
            }
            return self.output.push(statement);
        };
        if let Some(label) =
            statement.label.take_if(|_| !keyword.needs_label() && command != Command::TableMode)
        {
            self.output.push(statement.derive_command(
                Command::Here,
                [Expression::new_leaf(Form::Name(label.text), label.span)],
            ));
        }
        match command {
            Command::Do | Command::If => self.begin_construct(statement),
            Command::Enddo | Command::Endif | Command::Else | Command::Elseif => {
                let opener = if command == Command::Enddo { Command::Do } else { Command::If };
                let is_match = |open: &mut OpenConstruct| {
                    open.statement.is_command(opener)
                        && (open.branches.is_some() || command == Command::Endif)
                };
                match self.open.pop_if(is_match) {
                    Some(open) if matches!(command, Command::Enddo | Command::Endif) => {
                        self.end_construct(&open, &statement)
                    }
                    Some(open) => self.begin_branch(open, &statement),
                    None => {
                        let message = format!(
                            "this {} has no matching {}",
                            keyword.as_str(),
                            Keyword::Command(opener).as_str()
                        );
                        self.diagnostics.push(
                            Code::Syntax
                                .to_diagnostic(statement.verb_span, message)
                                .with_help("each DO and IF ends before the one around it does"),
                        );
                    }
                }
            }
            Command::Goto => self.output.push(Statement {
                operands: Vec::from_iter(statement.operands.first().cloned()),
                ..statement
            }),
            Command::Here | Command::Filedef | Command::Opercol | Command::Reallocate => {}
            _ => self.output.push(statement),
        }
    }

    /// Returns the operands of `statement`. If their number is not in `counts`, reports an error
    /// and returns none.
    fn get_operands(
        &mut self,
        statement: &Statement,
        counts: RangeInclusive<usize>,
    ) -> Vec<Expression> {
        let operands: Option<Vec<_>> = statement.operands.iter().cloned().collect();
        let operands =
            operands.filter(|operands| counts.contains(&operands.len()) && !statement.has_error);
        if let Some(keyword) =
            statement.keyword.filter(|_| operands.is_none() && !statement.has_error)
        {
            let error = Code::MissingOperand.to_diagnostic(
                statement.span,
                format!("these are not the operands of {}", keyword.as_str()),
            );
            self.diagnostics.push(error.with_help(keyword.format_usage()));
        }
        operands.unwrap_or_default()
    }

    fn begin_construct(&mut self, statement: Statement) {
        let open = OpenConstruct { statement, suffix: self.output.len(), branches: Some(0) };
        let statement = &open.statement;
        if statement.is_command(Command::If) {
            self.emit_branch_test(&open, statement, 0);
        } else if let [index, first, last, step @ ..] =
            self.get_operands(statement, 3..=4).as_slice()
        {
            let number = |value| Expression::from_integer(value, statement.span);
            let step = step.first().cloned().unwrap_or(number(1.0));
            let values = [
                (open.build_name("LAST"), last.clone()),
                (open.build_name("STEP"), step),
                (index.clone(), first.clone()),
            ];
            self.output.extend(
                values.map(|(name, value)| statement.derive_command(Command::Let, [name, value])),
            );
            let tolerance = Expression::new_leaf(
                Form::Number { value: STEP_TOLERANCE, is_integer: false },
                statement.span,
            );
            let distance = build_binary(
                Binary::Add,
                build_binary(Binary::Subtract, open.build_name("LAST"), index.clone()),
                build_binary(Binary::Multiply, open.build_name("STEP"), tolerance),
            );
            let left = build_binary(Binary::Multiply, distance, open.build_name("STEP"));
            let continues =
                build_binary(Binary::Compare(Relation::GreaterOrEqual), left, number(0.0));
            self.output.extend([
                open.build_label("TOP"),
                statement.derive_command(Command::Goto, [open.build_name("END"), continues]),
            ]);
        } else {
            self.output.push(open.build_label("TOP"));
        }
        self.open.push(open);
    }

    /// Emits the jump that skips `branch` when its condition is false.
    fn emit_branch_test(&mut self, open: &OpenConstruct, statement: &Statement, branch: usize) {
        let condition = self.get_operands(statement, 1..=1);
        self.output.push(
            statement.derive_command(
                Command::Goto,
                [open.build_name(branch)].into_iter().chain(condition),
            ),
        );
    }

    fn begin_branch(&mut self, mut open: OpenConstruct, statement: &Statement) {
        let branch_count = open.branches.unwrap_or_default();
        self.output.extend([
            statement.derive_command(Command::Goto, [open.build_name("END")]),
            open.build_label(branch_count),
        ]);
        open.branches = statement.is_command(Command::Elseif).then_some(branch_count + 1);
        open.branches.inspect(|&branch| self.emit_branch_test(&open, statement, branch));
        self.open.push(open);
    }

    fn end_construct(&mut self, open: &OpenConstruct, statement: &Statement) {
        if open.statement.is_command(Command::If) {
            self.output.extend(open.branches.map(|branch| open.build_label(branch)));
        } else {
            if let [Some(index), Some(_), Some(_), ..] = open.statement.operands.as_slice() {
                let next = build_binary(Binary::Add, index.clone(), open.build_name("STEP"));
                self.output.push(statement.derive_command(Command::Let, [index.clone(), next]));
            }
            self.output.push(statement.derive_command(Command::Goto, [open.build_name("TOP")]));
        }
        self.output.push(open.build_label("END"));
    }
}
