//! The text form of a plan, which `gpss plan` prints.

use std::fmt;

use gpss_runtime::{BlockMetadata, Kind, ModelMetadata, StoreId};

use super::{Obstacle, Plan};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (features, capacities) = (self.features, &self.capacities);
        let labeled_features = [
            (features.priorities, "priorities"),
            (features.searches, "ordered chains"),
            (features.interrupts, "interrupts"),
            (features.attempts, "TRANSFER BOTH or ALL"),
            (capacities[StoreId::Family] > 0, "families"),
            (capacities[StoreId::StorageDemand] > 0, "requests for several units"),
            (features.transaction_index, "look-up by transaction number"),
            (features.event_pool, "a pool of event slots"),
            (features.simultaneous_events, "linked ties"),
            (features.retry_groups, "retry groups"),
            (features.indexed_chains, "indexed chains"),
            (features.ownership_counts, "ownership counts"),
            (features.qtables, "qtables"),
            (features.integration, "integration"),
            (features.trace, "tracing"),
            (features.classic, "the rules of GPSS V"),
            (self.has_data_streams, "data streams"),
        ];
        let kinds =
            Kind::ALL.iter().map(|&kind| (features.watched_kinds.contains(kind), kind.get_noun()));
        let watched =
            kinds.chain([(features.watched_blocks, "block"), (features.watched_clock, "clock")]);
        self.describe_strategy(f)?;
        writeln!(f, "mechanisms: {}", join_enabled(labeled_features))?;
        writeln!(f, "retry chains: {}", join_enabled(watched))?;
        writeln!(f, "transactions: capacity {}", capacities[StoreId::Transactions] - 1)?;
        writeln!(
            f,
            "each has: {} parameters, {} of them for strings; {} queue memberships",
            capacities[StoreId::Parameters]
                + StoreId::TYPED_PARAMETERS.map(|store| capacities[store]).iter().sum::<usize>(),
            capacities[StoreId::ParameterTexts],
            capacities[StoreId::QueueMemberships]
        )?;
        writeln!(f, "draw sites: {}", self.sites.len())?;
        for &kind in Kind::ALL.iter().filter(|&&kind| capacities[StoreId::from_kind(kind)] > 0) {
            let label = |fixed: &gpss_runtime::StaticEntity| {
                fixed.name.map_or_else(
                    || self.model.format_entity_number(kind, fixed.number.into()),
                    |name| self.get_name(name).to_owned(),
                )
            };
            let mut slots: Vec<String> =
                self.fixed.iter().filter(|fixed| fixed.kind == kind).map(label).collect();
            let computed = capacities[StoreId::from_kind(kind)] - slots.len();
            slots.extend((computed > 0).then(|| format!("up to {computed} looked up by number")));
            writeln!(f, "{} slots: {}", kind.get_noun(), slots.join(", "))?;
        }
        writeln!(f, "blocks, with > at each entry point:")?;
        for ((block, statement), plan) in self.model.iter_blocks().zip(&self.blocks) {
            let slot =
                plan.event_slot.map(|slot| format!("event slot {}", slot.0)).unwrap_or_default();
            let notes = [
                (!plan.reachable, "unreachable"),
                (plan.event_slot.is_some(), &slot),
                (plan.may_yield, "may yield"),
                (plan.sort_key.is_some(), "sorted chain"),
                (plan.uses_index, "indexed chain"),
                (plan.has_retry_groups(), "retry groups"),
            ];
            let notes = notes
                .into_iter()
                .filter(|(is_enabled, _)| *is_enabled)
                .map(|(_, note)| note)
                .collect::<Vec<_>>()
                .join(", ");
            let line = format!(
                "{} {:4} {:12} {notes}",
                if plan.is_entry { '>' } else { ' ' },
                block.0,
                statement.verb
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

impl Plan {
    fn describe_strategy(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get_batch_obstacle() {
            None => writeln!(f, "strategy: batch"),
            Some(Obstacle { block: None, reason }) => {
                writeln!(f, "strategy: event loop, because the model {reason}")
            }
            Some(Obstacle { block: Some(block), reason }) => {
                let BlockMetadata { verb, line, .. } = self.get_blocks()[block.index() - 1];
                write!(
                    f,
                    "strategy: event loop, because block {} ({verb}, line {}",
                    block.0, line.number
                )?;
                if line.file > 0 {
                    write!(f, " of {}", self.get_file_name(line.file))?;
                }
                writeln!(f, ") {reason}")
            }
        }
    }
}

fn join_enabled<'a>(items: impl IntoIterator<Item = (bool, &'a str)>) -> String {
    let items: Vec<&str> =
        items.into_iter().filter(|(is_enabled, _)| *is_enabled).map(|(_, item)| item).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
