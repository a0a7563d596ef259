//! Notifications to the host, and its inputs and actions.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{Event, EventSubject, FeatureFlags, Host, LabelResolver, Layout};
use crate::language::{Block, ErrorKind, Id, Kind, Slot, bool_to_f64};

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    fn get_number(&self, id: Id) -> u64 {
        // Nothing here can panic, so it is optimised away if the host ignores the event.
        self.transactions.items.get(id.index()).map_or(0, |record| record.number)
    }

    /// Returns the number of the active transaction, or 0 if there is none.
    #[inline(always)]
    pub fn get_active_number(&self) -> u64 {
        self.get_number(self.cursor.active)
    }

    /// Passes an event to the host. `transaction` is its number, or 0.
    #[inline(always)]
    pub(crate) fn notify_host(&mut self, transaction: u64, subject: EventSubject) {
        self.notify_host_with(transaction, subject, &[], None);
    }

    /// Like [`Self::notify_host`], with the `indices` and the `text` of an assignment.
    #[inline(always)]
    fn notify_host_with(
        &mut self,
        transaction: u64,
        subject: EventSubject,
        indices: &[f64],
        text: Option<&str>,
    ) {
        if !S::Host::OBSERVES {
            return;
        }
        let names = LabelResolver {
            metadata: &*self.metadata,
            entity_index: self.entities.entity_index.as_view(),
            states: &self.names.states,
            policy: S::POLICY,
        };
        self.host.observe(Event {
            clock: self.clock.now,
            transaction,
            subject,
            indices,
            text,
            names,
        });
    }

    /// Notifies the host that `number`, or `text` if that is present, has been stored in the parameter,
    /// savevalue or matrix `slot`. `id` is the transaction that has the parameter, or else the active one.
    #[inline(always)]
    pub(crate) fn observe_assignment(
        &mut self,
        id: Id,
        (kind, slot): (Kind, Slot),
        indices: &[f64],
        number: f64,
        text: Option<&str>,
    ) {
        self.notify_host_with(
            self.get_number(id),
            EventSubject::Assignment(kind, slot, number),
            indices,
            text,
        );
    }

    #[inline(always)]
    pub(crate) fn observe_entry(&mut self, id: Id, block: Block) {
        self.notify_host(self.get_number(id), EventSubject::Block(block));
    }

    /// Notifies the host that the block being evaluated refuses the active transaction.
    #[inline(always)]
    pub(crate) fn observe_refusal(&mut self) {
        if S::Host::OBSERVES {
            self.notify_host(
                self.get_active_number(),
                EventSubject::Refusal(self.cursor.evaluating_block),
            );
        }
    }

    #[inline(always)]
    pub(crate) fn observe_change(&mut self, kind: Kind, slot: Slot) {
        let value = self.get_main_value(kind, slot).unwrap_or(f64::NAN);
        self.notify_host(self.get_active_number(), EventSubject::Entity(kind, slot, value));
    }

    /// Returns the value of the entity's main SNA, if its kind has one.
    #[inline(always)]
    pub(super) fn get_main_value(&self, kind: Kind, slot: Slot) -> Option<f64> {
        let index = slot.index();
        match kind {
            Kind::Facility => {
                self.entities.facilities.get(index).map(|facility| bool_to_f64(facility.is_owned()))
            }
            Kind::Queue => {
                self.entities.queues.get(index).map(|queue| queue.counter.content as f64)
            }
            Kind::Storage => {
                self.entities.storages.get(index).map(|storage| storage.counter.content as f64)
            }
            Kind::Table => self.entities.tables.get(index).map(|table| table.moments.count as f64),
            Kind::UserChain => {
                self.entities.user_chains.get(index).map(|chain| chain.counter.content as f64)
            }
            Kind::Group => self
                .entities
                .groups
                .get(index)
                .map(|group| self.membership_lists.as_view().len(group.members).into()),
            Kind::NumericGroup => {
                self.entities.numeric_groups.get(index).map(|group| group.members.len().into())
            }
            Kind::Switch => {
                self.entities.switches.get(index).map(|switch| bool_to_f64(switch.is_set))
            }
            Kind::Savevalue => self.entities.savevalues.get(index).map(|savevalue| savevalue.value),
            Kind::Matrix | Kind::Function | Kind::Variable | Kind::Parameter | Kind::Stream => None,
        }
    }

    /// Returns the value of the input or action argument at `index`.
    #[inline(always)]
    pub fn read_input(&self, index: usize) -> f64 {
        self.inputs[index].value
    }

    /// Records that the condition in progress depends on an input or a host function.
    #[inline]
    pub fn track_host_read(&mut self) -> ExecResult {
        let recorded = self.membership_lists.record_dependency(&mut self.retry_chains.host);
        self.check_membership_capacity(recorded)
    }

    /// Wakes the transactions that depend on the host, after a host function has mutated it. A call
    /// inside a condition wakes none, or two conditions would wake each other indefinitely.
    #[inline(always)]
    pub fn notify_host_change(&mut self) {
        if !self.cursor.is_recording_dependencies {
            self.wake_retry_chain(self.retry_chains.host);
        }
    }

    /// Records that the host or an experiment has changed the model between runs.
    pub fn record_host_action(&mut self) {
        self.discard_paused_step();
        self.watchdog.progress_count += 1;
        self.blocks.invalidate_counts();
        self.wake_retry_chain(self.retry_chains.host);
    }

    /// Returns `time`, which the host supplies. Fails if it is before the clock.
    pub fn check_future_time(&mut self, time: f64) -> ExecResult<f64> {
        self.require(time >= self.clock.now, || ErrorKind::BadTime.with_value(time))
            .map(|()| time + 0.0)
    }

    /// Creates a transaction with the given `parameters`, which enters `block` at `time`. The time
    /// must have passed [`Self::check_future_time`].
    pub fn inject_transaction(
        &mut self,
        block: Block,
        time: f64,
        parameters: &[Slot],
        values: &[f64],
    ) -> ExecResult {
        let id = self.create_transaction(Block::NONE, block, 0)?;
        self.balance_transaction_index();
        self.transactions[id].mark_time = time;
        for (&slot, &value) in parameters.iter().zip(values) {
            self.set_parameter_of(id, slot, value)?;
        }
        self.schedule_prepared(id, (time > self.clock.now).then_some(time), None, |_| {})?;
        if time == self.clock.now {
            // A pause may have advanced the clock, and this makes the current time an event
            // instant.
            self.wake_retry_chain(self.retry_chains.clock);
        }
        Ok(())
    }
}
