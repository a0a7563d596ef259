//! A model's state with its types erased, so that reports and errors are compiled once for all
//! models.

use core::fmt;

use crate::collections::{Chain, EntityIndex, EntityIndexEntry};
use crate::interface::{
    FIRST_SYSTEM_NUMBER, Input, LabelResolver, ModelMetadata, NameState, StreamMessages,
};
use crate::language::{
    ArrayId, Block, ErrorKind, Fault, Id, Kind, Label, ModePolicy, Slot, Subject, Text, Value,
};
use crate::results::{Error, FaultContext};
use crate::state::{
    BlockCounts, CurrentEventsChain, Facility, Group, Matrix, MembershipListId,
    MembershipListsView, NumericGroup, Period, Queue, Savevalue, Sketch, Storage, Switch, Table,
    UserChain,
};

const ASSEMBLY_SET: Subject = Subject::Literal("members of its assembly set");

pub(crate) struct TransactionSummary {
    pub(crate) number: u64,
    pub(crate) priority: i32,
    pub(crate) mark: f64,
    pub(crate) assembly_set: u64,
    pub(crate) current: Block,
    pub(crate) next: Block,
}

pub(crate) trait TransactionView {
    fn get_transaction(&self, id: Id) -> TransactionSummary;

    fn get_parameter(&self, id: Id, slot: Slot) -> Value;

    /// Returns the number of transactions in `block`.
    fn count_in_block(&self, block: Block) -> u32;

    /// Returns the number of transactions in all blocks.
    fn count_transactions(&self) -> u64;

    fn get_next_on_chain(&self, chain: Chain, id: Id) -> Option<Id>;

    fn visit_future(&self, visit: &mut dyn FnMut(Id, f64) -> fmt::Result) -> fmt::Result;

    /// Visits the transactions that have entered the queue in `slot`, and have not departed.
    fn visit_queue_members(&self, slot: Slot, visit: &mut dyn FnMut(Id));
}

/// A read-only view of a model's state.
#[derive(Clone, Copy)]
pub struct StateView<'a> {
    pub(crate) metadata: &'a dyn ModelMetadata,
    pub(crate) transactions: &'a dyn TransactionView,
    pub(crate) stream_messages: &'a dyn StreamMessages,
    /// The latest fault, if the run has failed.
    pub(crate) fault: &'a Fault,
    pub(crate) policy: ModePolicy,
    pub(crate) period: Period,
    pub(crate) reset_count: u32,
    pub(crate) termination_count: i64,
    pub(crate) current_events: CurrentEventsChain,
    pub(crate) clock_retry: MembershipListId,
    pub(crate) host_retry: MembershipListId,
    pub(crate) inputs: &'a [Input],
    pub(crate) input_elements: &'a [f64],
    pub(crate) entity_index: EntityIndex<&'a [EntityIndexEntry]>,
    pub(crate) membership_lists: MembershipListsView<'a>,
    pub(crate) names: &'a [NameState],
    pub(crate) name_texts: &'a [Option<Text>],
    pub(crate) blocks: &'a [BlockCounts],
    pub(crate) match_chains: &'a [Chain],
    pub(crate) facilities: &'a [Facility],
    pub(crate) queues: &'a [Queue],
    pub(crate) storages: &'a [Storage],
    pub(crate) tables: &'a [Table],
    pub(crate) classes: &'a [u64],
    pub(crate) sketches: &'a [Sketch],
    pub(crate) sketch_cells: &'a [u64],
    pub(crate) user_chains: &'a [UserChain],
    pub(crate) groups: &'a [Group],
    pub(crate) numeric_groups: &'a [NumericGroup],
    pub(crate) switches: &'a [Switch],
    pub(crate) savevalues: &'a [Savevalue],
    pub(crate) savevalue_texts: &'a [Option<Text>],
    pub(crate) matrices: &'a [Matrix],
    pub(crate) elements: &'a [f64],
    pub(crate) element_texts: &'a [Option<Text>],
}

impl<'a> StateView<'a> {
    pub(crate) fn iter_chain(&self, chain: Chain) -> impl Iterator<Item = Id> + use<'a> {
        let transactions = self.transactions;
        core::iter::successors(chain.first(), move |&id| transactions.get_next_on_chain(chain, id))
    }

    pub(crate) fn iter_current_events(&self) -> impl Iterator<Item = Id> + use<'a> {
        self.current_events
            .first()
            .into_iter()
            .chain(self.iter_chain(self.current_events.remaining))
    }

    /// Iterates over the parameters of the transaction `id` that have a value, in order of number.
    pub(crate) fn iter_parameters(&self, id: Id) -> impl Iterator<Item = (Label<'a>, Value)> {
        self.entity_index.iter_kind(Kind::Parameter).filter_map(move |entry| {
            let value = self.transactions.get_parameter(id, entry.slot);
            (value != Value::Unspecified)
                .then(|| (self.get_label(Kind::Parameter, entry.number), value))
        })
    }

    /// Iterates over the blocks that contain transactions, with their current counts.
    pub(crate) fn iter_occupied_blocks(&self) -> impl Iterator<Item = (Block, u32)> {
        let blocks = (1..=self.metadata.get_blocks().len() as u16).map(Block);
        blocks
            .map(|block| (block, self.transactions.count_in_block(block)))
            .filter(|&(_, count)| count > 0)
    }

    /// Iterates over the blocks entered since the watchdog began to record a zero-time loop.
    pub(crate) fn iter_loop_blocks(&self) -> impl Iterator<Item = Block> {
        let blocks = (0..=u16::MAX).map(Block).zip(self.blocks);
        blocks
            .filter(|(_, counts)| counts.entry_count != counts.entries_at_stall)
            .map(|(block, _)| block)
    }

    pub(super) fn get_label_resolver(&self) -> LabelResolver<'a> {
        LabelResolver {
            metadata: self.metadata,
            entity_index: self.entity_index,
            states: self.names,
            policy: self.policy,
        }
    }

    pub(crate) fn get_label(&self, kind: Kind, number: u32) -> Label<'a> {
        let is_named = |kind| {
            self.entity_index.find_by_number(kind, number).is_some_and(|entry| entry.name.is_some())
        };
        if self.policy.labels_by_kind
            && number >= FIRST_SYSTEM_NUMBER
            && !self.metadata.get_rules().has_typed_data
            && ArrayId::from_member_number(number).is_none()
            && !is_named(kind)
            && Kind::ALL.iter().copied().any(is_named)
        {
            return Label::Number(number);
        }
        self.get_label_resolver().resolve_number(kind, number)
    }

    /// Returns the kind of `subject`, if it is an entity, and its label.
    pub(crate) fn describe_subject(&self, subject: Subject) -> (Option<Kind>, Label<'a>) {
        match subject {
            Subject::Input(index) => (
                None,
                Label::Name(self.metadata.get_input(index as usize).map_or("", |input| input.name)),
            ),
            Subject::Absent | Subject::Limit(_) | Subject::Text(_) => (None, Label::Name("")),
            Subject::Stream(failure) => {
                (None, Label::Name(self.stream_messages.describe_failure(failure)))
            }
            Subject::Literal(description) => (None, Label::Name(description)),
            Subject::Name(name) => (None, Label::Name(self.metadata.get_name(name))),
            Subject::Block(block) => (None, Label::Number(block.0.into())),
            Subject::Numbered(kind, number) => (Some(kind), self.get_label(kind, number)),
            Subject::Entity(kind, slot) | Subject::Exceeded(kind, slot, _) => {
                (Some(kind), self.get_label_resolver().resolve_slot(kind, slot))
            }
        }
    }

    pub(crate) fn get_retry_chain(&self, entry: &EntityIndexEntry) -> MembershipListId {
        let slot = entry.slot.index();
        match entry.kind {
            Kind::Facility => self.facilities[slot].retry_chain,
            Kind::Queue => self.queues[slot].retry_chain,
            Kind::Storage => self.storages[slot].retry_chain,
            Kind::Table => self.tables[slot].retry_chain,
            Kind::UserChain => self.user_chains[slot].retry_chain,
            Kind::Group => self.groups[slot].retry_chain,
            Kind::NumericGroup => self.numeric_groups[slot].retry_chain,
            Kind::Switch => self.switches[slot].retry_chain,
            Kind::Savevalue => self.savevalues[slot].retry_chain,
            Kind::Matrix => self.matrices[slot].retry_chain,
            Kind::Function | Kind::Variable | Kind::Parameter | Kind::Stream => {
                MembershipListId::default()
            }
        }
    }

    pub(crate) fn count_retries(&self, entry: &EntityIndexEntry) -> u32 {
        self.membership_lists.count_waiters(self.get_retry_chain(entry))
    }

    /// Returns the deadlock fault if any transaction still waits. The caller has found that no
    /// event is pending.
    pub(crate) fn find_deadlock(&self) -> Option<(Fault, FaultContext)> {
        let (id, subject) = self.iter_waiters().next()?;
        let waiter = self.transactions.get_transaction(id);
        let is_inside = matches!(subject, ASSEMBLY_SET | Subject::Entity(Kind::UserChain, _));
        let context = FaultContext {
            block: if is_inside { waiter.current } else { waiter.next },
            transaction: waiter.number,
            ..FaultContext::default()
        };
        Some((
            ErrorKind::Deadlock
                .with_subject(subject)
                .with_value(self.iter_occupied_blocks().map(|(_, count)| f64::from(count)).sum()),
            context,
        ))
    }

    /// Iterates over the waiting transactions, once for each subject that they wait for.
    pub(crate) fn iter_waiters(&self) -> impl Iterator<Item = (Id, Subject)> {
        let entries = Kind::ALL.iter().flat_map(|&kind| self.entity_index.iter_kind(kind));
        let on_entities = entries.flat_map(|entry| {
            let (slot, empty_chain) = (entry.slot.index(), Chain::default());
            let (first, second, preempted) = match entry.kind {
                Kind::Facility => (
                    self.facilities[slot].pending_chain,
                    self.facilities[slot].delay_chain,
                    self.facilities[slot].interrupt_chain,
                ),
                Kind::Storage => {
                    (self.storages[slot].delay_chain, empty_chain, MembershipListId::default())
                }
                Kind::UserChain => {
                    (self.user_chains[slot].members, empty_chain, MembershipListId::default())
                }
                Kind::Queue
                | Kind::Table
                | Kind::Group
                | Kind::NumericGroup
                | Kind::Switch
                | Kind::Savevalue
                | Kind::Matrix
                | Kind::Function
                | Kind::Variable
                | Kind::Parameter
                | Kind::Stream => (empty_chain, empty_chain, MembershipListId::default()),
            };
            let listed = [preempted, self.get_retry_chain(entry)]
                .into_iter()
                .flat_map(|list| self.membership_lists.iter_waiters(list));
            self.iter_chain(first)
                .chain(self.iter_chain(second))
                .chain(listed)
                .map(|id| (id, Subject::Entity(entry.kind, entry.slot)))
        });
        let on_match_chains = self.match_chains.iter().flat_map(|&chain| self.iter_chain(chain));
        let on_counts = self
            .blocks
            .iter()
            .flat_map(|block| self.membership_lists.iter_waiters(block.retry_chain));
        let on_system_chain = |list, description| {
            self.membership_lists
                .iter_waiters(list)
                .map(move |id| (id, Subject::Literal(description)))
        };
        on_entities
            .chain(on_match_chains.map(|id| (id, ASSEMBLY_SET)))
            .chain(on_counts.map(|id| (id, Subject::Literal("a block's count to change"))))
            .chain(on_system_chain(self.clock_retry, "the clock to advance"))
            .chain(on_system_chain(self.host_retry, "a change by the host"))
    }
}

impl fmt::Debug for StateView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateView").field("clock", &self.period.now).finish_non_exhaustive()
    }
}

impl StateView<'_> {
    /// Returns the index of the input `name` and, if it has the form `Array[3]`, the zero-based index
    /// of that element.
    pub(crate) fn find_input(&self, name: &str) -> Result<(usize, Option<usize>), Error> {
        let indexed = name.strip_suffix(']').and_then(|prefix| prefix.split_once('['));
        let to_upper = |text| str::chars(text).flat_map(char::to_uppercase);
        let mut declarations =
            (0..).map_while(|index| self.metadata.get_input(index)).zip(self.inputs);
        let found = declarations.position(|(declaration, input)| {
            declaration.is_input
                && input.is_array() == indexed.is_some()
                && to_upper(declaration.name).eq(to_upper(indexed.map_or(name, |(array, _)| array)))
        });
        let found = found.and_then(|input| {
            let Some((_, digits)) = indexed else { return Some((input, None)) };
            let element = digits.parse::<usize>().ok()?.checked_sub(1)?;
            self.inputs[input]
                .get_elements(self.input_elements)
                .get(element)
                .map(|_| (input, Some(element)))
        });
        found.ok_or_else(|| Error::from_unknown_input(name, self))
    }
}

/// A source of the state that a [`Report`](crate::results::Report) reads.
pub trait Inspect {
    /// Returns a read-only view of the state.
    fn get_state(&self) -> StateView<'_>;
}
