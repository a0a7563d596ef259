//! Operands and expressions.

use gpss_runtime::{Binary, Kind, Name, SystemSna, Width};

use super::arrays::build_missing_index_error;
use super::{Lowered, Lowerer};
use crate::model::{Binding, Expr, ExprId, Lvalue, RefId, Target};
use crate::syntax::{Class, Expression, Form, Word, get_last_segment};
use crate::{Code, Span};

impl Lowerer<'_, '_> {
    /// Lowers an expression in which a bare name may denote an entity.
    pub(super) fn lower_value(&mut self, expression: &Expression) -> ExprId {
        self.lower_expression(expression, false)
    }

    /// Lowers an expression in which every name must have an assigned value.
    pub(super) fn lower_term(&mut self, expression: &Expression) -> ExprId {
        self.lower_expression(expression, true)
    }

    pub(super) fn lower_values(&mut self, expressions: &[Expression]) -> Vec<ExprId> {
        expressions.iter().map(|expression| self.lower_value(expression)).collect()
    }

    pub(super) fn lower_terms(&mut self, expressions: &[Expression]) -> Vec<ExprId> {
        expressions.iter().map(|expression| self.lower_term(expression)).collect()
    }

    fn lower_expression(&mut self, expression: &Expression, requires_value: bool) -> ExprId {
        let span = expression.span;
        let expr = match &expression.form {
            Form::Group(inner) => return self.lower_expression(inner, requires_value),
            Form::Number { value, .. } => Ok(Expr::Number(*value)),
            Form::Text(text) => Ok(Expr::Text(text.clone())),
            Form::Input(input) => Ok(Expr::Input(*input)),
            Form::RustValue(position, text) => Ok(self.lower_rust_value(*position, text)),
            Form::Here => Ok(Expr::Number(self.classic.current_block.0.into())),
            Form::Typed(..) => Err(Code::BadOperand
                .to_diagnostic(span, "a type stands only after the number of a parameter")
                .with_help("the value of one is written as in `PH1`")
                .into()),
            Form::System(sna) => Ok(Expr::System(*sna)),
            Form::Name(text) => self.lower_name(text, span, requires_value),
            Form::Unary(operator, inner) => Ok(Expr::Unary(*operator, self.lower_term(inner))),
            Form::Binary(operator, left, right) => {
                let operator = self.select_operator(*operator, left, right);
                if !matches!(operator, Binary::Compare(_)) {
                    [left, right].into_iter().for_each(|operand| self.reject_member(operand));
                }
                Ok(Expr::Binary(operator, self.lower_term(left), self.lower_term(right)))
            }
            Form::Call(name, arguments) => self.lower_call(name, arguments, span),
            Form::Element(name, indices)
                if let Some(element) = self.lower_array_element(name, indices) =>
            {
                element
            }
            Form::Element(name, indices) => {
                self.lower_element(name, indices).map(|lvalue| match lvalue {
                    Lvalue::Element(matrix, indices) => Expr::Element(matrix, indices),
                    Lvalue::Local(local, indices) => Expr::Local(local, indices),
                    _ => Expr::Invalid,
                })
            }
            Form::Sna(class, number, indices) => {
                let number = self.lower_entity_number(class.get_kind(), number);
                self.lower_sna(*class, number, indices, span)
            }
        };
        let expr = self.report_error(expr).unwrap_or(Expr::Invalid);
        let id = self.push_expr(expr, span);
        self.truncate_read(id, expression)
    }

    pub(super) fn find_local(&self, text: &str) -> Option<(usize, &[u32])> {
        let locals = &self.scope.as_ref()?.1;
        locals
            .iter()
            .position(|local| local.name == text)
            .map(|index| (index, locals[index].sizes.as_slice()))
    }

    fn lower_name(&mut self, text: &str, span: Span, requires_value: bool) -> Lowered<Expr> {
        match self.find_local(text) {
            Some((local, [])) => return Ok(Expr::Local(local, Vec::new())),
            Some(_) => return Err(build_unindexed_matrix_error(text, span).into()),
            None if self.find_array_input(text).is_some() => {
                return Err(build_missing_index_error(text, span).into());
            }
            None => {}
        }
        self.check_ampervariable(text, span, false)?;
        let name = self.intern_name(text, span);
        Ok(self.read_name(name, requires_value))
    }

    pub(super) fn read_name(&mut self, name: Name, requires_value: bool) -> Expr {
        self.evaluated.insert(name);
        self.model.name_reads.push((ExprId(self.model.exprs.len()), name));
        match self.model[name].binding {
            Binding::Label(block) => Expr::Number(block.0.into()),
            Binding::Constant(value) => Expr::Number(value),
            _ if requires_value => Expr::UserVariable(name),
            _ => Expr::Name(name),
        }
    }

    fn intern_bare_name(&mut self, expression: &Expression) -> Option<Name> {
        expression
            .as_name()
            .filter(|text| self.find_local(text).is_none() && !text.starts_with('&'))
            .map(|text| self.intern_name(text, expression.span))
    }

    pub(super) fn lower_entity(&mut self, kind: Kind, number: &Expression) -> RefId {
        let (number, name) = self.lower_entity_number(Some(kind), number);
        self.push_reference(kind, number, name)
    }

    /// Lowers the `number` of an entity or block. Also returns its name, if it is a bare name.
    fn lower_entity_number(
        &mut self,
        kind: Option<Kind>,
        number: &Expression,
    ) -> (ExprId, Option<Name>) {
        let (width, number) = match &number.form {
            Form::Typed(width, inner) if kind.is_some_and(super::classic::has_widths) => {
                (Some(*width), &**inner)
            }
            _ => (None, number),
        };
        // A transaction keeps its parameters from one instance to the next, so they are unqualified.
        let is_assigned =
            |text| self.names.get(text).is_some_and(|name| self.assignments.contains_key(name));
        let unqualified = number
            .as_name()
            .filter(|&text| {
                kind == Some(Kind::Parameter)
                    && text.contains('.')
                    && !is_assigned(text)
                    && self.find_local(text).is_none()
            })
            .map(|text| {
                Expression::new_leaf(Form::Name(get_last_segment(text).to_owned()), number.span)
            });
        let number = unqualified.as_ref().unwrap_or(number);
        let (name, number) = (self.intern_bare_name(number), self.lower_value(number));
        (kind.map_or(number, |kind| self.tag_with_width(kind, width, number)), name)
    }

    pub(super) fn lower_named_entity(&mut self, kind: Kind, word: &Word) -> Lowered<RefId> {
        self.lower_typed_entity(kind, None, word)
    }

    pub(super) fn lower_typed_entity(
        &mut self,
        kind: Kind,
        width: Option<Width>,
        word: &Word,
    ) -> Lowered<RefId> {
        let (number, name) = match word.text.parse::<u32>() {
            Ok(number) => (Expr::Number(number.into()), None),
            Err(_) => {
                let name = self.intern_label(word)?;
                (self.read_name(name, false), Some(name))
            }
        };
        let number = self.push_expr(number, word.span);
        let number = self.tag_with_width(kind, width, number);
        Ok(self.push_reference(kind, number, name))
    }

    pub(super) fn resolve_target(&mut self, number: ExprId) -> Target {
        match self.model.get_constant(number) {
            Some(block) if block >= 1.0 && block < self.block_count as f64 + 1.0 => {
                Target::Block(gpss_runtime::Block(block as u16))
            }
            _ => Target::Computed(number),
        }
    }

    /// Lowers `Name[..]`: an element of a temporary matrix, or else of a global one.
    pub(super) fn lower_element(&mut self, name: &Word, indices: &[Expression]) -> Lowered<Lvalue> {
        if self.find_array(&name.text).is_some() || self.find_array_input(&name.text).is_some() {
            let error = Code::BadOperand
                .to_diagnostic(name.span, format!("`{}` is not a matrix", name.text));
            return Err(error.with_help("only the elements of a MATRIX can be assigned").into());
        }
        let local = self
            .find_local(&name.text)
            .filter(|(_, sizes)| !sizes.is_empty())
            .map(|(local, sizes)| (local, sizes.len()));
        let dimensions = local.map_or(gpss_runtime::MAX_DIMENSIONS, |(_, dimensions)| dimensions);
        if !(1..=dimensions).contains(&indices.len()) {
            let message = format!("`{}` is given {} indices", name.text, indices.len());
            return Err(Code::ArgumentCount
                .to_diagnostic(name.span, message)
                .with_help(format!("it takes from 1 to {dimensions}"))
                .into());
        }
        let matrix = match local {
            Some((local, _)) => {
                return Ok(Lvalue::Local(local, self.lower_terms(indices)));
            }
            None => {
                let width = self.check_ampervariable(&name.text, name.span, true)?;
                self.lower_typed_entity(Kind::Matrix, width, name)?
            }
        };
        Ok(Lvalue::Element(matrix, self.lower_terms(indices)))
    }

    pub(super) fn lower_sna(
        &mut self,
        class: Class,
        (number, name): (ExprId, Option<Name>),
        indices: &[Expression],
        span: Span,
    ) -> Lowered<Expr> {
        let mut entity = |kind| self.push_reference(kind, number, name);
        Ok(match class {
            Class::Entity(sna) => Expr::Sna(sna, entity(sna.get_entity_kind())),
            Class::Parameter => Expr::Parameter(entity(Kind::Parameter)),
            Class::Savevalue => Expr::Savevalue(entity(Kind::Savevalue)),
            Class::Function | Class::Variable | Class::BooleanVariable => {
                let formula =
                    entity(if class == Class::Function { Kind::Function } else { Kind::Variable });
                self.has_called = true;
                Expr::Formula(formula, class == Class::BooleanVariable)
            }
            Class::TimeSince => {
                let parameter = entity(Kind::Parameter);
                Expr::Binary(
                    Binary::Subtract,
                    self.push_expr(Expr::System(SystemSna::Ac1), span),
                    self.push_expr(Expr::Parameter(parameter), span),
                )
            }
            Class::Matrix if indices.len() == 2 => {
                Expr::Element(entity(Kind::Matrix), self.lower_terms(indices))
            }
            Class::Matrix => {
                return Err(Code::BadOperand
                    .to_diagnostic(span, "MX needs a row and a column")
                    .with_help("it is written `MX$Name(row,column)`")
                    .into());
            }
            Class::Block(sna) => Expr::BlockSna(sna, self.resolve_target(number)),
            Class::Random => Expr::Random(self.push_draw(number)),
        })
    }
}

pub(super) fn build_unindexed_matrix_error(name: &str, span: Span) -> crate::Diagnostic {
    Code::BadOperand
        .to_diagnostic(span, format!("`{name}` is a matrix"))
        .with_help(format!("add its indices: `{name}[1]`"))
}
