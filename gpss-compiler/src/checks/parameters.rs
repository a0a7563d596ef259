//! Parameters that are read before they are set.

use std::collections::{BTreeMap, HashSet};

use gpss_runtime::{Attribute, Block, Kind};

use super::Checker;
use super::path_notes::add_path_notes;
use crate::Code;
use crate::analysis::{Property, State, TypestateAnalysis};
use crate::model::{
    Action, ArenaRanges, BodyKind, Expr, Identity, Model, PreemptionOperands, RefId, Selection,
};

struct ParameterAssigned {
    /// The blocks that may assign the parameter.
    setters: HashSet<Block>,
    readers: HashSet<Block>,
    /// The entry blocks at which the host's transactions have the parameter.
    entries: HashSet<Block>,
}

impl Property for ParameterAssigned {
    const IS_INHERITED: bool = true;

    fn get_initial_state(&self, block: Block) -> State {
        if self.entries.contains(&block) { State::YES } else { State::NO }
    }

    fn get_state_after(&self, block: Block, state: State) -> Option<State> {
        Some(if self.setters.contains(&block) || self.readers.contains(&block) {
            State::YES
        } else {
            state
        })
    }

    fn get_victim_state(&self, _: &Model, _: RefId, _: &PreemptionOperands) -> Option<State> {
        None
    }
}

impl Checker<'_, '_> {
    /// Returns the parameters of the active transaction that a block with `action` and `ranges`
    /// always reads.
    fn find_parameter_reads(&self, action: &Action, ranges: &ArenaRanges) -> Vec<RefId> {
        let model = self.model;
        let selectors = action.list_member_selectors();
        let is_own = |&id: &_| {
            let position = model.get_span(id).start;
            !selectors.iter().any(|&selector| {
                (model[selector].span.start..model[selector].span.end).contains(&position)
            })
        };
        let (mut reads, mut pending, mut visited) = (
            Vec::new(),
            vec![ranges.iter_exprs().filter(is_own).collect::<Vec<_>>()],
            HashSet::new(),
        );
        let mut add_bodies = |entity, pending: &mut Vec<Vec<_>>| {
            for body in self
                .analysis
                .definitions
                .iter_bodies(model, entity)
                .filter(|&body| model.get_identity(entity).is_some() && visited.insert(body))
            {
                let last_expr = if let BodyKind::Function(function) = &model[body].kind
                    && !function.stores_ys
                {
                    Some(function.get_argument_end(model))
                } else {
                    None
                };
                pending.push(
                    model[body]
                        .ranges
                        .iter_exprs()
                        .take_while(|&id| last_expr.is_none_or(|last| id <= last))
                        .collect(),
                );
            }
        };
        match *action {
            Action::Unlink { selection: Selection::Where(_), .. }
            | Action::Split { serial: Some(_), .. } => return reads,
            Action::Loop { counter: parameter, .. }
            | Action::Unlink { selection: Selection::Compare(parameter, _, None), .. } => {
                reads.push(parameter)
            }
            Action::Tabulate { table, .. } => add_bodies(table, &mut pending),
            _ => {}
        }
        while let Some(exprs) = pending.pop() {
            for id in exprs {
                match model[id] {
                    Expr::Parameter(parameter) => reads.push(parameter),
                    Expr::Formula(entity, _) => add_bodies(entity, &mut pending),
                    _ => {}
                }
            }
        }
        reads
    }

    /// Reports a parameter that a command reads before the first START.
    pub(super) fn check_parameters_in_commands(&mut self) {
        let model = self.model;
        let commands = model.commands.iter().take(model.own_command_count);
        for statement in commands.take_while(|statement| !statement.command.is_run_command()) {
            for id in statement.ranges.iter_exprs() {
                if let Expr::Parameter(parameter) = model[id] {
                    let message = format!(
                        "a command reads {}, but no transaction exists yet",
                        model.describe_reference(parameter)
                    );
                    let error =
                        Code::UnassignedParameter.to_diagnostic(model.get_span(id), message);
                    self.diagnostics.push(error.with_help("a command runs once, in order with the other commands, even if it stands among blocks; use a constant or a name"));
                }
            }
        }
    }

    pub(super) fn check_parameters(&mut self, typestate: &TypestateAnalysis<'_>) {
        let (model, blocks) = (self.model, self.list_reachable_blocks());
        let mut reads: BTreeMap<Identity, Vec<(Block, RefId)>> = BTreeMap::new();
        for &(block, statement) in &blocks {
            for parameter in self.find_parameter_reads(&statement.action, &statement.ranges) {
                model.get_identity(parameter).into_iter().for_each(|identity| {
                    reads.entry(identity).or_default().push((block, parameter))
                });
            }
        }
        let sets: Vec<(Block, RefId)> = blocks
            .iter()
            .flat_map(|&(block, statement)| {
                statement.action.list_assigned_parameters().into_iter().map(move |set| (block, set))
            })
            .collect();
        for reads in reads.into_values() {
            let setters: HashSet<Block> = sets
                .iter()
                .filter(|&&(_, set)| self.analysis.values.may_alias(model, reads[0].1, set))
                .map(|&(block, _)| block)
                .collect();
            let sets_another = |&block: &Block| {
                matches!(
                    model[block].action,
                    Action::Alter { attribute: Attribute::Parameter(_), .. }
                        | Action::Preempt { .. }
                        | Action::Funavail { .. }
                        | Action::Displace { .. }
                )
            };
            let readers: Vec<Block> = reads.iter().map(|&(block, _)| block).collect();
            if !setters.iter().any(sets_another)
                && !self.diagnostics.is_any_limit_reached()
                && !typestate.is_preceded_on_all_paths(
                    &readers,
                    true,
                    |block| setters.contains(&block),
                    |_| false,
                )
            {
                let is_same_parameter =
                    |&(set, _): &(RefId, _)| self.analysis.values.may_alias(model, reads[0].1, set);
                let entries =
                    model.iter_entries().filter(|(_, set)| set.iter().any(is_same_parameter));
                let entries = entries.map(|(block, _)| block).collect();
                self.report_first_unassigned(
                    &reads,
                    &ParameterAssigned { setters, readers: readers.into_iter().collect(), entries },
                    typestate,
                );
            }
        }
    }

    fn report_first_unassigned(
        &mut self,
        reads: &[(Block, RefId)],
        property: &ParameterAssigned,
        typestate: &TypestateAnalysis<'_>,
    ) {
        let (model, states) = (self.model, typestate.compute_states(property));
        let Some(&(block, parameter)) = reads
            .iter()
            .find(|&&(block, _)| states.iter_states(block).any(|state| state == State::NO))
        else {
            return;
        };
        let is_certain = typestate.is_complete
            && !self.is_flow_incomplete()
            && states.iter_states(block).eq([State::NO]);
        let message = format!(
            "{} is read here, and {}",
            model.describe_reference(parameter),
            if is_certain { "has not been set" } else { "on one path has not been set" }
        );
        let is_direct =
            model[block].ranges.iter_references().any(|reference| reference == parameter);
        let mut error = Code::UnassignedParameter
            .to_diagnostic(
                if is_direct { model[parameter].span } else { model[block].span },
                message,
            )
            .downgrade_unless_certain(is_certain)
            .with_help("set it first, with ASSIGN or MARK");
        if !is_direct {
            error = error.with_note(model[parameter].span, "through this");
        }
        if let Some(name) = model[parameter].name.filter(|_| property.setters.is_empty()) {
            let others = model
                .references
                .iter()
                .filter(|other| other.kind == Kind::Parameter)
                .filter_map(|other| other.name);
            error = error
                .with_suggestion(&model[name].text, others.map(|other| model[other].text.as_str()));
        }
        self.diagnostics.push(add_path_notes(
            error,
            model,
            (typestate, &states),
            (block, State::NO),
            "",
        ));
    }
}
