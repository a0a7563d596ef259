//! The blocks and commands that only the classic dialects have.

use gpss_runtime::{Kind, Width, count_picture_fields};

use crate::Code;
use crate::lower::{Lowered, Lowerer};
use crate::model::{Action, Assignment, Command, Expr, ExprId, Lvalue};
use crate::syntax::{Class, Command as CommandKeyword, Expression, Form, Keyword, Statement, Word};

/// The file names that denote the journal.
const JOURNALS: [&str; 3] = ["SYSPRINT", "SCREEN", "SYSOUT"];

fn list_operands(statement: &Statement) -> Vec<&Expression> {
    statement.operands.iter().flatten().collect()
}

fn build_usage_error(statement: &Statement) -> Box<crate::Diagnostic> {
    let (verb, usage) = statement
        .keyword
        .map(|keyword| (keyword.as_str(), keyword.format_usage()))
        .unwrap_or_default();
    Code::BadOperand
        .to_diagnostic(statement.span, format!("these are not the operands of {verb}"))
        .with_help(usage)
        .into()
}

/// Returns the ampervariable that `statement` declares, with its width and its size if it is an
/// array.
fn get_declaration(statement: &Statement) -> Option<(Word, Width, Option<&Expression>)> {
    let width = match statement.keyword? {
        Keyword::Command(CommandKeyword::Integer) => Width::Integer,
        Keyword::Command(CommandKeyword::Real | CommandKeyword::Char) => Width::Real,
        _ => return None,
    };
    let operand = statement.get_operand(0)?;
    match &operand.form {
        Form::Name(text) if text.starts_with('&') => {
            Some((Word { text: text.clone(), span: operand.span }, width, None))
        }
        Form::Element(name, sizes) if sizes.len() == 1 => {
            Some((name.clone(), width, sizes.first()))
        }
        _ => None,
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Declares an ampervariable, or a generated name that a LET assigns.
    pub(in crate::lower) fn declare_classic(&mut self, statement: &Statement) {
        if let Some((name, width, size)) = get_declaration(statement) {
            if self
                .classic
                .ampervariables
                .insert(name.text.clone(), (width, size.is_some()))
                .is_some()
            {
                let error = Code::DuplicateLabel
                    .to_diagnostic(name.span, format!("`{}` is declared twice", name.text));
                self.diagnostics.push(error.with_help("delete one"));
            }
            size.is_none().then(|| self.declare_varying(&name));
        } else if let Some(text) = list_operands(statement)
            .first()
            .and_then(|operand| operand.as_name())
            .filter(|name| name.starts_with('#'))
        {
            statement.is_command(CommandKeyword::Let).then(|| {
                self.declare_variable(&Word { text: text.to_owned(), span: statement.span })
            });
        }
    }

    pub(in crate::lower) fn lower_print(&mut self, statement: &Statement) -> Action {
        let warning = Code::IgnoredStatement.to_diagnostic(
            statement.verb_span,
            "PRINT is ignored: it passes transactions on and prints nothing",
        );
        self.diagnostics.push(warning.with_help("read the report after a START"));
        Action::Evaluate(self.push_number(0.0, statement.verb_span))
    }

    /// Returns `None` if the table has no label, which the TABLE statement itself reports.
    pub(in crate::lower) fn lower_table_mode(
        &mut self,
        statement: &Statement,
    ) -> Lowered<Option<Command>> {
        let Some(label) = &statement.label else { return Ok(None) };
        let table = self.lower_named_entity(Kind::Table, label)?;
        let period = list_operands(statement).first().map(|period| self.lower_term(period));
        Ok(Some(Command::TableMode { table, period }))
    }

    /// Binds the label of a HERE statement to the index of the next command.
    pub(in crate::lower) fn declare_command_label(&mut self, statement: &'a Statement) {
        if let &[label] = list_operands(statement).as_slice()
            && let Some(name) = label.as_name()
            && self.classic.command_labels.insert(name, self.model.commands.len()).is_some()
        {
            let error =
                Code::DuplicateLabel.to_diagnostic(label.span, "two commands have this label");
            self.diagnostics.push(error.with_help("rename one"));
        }
    }

    /// Lowers a GOTO. `finish_classic` resolves its destination.
    pub(in crate::lower) fn lower_goto(&mut self, statement: &'a Statement) -> Lowered<Command> {
        let operands = list_operands(statement);
        let label = operands.first().ok_or_else(|| build_usage_error(statement))?;
        self.classic.gotos.push((self.model.commands.len(), label));
        Ok(Command::Goto {
            to: 0,
            unless: operands.get(1).map(|condition| self.lower_term(condition)),
        })
    }

    pub(in crate::lower) fn lower_declaration(
        &mut self,
        statement: &Statement,
    ) -> Lowered<Command> {
        let (name, width, size) =
            get_declaration(statement).ok_or_else(|| build_usage_error(statement))?;
        if let Some(size) = size {
            return Ok(Command::Matrix {
                matrix: self.define_typed_entity(Kind::Matrix, Some(width), &name)?,
                sizes: vec![self.lower_term(size)],
            });
        }
        let initial_value = if statement.is_command(CommandKeyword::Char) {
            Expr::Text(String::new())
        } else {
            Expr::Number(0.0)
        };
        let (lvalue, value) = (
            Lvalue::Name(self.intern_name(&name.text, name.span)),
            self.push_expr(initial_value, name.span),
        );
        Ok(Command::Assign(Assignment { lvalue, update: None, value }))
    }

    /// Lowers LET or BLET.
    pub(in crate::lower) fn lower_let(&mut self, statement: &Statement) -> Lowered<Assignment> {
        let &[target, value] = list_operands(statement).as_slice() else {
            return Err(build_usage_error(statement));
        };
        let lvalue = match &target.form {
            Form::Name(name) if name.starts_with(['&', '#']) => {
                let width = self.check_ampervariable(name, target.span, false)?;
                let lvalue = Lvalue::Name(self.intern_name(name, target.span));
                return Ok(Assignment {
                    lvalue,
                    update: None,
                    value: self.lower_with_width(width, value, true),
                });
            }
            Form::Element(name, subscript) if subscript.len() == 1 => {
                self.lower_element(name, subscript)?
            }
            Form::Sna(Class::Parameter, number, _)
                if !statement.is_command(CommandKeyword::Let) =>
            {
                Lvalue::Parameter(self.lower_entity(Kind::Parameter, number))
            }
            Form::Sna(Class::Savevalue, number, _) => {
                Lvalue::Savevalue(self.lower_entity(Kind::Savevalue, number))
            }
            Form::Sna(Class::Matrix, number, indices) if indices.len() == 2 => {
                Lvalue::Element(self.lower_entity(Kind::Matrix, number), self.lower_values(indices))
            }
            _ => {
                let help = "it sets an ampervariable, savevalue or matrix element; BLET also sets a parameter";
                return Err(Code::BadOperand
                    .to_diagnostic(target.span, "this expression is not assignable")
                    .with_help(help)
                    .into());
            }
        };
        let width = match lvalue {
            Lvalue::Parameter(entity) | Lvalue::Savevalue(entity) | Lvalue::Element(entity, _) => {
                self.get_width(entity)
            }
            _ => None,
        };
        Ok(Assignment { lvalue, update: None, value: self.lower_with_width(width, value, true) })
    }

    pub(in crate::lower) fn lower_picture(&mut self, statement: &Statement) -> Lowered<ExprId> {
        let [file, Some(Expression { form: Form::Text(picture), .. }), values @ ..] =
            statement.operands.as_slice()
        else {
            return Err(build_usage_error(statement));
        };
        let fields = count_picture_fields(picture);
        if let Some(Some(extra)) = values.get(fields) {
            let error = Code::ArgumentCount.to_diagnostic(
                extra.span,
                format!(
                    "there are {} values, and the picture's field count is {fields}",
                    values.len()
                ),
            );
            return Err(error.with_help("each needs a field such as `***` or `**.**`; `LINES=` says how many lines the picture has").into());
        }
        let file = file.as_ref().and_then(Expression::as_name).and_then(|name| {
            match self.classic.classic_context.files.get(name) {
                None if JOURNALS.contains(&name) => None,
                file => Some(file.map_or(name, String::as_str).to_owned()),
            }
        });
        let values = values.iter().flatten().map(|value| self.lower_value(value)).collect();
        Ok(self.push_expr(Expr::Put(file, picture.clone(), values), statement.span))
    }
}
