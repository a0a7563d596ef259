//! The fixed-point iteration of the value analysis.

use std::collections::HashMap;

use gpss_runtime::{
    Attribute, Binary, Body, Distribution, FunctionKind, Kind, Sna, Unary, Update, Width,
};

use super::{Cell, ValueSets, Values};
use crate::analysis::definitions::{Definitions, to_unique_key};
use crate::model::{
    Action, ArenaRanges, Assignment, Binding, BodyKind, Command, Expr, Instruction, Lvalue, Model,
    RefId, StreamCall,
};

/// A cell that still grows after this many rounds is a counter, and is widened to unknown.
const WIDENING_THRESHOLD: usize = 6;
const MAX_ROUNDS: usize = 24;
/// Once the sets hold this many values in total, which occupy 128 MiB, further sets are widened to
/// unknown.
const MAX_STORED_VALUES: usize = 1 << 24;

pub(super) fn solve(model: &Model, definitions: &Definitions) -> ValueSets {
    let sets =
        ValueSets { exprs: vec![Values::default(); model.exprs.len()], cells: HashMap::new() };
    let mut solver = Solver {
        model,
        definitions,
        sets,
        body: None,
        round: 0,
        has_expr_changed: vec![true; model.exprs.len()],
        changed: true,
        has_text: false,
        stored_value_count: 0,
    };
    while std::mem::take(&mut solver.changed) {
        solver.round += 1;
        solver.run_round();
    }
    solver.sets
}

struct Solver<'a> {
    model: &'a Model,
    definitions: &'a Definitions,
    sets: ValueSets,
    body: Option<Body>,
    round: usize,
    /// For each expression, true if its values changed when it was last evaluated.
    has_expr_changed: Vec<bool>,
    changed: bool,
    /// True if some expression can evaluate to a string.
    has_text: bool,
    stored_value_count: usize,
}

impl Solver<'_> {
    fn run_round(&mut self) {
        let model = self.model;
        for statement in &model.commands {
            self.evaluate_ranges(&statement.ranges);
            self.apply_command(&statement.command);
        }
        for (body, definition) in model.iter_bodies() {
            self.body = Some(body);
            self.evaluate_ranges(&definition.ranges);
            self.apply_body(body, &definition.kind);
        }
        for statement in &model.blocks {
            self.evaluate_ranges(&statement.ranges);
            self.apply_action(&statement.action);
        }
    }

    fn write_cell(&mut self, cell: Cell, values: &Values) {
        let stored = self.sets.cells.entry(cell).or_default();
        let previous_len = stored.len();
        if stored.join(values) {
            self.changed = true;
            self.stored_value_count += stored.len().saturating_sub(previous_len);
            if self.round > WIDENING_THRESHOLD || self.stored_value_count > MAX_STORED_VALUES {
                stored.join(&Values::new_unknown());
            }
        }
    }

    /// Returns `values`, which replace a set of `previous_len` values, widened if the total exceeds
    /// [`MAX_STORED_VALUES`].
    fn widen_if_over_memory(&mut self, previous_len: usize, values: Values) -> Values {
        self.stored_value_count += values.len().saturating_sub(previous_len);
        if self.stored_value_count > MAX_STORED_VALUES && values.len() > 1 {
            Values::new_unknown_with_text(values.text)
        } else {
            values
        }
    }

    /// Widens `values` to unknown after [`MAX_ROUNDS`], which guarantees termination.
    fn widen_after_limit(&self, values: Values) -> Values {
        if self.round > MAX_ROUNDS { Values::new_unknown_with_text(self.has_text) } else { values }
    }

    fn read_cell(&self, cell: Cell) -> Values {
        self.widen_after_limit(self.sets.cells.get(&cell).cloned().unwrap_or_default())
    }

    fn load_entity(&self, entity: RefId) -> Values {
        let kind = self.model[entity].kind;
        let mut values =
            self.sets.get_stored_values(kind, self.sets.get_identities(self.model, entity));
        if self.model.policy.has_typed_entities && values.is_numeric() {
            let fit_to_widths = |number| {
                Width::PARAMETER_WIDTHS
                    .into_iter()
                    .filter_map(move |width| width.narrow_value(number).ok())
            };
            values.join(&Values::from_numbers(values.iter_numbers().flat_map(fit_to_widths)));
        }
        if kind != Kind::Parameter || self.model.policy.parameters_start_at_zero {
            values.join(&Values::from_numbers([0.0]));
        }
        self.widen_after_limit(values)
    }

    fn store_entity(&mut self, entity: RefId, values: &Values) {
        let kind = self.model[entity].kind;
        let identities = self
            .sets
            .get_identities(self.model, entity)
            .filter(|identities| identities.len() <= 64);
        for identity in
            identities.map_or(vec![None], |identities| identities.into_iter().map(Some).collect())
        {
            self.write_cell(Cell::Entity(kind, to_unique_key(identity)), values);
        }
        self.write_cell(Cell::Every(kind), values);
    }

    fn apply_assignment(&mut self, Assignment { lvalue, update, value }: &Assignment) {
        let mut values = self.sets[*value].clone();
        match *lvalue {
            Lvalue::Parameter(entity)
            | Lvalue::Savevalue(entity)
            | Lvalue::Element(entity, _)
            | Lvalue::Matrix(entity) => {
                if let Some(update) = update {
                    let old =
                        Values::join_all([&self.load_entity(entity), &Values::from_numbers([0.0])]);
                    values = Values::apply_binary(
                        if *update == Update::Add { Binary::Add } else { Binary::Subtract },
                        &old,
                        &values,
                    );
                }
                self.store_entity(entity, &values);
            }
            Lvalue::Name(name) => self.write_cell(Cell::Name(name), &values),
            Lvalue::Local(local, _) => self
                .body
                .into_iter()
                .for_each(|body| self.write_cell(Cell::Local(body, local), &values)),
            Lvalue::Switch(_) => {}
        }
    }

    fn apply_command(&mut self, command: &Command) {
        match command {
            Command::Assign(assignment) => self.apply_assignment(assignment),
            Command::Inject { parameters, .. } => parameters
                .iter()
                .for_each(|&(parameter, _)| self.store_entity(parameter, &Values::new_unknown())),
            Command::Integrate { integral, .. } => self
                .model
                .integrals
                .get(integral.index())
                .into_iter()
                .for_each(|&name| self.write_cell(Cell::Name(name), &Values::new_unknown())),
            Command::Storage { .. }
            | Command::Table { .. }
            | Command::Array { .. }
            | Command::TableMode { .. }
            | Command::Matrix { .. }
            | Command::Function { .. }
            | Command::Variable { .. }
            | Command::Rmult(..)
            | Command::Show(_)
            | Command::Conduct(_)
            | Command::Execute(_)
            | Command::Evaluate(_)
            | Command::Goto { .. }
            | Command::Start { .. }
            | Command::Report
            | Command::Reset
            | Command::Clear { .. } => {}
        }
    }

    fn apply_action(&mut self, action: &Action) {
        match *action {
            Action::Assign(ref assignment) | Action::Jump { link: Some(ref assignment), .. } => {
                self.apply_assignment(assignment)
            }
            Action::Select { parameter, first, last, .. } => {
                self.store_entity(
                    parameter,
                    &Values::join_all([
                        &Values::from_bounds(&self.sets[first], &self.sets[last]),
                        &Values::from_numbers([0.0]),
                    ]),
                );
            }
            Action::Alter { attribute: Attribute::Parameter(parameter), value, .. } => {
                self.store_entity(parameter, &self.sets[value].clone())
            }
            Action::Scan { attribute: Attribute::Parameter(source), parameter, .. } => {
                self.store_entity(parameter, &self.load_entity(source))
            }
            Action::Read { parameter, .. } => self.store_entity(parameter, &Values::new_text()),
            Action::Generate { .. }
            | Action::Advance(_)
            | Action::Terminate(_)
            | Action::Split { .. }
            | Action::Priority { .. }
            | Action::Buffer
            | Action::Evaluate(_)
            | Action::Mark
            | Action::Logic(..)
            | Action::Adopt(_)
            | Action::Integration { .. }
            | Action::Trace(_)
            | Action::Seize(_)
            | Action::Preempt { .. }
            | Action::Release(_)
            | Action::Favail(_)
            | Action::Funavail { .. }
            | Action::Enter { .. }
            | Action::Leave { .. }
            | Action::Savail { .. }
            | Action::SetCapacity { .. }
            | Action::Queue { .. }
            | Action::Depart { .. }
            | Action::Tabulate { .. }
            | Action::Wait(_)
            | Action::Branch { .. }
            | Action::Jump { .. }
            | Action::Both(..)
            | Action::All { .. }
            | Action::Loop { .. }
            | Action::Execute(_)
            | Action::Displace { .. }
            | Action::Count { .. }
            | Action::Assemble(_)
            | Action::Gather(_)
            | Action::Match(_)
            | Action::Link { .. }
            | Action::Unlink { .. }
            | Action::Join { .. }
            | Action::RemoveOne { .. }
            | Action::Remove { .. }
            | Action::Alter { .. }
            | Action::Scan { .. }
            | Action::Close { .. }
            | Action::Invalid => action
                .list_assigned_parameters()
                .into_iter()
                .for_each(|parameter| self.store_entity(parameter, &Values::new_unknown())),
        }
    }

    fn apply_body(&mut self, body: Body, kind: &BodyKind) {
        let result = match kind {
            BodyKind::Expression(expression) => self.sets[*expression].clone().into_numeric(),
            BodyKind::Function(function) if function.kind == FunctionKind::Continuous => {
                Values::new_unknown()
            }
            BodyKind::Function(function) => {
                Values::join_all(function.ys.iter().map(|&y| &self.sets[y])).into_numeric()
            }
            BodyKind::Procedure(procedure) => {
                let mut result = Values::default();
                for instruction in &procedure.instructions {
                    match instruction {
                        Instruction::Assign(assignment) => self.apply_assignment(assignment),
                        Instruction::Return(value) => _ = result.join(&self.sets[*value]),
                        Instruction::Evaluate(_) | Instruction::Jump { .. } => {}
                    }
                }
                result
            }
        };
        self.write_cell(Cell::Result(body), &result);
    }

    fn evaluate_ranges(&mut self, ranges: &ArenaRanges) {
        for id in ranges.iter_exprs() {
            if let Expr::Call(body, arguments) = &self.model[id] {
                for (local, &argument) in arguments.iter().enumerate() {
                    self.write_cell(Cell::Local(*body, local), &self.sets[argument].clone());
                }
            }
            let is_stable = self.round > 1
                && match self.model[id] {
                    Expr::Number(_) | Expr::Random(_) => true,
                    Expr::Unary(_, inner) => !self.has_expr_changed[inner.0],
                    Expr::Binary(_, left, right) => {
                        !self.has_expr_changed[left.0] && !self.has_expr_changed[right.0]
                    }
                    _ => false,
                };
            self.has_expr_changed[id.0] = !is_stable && {
                let values = self.evaluate_expression(&self.model[id]);
                let values = self.widen_if_over_memory(self.sets[id].len(), values);
                std::mem::replace(&mut self.sets.exprs[id.0], values) != self.sets[id]
            };
            self.has_text |= self.sets[id].text;
        }
    }

    fn evaluate_formula(&self, entity: RefId) -> Values {
        let kind = self.model[entity].kind;
        let identities = self
            .sets
            .get_identities(self.model, entity)
            .map_or(vec![None], |known| known.into_iter().map(Some).collect());
        let commands = identities
            .into_iter()
            .flat_map(|identity| self.definitions.iter_by_identity(kind, identity));
        let bodies =
            commands.filter_map(|command| self.model.commands[command].command.get_definition()?.1);
        self.widen_after_limit(Values::join_all(
            bodies.filter_map(|body| self.sets.cells.get(&Cell::Result(body))),
        ))
        .into_numeric()
    }

    fn evaluate_expression(&self, expr: &Expr) -> Values {
        let (sets, has_experiment) = (&self.sets, self.model.has_experiment());
        match *expr {
            Expr::Number(number) => Values::from_numbers([number]),
            Expr::Text(_) | Expr::Stream(StreamCall::Read, ..) => Values::new_text(),
            Expr::UserVariable(_) | Expr::Savevalue(_) | Expr::Element(..) if has_experiment => {
                Values::new_text()
            }
            Expr::Name(name) if has_experiment && self.model[name].binding != Binding::System => {
                Values::new_text()
            }
            Expr::Formula(..) if has_experiment => Values::new_unknown(),
            Expr::Unspecified => Values::new_unspecified(),
            Expr::Name(name) if self.model[name].binding == Binding::System => {
                Values::from_name(name)
            }
            // The name has a system number if it is evaluated before it is assigned.
            Expr::Name(name) => {
                Values::join_all([&self.read_cell(Cell::Name(name)), &Values::from_name(name)])
            }
            Expr::UserVariable(name) => self.read_cell(Cell::Name(name)),
            Expr::Local(local, _) => {
                self.body.map(|body| self.read_cell(Cell::Local(body, local))).unwrap_or_default()
            }
            Expr::Unary(operator, inner) if sets[inner].is_numeric() => Values::from_numbers(
                sets[inner].iter_numbers().filter_map(|number| operator.apply(number).ok()),
            ),
            // These keep a system number.
            Expr::Unary(operator @ (Unary::Fit(_) | Unary::Int), inner) if !sets[inner].any => {
                let mut values = Values::from_numbers(
                    sets[inner].iter_numbers().filter_map(|number| operator.apply(number).ok()),
                );
                values.names.clone_from(&sets[inner].names);
                values
            }
            Expr::Unary(Unary::Select(width, max_index), _) => Values::from_integer_range(
                width.tag_number(1).into(),
                width.tag_number(max_index).into(),
            ),
            Expr::Binary(operator, left, right) => {
                Values::apply_binary(operator, &sets[left], &sets[right])
            }
            Expr::UnlessZero(first, second) => {
                Values::join_all([&sets[first], &sets[second]]).into_numeric()
            }
            Expr::Parameter(entity)
            | Expr::Savevalue(entity)
            | Expr::Element(entity, _)
            | Expr::QueryParameter(_, entity) => self.load_entity(entity),
            Expr::Formula(entity, false) => self.evaluate_formula(entity),
            Expr::Call(body, _) => self.read_cell(Cell::Result(body)),
            Expr::Random(_) => Values::from_integer_range(0.0, 999.0),
            Expr::Sample(Distribution::DUniform, _, ref bounds) => {
                Values::from_bounds(&sets[bounds[0]], &sets[bounds[1]])
            }
            Expr::ArrayMember(array, index) => {
                let indices = match self.model[self.model[array].name].binding {
                    _ if sets[index].is_numeric() => sets[index].clone(),
                    Binding::Constant(len) => Values::from_integer_range(1.0, len),
                    _ => Values::new_unknown(),
                };
                let base = Values::from_numbers([array.get_member_number(0).into()]);
                Values::apply_binary(Binary::Add, &base, &indices)
            }
            Expr::Scanned(first, last) => Values::from_bounds(&sets[first], &sets[last]),
            Expr::Strings(procedure, _) if procedure.returns_text() => Values::new_text(),
            Expr::Formula(_, true)
            | Expr::Bernoulli(..)
            | Expr::DelayIndicator
            | Expr::Member(..) => Values::from_integer_range(0.0, 1.0),
            Expr::Sna(Sna::F | Sna::Fi | Sna::Fv | Sna::Se | Sna::Sf | Sna::Sv | Sna::Ls, _) => {
                Values::from_integer_range(0.0, 1.0)
            }
            Expr::Quantity(..)
            | Expr::Unary(..)
            | Expr::System(_)
            | Expr::Quantile(..)
            | Expr::ShareAtMost(..)
            | Expr::NextArrival(..)
            | Expr::Sna(..)
            | Expr::BlockSna(..)
            | Expr::Host(..)
            | Expr::Input(_)
            | Expr::InputElement(..)
            | Expr::Spread(..)
            | Expr::Sample(..)
            | Expr::Strings(..)
            | Expr::Query(..)
            | Expr::Stream(..)
            | Expr::Put(..)
            | Expr::DoCommand(_)
            | Expr::Anova(..)
            | Expr::Invalid => Values::new_unknown(),
        }
    }
}
