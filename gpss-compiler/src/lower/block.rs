//! The dispatch over block verbs, and the lowering of the blocks that have no module of their own.

use gpss_runtime::{
    Binary, Block, ChainEnd, ClaimDisposition, Kind, Logic, Relation, Slot, SystemSna, Unary,
};

use super::operands::Letter::{self, A, B, C, D, E, F, G, H};
use super::operands::Operands;
use super::{Lowered, Lowerer};
use crate::Code;
use crate::model::{Action, Binding, Expr, ExprId, Order, PreemptionOperands, Selection};
use crate::syntax::{BlockKeyword, Class, Form, Keyword, Statement};

impl Lowerer<'_, '_> {
    pub(super) fn lower_block(
        &mut self,
        block: Block,
        verb: BlockKeyword,
        statement: &Statement,
    ) -> Lowered<Action> {
        let operands = Operands::new(statement, Keyword::Block(verb), self.policy)?;
        Ok(match verb {
            BlockKeyword::Generate => self.lower_generate(operands)?,
            BlockKeyword::Advance => Action::Advance(self.lower_interval(operands)?),
            BlockKeyword::Terminate => Action::Terminate(self.lower_or_default(operands, A, 0.0)),
            BlockKeyword::Split => Action::Split {
                copies: self.lower_required(operands, A)?,
                destination: self.lower_exit_or_next(operands, B),
                serial: self.lower_parameter(operands, C),
            },
            BlockKeyword::Priority => Action::Priority {
                priority: self
                    .lower_required(operands, A)
                    .map(|priority| self.lower_priority_check(priority))?,
                buffer: operands.get_keyword(B, &["BU", "BUFFER"])?.is_some(),
            },
            BlockKeyword::Buffer => Action::Buffer,
            BlockKeyword::Assign => self.lower_assign(operands)?,
            BlockKeyword::Savevalue => self.lower_savevalue(operands)?,
            BlockKeyword::Msavevalue => self.lower_msavevalue(operands)?,
            BlockKeyword::Index => self.lower_index(operands)?,
            BlockKeyword::Mark => self.lower_mark(operands),
            BlockKeyword::Plus => self.lower_plus_block(operands)?,
            BlockKeyword::Logic => self.lower_logic(operands)?,
            BlockKeyword::Adopt => Action::Adopt(self.lower_required(operands, A)?),
            BlockKeyword::Integration => self.lower_integration(operands)?,
            BlockKeyword::Trace | BlockKeyword::Untrace => {
                Action::Trace(verb == BlockKeyword::Trace)
            }
            BlockKeyword::Seize => {
                Action::Seize(self.lower_required_entity(Kind::Facility, operands, A)?)
            }
            BlockKeyword::Release | BlockKeyword::Return => {
                Action::Release(self.lower_required_entity(Kind::Facility, operands, A)?)
            }
            BlockKeyword::Favail => {
                Action::Favail(self.lower_required_entity(Kind::Facility, operands, A)?)
            }
            BlockKeyword::Preempt => self.lower_preempt(operands)?,
            BlockKeyword::Funavail => self.lower_funavail(operands)?,
            BlockKeyword::Enter => Action::Enter {
                storage: self.lower_required_entity(Kind::Storage, operands, A)?,
                units: self.lower_or_default(operands, B, 1.0),
            },
            BlockKeyword::Leave => Action::Leave {
                storage: self.lower_required_entity(Kind::Storage, operands, A)?,
                units: self.lower_or_default(operands, B, 1.0),
            },
            BlockKeyword::Savail | BlockKeyword::Sunavail => Action::Savail {
                storage: self.lower_required_entity(Kind::Storage, operands, A)?,
                available: verb == BlockKeyword::Savail,
            },
            BlockKeyword::Bstorage => Action::SetCapacity {
                storage: self.lower_required_entity(Kind::Storage, operands, A)?,
                capacity: self.lower_required(operands, B)?,
            },
            BlockKeyword::Queue => Action::Queue {
                queue: self.lower_required_entity(Kind::Queue, operands, A)?,
                units: self.lower_or_default(operands, B, 1.0),
            },
            BlockKeyword::Depart => Action::Depart {
                queue: self.lower_required_entity(Kind::Queue, operands, A)?,
                units: self.lower_or_default(operands, B, 1.0),
            },
            BlockKeyword::Tabulate => Action::Tabulate {
                table: self.lower_required_entity(Kind::Table, operands, A)?,
                weight: self.lower_or_default(operands, B, 1.0),
            },
            BlockKeyword::Assemble => Action::Assemble(self.lower_required(operands, A)?),
            BlockKeyword::Gather => Action::Gather(self.lower_required(operands, A)?),
            BlockKeyword::Match => Action::Match(self.lower_required_target(operands, A)?),
            BlockKeyword::Link => Action::Link {
                chain: self.lower_required_entity(Kind::UserChain, operands, A)?,
                order: self.lower_link_order(operands)?,
                exit: self.lower_exit(operands, C),
            },
            BlockKeyword::Unlink => self.lower_unlink(operands)?,
            BlockKeyword::Open => self.lower_open(operands)?,
            BlockKeyword::Read => self.lower_read(operands)?,
            BlockKeyword::Write => self.lower_write(operands)?,
            BlockKeyword::Seek => self.lower_seek(operands)?,
            BlockKeyword::Close => self.lower_close(operands),
            BlockKeyword::Join => self.lower_join(operands)?,
            BlockKeyword::Examine => self.lower_examine(operands)?,
            BlockKeyword::Remove => self.lower_remove(operands)?,
            BlockKeyword::Alter => self.lower_alter(operands)?,
            BlockKeyword::Scan => self.lower_scan(operands)?,
            BlockKeyword::Test => self.lower_test(operands)?,
            BlockKeyword::Gate => self.lower_gate(operands)?,
            BlockKeyword::Transfer => self.lower_transfer(block, operands)?,
            BlockKeyword::Loop => Action::Loop {
                counter: self.lower_required_entity(Kind::Parameter, operands, A)?,
                destination: self.lower_exit_or_next(operands, B),
            },
            BlockKeyword::Execute => Action::Execute(self.lower_required_target(operands, A)?),
            BlockKeyword::Displace => Action::Displace {
                transaction: self.lower_required(operands, A)?,
                destination: self.lower_required_target(operands, B)?,
                residual: self.lower_parameter(operands, C),
                exit: self.lower_exit_or_next(operands, D),
            },
            BlockKeyword::Count => self.lower_count(operands)?,
            BlockKeyword::Select => self.lower_select(operands)?,
            BlockKeyword::Blet => Action::Assign(self.lower_let(statement)?),
            BlockKeyword::Bputpic | BlockKeyword::Bputstring => {
                Action::Evaluate(self.lower_picture(statement)?)
            }
            BlockKeyword::Print => self.lower_print(statement),
        })
    }

    /// Lowers operands A and B of GENERATE or ADVANCE.
    fn lower_interval(&mut self, operands: Operands<'_>) -> Lowered<ExprId> {
        let mean = self.lower_or_default(operands, A, 0.0);
        let mean = self.lower_duration(mean)?;
        let Some(modifier) = operands.get(B) else { return Ok(mean) };
        let span = operands.get(A).map_or(modifier.span, |mean| mean.span.extend_to(modifier.span));
        if self.policy.has_integer_clock {
            return self.lower_integer_interval(mean, modifier, span);
        }
        let value = self.lower_value(modifier);
        let expr = match modifier.form {
            Form::Sna(Class::Function, ..) => Expr::Binary(Binary::Multiply, mean, value),
            _ => Expr::Spread(self.push_default_draw(modifier.span), mean, value),
        };
        Ok(self.push_expr(expr, span))
    }

    fn lower_generate(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        if operands.get(A).or(operands.get(D)).is_none()
            && self.policy.generate_requires_interval_or_limit
        {
            let message = "GENERATE needs a mean interval (operand A) or a limit (operand D)";
            return Err(Code::MissingOperand
                .to_diagnostic(operands.get_verb_span(), message)
                .with_help(
                    "`GENERATE 10` makes one every 10; `GENERATE ,,,3` makes three at time 0",
                )
                .into());
        }
        let varying = match (operands.get(A), operands.get(B)) {
            (Some(interval), None) => self.lower_next_arrival(interval)?,
            _ => None,
        };
        let interval = varying.map_or_else(|| self.lower_interval(operands), Ok)?;
        let offset = self
            .lower_optional(operands, C)
            .map(|offset| self.lower_duration(offset))
            .transpose()?;
        let first = match offset.map(|offset| (offset, self.model.get_constant(offset))) {
            Some((offset, _)) if self.policy.generate_honors_zero_offset => offset,
            None | Some((_, Some(0.0))) => interval,
            Some((offset, Some(_))) => offset,
            Some((offset, None)) => {
                self.push_expr(Expr::UnlessZero(offset, interval), self.model.get_span(offset))
            }
        };
        let limit = self
            .lower_optional(operands, D)
            .filter(|&limit| self.model.get_constant(limit) != Some(0.0));
        let (first, priority) =
            (self.lower_first_arrival(first), self.lower_or_default(operands, E, 0.0));
        Ok(Action::Generate {
            first,
            interval,
            limit,
            priority: self.lower_priority_check(priority),
            defers_next_arrival: false,
        })
    }

    fn lower_logic(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let operator = match operands.get_operator() {
            Some("S") => Logic::Set,
            Some("R") => Logic::Reset,
            Some("I") => Logic::Invert,
            _ => return Err(operands.build_operator_error("S (set), R (reset) and I (invert)")),
        };
        Ok(Action::Logic(self.lower_required_entity(Kind::Switch, operands, A)?, operator))
    }

    fn lower_integration(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let variable = operands.get_required(A)?;
        let slot = self
            .model
            .integrals
            .iter()
            .position(|&name| Some(self.model[name].text.as_str()) == variable.as_name());
        let slot = slot.ok_or_else(|| {
            Code::BadOperand
                .to_diagnostic(variable.span, "this is not an integrated variable")
                .with_help("define it with `Name INTEGRATE derivative`")
        })?;
        Ok(Action::Integration {
            integral: Slot(slot as u16),
            running: operands.get_keyword(B, &["ON", "OFF"])? != Some("OFF"),
        })
    }

    /// Lowers a `CO` or `RE` operand and its `exit`. If `needs_exit` is true, `RE` requires the
    /// exit, since the transaction has no other destination.
    fn lower_preemption_operands(
        &mut self,
        operands: Operands<'_>,
        (disposition, words): (Letter, &[&'static str]),
        exit: Letter,
        needs_exit: bool,
    ) -> Lowered<PreemptionOperands> {
        let disposition = match operands.get_keyword(disposition, words)? {
            Some("CO") => ClaimDisposition::Continue,
            Some(_) if needs_exit && operands.get(exit).is_none() => {
                return Err(operands
                    .build_missing_error(exit)
                    .with_help("with RE, specify the transaction's destination")
                    .into());
            }
            Some(_) => ClaimDisposition::Remove,
            None => ClaimDisposition::Wait,
        };
        Ok(PreemptionOperands {
            disposition,
            exit: self.lower_exit(operands, exit),
            residual: None,
        })
    }

    fn lower_preempt(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let facility = self.lower_required_entity(Kind::Facility, operands, A)?;
        let by_priority =
            operands.get(B).is_some_and(|mode| matches!(mode.form, Form::System(SystemSna::Pr)));
        if !by_priority {
            operands.get_keyword(B, &["PR"])?;
        }
        let victim = PreemptionOperands {
            residual: self.lower_parameter(operands, D),
            ..self.lower_preemption_operands(operands, (E, &["RE"]), C, true)?
        };
        Ok(Action::Preempt { facility, by_priority, victim })
    }

    fn lower_funavail(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        const DISPOSITIONS: &[&str] = &["CO", "RE"];
        let facility = self.lower_required_entity(Kind::Facility, operands, A)?;
        let owner = PreemptionOperands {
            residual: self.lower_parameter(operands, D),
            ..self.lower_preemption_operands(operands, (B, DISPOSITIONS), C, true)?
        };
        let victims = [
            owner,
            self.lower_preemption_operands(operands, (E, DISPOSITIONS), F, false)?,
            self.lower_preemption_operands(operands, (G, DISPOSITIONS), H, true)?,
        ];
        match operands.get(H) {
            Some(exit) if victims[2].disposition != ClaimDisposition::Remove => {
                Err(Code::BadOperand
                    .to_diagnostic(
                        exit.span,
                        "operand H of FUNAVAIL (waiters' exit) requires RE in operand G",
                    )
                    .with_help("make operand G `RE`")
                    .into())
            }
            _ => Ok(Action::Funavail { facility, victims }),
        }
    }

    fn lower_link_order(&mut self, operands: Operands<'_>) -> Lowered<Order> {
        let order = operands.get_required(B)?;
        Ok(match (&order.form, order.as_keyword()) {
            (_, Some("FIFO")) => Order::End(ChainEnd::Back),
            (_, Some("LIFO")) => Order::End(ChainEnd::Front),
            (Form::Sna(Class::Parameter, ..), _) => Order::Ascending(self.lower_value(order)),
            _ => {
                let key = self.lower_value(order);
                let is_unassigned = matches!(self.model[key], Expr::Name(name) if self.model[name].binding == Binding::System);
                if is_unassigned || self.model.get_constant(key).is_some() {
                    let message = "this is the same for every transaction, so the order is FIFO";
                    let warning = Code::IgnoredStatement.to_diagnostic(order.span, message);
                    self.diagnostics.push(
                        warning
                            .with_help("write `FIFO`, `LIFO` or an SNA, such as `P$Due` or `P1`"),
                    );
                }
                Order::Ascending(self.push_expr(Expr::Unary(Unary::Negate, key), order.span))
            }
        })
    }

    fn lower_unlink(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (chain, destination, limit) = (
            self.lower_required_entity(Kind::UserChain, operands, A)?,
            self.lower_required_target(operands, B)?,
            self.lower_limit(operands, C),
        );
        if operands.get_operator().is_some() && operands.get_relation().is_none() {
            return Err(operands.build_operator_error("E, NE, L, LE, G and GE"));
        }
        let selection = match operands.get(D) {
            None if operands.get(E).is_some() => {
                return Err(operands.build_missing_error(D).into());
            }
            None => Selection::From(ChainEnd::Front),
            Some(_) if operands.is_word(D, "BACK") => Selection::From(ChainEnd::Back),
            Some(test) if matches!(test.form, Form::Sna(Class::BooleanVariable, ..)) => {
                Selection::Where(self.lower_value(test))
            }
            Some(parameter) => {
                let tested = self.lower_entity(Kind::Parameter, parameter);
                let reference = self.lower_optional(operands, E);
                Selection::Compare(
                    tested,
                    operands.get_relation().unwrap_or(Relation::Equal),
                    reference,
                )
            }
        };
        if !matches!(selection, Selection::Compare(..)) {
            self.warn_of_ignored_operand(
                operands,
                operands.get(E),
                "it applies only if operand D is a parameter; the exit is operand F",
            );
        }
        Ok(Action::Unlink {
            chain,
            destination,
            limit,
            selection,
            exit: self.lower_exit_or_next(operands, F),
        })
    }
}
