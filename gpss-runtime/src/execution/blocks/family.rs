//! SPLIT, ADOPT, ASSEMBLE, GATHER and MATCH.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{EndCause, FeatureFlags, Layout};
use crate::language::{Block, ErrorKind, Id, Slot, Verb, to_bounded_count};
use crate::state::Location;

impl<S: Layout> Simulation<S> {
    /// Executes SPLIT. `destination` is evaluated as each copy, after its `serial` parameter is
    /// set.
    #[inline]
    pub fn split(
        &mut self,
        copies: f64,
        serial: Option<Slot>,
        mut destination: impl FnMut(&mut Self) -> ExecResult<Block>,
    ) -> ExecResult {
        let copies = self.check(to_bounded_count(
            copies,
            0,
            "operand A of SPLIT (the copy count) must not be negative",
        ))?;
        if !self.transactions.can_allocate(usize::try_from(copies).unwrap_or(usize::MAX)) {
            return Err(self.fail_transaction_capacity());
        }
        if copies == 0 {
            return Ok(());
        }
        let mut number = 0.0;
        if let Some(serial) = serial {
            number = self.get_parameter_or_zero(serial)? + 1.0;
            self.set_parameter(serial, number)?;
        }
        let (parent, priority) = (self.cursor.active, self.get_active().get_priority());
        for _ in 0..copies {
            let id = self.create_transaction(
                self.cursor.current_block,
                self.cursor.current_block.next(),
                priority,
            )?;
            if let Ok([copy, parent]) =
                self.transactions.items.get_disjoint_mut([id.index(), parent.index()])
            {
                copy.inherit_from(parent);
            }
            self.make_ready(id);
            number += 1.0;
            serial.map_or(Ok(()), |serial| self.set_parameter_of(id, serial, number))?;
            let next = self.evaluate_as(id, &mut destination)?;
            self.current_events.redirect(&mut self.transactions.items, id, next);
        }
        if S::CLASSIC && self.rules.counts_split_copies {
            self.blocks.counts[self.cursor.current_block.index()].entry_count += copies as u64;
        }
        self.notify_block_change(self.cursor.current_block);
        Ok(())
    }

    /// Evaluates `operand` with `id` as the active transaction.
    #[inline(always)]
    pub(super) fn evaluate_as<T>(
        &mut self,
        id: Id,
        operand: impl FnOnce(&mut Self) -> ExecResult<T>,
    ) -> ExecResult<T> {
        let active = core::mem::replace(&mut self.cursor.active, id);
        let result = operand(self);
        self.cursor.active = active;
        result
    }

    /// Executes ADOPT: moves the active transaction to `assembly_set`.
    pub fn adopt(&mut self, assembly_set: f64) -> ExecResult {
        let assembly_set = self.check(to_bounded_count(
            assembly_set,
            1,
            "operand A of ADOPT (the assembly set) must be at least 1",
        ))? as u64;
        self.get_active_mut()
            .family
            .iter_mut()
            .for_each(|family| family.assembly_set = assembly_set);
        Ok(())
    }

    /// Returns the last member of `assembly_set` that waits in `block`, and its successor on the
    /// chain.
    #[inline]
    fn find_last_set_member(
        &mut self,
        block: Block,
        assembly_set: u64,
    ) -> (Option<Id>, Option<Id>) {
        self.match_chains.find_last(&mut self.transactions.items, (block, assembly_set))
    }

    #[inline]
    pub(crate) fn find_first_set_member(&mut self, block: Block, assembly_set: u64) -> Option<Id> {
        self.match_chains.find_first(&mut self.transactions.items, (block, assembly_set))
    }

    #[inline]
    fn get_awaited_count(&self, id: Id) -> u64 {
        self.transactions[id].family.first().map_or(0, |family| family.awaited_count)
    }

    #[inline]
    fn set_awaited_count(&mut self, id: Id, awaited: u64) {
        self.transactions[id].family.iter_mut().for_each(|family| family.awaited_count = awaited);
    }

    #[inline]
    fn join_match_chain(&mut self, successor: Option<Id>, awaited: u64) {
        let id = self.suspend_active(self.cursor.current_block.next());
        self.set_awaited_count(id, awaited);
        self.transactions[id].set_location(Location::Matching);
        self.match_chains.insert(&mut self.transactions.items, id, successor);
    }

    /// Removes `id` from its match chain, and makes it ready or holds it until its preemption ends.
    #[inline]
    fn release_set_member(&mut self, id: Id) {
        self.match_chains.remove(&mut self.transactions.items, id);
        if self.transactions[id].is_preempted() {
            self.transactions[id].set_location(Location::ReadyButPreempted)
        } else {
            self.make_ready(id)
        }
    }

    #[inline]
    fn continue_unless_preempted(&mut self) -> ExecResult {
        if !self.get_active().is_preempted() {
            return Ok(());
        }
        self.get_active_mut().set_location(Location::ReadyButPreempted);
        self.suspend_active(self.cursor.current_block.next());
        Err(BlockExit::Descheduled)
    }

    /// Removes `id` from its match chain, so that the remaining members wait for one more.
    pub(super) fn leave_match_chain(&mut self, id: Id) {
        let (block, assembly_set) =
            (self.transactions[id].current_block, self.transactions[id].get_assembly_set());
        let awaited = self
            .find_last_set_member(block, assembly_set)
            .0
            .map_or(0, |last| self.get_awaited_count(last));
        self.match_chains.remove(&mut self.transactions.items, id);
        if let (Some(last), _) = self.find_last_set_member(block, assembly_set) {
            self.set_awaited_count(last, awaited + 1);
        }
    }

    #[inline]
    fn evaluate_assembly_count(
        &mut self,
        size: impl FnOnce(&mut Self) -> ExecResult<f64>,
    ) -> ExecResult<u64> {
        let size = size(self)?;
        self.check(to_bounded_count(
            size,
            1,
            "operand A (the transaction count) must be at least 1",
        ))
        .map(|size| size as u64)
    }

    /// Executes ASSEMBLE. Only the first member of a set evaluates `size`.
    #[inline]
    pub fn assemble(&mut self, size: impl FnOnce(&mut Self) -> ExecResult<f64>) -> ExecResult {
        match self
            .find_last_set_member(self.cursor.current_block, self.get_active().get_assembly_set())
        {
            (None, successor) => match self.evaluate_assembly_count(size)? {
                1 => return self.continue_unless_preempted(),
                size => self.join_match_chain(successor, size - 1),
            },
            (Some(survivor), _) => {
                self.end_active(EndCause::Assembled)?;
                match self.get_awaited_count(survivor) - 1 {
                    0 => self.release_set_member(survivor),
                    awaited => self.set_awaited_count(survivor, awaited),
                }
            }
        }
        Err(BlockExit::Descheduled)
    }

    /// Executes GATHER. Only the first member of a set evaluates `size`.
    #[inline]
    pub fn gather(&mut self, size: impl FnOnce(&mut Self) -> ExecResult<f64>) -> ExecResult {
        let assembly_set = self.get_active().get_assembly_set();
        let (last, successor) = self.find_last_set_member(self.cursor.current_block, assembly_set);
        let awaited = match last {
            Some(last) => self.get_awaited_count(last),
            None => self.evaluate_assembly_count(size)?,
        };
        self.join_match_chain(successor, awaited - 1);
        while let Some(member) = (awaited == 1)
            .then(|| self.find_first_set_member(self.cursor.current_block, assembly_set))
            .flatten()
        {
            self.release_set_member(member);
        }
        Err(BlockExit::Descheduled)
    }

    /// Executes MATCH with the block `conjugate`. Fails unless that block is a MATCH.
    #[inline]
    pub fn execute_match(&mut self, conjugate: Block) -> ExecResult {
        self.require(self.has_verb(conjugate, Verb::Match), || {
            ErrorKind::BadTarget.with_message("a MATCH").with_value(conjugate.0.into())
        })?;
        let assembly_set = self.get_active().get_assembly_set();
        if let Some(partner) = self.find_first_set_member(conjugate, assembly_set) {
            self.release_set_member(partner);
            return self.continue_unless_preempted();
        }
        let (_, successor) = self.find_last_set_member(self.cursor.current_block, assembly_set);
        self.join_match_chain(successor, 1);
        Err(BlockExit::Descheduled)
    }
}
