//! Invalid path ends, unreachable blocks, and swapped TRANSFER destinations.

use std::collections::BTreeSet;

use gpss_runtime::{Block, Verb};

use super::Checker;
use crate::Code;
use crate::analysis::EdgeKind;
use crate::model::{Action, Target};

impl Checker<'_, '_> {
    pub(super) fn check_path_ends(&mut self) {
        let (model, flow) = (self.model, &self.analysis.flow);
        for &block in self.reachable {
            let from = &model[block];
            // One of several destinations may be one that is never computed.
            let is_certain = |kind| {
                kind == EdgeKind::Next
                    || from
                        .list_targets()
                        .iter()
                        .all(|target| !matches!(target, Target::Computed(_)))
            };
            for (to, kind) in flow
                .get_edges(block)
                .iter()
                .filter(|edge| is_certain(edge.kind))
                .filter_map(|edge| Some((edge.to?, edge.kind)))
            {
                let help =
                    format!("end the path with a TERMINATE or TRANSFER after this {}", from.verb);
                match model.blocks.get(to.index() - 1) {
                    None => self.diagnostics.push(
                        Code::FallsOffEnd
                            .to_diagnostic(
                                from.span,
                                "transactions continue past the last block of the model here",
                            )
                            .with_help(help),
                    ),
                    Some(generate) if generate.verb == Verb::Generate => {
                        let span = if let EdgeKind::Unlinked(unlink) = kind {
                            model[unlink].span
                        } else {
                            from.span
                        };
                        let error = Code::EntersGenerate.to_diagnostic(
                            span,
                            "transactions go from here into a GENERATE, which cannot be entered",
                        );
                        let help = if to == block.next() {
                            help
                        } else {
                            "move the label to the block after the GENERATE".to_owned()
                        };
                        self.diagnostics
                            .push(error.with_note(generate.span, "this GENERATE").with_help(help));
                    }
                    Some(_) => {}
                }
            }
        }
    }

    pub(super) fn check_unreachable_blocks(&mut self) {
        let model = self.model;
        let executed = self.list_reachable_blocks().into_iter().flat_map(|(_, statement)| {
            match statement.action {
                Action::Execute(target) => {
                    self.analysis.values.resolve_executed_blocks(model, target)
                }
                _ => Vec::new(),
            }
        });
        let executed: BTreeSet<Block> = executed.collect();
        let unreachable: Vec<Block> = model
            .iter_blocks()
            .map(|(block, _)| block)
            .filter(|block| !self.reachable.contains(block) && !executed.contains(block))
            .collect();
        // A block that is reached only from other unreachable blocks belongs to the same
        // diagnostic.
        let mut reported = BTreeSet::new();
        for block in unreachable {
            if reported.contains(&block) || self.is_flow_incomplete() {
                continue;
            }
            let successors = self.analysis.flow.find_reachable(
                [Some(block)],
                |_| true,
                |block| self.reachable.contains(&block) || reported.contains(&block),
            );
            let successor_count = successors
                .iter()
                .filter(|other| !self.reachable.contains(other) && !reported.contains(*other))
                .skip(1)
                .count();
            let message = if successor_count == 0 {
                "this block is unreachable".to_owned()
            } else {
                format!("this block and the {successor_count} after it are unreachable")
            };
            let help = match (model[block].label, model.blocks.get(block.index())) {
                (_, Some(next))
                    if next.verb == Verb::Generate && model[block].verb != Verb::Terminate =>
                {
                    "transactions start at a GENERATE, so move this below it"
                }
                _ if self.reachable.is_empty() => {
                    "transactions start at a GENERATE, and the model has none"
                }
                (Some(_), _) => {
                    "no block names its label as a destination; check the one that should"
                }
                (None, _) => "label the block and transfer to it, or delete it",
            };
            self.diagnostics.push(
                Code::UnreachableBlock.to_diagnostic(model[block].span, message).with_help(help),
            );
            reported.extend(successors);
        }
    }

    /// Reports probably swapped destinations: the probability in a TRANSFER applies to operand C,
    /// where many users expect B.
    pub(super) fn check_swapped_transfers(&mut self) {
        const FAILURE_LABEL_PREFIXES: &[&str] = &[
            "REJ", "FAIL", "SCRAP", "DEFECT", "FAULT", "BAD", "ERR", "BROKE", "LOST", "REWORK",
            "REDO", "BRAK",
        ];
        let model = self.model;
        for (block, statement) in self.list_reachable_blocks() {
            let Action::Branch { condition, if_true, if_false: Target::Block(likely_target) } =
                statement.action
            else {
                continue;
            };
            let Some((probability, label)) = self
                .get_transfer_probability(condition)
                .filter(|&probability| probability > 0.0 && probability <= 0.3)
                .zip(model[likely_target].label)
            else {
                continue;
            };
            let has_failure_label = |block: Block| {
                model[block].label.is_some_and(|label| {
                    model[label].text.split('_').any(|word| {
                        FAILURE_LABEL_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
                    })
                })
            };
            let is_probably_rare =
                |to: Block| has_failure_label(to) || to <= block && if_true == Target::Next;
            if is_probably_rare(likely_target)
                && !matches!(if_true, Target::Block(rare) if is_probably_rare(rare))
            {
                let (percent, label) =
                    (|fraction: f64| (fraction * 1000.0).round() / 10.0, &model[label].text);
                let warning = Code::SwappedTransfer.to_diagnostic(
                    statement.span,
                    format!(
                        "{}% of transactions go to `{label}`, not {}%",
                        percent(1.0 - probability),
                        percent(probability)
                    ),
                );
                self.diagnostics.push(warning.with_help(format!(
                    "the probability applies to operand C; if `{label}` is the rare destination, move it there"
                )));
            }
        }
    }
}
