//! Lowers PLUS procedures to flat lists of instructions.

use std::collections::HashMap;

use gpss_runtime::{Body, MAX_DIMENSIONS};

use super::expression::build_unindexed_matrix_error;
use super::{Deferred, Lowered, Lowerer};
use crate::Code;
use crate::model::{Assignment, Expr, Instruction, Local, Lvalue, Procedure};
use crate::syntax::{self, Expression, Form, Plus, Word};

/// The maximum number of arguments and temporaries in one procedure.
const MAX_LOCALS: usize = 1000;

#[derive(Default)]
struct InstructionBuilder<'a> {
    instructions: Vec<Instruction>,
    labels: HashMap<&'a str, usize>,
    gotos: Vec<(usize, &'a Word)>,
}

impl InstructionBuilder<'_> {
    fn push_instruction(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    fn patch_jump(&mut self, jump: usize, target: usize) {
        if let Instruction::Jump { to, .. } = &mut self.instructions[jump] {
            *to = target;
        }
    }

    fn patch_jump_to_end(&mut self, jump: usize) {
        self.patch_jump(jump, self.instructions.len());
    }
}

impl<'a> Lowerer<'a, '_> {
    /// A later definition replaces an earlier one.
    pub(super) fn declare_procedures(&mut self, procedures: &'a [syntax::Procedure]) {
        for procedure in procedures {
            let body = self.defer_body(Deferred::Procedure(procedure), procedure.name.span);
            self.procedures.insert(&procedure.name.text, (body, procedure));
            for name in procedure.list_assigned_globals() {
                self.declare_varying(&name);
            }
        }
    }

    /// Adds the names of `procedures` and of their locals, which a report lists.
    pub(super) fn intern_procedure_names(&mut self, procedures: &[syntax::Procedure]) {
        for procedure in procedures {
            let name = self.intern_name(&procedure.name.text, procedure.name.span);
            self.model.procedure_names.push(name);
            for (local, _) in procedure.list_locals().into_iter().take(MAX_LOCALS) {
                self.intern_name(&local.text, local.span);
            }
        }
    }

    pub(super) fn lower_procedure(
        &mut self,
        id: Body,
        procedure: &'a syntax::Procedure,
    ) -> Procedure {
        let mut locals: Vec<Local> = Vec::new();
        for (name, sizes) in procedure.list_locals() {
            if locals.len() == MAX_LOCALS {
                let message =
                    format!("a procedure may have {MAX_LOCALS} arguments and temporaries");
                self.diagnostics.push(
                    Code::TooLarge.to_diagnostic(name.span, message).with_help("use a matrix"),
                );
                return Procedure::default();
            }
            let name_check = self.check_is_not_sna(name);
            self.report_error(name_check);
            let sizes = self.lower_temporary_sizes(name, sizes);
            locals.push(Local {
                name: name.text.clone(),
                sizes: self.report_error(sizes).unwrap_or(vec![1; MAX_DIMENSIONS]),
            });
        }
        self.scope = Some((id, locals));
        let mut builder = InstructionBuilder::default();
        procedure.body.iter().for_each(|body| self.lower_plus_statement(body, &mut builder));
        builder.push_instruction(Instruction::Return(self.push_number(0.0, procedure.name.span)));
        for (jump, label) in std::mem::take(&mut builder.gotos) {
            match builder.labels.get(label.text.as_str()) {
                Some(&target) => builder.patch_jump(jump, target),
                None => {
                    let error = Code::BadLabel.to_diagnostic(
                        label.span,
                        format!("this procedure has no label `{}`", label.text),
                    );
                    self.diagnostics.push(
                        error
                            .with_help(format!("put `{}:` before a statement", label.text))
                            .with_suggestion(
                                &label.text,
                                self.diagnostics.limit_suggestions(builder.labels.keys().copied()),
                            ),
                    );
                }
            }
        }
        let locals = self.scope.take().map(|(_, locals)| locals).unwrap_or_default();
        Procedure { arity: procedure.parameters.len(), locals, instructions: builder.instructions }
    }

    fn lower_temporary_sizes(&mut self, name: &Word, sizes: &[Expression]) -> Lowered<Vec<u32>> {
        let mut constant = |size| {
            let size = self.lower_term(size);
            match self.model[size] {
                Expr::UserVariable(name) => self.sole_values.get(&name).copied(),
                _ => self.model.get_constant(size),
            }
            .filter(|&size| size >= 1.0)
        };
        let sizes: Option<Vec<u32>> =
            sizes.iter().map(|size| constant(size).map(|size| size as u32)).collect();
        let error = || {
            Code::BadOperand.to_diagnostic(name.span, format!("a temporary matrix has up to {MAX_DIMENSIONS} sizes, each a constant of 1 or more")).with_help("write numbers, or names given once by EQU").into()
        };
        sizes.filter(|sizes| sizes.len() <= MAX_DIMENSIONS).ok_or_else(error)
    }

    fn lower_plus_statement(&mut self, statement: &'a Plus, builder: &mut InstructionBuilder<'a>) {
        match statement {
            Plus::Sequence(statements) => statements
                .iter()
                .for_each(|statement| self.lower_plus_statement(statement, builder)),
            Plus::Temporary(_) => {}
            Plus::Call(call) => {
                _ = builder.push_instruction(Instruction::Evaluate(self.lower_term(call)))
            }
            Plus::Goto(label) => {
                let jump = builder.push_instruction(Instruction::Jump { to: 0, unless: None });
                builder.gotos.push((jump, label));
            }
            Plus::Return(value) => {
                let value = value
                    .as_ref()
                    .map(|value| self.lower_term(value))
                    .unwrap_or_else(|| self.push_number(0.0, Default::default()));
                builder.push_instruction(Instruction::Return(value));
            }
            Plus::Assign(target, value) => {
                let lvalue = self.lower_lvalue(target);
                let (lvalue, value) = (self.report_error(lvalue), self.lower_term(value));
                builder.instructions.extend(
                    lvalue.map(|lvalue| {
                        Instruction::Assign(Assignment { lvalue, update: None, value })
                    }),
                );
            }
            Plus::Label(label) => {
                if builder.labels.insert(&label.text, builder.instructions.len()).is_some() {
                    let message = format!("this procedure has two labels `{}`", label.text);
                    self.diagnostics.push(
                        Code::DuplicateLabel
                            .to_diagnostic(label.span, message)
                            .with_help("rename one"),
                    );
                }
            }
            Plus::If(condition, then, otherwise) => {
                let mut skip = builder.push_instruction(Instruction::Jump {
                    to: 0,
                    unless: Some(self.lower_term(condition)),
                });
                self.lower_plus_statement(then, builder);
                if let Some(otherwise) = otherwise {
                    let past_then = std::mem::replace(
                        &mut skip,
                        builder.push_instruction(Instruction::Jump { to: 0, unless: None }),
                    );
                    builder.patch_jump_to_end(past_then);
                    self.lower_plus_statement(otherwise, builder);
                }
                builder.patch_jump_to_end(skip);
            }
            Plus::While(condition, body) => {
                let test = builder.push_instruction(Instruction::Jump {
                    to: 0,
                    unless: Some(self.lower_term(condition)),
                });
                self.lower_plus_statement(body, builder);
                builder.push_instruction(Instruction::Jump { to: test, unless: None });
                builder.patch_jump_to_end(test);
            }
        }
    }

    fn lower_lvalue(&mut self, target: &Expression) -> Lowered<Lvalue> {
        if let Form::Element(name, indices) = &target.form {
            return self.lower_element(name, indices);
        }
        let text = target.as_name().unwrap_or_default();
        match self.find_local(text) {
            Some((local, [])) => Ok(Lvalue::Local(local, Vec::new())),
            Some(_) => Err(build_unindexed_matrix_error(text, target.span).into()),
            None => Ok(Lvalue::Name(self.intern_name(text, target.span))),
        }
    }
}
