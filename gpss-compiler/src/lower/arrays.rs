//! Arrays of entities, and the host's arrays of numbers.

use gpss_runtime::{ArrayId, Kind, KindSet, MAX_ARRAY_LEN, MAX_ARRAYS};

use super::operands::Letter::A;
use super::operands::Operands;
use super::{Lowered, Lowerer};
use crate::model::{Binding, Command, EntityArray, Expr, ExprId, RefId};
use crate::syntax::{self, Expression, Form, Statement, Word};
use crate::{Code, Diagnostic, Span};

impl Lowerer<'_, '_> {
    /// Declares the array of each ARRAY in `commands`. The parser has put an EQU of its size before it.
    pub(super) fn declare_arrays(&mut self, commands: &[&Statement]) {
        for statement in
            commands.iter().filter(|statement| statement.is_command(syntax::Command::Array))
        {
            let Some(label) = &statement.label else { continue };
            let name = self.intern_name(&label.text, label.span);
            let error = if self.assignments.get(&name) > Some(&1) {
                Code::DuplicateLabel
                    .to_diagnostic(
                        label.span,
                        format!("the array `{}` is defined or assigned twice", label.text),
                    )
                    .with_help("an array's name stands for its size, which only its ARRAY sets")
            } else if self.model.arrays.len() == MAX_ARRAYS {
                Code::TooLarge
                    .to_diagnostic(label.span, format!("a model may have {MAX_ARRAYS} arrays"))
                    .with_help("merge arrays, and index them by an expression")
            } else {
                self.arrays.insert(name, ArrayId(self.model.arrays.len() as u16));
                self.model.arrays.push(EntityArray { name, kinds: KindSet::default() });
                continue;
            };
            self.diagnostics.push(error);
        }
    }

    pub(super) fn find_array(&self, text: &str) -> Option<ArrayId> {
        let name = self.names.get(text).filter(|_| self.find_local(text).is_none())?;
        self.arrays.get(name).copied()
    }

    pub(super) fn lower_array_len(&mut self, array: ArrayId, span: Span) -> ExprId {
        let len = self.read_name(self.model[array].name, true);
        self.push_expr(len, span)
    }

    /// Returns `None` if an error in the ARRAY has been reported.
    pub(super) fn lower_array_command(
        &mut self,
        operands: Operands<'_>,
    ) -> Lowered<Option<Command>> {
        let (label, size) = (operands.get_label()?, operands.get_required(A)?);
        let Some(array) = self.find_array(&label.text) else { return Ok(None) };
        let len = self.lower_array_len(array, size.span);
        let is_valid = |len: f64| (1.0..=MAX_ARRAY_LEN.into()).contains(&len) && len == len.trunc();
        if let Some(len) = self.model.get_constant(len).filter(|&len| !is_valid(len)) {
            let error =
                Code::BadOperand.to_diagnostic(size.span, format!("the array's size is {len}"));
            return Err(error
                .with_help(format!("use an integer from 1 to {MAX_ARRAY_LEN}"))
                .into());
        }
        Ok(Some(Command::Array { array, len }))
    }

    /// Lowers the label of a STORAGE that defines every member of `array`, as its last member.
    pub(super) fn define_members(&mut self, array: ArrayId, span: Span) -> RefId {
        let len = self.lower_array_len(array, span);
        let last = self.push_expr(Expr::ArrayMember(array, len), span);
        let storage = self.push_reference(Kind::Storage, last, Some(self.model[array].name));
        self.model.references[storage.0].is_definition = true;
        storage
    }

    /// Lowers `name[indices]` if `name` is an array of entities or an array input.
    pub(super) fn lower_array_element(
        &mut self,
        name: &Word,
        indices: &[Expression],
    ) -> Option<Lowered<Expr>> {
        let (array, input) = (self.find_array(&name.text), self.find_array_input(&name.text));
        let index = match indices {
            _ if array.is_none() && input.is_none() => return None,
            [index] => self.lower_term(index),
            _ => {
                let message = format!("`{}` is given {} indices", name.text, indices.len());
                let error = Code::ArgumentCount.to_diagnostic(name.span, message);
                return Some(Err(error.with_help("an array takes one").into()));
            }
        };
        match array {
            Some(array) => Some(Ok(self.lower_member(array, index, name.span))),
            None => input.map(|input| Ok(Expr::InputElement(input, Some(index)))),
        }
    }

    fn lower_member(&mut self, array: ArrayId, index: ExprId, span: Span) -> Expr {
        let name = self.model[array].name;
        // The read makes the statement depend on whatever determines the size.
        self.lower_array_len(array, span);
        if let (Binding::Constant(len @ 1.0..), Some(constant)) =
            (self.model[name].binding, self.model.get_constant(index))
        {
            if (1.0..len + 1.0).contains(&constant) {
                return Expr::Number(array.get_member_number(constant as u32).into());
            }
            let message = format!(
                "index {constant} is out of range for the array `{}`",
                self.model[name].text
            );
            let error = Code::BadConstant.to_diagnostic(self.model.get_span(index), message);
            self.diagnostics.push(error.with_help(format!("its indices are from 1 to {len}")));
        }
        Expr::ArrayMember(array, index)
    }

    /// Reports `operand` of an arithmetic operator if it is a member of an array of entities.
    pub(super) fn reject_member(&mut self, operand: &Expression) {
        match &operand.form {
            Form::Group(inner) => self.reject_member(inner),
            Form::Element(name, _) if self.find_array(&name.text).is_some() => {
                self.diagnostics.push(build_member_value_error(&name.text, operand.span))
            }
            _ => {}
        }
    }

    /// Lowers the argument of `Length`, if it is an array of either kind.
    pub(super) fn lower_array_length(&mut self, argument: &Expression) -> Option<Expr> {
        let text = argument.as_name()?;
        match self.find_array(text) {
            Some(array) => Some(self.read_name(self.model[array].name, true)),
            None => self.find_array_input(text).map(|input| Expr::InputElement(input, None)),
        }
    }

    pub(super) fn find_array_input(&self, text: &str) -> Option<usize> {
        self.array_inputs.get(text).copied().filter(|_| self.find_local(text).is_none())
    }

    /// Records a reference to an entity of `kind`, in case `number` denotes a member of an array or
    /// `name` is that of an array.
    pub(super) fn record_member_use(
        &mut self,
        kind: Kind,
        number: ExprId,
        name: Option<gpss_runtime::Name>,
    ) {
        use Kind::{Facility, Group, NumericGroup, Queue, Savevalue, Storage, Switch, UserChain};
        const HELP: &str = "members are facilities, queues, storages, user chains, groups, switches and savevalues";
        let can_be_member = matches!(
            kind,
            Facility | Group | NumericGroup | Queue | Savevalue | Storage | Switch | UserChain
        );
        let (span, noun) = (self.model.get_span(number), kind.get_noun());
        let array_name = name.filter(|name| self.arrays.contains_key(name));
        let error = match (self.model.find_member_array(number), array_name) {
            (None, None) => return,
            _ if !can_be_member => Code::BadOperand
                .to_diagnostic(span, format!("a {noun} cannot be a member of an array"))
                .with_help(HELP),
            (Some(array), _) => return self.model.arrays[array.index()].kinds.insert(kind),
            (None, Some(name)) => build_missing_index_error(&self.model[name].text, span),
        };
        self.diagnostics.push(error);
    }
}

pub(crate) fn build_member_value_error(array: &str, span: Span) -> Diagnostic {
    Code::BadOperand
        .to_diagnostic(
            span,
            format!("a member of the array `{array}` is an entity, and a value is needed here"),
        )
        .with_help(format!("put an SNA's class first, as in `X${array}[1]` for a savevalue"))
}

pub(super) fn build_missing_index_error(name: &str, span: Span) -> Diagnostic {
    Code::BadOperand
        .to_diagnostic(span, format!("`{name}` is an array"))
        .with_help(format!("add an index, as in `{name}[1]`, or use another name"))
}
