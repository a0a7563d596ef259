//! A station: the times at which its arrivals start and end their service.
//!
//! A `discipline` decides which arrival starts next, and a pool of servers decides when: the
//! `uniform_pool` for one resource and one ADVANCE, the `choice_pool` for a few facilities, and the
//! `general_pool` for the rest. A transaction that still waits at the horizon has not drawn its
//! service time, so each stream has the state that the event loop would leave.

mod choice_pool;
mod discipline;
mod feedback;
mod general_pool;
mod heap;
mod priorities;
mod servers;
mod uniform_pool;
mod units;

use core::ops::Range;

use super::columns::{Column, copy_cells, count_common_times};
use super::window::Window;
use super::{BatchResult, Rejected, require};
use crate::interface::{ColumnId, Limit, Resource, Scope, Stage, Station};
use crate::state::{CHUNK_LEN, Job, ResidentStatus};

/// The interface between a discipline and the servers of a station.
trait Pool<'a> {
    /// Returns the earliest time at which a server is free. It is not after the clock if one is idle.
    fn get_free_time(&self) -> f64;

    /// Starts the service with the sequence number `index`, of an `arrival`, at `start`.
    fn begin_service(
        &mut self,
        window: &mut Window<'a>,
        index: usize,
        arrival: (f64, u32),
        start: f64,
    ) -> BatchResult;

    /// Completes the services that end within the horizon, and suspends the others. `served` has
    /// the arrivals that have started, in that order.
    fn finish(self, window: &mut Window<'a>, served: Column<'a>) -> BatchResult;
}

/// The input of a station in one batch.
#[derive(Clone, Copy)]
struct Line<'a> {
    station: &'a Station,
    /// The residents that wait, in order, and then the arrivals.
    arrivals: Column<'a>,
    /// The number of those residents.
    waiter_count: usize,
    /// The number of transactions in service when the batch begins.
    busy_count: usize,
    /// The number of servers that an arrival may take.
    server_count: usize,
    /// The number of waiters at which an arrival is refused. If 0, it is refused unless a server is
    /// free.
    max_waiting: Option<usize>,
}

impl<'a> Window<'a> {
    fn get_capacity(&self, resource: Resource) -> usize {
        match resource {
            Resource::Facility(_) => 1,
            Resource::Storage(slot) => self.view.storages[slot.index()].capacity as usize,
        }
    }

    fn get_resources(&self, station: &Station) -> &'a [Resource] {
        &self.network.resources[station.resources.to_range()]
    }

    fn get_stages(&self, station: &Station) -> &'a [Stage] {
        &self.network.stages[station.stages.to_range()]
    }

    pub(super) fn count_servers(&self, station: &Station) -> usize {
        let capacities =
            self.get_resources(station).iter().map(|&resource| self.get_capacity(resource));
        capacities.fold(0, usize::saturating_add)
    }

    pub(super) fn serve_station(&mut self, station: &'a Station) -> BatchResult {
        let (columns, waiters) = (self.scratch.columns, self.prepare_waiters(station));
        let arrivals = columns.get_extended(station.arrivals, waiters.len());
        for (index, row) in waiters.clone().enumerate() {
            arrivals.set(index, (self.view.clock.now, row));
        }
        let mut line = Line {
            station,
            arrivals,
            waiter_count: waiters.len(),
            busy_count: self.count_busy_servers(station)?,
            server_count: self.count_servers(station),
            max_waiting: None,
        };
        if let Some(limit) = &station.limit {
            self.apply_limit(limit, &mut line)?;
        }
        require(line.busy_count <= line.server_count)?;
        require(line.waiter_count == 0 || line.busy_count == line.server_count)?;
        match self.get_stages(station) {
            [stage]
                if station.routes.len == 1 && line.server_count <= self.scratch.server_count =>
            {
                self.serve_from_uniform_pool(&line, stage)
            }
            _ => self
                .try_serve_from_choice_pool(&line)
                .unwrap_or_else(|| self.serve_from_general_pool(&line)),
        }
    }

    /// Completes the column of the starts of `line`, whose times are written, for the arrivals that
    /// have been `served`.
    fn record_starts(&mut self, line: &Line<'a>, served: Column<'a>) -> BatchResult {
        let (columns, station) = (self.scratch.columns, line.station);
        columns.set_range(station.starts, 0..served.len());
        let starts = columns.get(station.starts);
        copy_cells(served.rows, starts.rows);
        // An arrival at the time of a release may take the resource before a waiter retries. With
        // priorities, it also changes the number of moves.
        if station.uses_retry_chains
            || station.has_overtaking
            || station.has_priorities && self.budget.has_step_limit()
        {
            let unwaited =
                starts.times.iter().zip(served.times).filter(|(start, arrival)| start == arrival);
            require(count_common_times(line.arrivals.times, starts.times) == unwaited.count())?;
        }
        Ok(())
    }

    /// Returns the rows of the residents that wait at `station`, and records their entries.
    fn prepare_waiters(&self, station: &Station) -> Range<u32> {
        let (mut first_row, mut count) = (u32::MAX, 0);
        for (index, entry) in self.network.entries[station.entries.to_range()].iter().enumerate() {
            for Job { row, .. } in self.scratch.iter_residents(entry.position) {
                (first_row, count) = (first_row.min(row), count + 1);
                if let Some(attribute) = station.entry_attribute {
                    self.scratch.attributes.get(attribute)[row as usize].set(index as f64);
                }
            }
        }
        first_row..first_row + count
    }

    /// Returns the total content of the resources of `station`. Each must be available, and within
    /// the capacity that its routes allow.
    fn count_busy_servers(&self, station: &Station) -> BatchResult<usize> {
        let mut busy_count = 0;
        for &resource in self.get_resources(station) {
            busy_count += match resource {
                Resource::Facility(slot) => {
                    usize::from(self.view.facilities[slot.index()].is_owned())
                }
                Resource::Storage(slot) => {
                    let storage = &self.view.storages[slot.index()];
                    require(
                        !storage.is_unavailable && storage.counter.content <= storage.capacity,
                    )?;
                    require(
                        storage.capacity == 1
                            || storage.capacity > 1 && !station.needs_single_servers,
                    )?;
                    storage.counter.content as usize
                }
            };
        }
        Ok(busy_count)
    }

    /// Converts `limit` to the numbers of servers and of waiters of `line`.
    fn apply_limit(&mut self, limit: &Limit, line: &mut Line<'a>) -> BatchResult {
        let arrival_count = line.arrivals.len() - line.waiter_count;
        let (content, max_content) = match limit.scope {
            Scope::Waiting => (line.waiter_count, usize::MAX),
            Scope::InService => (line.busy_count, line.server_count),
            Scope::Present => (line.waiter_count + line.busy_count, usize::MAX),
        };
        let max_content = max_content.min(content + arrival_count);
        line.max_waiting = match (self.find_threshold(limit, content, max_content)?, limit.scope) {
            (None, _) => None,
            (Some(0), _) => return Err(Rejected),
            (Some(threshold), Scope::Waiting) => Some(threshold),
            (Some(threshold), _) if threshold > line.server_count => {
                Some(threshold - line.server_count)
            }
            (Some(threshold), _) => {
                // Which resources of several are in use would depend on their order.
                require(threshold == line.server_count || line.station.resources.len == 1)?;
                require(line.waiter_count == 0)?;
                line.server_count = threshold;
                Some(0)
            }
        };
        Ok(())
    }

    /// Returns the lowest content, up to `max_content`, at which `limit` refuses an arrival. It
    /// must do so at each higher one up to the present `content`.
    fn find_threshold(
        &mut self,
        limit: &Limit,
        content: usize,
        max_content: usize,
    ) -> BatchResult<Option<usize>> {
        let (mut threshold, mut start) = (None, 0);
        while start <= threshold.map_or(max_content, |_| content) {
            let len = start.clamp(8, CHUNK_LEN).min(max_content + 1 - start);
            let contents = self.scratch.columns.open(ColumnId::SPARE).slice(0..len);
            (start..).zip(contents.times).for_each(|(content, cell)| cell.set(content as f64));
            let values = &self.scratch.buffers[0][..len];
            self.evaluator.evaluate(limit.condition, contents, values)?;
            for (tested, value) in (start..).zip(values) {
                if (value.get() != 0.0) != limit.admits_if_true {
                    threshold = threshold.or(Some(tested));
                } else {
                    require(threshold.is_none() || tested > content)?;
                }
            }
            start += len;
        }
        Ok(threshold)
    }

    /// Records that the arrival at `index` of `line`, or of its admitted arrivals, still waits.
    fn leave_waiting(&mut self, line: &Line<'a>, index: usize, (time, row): (f64, u32)) {
        if index < line.waiter_count {
            return self.scratch.set_status(row, ResidentStatus::Unmoved);
        }
        let entry = line.station.entries.start as usize + self.get_entry_index(line.station, row);
        let position = Some(self.network.entries[entry].position);
        self.suspend(Job { due: 0.0, order: time.to_bits(), row, position });
    }

    #[inline(always)]
    fn get_entry_index(&self, station: &Station, row: u32) -> usize {
        let read =
            |attribute| self.scratch.attributes.get(attribute)[row as usize].get() as i32 as usize;
        station.entry_attribute.map_or(0, read)
    }
}
