//! Path conditions on the parameters and priority that a model branches on. They keep the typestate
//! analysis from following contradictory outcomes of two tests of one variable.

use gpss_runtime::{Attribute, Binary, Block, Relation, SystemSna};

use crate::analysis::{Analysis, Values};
use crate::model::{Action, Assignment, Binding, Expr, ExprId, Identity, Lvalue, Model, Target};

const MAX_VARIABLES: usize = 8;
/// This many constants and the intervals around them fit in the bits of a `u64`.
const MAX_CONSTANTS: usize = 31;

/// For each variable, a bit for each range that its value may be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PathConditions([u64; MAX_VARIABLES]);

/// Ranges of one variable.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ranges {
    variable: usize,
    bits: u64,
}

impl PathConditions {
    pub(super) const NONE: Self = Self([u64::MAX; MAX_VARIABLES]);

    pub(super) fn join(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
        self
    }

    pub(super) fn assign_ranges(&mut self, ranges: Ranges) {
        self.0[ranges.variable] = ranges.bits;
    }

    /// Intersects the conditions with `ranges`. Returns `None` if they contradict each other.
    pub(super) fn meet(mut self, ranges: Ranges) -> Option<Self> {
        self.0[ranges.variable] &= ranges.bits;
        (self.0[ranges.variable] != 0).then_some(self)
    }
}

/// A parameter, or `None` for the priority.
type Variable = Option<Identity>;

/// The variables that are compared with constants, each with those constants in order.
pub(super) struct BranchVariables<'a> {
    model: &'a Model,
    analysis: &'a Analysis,
    variables: Vec<(Variable, Vec<f64>)>,
}

/// Returns a placeholder for the system number of `name`, which is distinct for each name.
fn get_symbolic_number(name: gpss_runtime::Name) -> f64 {
    1e12 + f64::from(name.0)
}

/// Returns the index of the range of `value`: one of the sorted `constants`, or an interval around them.
fn find_range(constants: &[f64], value: f64) -> usize {
    2 * constants.partition_point(|&constant| constant < value)
        + usize::from(constants.contains(&value))
}

impl<'a> BranchVariables<'a> {
    pub(super) fn new(model: &'a Model, analysis: &'a Analysis) -> Self {
        let mut branch_variables = Self { model, analysis, variables: Vec::new() };
        for (block, statement) in model.iter_blocks() {
            let destinations = analysis.flow.get_edges(block).iter().filter_map(|edge| {
                branch_variables.get_destination_constraint(&statement.action, edge.to?)
            });
            let comparisons: Vec<_> =
                destinations.chain(branch_variables.get_comparison(&statement.action)).collect();
            for (variable, _, constant) in comparisons {
                branch_variables.add_constant(variable, constant);
            }
        }
        // ALTER changes another transaction, which the analysis of a single transaction cannot
        // track.
        for statement in &model.blocks {
            if let Action::Alter { attribute, .. } = statement.action {
                branch_variables.variables.retain(|(variable, _)| {
                    variable.is_none() != (attribute == Attribute::Priority)
                });
            }
        }
        branch_variables
    }

    fn add_constant(&mut self, variable: Variable, constant: f64) {
        if self.variables.len() < MAX_VARIABLES
            && self.variables.iter().all(|(known, _)| *known != variable)
        {
            self.variables.push((variable, Vec::new()));
        }
        if let Some((_, constants)) = self
            .variables
            .iter_mut()
            .find(|(known, constants)| *known == variable && constants.len() < MAX_CONSTANTS)
            && let Err(index) = constants.binary_search_by(|other| other.total_cmp(&constant))
        {
            constants.insert(index, constant);
        }
    }

    fn get_variable(&self, id: ExprId) -> Option<Variable> {
        match self.model[id] {
            Expr::Parameter(parameter) => self.model.get_identity(parameter).map(Some),
            Expr::System(SystemSna::Pr) => Some(None),
            _ => None,
        }
    }

    fn get_constant(&self, id: ExprId) -> Option<f64> {
        match self.model[id] {
            Expr::Name(name) if self.model[name].binding == Binding::System => {
                Some(get_symbolic_number(name))
            }
            _ => self.model.get_constant(id).map(|constant| constant + 0.0),
        }
    }

    /// Returns the comparison that holds if the TEST in `action` succeeds.
    fn get_comparison(&self, action: &Action) -> Option<(Variable, Relation, f64)> {
        let (Action::Branch { condition, .. } | Action::Wait(condition)) = *action else {
            return None;
        };
        let Expr::Binary(Binary::Compare(relation), left, right) = self.model[condition] else {
            return None;
        };
        let is_symmetric = matches!(relation, Relation::Equal | Relation::NotEqual);
        let mirrored =
            self.get_variable(right).zip(self.get_constant(left)).filter(|_| is_symmetric);
        self.get_variable(left)
            .zip(self.get_constant(right))
            .or(mirrored)
            .map(|(variable, constant)| (variable, relation, constant))
    }

    /// Returns the equality that holds if a transfer through a parameter, such as a subroutine
    /// return, goes to `to`.
    fn get_destination_constraint(
        &self,
        action: &Action,
        to: Block,
    ) -> Option<(Variable, Relation, f64)> {
        let Action::Jump { destination: Target::Computed(number), .. } = *action else {
            return None;
        };
        let (base, offset) = match self.model[number] {
            Expr::Binary(Binary::Add, base, offset) => (base, self.model.get_constant(offset)?),
            _ => (number, 0.0),
        };
        Some((self.get_variable(base)?, Relation::Equal, f64::from(to.0) - offset))
    }

    fn find_variable(&self, variable: Variable) -> Option<(usize, &[f64])> {
        self.variables
            .iter()
            .position(|(known, _)| *known == variable)
            .map(|index| (index, self.variables[index].1.as_slice()))
    }

    fn get_ranges(
        &self,
        (variable, relation, constant): (Variable, Relation, f64),
        holds: bool,
    ) -> Option<Ranges> {
        let (variable, constants) = self.find_variable(variable)?;
        let own = 2 * constants.iter().position(|&other| other == constant)? + 1;
        let ranges = (0..=2 * constants.len())
            .filter(|&range| relation.is_satisfied(range as f64, own as f64) == holds);
        Some(Ranges { variable, bits: ranges.map(|range| 1 << range).sum() })
    }

    /// Returns the serial numbers that the SPLIT in `block` gives its parent, or else its copies, if
    /// the parameter cannot have had a value before.
    pub(super) fn get_serial_ranges(&self, block: Block, is_parent: bool) -> Option<Ranges> {
        let (model, flow) = (self.model, &self.analysis.flow);
        let Action::Split { serial: Some(serial), copies, .. } = model[block].action else {
            return None;
        };
        let (variable, constants) = self.find_variable(Some(model.get_identity(serial)?))?;
        let assigned =
            model.blocks.iter().flat_map(|block| block.action.list_assigned_parameters());
        let assigned = assigned.chain(
            model
                .iter_entries()
                .flat_map(|(_, parameters)| parameters)
                .map(|&(parameter, _)| parameter),
        );
        let is_only_assignment = self.analysis.budget.try_consume(model.blocks.len())
            && assigned
                .filter(|&other| self.analysis.values.may_alias(model, serial, other))
                .count()
                == 1;
        let successors =
            flow.get_edges(block).iter().map(|edge| edge.to).chain(flow.redirects.iter().copied());
        if !is_only_assignment
            || flow.find_reachable(successors, |_| true, |_| false).contains(&block)
        {
            return None;
        }
        let (first, last) = if is_parent {
            (1.0, 1.0)
        } else {
            (2.0, model.get_constant(copies).map_or(f64::MAX, |count| count + 1.0))
        };
        let bits = (find_range(constants, first)..=find_range(constants, last))
            .map(|range| 1 << range)
            .sum();
        Some(Ranges { variable, bits })
    }

    /// Returns the condition on the edge from a block with `action` to `to`, where `next` is the
    /// next sequential block.
    pub(super) fn get_edge_condition(
        &self,
        action: &Action,
        to: Block,
        next: Block,
    ) -> Option<Ranges> {
        if let Some(destination) = self.get_destination_constraint(action, to) {
            return self.get_ranges(destination, true);
        }
        let is_on_both_outcomes = matches!(*action, Action::Branch { if_false: Target::Block(exit), .. } if exit == next)
            || matches!(action, Action::Branch { if_false: Target::Computed(_), .. }) && to == next;
        self.get_ranges(self.get_comparison(action).filter(|_| !is_on_both_outcomes)?, to == next)
    }

    fn get_assigned_ranges(&self, variable: Variable, values: Option<&Values>) -> Option<Ranges> {
        let (variable, constants) = self.find_variable(variable)?;

        let known = values.filter(|values| !values.any).map(|values| {
            values.iter_numbers().chain(values.names.iter().copied().map(get_symbolic_number))
        });
        let bits = known.map_or(0, |values| {
            values.fold(0, |bits, value| bits | 1 << find_range(constants, value))
        });
        Some(Ranges { variable, bits: if bits == 0 { u64::MAX } else { bits } })
    }

    /// Returns the ranges of the variables that `action` assigns.
    pub(super) fn get_assignments(&self, action: &Action) -> Vec<Ranges> {
        let values = &self.analysis.values;
        let value = match *action {
            Action::Generate { priority, .. } | Action::Priority { priority, .. } => {
                return Vec::from_iter(self.get_assigned_ranges(None, Some(&values[priority])));
            }
            Action::Execute(_) => {
                return (0..self.variables.len())
                    .map(|variable| Ranges { variable, bits: u64::MAX })
                    .collect();
            }
            Action::Assign(Assignment { lvalue: Lvalue::Parameter(_), update: None, value })
            | Action::Jump { link: Some(Assignment { value, .. }), .. } => Some(&values[value]),
            _ => None,
        };
        let set = action.list_assigned_parameters().into_iter().flat_map(|parameter| {
            match self.model.get_identity(parameter) {
                Some(identity) => Vec::from_iter(self.get_assigned_ranges(Some(identity), value)),
                None => self
                    .variables
                    .iter()
                    .filter_map(|&(variable, _)| self.get_assigned_ranges(Some(variable?), None))
                    .collect(),
            }
        });
        set.collect()
    }
}
