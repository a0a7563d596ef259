//! Keeps the plans of one session compatible, so that a running model can change to a later one.

use gpss_runtime::{Capacities, Kind, StoreId, TransactionNeeds};

use super::Plan;
use crate::limits::{MAX_CELLS, MAX_ENTITIES_PER_KIND, MAX_SESSION_ADDITIONS};
use crate::model::SessionKind;

/// The number of further entities of each kind that the debugger's commands can create.
const SPARE_ENTITIES: usize = 1000;
/// Every transaction has these further parameters.
const SPARE_PARAMETERS: usize = 2;
/// The number of further entities that a redefined condition can read.
const SPARE_RETRY_CHAINS: usize = 8;

/// The stores, besides those of entities, that a command can need more of, each with its content.
const CHECKED_STORES: [(StoreId, &str); 3] = [
    (StoreId::Names, "names"),
    (StoreId::Points, "function points"),
    (StoreId::Integrals, "variables under INTEGRATE"),
];
/// The further stores that are checked for the debugger. Each plan of an experiment has its own spare capacity in them.
const DEBUGGER_STORES: [(StoreId, &str); 4] = [
    (StoreId::ParameterTexts, "strings in parameters"),
    (StoreId::QueueMemberships, "queues for one transaction"),
    (StoreId::Sketches, "quantile sketches"),
    (StoreId::NumberNodes, "numeric groups, or lookups of transactions by number,"),
];

/// Returns `capacities` with those that the commands of a session of `kind` may need.
fn add_spare_capacity(
    mut capacities: Capacities,
    kind: SessionKind,
    needs: TransactionNeeds,
) -> Capacities {
    capacities[StoreId::Names] += MAX_SESSION_ADDITIONS;
    capacities[StoreId::Points] += MAX_SESSION_ADDITIONS;
    capacities[StoreId::NameTexts] = capacities[StoreId::Names];
    [StoreId::Classes, StoreId::Elements, StoreId::ElementTexts]
        .into_iter()
        .for_each(|store_id| capacities[store_id] = MAX_CELLS);
    if kind == SessionKind::Experiment {
        return capacities;
    }
    for &kind in Kind::ALL {
        let (capacity, spare) = (
            &mut capacities[StoreId::from_kind(kind)],
            if kind == Kind::Parameter { SPARE_PARAMETERS } else { SPARE_ENTITIES },
        );
        *capacity = MAX_ENTITIES_PER_KIND.min(*capacity + spare);
    }
    capacities[StoreId::SavevalueTexts] = capacities[StoreId::Savevalues];
    capacities[StoreId::EntityIndex] = (capacities[StoreId::EntityIndex]
        + 2 * Kind::ALL.len() * SPARE_ENTITIES)
        .next_power_of_two();
    let needs = TransactionNeeds {
        has_interrupt_chains: true,
        retry_chain_count: needs.retry_chain_count + SPARE_RETRY_CHAINS,
        ..needs
    };
    let enlarged = capacities.with_transactions(capacities[StoreId::Transactions] - 1, needs);
    [StoreId::Memberships, StoreId::MembershipLists]
        .into_iter()
        .for_each(|store_id| capacities[store_id] = enlarged[store_id]);
    capacities
}

impl Plan {
    /// Adds the spare capacity of a session, if the model has one.
    pub(super) fn reserve_for_session(&mut self) {
        if let Some(session) = self.model.session {
            self.capacities =
                add_spare_capacity(self.capacities, session.kind, self.transaction_needs);
        }
    }

    /// Returns this plan with the capacities of `running`, or else the reason why it cannot replace
    /// that plan.
    pub(crate) fn adapt_to_running_model(mut self, running: &Self) -> Result<Self, String> {
        let is_experiment = self.model.has_experiment();
        let mut references =
            running.model.blocks.iter().flat_map(|block| block.ranges.iter_references());
        if !is_experiment
            && (self.sites != running.sites
                || references.any(|id| self.addresses.get(id.0) != running.addresses.get(id.0)))
        {
            return Err(
                "this name selects an entity or a random stream, so it cannot change during a run"
                    .to_owned(),
            );
        }
        let entities = Kind::ALL.iter().map(|&kind| {
            (StoreId::from_kind(kind), format!("entities of the kind {}", kind.get_noun()))
        });
        let to_owned = |(store_id, content): (StoreId, &str)| (store_id, content.to_owned());
        let debugger_stores =
            DEBUGGER_STORES.map(to_owned).into_iter().chain(entities).filter(|_| !is_experiment);
        let mut stores = CHECKED_STORES.map(to_owned).into_iter().chain(debugger_stores);
        if let Some((_, content)) =
            stores.find(|&(store_id, _)| self.capacities[store_id] > running.capacities[store_id])
        {
            return Err(format!(
                "this needs more {content} than the running model has capacity for"
            ));
        }
        self.capacities = running.capacities;
        Ok(self)
    }

    /// Returns true if the transactions that wait as one group under `earlier` must be separated.
    pub fn changes_retry_groups(&self, earlier: &Self) -> bool {
        self.blocks.iter().zip(&earlier.blocks).any(|(new, old)| {
            old.has_retry_groups() && new.shared_condition != old.shared_condition
        })
    }
}
