//! Lowers expressions to operands of the type that their context needs.

use gpss_runtime::{Binary, Block, Body, Kind, Relation};

use super::{Lowerer, Operand, Variable, call};
use crate::model::{DrawId, Expr, ExprId, Rates, RefId, StreamCall, Target};
use crate::plan::Address;

/// An operand, with the type that its expression has before any coercion.
enum Typed {
    Number(Operand),
    Boolean(Operand),
    Value(Operand),
}

impl Lowerer<'_> {
    /// Lowers the reference `id` to the `Slot` of its entity.
    pub(super) fn lower_slot(self, id: RefId) -> Operand {
        let reference = &self.model[id];
        let (kind, name) =
            (reference.kind, reference.name.filter(|&name| !self.model[name].is_varying));
        match self.plan.get_address(id) {
            Address::Known(slot) => slot.into(),
            Address::Fixed(ordinal, slot) => call!(ResolveStaticEntity, ordinal, slot),
            Address::Lookup if reference.is_definition => {
                call!(ResolveDefinedEntity, kind, self.lower_number(reference.number), name)
            }
            Address::Lookup => {
                call!(ResolveEntity, kind, self.lower_number(reference.number), name)
            }
        }
    }

    pub(super) fn lower_optional_slot(self, id: Option<RefId>) -> Operand {
        id.map(|id| self.lower_slot(id)).into()
    }

    pub(super) fn lower_draw(self, id: DrawId) -> Operand {
        call!(NewDraw, self.lower_slot(self.model[id]), self.plan.get_draw_site(id))
    }

    /// Lowers `target`, an operand of `current_block`, to a `Block`.
    pub(super) fn lower_target(self, target: Target, current_block: Block) -> Operand {
        match target {
            Target::Next => current_block.next().into(),
            Target::Block(block) => block.into(),
            Target::Computed(number) => call!(ResolveBlock, self.lower_number(number)),
        }
    }

    pub(super) fn lower_number(self, id: ExprId) -> Operand {
        match self.lower_expression(id, false) {
            Typed::Number(number) => number,
            Typed::Boolean(boolean) => call!(BooleanToNumber, boolean),
            Typed::Value(value) => call!(ToNumber, value),
        }
    }

    pub(super) fn lower_numbers(self, ids: &[ExprId]) -> Operand {
        ids.iter().map(|&id| self.lower_number(id)).collect()
    }

    pub(super) fn lower_optional_number(self, id: Option<ExprId>) -> Operand {
        id.map(|id| self.lower_number(id)).into()
    }

    /// Lowers the expression `id` to a `bool` that is true if it is not 0.
    pub(super) fn lower_condition(self, id: ExprId) -> Operand {
        match self.lower_expression(id, false) {
            Typed::Boolean(boolean) => boolean,
            Typed::Number(number) => call!(IsSatisfied, Relation::NotEqual, number, 0.0),
            Typed::Value(value) => {
                call!(IsSatisfied, Relation::NotEqual, call!(ToNumber, value), 0.0)
            }
        }
    }

    pub(super) fn lower_value(self, id: ExprId) -> Operand {
        match self.lower_expression(id, true) {
            Typed::Value(value) => value,
            Typed::Number(number) => call!(NumberToValue, number),
            Typed::Boolean(boolean) => call!(NumberToValue, call!(BooleanToNumber, boolean)),
        }
    }

    pub(super) fn lower_value_or_number(self, is_text: bool, id: ExprId) -> Operand {
        if is_text { self.lower_value(id) } else { self.lower_number(id) }
    }

    /// Lowers the expression `id` to an `f64` if it is always numeric, and otherwise to a `Value`.
    pub(super) fn lower_storable(self, id: ExprId) -> Operand {
        self.lower_value_or_number(self.plan.is_text(id), id)
    }

    /// Lowers the expression `id`. A cell is read as a `Value` if `accepts_text`.
    ///
    /// This recurses, so the other kinds of expression are in functions with their own frames.
    fn lower_expression(self, id: ExprId, accepts_text: bool) -> Typed {
        // The integrator must see the operators of a derivative to find their discontinuities.
        let is_tracked = self.plan.features.integration && self.body.is_some();
        Typed::Number(match self.model[id] {
            Expr::Number(number) => number.into(),
            Expr::Unary(operator, inner) => match self.lower_number(inner) {
                inner if is_tracked => call!(ApplyTrackedUnary, operator, inner),
                inner => call!(ApplyUnary, operator, inner),
            },
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.lower_number(left), self.lower_number(right));
                match operator {
                    _ if is_tracked => call!(ApplyTrackedBinary, operator, left, right),
                    Binary::Compare(relation) => {
                        return Typed::Boolean(call!(IsSatisfied, relation, left, right));
                    }
                    _ => call!(ApplyBinary, operator, left, right),
                }
            }
            _ => return self.lower_term(id, accepts_text),
        })
    }

    #[inline(never)]
    fn lower_term(self, id: ExprId, accepts_text: bool) -> Typed {
        use Typed::{Boolean, Number, Value};
        let (number, slot) = (|id| self.lower_number(id), |id| self.lower_slot(id));
        let values =
            |ids: &[ExprId]| Operand::from_iter(ids.iter().map(|&id| self.lower_value(id)));
        macro_rules! read_cell {
            ($number:ident, $value:ident, $($argument:expr),*) => {{
                let arguments = vec![$(Operand::from($argument)),*];
                match accepts_text {
                    true => Value(Operand::Call(super::Intrinsic::$value, arguments)),
                    false => Number(Operand::Call(super::Intrinsic::$number, arguments)),
                }
            }};
        }
        match self.model[id] {
            Expr::Number(_) | Expr::Unary(..) | Expr::Binary(..) => {
                self.lower_expression(id, accepts_text)
            }
            Expr::Text(ref text) => Value(call!(CreateText, text.clone())),
            Expr::Unspecified | Expr::Invalid => Value(call!(Unspecified)),
            Expr::Name(name) => read_cell!(ReadName, ReadNameValue, name),
            Expr::UserVariable(name) => read_cell!(ReadUserVariable, ReadUserVariableValue, name),
            Expr::Parameter(id) => read_cell!(ReadParameter, ReadParameterValue, slot(id)),
            Expr::Savevalue(id) => read_cell!(ReadSavevalue, ReadSavevalueValue, slot(id)),
            Expr::Element(matrix, ref indices) => {
                read_cell!(ReadElement, ReadElementValue, slot(matrix), self.lower_numbers(indices))
            }
            Expr::Local(local, ref indices) => {
                match Operand::Variable(self.lower_local(local, indices)) {
                    value if self.is_text_local(local) => Value(value),
                    // A NaN, which means unassigned, converts to UNSPECIFIED.
                    number if accepts_text => Number(number),
                    number => Number(call!(CheckTemporary, number)),
                }
            }
            Expr::Quantity(operand, ref names) => {
                Number(call!(CheckQuantity, number(operand), Operand::from_iter(names.clone())))
            }
            Expr::UnlessZero(first, second) => {
                Number(Operand::UnlessZero(Box::new([number(first), number(second)])))
            }
            Expr::System(sna) => Number(call!(ReadSystemSna, sna)),
            Expr::Sna(sna, entity) => Number(call!(ReadEntitySna, sna, slot(entity))),
            Expr::Quantile(entity, fraction) => {
                Number(call!(ReadQuantile, self.model[entity].kind, slot(entity), number(fraction)))
            }
            Expr::ShareAtMost(entity, limit) => {
                Number(call!(ReadShareAtMost, self.model[entity].kind, slot(entity), number(limit)))
            }
            Expr::NextArrival(rates, area, unit, period) => {
                let (area, unit, period) =
                    (number(area), number(unit), self.lower_optional_number(period));
                Number(match rates {
                    Rates::Function(points, kind) => {
                        call!(FindArrivalByFunction, points, kind, area, unit, period)
                    }
                    Rates::Array(input) => call!(FindArrivalByArray, input, area, unit, period),
                })
            }
            Expr::BlockSna(sna, block) => {
                Number(call!(ReadBlockSna, sna, self.lower_target(block, Block::NONE)))
            }
            Expr::Formula(entity, is_boolean) => {
                match self.lower_definition_call(entity, || slot(entity), is_boolean) {
                    result if is_boolean => {
                        Boolean(call!(IsSatisfied, Relation::NotEqual, result, 0.0))
                    }
                    result => Number(result),
                }
            }
            Expr::Call(body, ref arguments) => self.lower_procedure_call(body, arguments),
            Expr::Host(function, ref arguments) => {
                Number(Operand::HostCall(function, arguments.iter().copied().map(number).collect()))
            }
            Expr::Input(input) | Expr::InputElement(input, None) => Number(call!(ReadInput, input)),
            Expr::InputElement(input, Some(index)) => {
                Number(call!(ReadInputElement, input, number(index)))
            }
            Expr::ArrayMember(array, index) => {
                let (name, base) = (self.model[array].name, array.get_member_number(0));
                Number(match self.model[index] {
                    // COUNT and SELECT scan exactly the indices of the array.
                    Expr::Scanned(..) => call!(ToMemberNumber, base, number(index)),
                    _ => call!(LocateMember, name, base, number(index)),
                })
            }
            Expr::Scanned(..) => Number(Operand::Variable(Variable::Scanned)),
            Expr::Random(draw) => Number(call!(DrawRandomNumber, self.lower_draw(draw))),
            Expr::Spread(draw, mean, half_width) => Number(call!(
                DrawUniformInterval,
                self.lower_draw(draw),
                number(mean),
                number(half_width)
            )),
            Expr::Sample(distribution, draw, ref arguments) => Number(call!(
                SampleDistribution,
                self.lower_draw(draw),
                distribution,
                self.lower_numbers(arguments)
            )),
            Expr::Bernoulli(draw, chance, is_thousandths) => {
                Boolean(call!(DrawTransfer, self.lower_draw(draw), number(chance), is_thousandths))
            }
            Expr::DelayIndicator => Boolean(call!(TakeDelayIndicator)),
            Expr::Member(group, None) => Boolean(call!(IsMember, slot(group))),
            Expr::Member(group, Some(member)) => {
                Boolean(call!(HasNumber, slot(group), number(member)))
            }
            Expr::Strings(procedure, ref arguments) => {
                Value(call!(CallStringProcedure, procedure, values(arguments)))
            }
            Expr::Query(query, id) => Number(call!(QueryTransaction, query, number(id))),
            Expr::QueryParameter(id, parameter) => {
                Value(call!(QueryParameter, number(id), slot(parameter)))
            }
            Expr::Stream(procedure, stream, argument) => {
                self.lower_stream_call(procedure, stream, argument)
            }
            Expr::Put(ref file, ref picture, ref arguments) => {
                Number(call!(PutPicture, file.clone(), picture.clone(), values(arguments)))
            }
            Expr::DoCommand(text) => Number(call!(DoCommand, self.lower_value(text))),
            Expr::Anova(matrix, replicates, order, residuals) => Number(call!(
                Anova,
                slot(matrix),
                number(replicates),
                number(order),
                self.lower_optional_slot(residuals).into_deferred()
            )),
        }
    }

    fn lower_stream_call(
        self,
        procedure: StreamCall,
        id: ExprId,
        argument: Option<ExprId>,
    ) -> Typed {
        let (stream, is_handled) = (self.lower_number(id), self.plan.handles_stream_error(id));
        Typed::Number(match (procedure, argument) {
            (StreamCall::Open, Some(name)) => {
                call!(Open, stream, self.lower_value(name), is_handled)
            }
            (StreamCall::Write { insert }, Some(line)) => {
                call!(Write, stream, self.lower_value(line), insert, is_handled)
            }
            (StreamCall::Seek, Some(position)) => {
                call!(Seek, stream, self.lower_number(position), is_handled)
            }
            (StreamCall::Close, _) => call!(Close, stream, is_handled),
            (StreamCall::Read, _) => return Typed::Value(call!(ReadLine, stream)),
            (StreamCall::Open | StreamCall::Write { .. } | StreamCall::Seek, None) => {
                return Typed::Value(call!(Unspecified));
            }
        })
    }

    /// Lowers the result of the function or variable `entity`, or the argument of that table.
    /// `lower_slot` is called only if the definition can change.
    pub(super) fn lower_definition_call(
        self,
        entity: RefId,
        lower_slot: impl FnOnce() -> Operand,
        is_boolean: bool,
    ) -> Operand {
        if let Some(body) = self.plan.get_known_body(entity) {
            return Operand::BodyCall(body, Vec::new());
        }
        Operand::ComputedBodyCall(Box::new(match self.model[entity].kind {
            Kind::Function => call!(GetFunctionBody, lower_slot()),
            Kind::Table => call!(GetTableArgument, lower_slot()),
            _ => call!(GetVariableBody, lower_slot(), is_boolean),
        }))
    }

    fn lower_procedure_call(self, body: Body, arguments: &[ExprId]) -> Typed {
        let callee = &self.plan.bodies[body.index()];
        let arguments = arguments.iter().zip(&callee.text_locals);
        let arguments = arguments.map(|(&id, &is_text)| self.lower_value_or_number(is_text, id));
        let result = Operand::BodyCall(body, arguments.collect());
        if callee.may_return_text { Typed::Value(result) } else { Typed::Number(result) }
    }
}
