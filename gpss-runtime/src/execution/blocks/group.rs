//! JOIN, EXAMINE, REMOVE, ALTER and SCAN.

use crate::collections::Storable;
use crate::execution::{ExecResult, Search, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{ErrorKind, Id, Kind, Relation, Slot, to_priority};
use crate::state::{ListKind, Location, Resource, insert_by_priority};

/// An attribute of a member of a transaction group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute<T = Slot> {
    /// The member's priority (`PR`).
    Priority,
    /// One of the member's parameters.
    Parameter(T),
}

/// An operand that selects an attribute. It is evaluated with each member as the active
/// transaction.
pub trait Selector<S: Layout>: FnMut(&mut Simulation<S>) -> ExecResult<Attribute> {}

impl<S: Layout, F: FnMut(&mut Simulation<S>) -> ExecResult<Attribute>> Selector<S> for F {}

impl<S: Layout> Simulation<S> {
    /// Executes JOIN with no operand B: adds the active transaction to `group`.
    pub fn join(&mut self, group: Slot) -> ExecResult {
        self.join_membership_list(self.cursor.active, ListKind::Group(group))?;
        self.notify_entity_change(Kind::Group, group);
        Ok(())
    }

    /// Executes EXAMINE with no operand B. Returns true if the active transaction is in `group`.
    pub fn is_member(&mut self, group: Slot) -> bool {
        self.membership_lists.as_view().contains(
            self.entities.groups[group.index()].members,
            self.get_active().get_scheduling_state().memberships,
        )
    }

    /// Executes REMOVE of the active transaction. Returns true if it was not in `group`.
    pub fn remove_active_from_group(&mut self, group: Slot) -> ExecResult<bool> {
        Ok(!self.leave_membership_list(self.cursor.active, |list_kind| {
            list_kind == ListKind::Group(group)
        }))
    }

    /// Returns true if numeric groups have used all of their store that is not reserved for the
    /// transaction number index.
    fn are_numeric_groups_full(&self) -> bool {
        let reserved = if S::TRANSACTION_INDEX { self.transactions.capacity() } else { 0 };
        let capacity = self.numbers.members.capacity().saturating_sub(reserved);
        let sizes = self.entities.numeric_groups.iter().map(|group| group.members.len() as usize);
        // The first test avoids the sum in almost every JOIN.
        self.numbers.members.initialized_items().len() >= capacity
            && sizes.sum::<usize>() >= capacity
    }

    /// Executes JOIN of `number` to the numeric `group`.
    pub fn join_number(&mut self, group: Slot, number: f64) -> ExecResult {
        let is_stored = if self.are_numeric_groups_full() {
            self.has_number(group, number)
        } else {
            self.numbers.members.insert_number(
                &mut self.entities.numeric_groups[group.index()].members,
                number,
                Id::NONE,
            )
        };
        self.require(is_stored, || ErrorKind::TooManyMemberships.into())?;
        self.notify_entity_change(Kind::NumericGroup, group);
        Ok(())
    }

    /// Executes EXAMINE of a numeric `group`. Returns true if it contains `number`.
    pub fn has_number(&mut self, group: Slot, number: f64) -> bool {
        self.numbers
            .members
            .find_number(&mut self.entities.numeric_groups[group.index()].members, number)
            .is_ok()
    }

    /// Executes REMOVE from a numeric `group`. Returns true if it did not contain `number`.
    pub fn remove_number(&mut self, group: Slot, number: f64) -> ExecResult<bool> {
        let removed = self
            .numbers
            .members
            .remove_number(&mut self.entities.numeric_groups[group.index()].members, number);
        self.notify_entity_change(Kind::NumericGroup, group);
        Ok(!removed)
    }

    fn get_attribute(&mut self, id: Id, attribute: Attribute) -> ExecResult<f64> {
        match attribute {
            Attribute::Priority => Ok(self.transactions[id].get_priority().into()),
            Attribute::Parameter(slot) => self.get_parameter_of(id, slot),
        }
    }

    fn read_selected(&mut self, id: Id, selector: &mut impl Selector<S>) -> ExecResult<f64> {
        let attribute = self.evaluate_as(id, selector)?;
        self.get_attribute(id, attribute)
    }

    /// Applies `action` to up to `limit` members whose `tested` attribute satisfies `search`. If
    /// `search` is `None`, every member matches.
    fn for_each_matching_member(
        &mut self,
        group: Slot,
        limit: Option<f64>,
        (mut tested, mut search): (impl Selector<S>, Option<Search>),
        mut action: impl FnMut(&mut Self, Id) -> ExecResult,
    ) -> ExecResult<bool> {
        if let Some(extreme @ (Search::Min | Search::Max)) = search {
            let mut best = None;
            self.for_each_member(group, None, |sim, id| {
                let value = sim.read_selected(id, &mut tested)?;
                best = if extreme.is_preferred(value, best) { Some(value) } else { best };
                Ok(true)
            })?;
            search = best.map(|best| Search::First(Relation::Equal, best));
        }
        self.for_each_member(group, limit, |sim, id| {
            let is_match = match search {
                Some(search) => search.is_preferred(sim.read_selected(id, &mut tested)?, None),
                None => true,
            };
            if is_match { action(sim, id).map(|()| true) } else { Ok(false) }
        })
    }

    /// Visits the members in order, until `visit` has returned true `limit` times.
    fn for_each_member(
        &mut self,
        group: Slot,
        limit: Option<f64>,
        mut visit: impl FnMut(&mut Self, Id) -> ExecResult<bool>,
    ) -> ExecResult<bool> {
        let mut quota = self.create_quota(limit)?;
        let mut next =
            self.membership_lists.as_view().first(self.entities.groups[group.index()].members);
        while let Some(membership) = next.filter(|_| quota.has_remaining()) {
            next = self.membership_lists.as_view().get_next(membership);
            let id = self.membership_lists.members[membership].transaction;
            quota.taken_count += i64::from(visit(self, id)?);
        }
        Ok(quota.is_unmet())
    }

    /// Executes REMOVE of up to `limit` members whose `tested` attribute satisfies `search`.
    pub fn remove(
        &mut self,
        group: Slot,
        limit: Option<f64>,
        tested: impl Selector<S>,
        search: Option<Search>,
    ) -> ExecResult<bool> {
        self.for_each_matching_member(group, limit, (tested, search), |sim, id| {
            sim.leave_membership_list(id, |list_kind| list_kind == ListKind::Group(group));
            Ok(())
        })
    }

    /// Executes ALTER: sets `attribute` to `value` in up to `limit` matching members.
    pub fn alter(
        &mut self,
        group: Slot,
        limit: Option<f64>,
        tested: impl Selector<S>,
        search: Option<Search>,
        attribute: Attribute,
        value: impl Storable,
    ) -> ExecResult<bool> {
        self.for_each_matching_member(group, limit, (tested, search), |sim, id| match attribute {
            Attribute::Parameter(slot) => sim.set_parameter_of(id, slot, value),
            Attribute::Priority => {
                let priority_value =
                    sim.to_number(value).and_then(|number| sim.check(to_priority(number)))?;
                sim.change_priority(id, priority_value);
                Ok(())
            }
        })
    }

    /// Sets the `priority` of `id`. On a priority-ordered chain it becomes the last of its new
    /// class.
    fn change_priority(&mut self, id: Id, priority: i32) {
        if self.transactions[id].get_priority() == priority {
            return;
        }
        self.transactions[id].set_priority(priority);
        self.assign_scan_position(id);
        let (uses_scan, transactions) = (self.uses_scan(), &mut *self.transactions.items);
        let (chain, resource) = match transactions[id.index()].get_scheduling_state().location {
            Location::CurrentEvents => {
                self.current_events.requeue(transactions, id);
                (None, transactions[id.index()].get_scan_state().offer)
            }
            Location::FacilityDelay(slot) => (
                Some(&mut self.entities.facilities[slot.index()].delay_chain),
                Some(Resource::Facility(slot)),
            ),
            Location::Pending(slot) if uses_scan => (
                Some(&mut self.entities.facilities[slot.index()].pending_chain),
                Some(Resource::Facility(slot)),
            ),
            Location::StorageDelay(slot) => (
                Some(&mut self.entities.storages[slot.index()].delay_chain),
                Some(Resource::Storage(slot)),
            ),
            Location::Active
            | Location::FutureEvents { .. }
            | Location::Pending(_)
            | Location::UserChain(_)
            | Location::Matching
            | Location::Blocked
            | Location::Suspended { .. }
            | Location::ReadyButPreempted => return,
        };
        if let Some(chain) = chain {
            chain.remove(transactions, id);
            insert_by_priority(chain, transactions, id);
        }
        // Another waiter may now be the first that can take it.
        if S::CLASSIC
            && uses_scan
            && let Some(resource) = resource
        {
            self.offer_resource(resource);
        }
    }

    /// Executes SCAN: copies the `retrieved` attribute of the first matching member to `parameter`.
    pub fn scan(
        &mut self,
        group: Slot,
        tested: impl Selector<S>,
        search: Option<Search>,
        mut retrieved: impl Selector<S>,
        parameter: Slot,
    ) -> ExecResult<bool> {
        self.for_each_matching_member(group, Some(1.0), (tested, search), |sim, id| {
            let attribute = sim.evaluate_as(id, &mut retrieved)?;
            let value = match attribute {
                Attribute::Parameter(slot) => sim.get_parameter_value_of(id, slot)?,
                Attribute::Priority => sim.get_attribute(id, attribute)?.into(),
            };
            sim.set_parameter(parameter, value)
        })
    }
}
