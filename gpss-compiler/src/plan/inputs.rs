//! The blocks and commands that depend on each value that the host supplies.

use std::collections::{BTreeSet, HashMap, HashSet};

use gpss_runtime::{Block, Kind, Name};

use crate::Role;
use crate::analysis::Analysis;
use crate::model::{
    Action, ArenaRanges, Assignment, BodyKind, Command, CommandStatement, Expr, ExprId,
    Instruction, Lvalue, Model,
};

/// The dependents of one value. The fields are those of [`gpss_runtime::InputMetadata`].
#[derive(Clone, Debug, Default)]
pub(super) struct InputDependents {
    pub(super) blocks: Vec<Block>,
    pub(super) commands: Vec<u32>,
    pub(super) refresh_commands: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Inputs {
    pub(super) dependents: Vec<InputDependents>,
    /// The conditions that a transaction may wait for the host to make true.
    pub(super) host_conditions: BTreeSet<ExprId>,
}

/// The target of a definition: a name, or the entity of that name.
type DefinitionKey = (Option<Kind>, Name);

fn get_assigned_key(assignment: &Assignment) -> Option<DefinitionKey> {
    if let Lvalue::Name(name) = assignment.lvalue { Some((None, name)) } else { None }
}

fn get_defined_key(model: &Model, command: &Command) -> Option<DefinitionKey> {
    if let Command::Assign(assignment) = command {
        return get_assigned_key(assignment);
    }
    let entity = &model[command.get_definition()?.0];
    Some((Some(entity.kind), entity.name?))
}

/// Returns the targets that have more than one definition or assignment.
fn find_redefined_keys(model: &Model) -> HashSet<DefinitionKey> {
    let instructions = model.bodies.iter().flat_map(|body| match &body.kind {
        BodyKind::Procedure(procedure) => procedure.instructions.as_slice(),
        _ => &[],
    });
    let in_procedures = instructions.filter_map(|instruction| {
        if let Instruction::Assign(assignment) = instruction {
            get_assigned_key(assignment)
        } else {
            None
        }
    });
    let in_commands =
        model.commands.iter().filter_map(|statement| get_defined_key(model, &statement.command));
    let integrals = model.integrals.iter().map(|&name| (None, name));
    let mut seen = HashSet::new();
    in_commands.chain(in_procedures).chain(integrals).filter(|&key| !seen.insert(key)).collect()
}

/// Returns true if executing the command again only updates its definition.
fn is_idempotent(
    model: &Model,
    CommandStatement { command, ranges, .. }: &CommandStatement,
) -> bool {
    use Expr::*;
    let is_arithmetic = |id| {
        matches!(
            model[id],
            Number(_)
                | Name(_)
                | UserVariable(_)
                | Unary(..)
                | Binary(..)
                | Input(_)
                | InputElement(..)
                | ArrayMember(..)
        )
    };
    matches!(command, Command::Assign(_) | Command::Storage { .. } | Command::Function { .. })
        && ranges.iter_exprs().all(is_arithmetic)
}

/// The values that each definition so far depends on.
#[derive(Default)]
struct Dependencies(HashMap<DefinitionKey, BTreeSet<usize>>);

impl Dependencies {
    fn collect_inputs(&self, model: &Model, ranges: &ArenaRanges) -> BTreeSet<usize> {
        let names = ranges.iter_exprs().filter_map(|id| match model[id] {
            Expr::Name(name) | Expr::UserVariable(name) => Some((None, name)),
            _ => None,
        });
        let entities =
            ranges.iter_references().map(|id| &model[id]).filter(|entity| !entity.is_definition);
        let entities = entities.filter_map(|entity| Some((Some(entity.kind), entity.name?)));
        let arrays = ranges.iter_exprs().filter_map(|id| {
            if let Expr::InputElement(input, _) = model[id] { Some(input) } else { None }
        });
        names
            .chain(entities)
            .filter_map(|key| self.0.get(&key))
            .flatten()
            .copied()
            .chain(arrays)
            .collect()
    }
}

impl Inputs {
    pub(super) fn analyze(model: &Model, analysis: &Analysis) -> Self {
        let interface = &model.interface;
        let dependents = vec![InputDependents::default(); interface.values.len()];
        let mut inputs = Self { dependents, ..Self::default() };
        if interface.values.is_empty() && interface.functions.is_empty() {
            return inputs;
        }
        let dependencies = inputs.analyze_commands(model);
        for (block, statement) in model.iter_blocks() {
            let range_list = analysis.collect_block_ranges(model, statement);
            let values = BTreeSet::from_iter(
                range_list.iter().flat_map(|ranges| dependencies.collect_inputs(model, ranges)),
            );
            values.iter().for_each(|&value| inputs.dependents[value].blocks.push(block));
            let mut exprs = range_list.iter().flat_map(|ranges| ranges.iter_exprs());
            if let Action::Wait(condition) = statement.action
                && (!values.is_empty() || exprs.any(|id| matches!(model[id], Expr::Host(..))))
            {
                inputs.host_conditions.insert(condition);
            }
        }
        inputs
    }

    fn analyze_commands(&mut self, model: &Model) -> Dependencies {
        let (mut dependencies, redefined) = (Dependencies::default(), find_redefined_keys(model));
        for (index, statement) in (0..).zip(&model.commands) {
            let direct_input = statement.ranges.iter_exprs().filter_map(|id| {
                if let Expr::Input(value) = model[id] { Some(value) } else { None }
            });
            let direct_input =
                direct_input.filter(|&value| model.interface.values[value].role != Role::Constant);
            // The command of a host action is attributed to its first argument.
            let (direct_input, mut values) =
                (direct_input.min(), dependencies.collect_inputs(model, &statement.ranges));
            values.extend(direct_input);
            let defined = get_defined_key(model, &statement.command);
            let is_refreshed = defined.is_some_and(|key| !redefined.contains(&key))
                && is_idempotent(model, statement)
                || matches!(statement.command, Command::Array { .. });
            for &value in &values {
                self.dependents[value].commands.push(index);
                self.dependents[value]
                    .refresh_commands
                    .extend((is_refreshed || direct_input == Some(value)).then_some(index));
            }
            if let Some(defined) = defined {
                dependencies.0.entry(defined).or_default().extend(values);
            }
        }
        dependencies
    }
}
