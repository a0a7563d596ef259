//! Constant operands that always fail. The runtime's own validation decides.

use std::collections::HashSet;

use gpss_runtime::{
    Binary, Fault, FunctionKind, Point, check_quantile_fraction, prepare_points, to_entity_number,
    to_thousandths,
};

use super::Checker;
use crate::Code;
use crate::model::{
    Action, BodyKind, Command, Expr, ExprId, Function, FunctionArgument, Rates, RefId,
};
use crate::syntax::OverrideSource;

impl Checker<'_, '_> {
    pub(super) fn check_constants(&mut self) {
        let model = self.model;
        for ranges in self.analysis.iter_live_arena_ranges(model) {
            ranges.iter_exprs().for_each(|id| self.check_constant_expression(id));
            for reference in ranges.iter_references().map(|id| &model[id]) {
                if let Some(Err(fault)) = model
                    .get_constant(reference.number)
                    .map(|number| to_entity_number(reference.kind.get_noun(), number))
                {
                    self.diagnostics.push(
                        Code::BadConstant
                            .to_diagnostic(reference.span, fault.to_string())
                            .with_help("use a name, or a number from 1"),
                    );
                }
            }
        }
        for (id, min, description) in self.list_bounded_operands() {
            if let Some(value) = model.get_constant(id).filter(|&value| value < min) {
                let help = if min.fract() == 0.0 {
                    format!("the minimum is {min}")
                } else {
                    "the value must be greater than 0".to_owned()
                };
                self.diagnostics.push(
                    Code::BadConstant
                        .to_diagnostic(
                            model.get_span(id),
                            format!("{description} cannot be {value}"),
                        )
                        .with_help(help),
                );
            }
        }
        for block in &model.blocks {
            if let Action::Enter { storage, units } = block.action {
                self.check_units(storage, units);
            }
        }
        for statement in &model.commands {
            if let Command::Storage { capacity, .. } = statement.command
                && let Some(value) = model
                    .get_constant(capacity)
                    .filter(|&value| value > 1.0 && value.fract() != 0.0)
            {
                let message = format!("the capacity {value} is truncated to {}", value.trunc());
                let warning = Code::BadConstant
                    .to_diagnostic(model.get_span(capacity), message)
                    .downgrade_unless_certain(false);
                self.diagnostics.push(warning.with_help("use an integer"));
            }
        }
        let rate_regions =
            Vec::from_iter(self.analysis.iter_live_exprs(model).filter_map(|id| match model[id] {
                Expr::NextArrival(Rates::Function(region, FunctionKind::Discrete), ..) => {
                    Some(region)
                }
                _ => None,
            }));
        for body in &model.bodies {
            if let BodyKind::Function(function) = &body.kind {
                self.check_function_points(function);
                if rate_regions.contains(&function.region) {
                    self.check_first_rate(function);
                }
            }
        }
    }

    /// Returns each operand that has a lower bound, with that bound and its description.
    fn list_bounded_operands(&self) -> Vec<(ExprId, f64, &'static str)> {
        let in_blocks = self.model.blocks.iter().flat_map(|block| match block.action {
            Action::Generate { first, interval, limit, .. } => [
                Some((first, 0.0, "an interval")),
                Some((interval, 0.0, "an interval")),
                limit.map(|limit| (limit, 0.0, "a limit")),
            ],
            Action::Advance(delay) => [Some((delay, 0.0, "a delay")), None, None],
            Action::SetCapacity { capacity, .. } => {
                [Some((capacity, 0.0, "a capacity")), None, None]
            }
            Action::Terminate(count)
            | Action::Split { copies: count, .. }
            | Action::Tabulate { weight: count, .. } => [Some((count, 0.0, "a count")), None, None],
            Action::Enter { units, .. }
            | Action::Leave { units, .. }
            | Action::Queue { units, .. }
            | Action::Depart { units, .. } => [Some((units, 0.0, "a number of units")), None, None],
            Action::Assemble(count) | Action::Gather(count) => {
                [Some((count, 1.0, "the transaction count")), None, None]
            }
            _ => [None; 3],
        });
        let in_commands =
            self.model.commands.iter().flat_map(|statement| match statement.command {
                Command::Storage { capacity, .. } => {
                    let is_input = self.overrides.iter().any(|setting| matches!(setting.source, OverrideSource::File(span) if (span.start..span.end).contains(&statement.span.start)));
                    vec![(capacity, f64::from(!is_input && !self.has_bstorage), "a capacity")]
                }
                Command::Start { count, .. } => vec![(count, 1.0, "the count of a START")],
                Command::Table { shape: [_, width, classes], .. } => vec![
                    (width, f64::MIN_POSITIVE, "the width of a class"),
                    (classes, 1.0, "the number of classes"),
                ],
                Command::Matrix { ref sizes, .. } => {
                    sizes.iter().map(|&size| (size, 1.0, "a matrix's size")).collect()
                }
                Command::Rmult(ref seeds) => {
                    seeds.iter().filter_map(|&(_, seed)| Some((seed?, 1.0, "a seed"))).collect()
                }
                _ => Vec::new(),
            });
        let timeouts = self
            .model
            .blocks
            .iter()
            .filter_map(|block| Some((block.timeout?.delay, 0.0, "a timeout")));
        in_blocks
            .flatten()
            .chain(timeouts)
            .chain(in_commands)
            .chain(self.list_arrival_operands())
            .collect()
    }

    /// Returns the operands of each `NextArrival`, as [`Self::list_bounded_operands`] does.
    fn list_arrival_operands(&self) -> Vec<(ExprId, f64, &'static str)> {
        let (mut operands, mut rate_starts) = (Vec::new(), HashSet::new());
        for expr in &self.model.exprs {
            let Expr::NextArrival(rates, _, unit, period) = *expr else { continue };
            operands.push((unit, f64::MIN_POSITIVE, "a unit of time"));
            operands.extend(period.map(|period| (period, f64::MIN_POSITIVE, "a period")));
            if let Rates::Function(points, _) = rates {
                rate_starts.insert(points.start);
            }
        }
        for body in &self.model.bodies {
            if let BodyKind::Function(function) = &body.kind
                && rate_starts.contains(&function.region.start)
            {
                operands.extend(function.ys.iter().map(|&rate| (rate, 0.0, "an arrival rate")));
            }
        }
        operands
    }

    fn check_units(&mut self, storage: RefId, units: ExprId) {
        let model = self.model;
        let largest = self
            .get_capacities(storage)
            .and_then(|capacities| capacities.into_iter().reduce(f64::max))
            .filter(|&largest| largest >= 1.0);
        if let Some((requested, capacity)) = model
            .get_constant(units)
            .zip(largest)
            .filter(|&(requested, capacity)| requested.trunc() > capacity)
        {
            let error = Code::BeyondCapacity.to_diagnostic(
                model.get_span(units),
                format!(
                    "the request for {requested} units exceeds the capacity of {} ({capacity})",
                    model.describe_reference(storage)
                ),
            );
            self.diagnostics.push(error.with_help("request fewer units, or increase the capacity"));
        }
    }

    fn check_constant_expression(&mut self, id: ExprId) {
        let constant = |id| self.model.get_constant(id);
        let outcome: Option<Result<(), Fault>> = match self.model[id] {
            Expr::Unary(operator, inner) => {
                constant(inner).map(|inner| operator.apply(inner).map(drop))
            }
            Expr::Binary(operator, left, right) => {
                let divides =
                    matches!(operator, Binary::Divide | Binary::Quotient | Binary::Remainder);
                constant(left)
                    .or(divides.then_some(0.0))
                    .zip(constant(right))
                    .map(|(left, right)| operator.apply(left, right).map(drop))
            }
            Expr::Sample(distribution, _, ref arguments) => arguments
                .iter()
                .map(|&argument| constant(argument))
                .collect::<Option<Vec<_>>>()
                .map(|arguments| distribution.check_arguments(&arguments)),
            Expr::Quantile(_, fraction) => constant(fraction).map(check_quantile_fraction),
            Expr::Bernoulli(_, chance, is_thousandths) => {
                constant(chance).map(|chance| to_thousandths(chance, is_thousandths).map(drop))
            }
            _ => None,
        };
        if let Some(Err(fault)) = outcome {
            self.diagnostics.push(
                Code::BadConstant
                    .to_diagnostic(self.model.get_span(id), fault.to_string())
                    .with_help("this fails whenever it is evaluated; correct its constants"),
            );
        }
    }

    fn check_first_rate(&mut self, rates: &Function) {
        if let Some(&x) = rates.xs.first().filter(|&&x| self.model.get_constant(x) == Some(0.0)) {
            let message = "in type D each rate holds up to its x, so this first rate never applies";
            let warning = Code::BadFunction
                .to_diagnostic(self.model.get_span(x), message)
                .downgrade_unless_certain(false);
            self.diagnostics.push(
                warning.with_help("give each rate the end of its interval as x, not the start"),
            );
        }
    }

    fn check_function_points(&mut self, function: &Function) {
        let points: Option<Vec<Point>> = function
            .xs
            .iter()
            .map(|&x| self.model.get_constant(x).map(|x| Point::from((x, 0.0))))
            .collect();
        let is_random = matches!(function.argument, FunctionArgument::Random(_));
        if let Some(Err(fault)) =
            points.map(|mut points| prepare_points(&mut points, function.kind, is_random))
        {
            let help = if is_random {
                "each x must be a cumulative probability"
            } else {
                "list the points in order of x"
            };
            self.diagnostics.push(
                Code::BadFunction
                    .to_diagnostic(
                        self.model.get_span(function.xs[fault.get_value() as usize - 1]),
                        fault.to_string(),
                    )
                    .with_help(help),
            );
        }
    }
}
