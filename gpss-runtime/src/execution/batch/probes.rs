//! The step that evaluates an operand which reads a changing state, by replaying the changes.

use super::columns::{Column, Numbers, copy_cells};
use super::window::Window;
use super::{BatchResult, require};
use crate::interface::{ColumnId, Operand, Probe, Quantity, TieOrder};
use crate::language::{Id, Kind, ModePolicy, Slot, Sna};
use crate::state::{Facility, Period, Table, TimeWeightedCounter};

/// Whether an instant has a start, and whether it has an end.
type Changes = [bool; 2];

/// The maximum is that of an end before a simultaneous start. If the order could change it, the
/// entity's own step rejects the batch.
#[inline(always)]
fn change_counter(counter: &mut TimeWeightedCounter, [has_start, has_end]: Changes, time: f64) {
    if has_end {
        counter.decrease(1, time, ModePolicy::DEFAULT);
    }
    if has_start {
        counter.increase(1, time, ModePolicy::DEFAULT);
        counter.max = counter.max.max(1);
    }
}

/// An ownership always takes time, so the end at an instant precedes the start.
#[inline(always)]
fn change_facility(facility: &mut Facility, [has_start, has_end]: Changes, time: f64) {
    if (has_start || has_end) && facility.is_owned() {
        facility.end_ownership(time);
    }
    if has_start {
        facility.entry_count += 1;
        facility.begin_ownership(Id(1), time);
    }
}

/// The columns of one [`Probe`].
#[derive(Clone, Copy)]
struct Replay<'a> {
    probe: &'a Probe,
    changes: [Column<'a>; 2],
    values: Numbers<'a>,
    arrivals: Option<Numbers<'a>>,
    readers: Column<'a>,
    output: Numbers<'a>,
}

impl Replay<'_> {
    /// Writes what each reader finds in `state`. Where the order of a simultaneous change is
    /// unknown, the value must not depend on it. `apply` also receives the value of an end, and
    /// `is_full` returns true if a start needs an end first.
    #[inline(always)]
    fn write_values<S: Copy>(
        self,
        mut state: S,
        apply: impl Fn(&mut S, Changes, f64, f64),
        is_full: impl Fn(&S) -> bool,
        read: impl Fn(&S, f64) -> f64,
    ) -> BatchResult {
        let get_time = |side: usize, index: usize| {
            self.changes[side].times.get(index).map_or(f64::INFINITY, |time| time.get())
        };
        let get_value = |index: usize| self.values.get(index).map_or(0.0, |value| value.get());
        let (mut indices, mut arrival_index) = ([0; 2], 0);
        for ((time, row), output) in self.readers.iter().zip(self.output) {
            let next_times = loop {
                let [start, end] = [get_time(0, indices[0]), get_time(1, indices[1])];
                let (changes, first) =
                    ([start <= end, end <= start], if start < end { start } else { end });
                if first >= time {
                    break [start, end];
                }
                apply(&mut state, changes, first, get_value(indices[1]));
                indices =
                    [indices[0] + usize::from(changes[0]), indices[1] + usize::from(changes[1])];
            };
            let get_row = |side: usize| self.changes[side].rows[indices[side]].get();
            let (mut certain, mut possible) = ([false; 2], [false; 2]);
            for side in 0..2 {
                if next_times[side] == time {
                    require(get_time(side, indices[side] + 1) > time)?;
                    let order = match get_row(side) {
                        changer if changer == row => self.probe.own_orders[side],
                        // A row that does not wait may come and go before the reader moves.
                        changer if next_times == [time; 2] && get_row(1 - side) == changer => {
                            TieOrder::Unknown
                        }
                        _ => self.probe.other_orders[side],
                    };
                    (certain[side], possible[side]) =
                        (order == TieOrder::Before, order != TieOrder::After);
                }
            }
            if next_times == [time; 2] && is_full(&state) {
                certain[1] |= certain[0];
                possible[0] &= possible[1];
                if let Some(arrivals) = self.arrivals.filter(|_| certain[1]) {
                    // Unless it has only just arrived, the next holder was waiting for this end.
                    let get_arrival =
                        |index: usize| arrivals.get(index).map_or(f64::INFINITY, |time| time.get());
                    while get_arrival(arrival_index) < time {
                        arrival_index += 1;
                    }
                    certain[0] |= possible[0] && get_arrival(arrival_index) > time;
                }
            }
            let read_after = |changes: Changes| {
                let mut changed = state;
                apply(&mut changed, changes, time, get_value(indices[1]));
                read(&changed, time)
            };
            let value = read_after(certain);
            if certain != possible {
                let alternatives = [possible, [certain[0], possible[1]], [possible[0], certain[1]]];
                // The last two repeat the others unless both orders are unknown.
                let count = if certain == [false; 2] && possible == [true; 2] { 3 } else { 1 };
                require(alternatives[..count].iter().all(|&changes| read_after(changes) == value))?;
            }
            require(value.is_finite())?;
            output.set(value);
        }
        Ok(())
    }

    fn write_contents(self, initial_content: i64, capacity: i64) -> BatchResult {
        let apply = |content: &mut i64, [has_start, has_end]: Changes, _, _| {
            *content += i64::from(has_start) - i64::from(has_end)
        };
        self.write_values(
            initial_content,
            apply,
            |&content| content >= capacity,
            |&content, _| content as f64,
        )
    }

    fn write_moments(self, table: Table, sna: Sna, weight: u32) -> BatchResult {
        let apply = |table: &mut Table, [_, has_end]: Changes, _, value| {
            if has_end {
                table.record_moments(value, weight);
            }
        };
        self.write_values(table, apply, |_| false, |table, _| table.read_sna(sna))
    }
}

impl Window<'_> {
    /// Executes a [`Step::Observe`](crate::interface::Step::Observe).
    #[inline(never)]
    pub(super) fn observe_state(
        &mut self,
        readers: Column<'_>,
        probes: &[Probe],
        value: Operand,
        output: ColumnId,
    ) -> BatchResult {
        let (columns, attributes) = (self.scratch.columns, self.scratch.attributes);
        require(readers.len() <= attributes.row_count)?;
        for probe in probes {
            let get_column =
                |id: Option<ColumnId>| id.map_or(Column::default(), |id| columns.get(id));
            let replay = Replay {
                probe,
                changes: probe.changes.map(get_column),
                values: get_column(probe.values).times,
                arrivals: probe.arrivals.map(|id| columns.get(id).times),
                readers,
                output: attributes.get(probe.attribute),
            };
            match probe.quantity {
                Quantity::Captured => copy_cells(replay.values, replay.output),
                Quantity::NewEntries => replay.write_contents(0, i64::MAX)?,
                Quantity::Content(kind, slot) => {
                    let (content, capacity) = self.get_content_and_capacity(kind, slot);
                    replay.write_contents(content, capacity)?
                }
                Quantity::Statistic(sna, slot) => self.replay_statistic(replay, sna, slot)?,
                Quantity::Moment { sna, table, weight, queue } => {
                    let table = self.view.tables[table.index()];
                    require(table.queue == queue)?;
                    replay.write_moments(table, sna, weight)?
                }
            }
        }
        // A row of a loop can read several times, so the attributes are indexed by position.
        columns.set_range(output, 0..readers.len());
        let rows = columns.get(output).rows;
        rows.iter().zip(0..).for_each(|(row, index)| row.set(index));
        self.evaluate_column(Column { times: readers.times, rows }, value, output)
    }

    fn get_content_and_capacity(&self, kind: Kind, slot: Slot) -> (i64, i64) {
        match kind {
            Kind::Queue => (self.view.queues[slot.index()].counter.content, i64::MAX),
            Kind::Storage => {
                let storage = &self.view.storages[slot.index()];
                (storage.counter.content, storage.capacity)
            }
            _ => (self.view.facilities[slot.index()].is_owned().into(), 1),
        }
    }

    fn replay_statistic(&self, replay: Replay<'_>, sna: Sna, slot: Slot) -> BatchResult {
        let view = self.view;
        let get_period = |now| Period { start: view.clock.period_start, now };
        match sna.get_entity_kind() {
            Kind::Queue => replay.write_values(
                view.queues[slot.index()],
                |queue, changes, time, wait| {
                    change_counter(&mut queue.counter, changes, time);
                    if changes[1] {
                        queue.record_wait(wait, 1);
                    }
                },
                |_| false,
                |queue, time| queue.read_sna(sna, get_period(time)),
            ),
            Kind::Storage => replay.write_values(
                view.storages[slot.index()],
                |storage, changes, time, _| change_counter(&mut storage.counter, changes, time),
                |storage| storage.count_free_units() == 0,
                |storage, time| storage.read_sna(sna, get_period(time)),
            ),
            _ => replay.write_values(
                view.facilities[slot.index()],
                |facility, changes, time, _| change_facility(facility, changes, time),
                Facility::is_owned,
                |facility, time| facility.read_sna(sna, get_period(time)),
            ),
        }
    }
}
