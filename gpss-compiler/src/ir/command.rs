//! Lowers commands.

use gpss_runtime::{Body, Kind};

use super::{Lowerer, Operand, Operation, call, execute};
use crate::Plan;
use crate::model::{BodyKind, Command, Expr, FunctionArgument, RefId, TableSource};
use crate::options::METRIC_PREFIX;

/// Returns the operations of `command`, which return a `Directive`.
pub fn lower_command(plan: &Plan, command: &Command) -> Vec<Operation> {
    let lowerer = Lowerer::new(plan, None);
    let directive = match *command {
        Command::Start { count, print } => {
            call!(StartDirective, lowerer.lower_number(count), print)
        }
        Command::Report => call!(ReportDirective),
        Command::Clear { .. } => call!(PrimeDirective),
        _ => call!(DoneDirective),
    };
    let mut operations = lowerer.lower_effects(command);
    operations.push(Operation::Return(directive));
    operations
}

impl Lowerer<'_> {
    fn lower_effects(self, command: &Command) -> Vec<Operation> {
        let (number, slot) = (|id| self.lower_number(id), |id| self.lower_slot(id));
        vec![match *command {
            Command::Start { .. } | Command::Report => return Vec::new(),
            Command::Assign(ref assignment) => self.lower_assignment(assignment),
            Command::Array { array, len } => {
                let kinds = Kind::ALL.iter().filter(|&&kind| {
                    self.model[array].kinds.contains(kind) && !kind.needs_definition()
                });
                let base = array.get_member_number(0);
                return kinds
                    .map(|&kind| execute!(CreateMembers, kind, base, number(len)))
                    .collect();
            }
            Command::Storage { storage, capacity }
                if let Expr::ArrayMember(array, len) = self.model[self.model[storage].number] =>
            {
                execute!(DefineStorages, array.get_member_number(0), number(len), number(capacity))
            }
            Command::Storage { storage, capacity } => {
                execute!(DefineStorage, slot(storage), number(capacity))
            }
            Command::Table { table, source, shape } => {
                let [first_limit, width, class_count] = shape.map(number);
                let source = self.lower_table_source(source);
                execute!(DefineTable, slot(table), source, first_limit, width, class_count)
            }
            Command::TableMode { table, period } => {
                execute!(SetTableMode, slot(table), self.lower_optional_number(period))
            }
            Command::Matrix { matrix, ref sizes } => {
                execute!(DefineMatrix, slot(matrix), self.lower_numbers(sizes))
            }
            Command::Function { function, body } => {
                return self.lower_function_definition(function, body).into_iter().collect();
            }
            // The host evaluates a metric's body directly. Its definition would take a system number.
            Command::Variable { variable, .. }
                if self.model[variable]
                    .name
                    .is_some_and(|name| self.model[name].text.starts_with(METRIC_PREFIX)) =>
            {
                return Vec::new();
            }
            Command::Variable { variable, body, boolean } => {
                execute!(DefineVariable, slot(variable), body, boolean)
            }
            Command::Integrate { integral, derivative, thresholds } => {
                let name = self.model.integrals[integral.index()];
                execute!(DefineIntegral, integral, name, derivative, thresholds)
            }
            Command::Rmult(ref seeds) => {
                let operations = seeds.iter().map(|&(stream, seed)| match seed {
                    Some(seed) => execute!(Rmult, stream, number(seed)),
                    None => execute!(EmptyRmult, stream),
                });
                return operations.collect();
            }
            Command::Show(value) => execute!(Show, self.lower_value(value)),
            Command::Conduct(call) | Command::Evaluate(call) => {
                Operation::Evaluate(self.lower_storable(call))
            }
            Command::Goto { to, unless } => Operation::Branch(
                unless.map_or(false.into(), |condition| self.lower_condition(condition)),
                Vec::new(),
                vec![Operation::Return(call!(GotoDirective, to))],
            ),
            Command::Execute(ref action) => {
                return super::block::lower_lone_action(self.plan, action);
            }
            Command::Reset => execute!(Reset),
            Command::Clear { zero_data } => execute!(Clear, zero_data),
            Command::Inject { block, time, ref parameters } => execute!(
                InjectTransaction,
                block,
                call!(CheckFutureTime, number(time)),
                Operand::from_iter(parameters.iter().map(|&(parameter, _)| slot(parameter))),
                Operand::from_iter(parameters.iter().map(|&(_, value)| number(value)))
            ),
        }]
    }

    fn lower_table_source(self, source: TableSource) -> Operand {
        match source {
            TableSource::None => call!(ProcedureSource),
            TableSource::Argument(body) => call!(ArgumentSource, body),
            TableSource::Queue(queue) => call!(QueueSource, self.lower_slot(queue)),
        }
    }

    fn lower_function_definition(self, entity: RefId, body: Body) -> Option<Operation> {
        let BodyKind::Function(function) = &self.model[body].kind else { return None };
        let coordinates = function.xs.iter().zip(&function.ys).flat_map(|(&x, &y)| {
            [
                self.lower_number(x),
                if function.stores_ys { self.lower_number(y) } else { 0.0.into() },
            ]
        });
        Some(execute!(
            DefineFunction,
            self.lower_slot(entity),
            body,
            function.region,
            function.kind,
            matches!(function.argument, FunctionArgument::Random(_)),
            Operand::from_iter(coordinates)
        ))
    }
}
