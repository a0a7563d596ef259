//! Semantic errors and lints. No later stage fails, except by exceeding the analysis step limit.

mod constants;
mod cycles;
mod delays;
mod integration;
mod inversions;
mod limits;
mod load;
mod metrics;
mod name_values;
mod names;
mod overrides;
mod parameters;
mod path_notes;
mod paths;
mod resources;
mod stations;
mod suspicious_names;
mod termination;

use std::collections::BTreeSet;

use gpss_runtime::{Block, ClaimDisposition};
pub(crate) use metrics::{check_metrics, check_reads};
pub(crate) use overrides::check_overrides;

use crate::analysis::{Analysis, TypestateAnalysis};
use crate::diagnostic::Diagnostics;
use crate::model::{Action, BlockStatement, Model, RefId};
use crate::syntax::Override;

struct Checker<'a, 'd> {
    model: &'a Model,
    analysis: &'a Analysis,
    diagnostics: &'a mut Diagnostics<'d>,
    /// The blocks that a transaction can enter.
    reachable: &'a BTreeSet<Block>,
    overrides: &'a [Override],
    has_bstorage: bool,
    /// The facility of each FUNAVAIL that has `RE` with no exit.
    claim_removals: Vec<RefId>,
}

pub(crate) fn check_model(
    model: &Model,
    analysis: &Analysis,
    overrides: &[Override],
    diagnostics: &mut Diagnostics<'_>,
) {
    let has_bstorage = model.blocks.iter().any(|block| block.verb == gpss_runtime::Verb::Bstorage);
    let claim_removals = model.blocks.iter().filter_map(|block| match block.action {
        Action::Funavail { facility, victims } => victims
            .iter()
            .any(|victim| victim.disposition == ClaimDisposition::Remove && victim.exit.is_none())
            .then_some(facility),
        _ => None,
    });
    let mut checker = Checker {
        claim_removals: claim_removals.collect(),
        model,
        analysis,
        diagnostics,
        reachable: &analysis.flow.reachable,
        overrides,
        has_bstorage,
    };
    checker.check_labels();
    checker.check_definitions();
    checker.check_unassigned_names();
    checker.check_names_as_values();
    checker.check_constants();
    checker.check_limits();
    checker.check_suspicious_names();
    checker.check_indirect_targets();
    checker.check_parameters_in_commands();
    checker.check_negative_delays();
    checker.check_integration_draws();
    checker.check_early_reports();
    // With an invalid block, conclusions from the flow graph would be unreliable.
    if !model.blocks.iter().any(|block| matches!(block.action, Action::Invalid)) {
        let typestate = TypestateAnalysis::new(model, analysis);
        checker.check_path_ends();
        checker.check_unreachable_blocks();
        checker.check_swapped_transfers();
        checker.check_seized_storages();
        checker.check_early_departs();
        let resources = checker.check_resources(&typestate);
        checker.check_deadlocks(&resources);
        checker.check_overloads(&resources);
        if !model.policy.parameters_start_at_zero {
            checker.check_parameters(&typestate);
        }
        if !model.policy.rules.uses_scan {
            checker.check_returns_after_funavail();
            checker.check_priority_inversions();
        }
        checker.check_unchanged_entities();
        checker.check_zero_time_cycles();
        checker.check_termination();
    }
}

impl<'a> Checker<'a, '_> {
    fn list_reachable_blocks(&self) -> Vec<(Block, &'a BlockStatement)> {
        self.reachable.iter().map(|&block| (block, &self.model[block])).collect()
    }

    /// Returns true if a reported error leaves the flow graph with missing edges.
    fn is_flow_incomplete(&self) -> bool {
        [crate::Code::UndefinedLabel, crate::Code::MissingComma]
            .iter()
            .any(|&code| self.diagnostics.has_code(code))
    }
}
