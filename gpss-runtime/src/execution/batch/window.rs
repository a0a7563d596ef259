//! Computes the events of one batch in working memory, without changing the simulation.

use core::cell::Cell;

use super::budget::Budget;
use super::columns::{Attributes, Column, Columns, Indices, Numbers, fill_cells};
use super::operand::Evaluator;
use super::simd::run_vectorized;
use super::{BatchResult, require};
use crate::collections::EntityIndexEntry;
use crate::interface::{ColumnId, Input, NameState, Network, PositionId, Step};
use crate::language::Block;
use crate::random::Point;
use crate::state::{
    BlockCounts, CHUNK_LEN, Clock, Dimensions, Effect, Facility, Job, MAX_BATCH_SAMPLES, Matrix,
    Queue, Resident, ResidentStatus, Savevalue, SiteCopy, Storage, Switch, Table,
};

/// The parts of a simulation that a batch reads.
pub(super) struct View<'a> {
    pub(super) clock: Clock,
    pub(super) initial_parameter_value: f64,
    pub(super) entity_entries: &'a [EntityIndexEntry],
    pub(super) block_counts: &'a [BlockCounts],
    pub(super) limits: &'a [i64],
    pub(super) inputs: &'a [Input],
    pub(super) input_elements: &'a [f64],
    pub(super) names: &'a [NameState],
    pub(super) facilities: &'a [Facility],
    pub(super) queues: &'a [Queue],
    pub(super) storages: &'a [Storage],
    pub(super) tables: &'a [Table],
    pub(super) switches: &'a [Switch],
    pub(super) savevalues: &'a [Savevalue],
    pub(super) matrices: &'a [Matrix],
    pub(super) elements: &'a [f64],
    pub(super) points: &'a [Point],
}

/// The working memory of a batch, divided as [`Dimensions`] describes.
pub(super) struct Memory<'a> {
    pub(super) scratch: Scratch<'a>,
    registers: Numbers<'a>,
    /// The rows that have been suspended anew, or whose event has not occurred.
    pub(super) suspended: &'a mut [Job],
    pub(super) effects: &'a mut [Effect],
    pub(super) sites: &'a mut [SiteCopy],
}

/// The parts of [`Memory`] that the kernels share.
#[derive(Clone, Copy)]
pub(super) struct Scratch<'a> {
    pub(super) columns: Columns<'a>,
    pub(super) attributes: Attributes<'a>,
    pub(super) residents: &'a [Cell<Resident>],
    /// For each position: one more than the row of its first resident, or 0 if it has none.
    first_residents: Indices<'a>,
    /// Buffers for the values of operands.
    pub(super) buffers: &'a [[Cell<f64>; CHUNK_LEN]],
    /// The heaps or the tournament of the current station.
    pub(super) keys: Numbers<'a>,
    /// The largest number of servers for which `keys` can hold a tournament.
    pub(super) server_count: usize,
    pub(super) source_states: &'a [[Cell<u32>; 2]],
    /// The bucket sizes of a sort, or the rows in service at a station. After the last step, for
    /// each suspended row that is new: the number of transactions that the batch created before it.
    pub(super) counts: Indices<'a>,
}

fn split_cells<T, const N: usize>(items: &mut [T], lens: [usize; N]) -> [&[Cell<T>]; N] {
    let mut rest = Cell::from_mut(items).as_slice_of_cells();
    lens.map(|len| rest.split_off(..len).unwrap_or_default())
}

impl<'a> Memory<'a> {
    pub(super) fn new(
        network: &Network<'_>,
        dimensions: Dimensions,
        (numbers, indices, suspended): (&'a mut [f64], &'a mut [u32], &'a mut [Job]),
        residents: &'a mut [Resident],
        effects: &'a mut [Effect],
        sites: &'a mut [SiteCopy],
    ) -> Self {
        let [times, attributes, registers, buffers, keys] =
            split_cells(numbers, dimensions.get_number_lens(network));
        let [rows, bounds, first_residents, source_states, counts] =
            split_cells(indices, dimensions.get_index_lens(network));
        fill_cells(first_residents, 0);
        for (row, resident) in residents.iter_mut().enumerate().rev() {
            if let Some(position) = resident.position {
                resident.next_row =
                    first_residents[position.index()].replace(row as u32 + 1).checked_sub(1);
            }
        }
        let scratch = Scratch {
            columns: Columns::new(Column { times, rows }, bounds, dimensions),
            attributes: Attributes { values: attributes, row_count: dimensions.row_count },
            residents: Cell::from_mut(residents).as_slice_of_cells(),
            first_residents,
            buffers: buffers.as_chunks().0,
            keys,
            server_count: dimensions.server_count,
            source_states: source_states.as_chunks().0,
            counts,
        };
        Self { scratch, registers, suspended, effects, sites }
    }
}

impl<'a> Scratch<'a> {
    /// Iterates over the residents at `position`, in the order of their chain if they wait.
    pub(super) fn iter_residents(
        &self,
        position: PositionId,
    ) -> impl Iterator<Item = Job> + use<'a> {
        let (residents, first) = (self.residents, self.first_residents[position.index()].get());
        core::iter::successors(first.checked_sub(1), |&row| residents[row as usize].get().next_row)
            .map(|row| to_job(row, residents[row as usize].get()))
    }

    pub(super) fn set_status(&self, row: u32, status: ResidentStatus) {
        if let Some(resident) = self.residents.get(row as usize) {
            resident.update(|resident| Resident { status, ..resident });
        }
    }
}

fn to_job(row: u32, resident: Resident) -> Job {
    let Resident { due, serial, position, .. } = resident;
    Job { due: due.unwrap_or_default(), order: serial, row, position }
}

/// The limit at which a batch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// The end of the run, or an event that only the event loop can process.
    Horizon,
    /// The number of arrivals that was requested.
    Size,
    /// Any other part of the [`Budget`].
    Budget,
}

/// The totals of a batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub(super) end: End,
    /// The time of the last event.
    pub(super) clock: f64,
    /// The moves of the event loop that the batch replaces. Without a step limit, an estimate.
    pub(super) move_count: i64,
    pub(super) created_count: usize,
    /// The number of times that a row has taken a backward edge.
    pub(super) feedback_count: usize,
    /// The work of ordering the rows of loops: one unit for each interleaved row, and see
    /// `RowHeap::push`.
    pub(super) ordering_work: i64,
    pub(super) suspended_count: usize,
    pub(super) effect_count: usize,
    /// The number of sample times that the batch has passed.
    pub(super) sample_count: usize,
    /// The change, at each of those, in the number of transactions in the model.
    pub(super) population_changes: [i32; MAX_BATCH_SAMPLES],
}

pub(super) struct Window<'a> {
    pub(super) network: &'a Network<'a>,
    pub(super) view: &'a View<'a>,
    pub(super) scratch: Scratch<'a>,
    pub(super) evaluator: Evaluator<'a>,
    pub(super) budget: Budget,
    pub(super) outcome: Outcome,
    /// The sample times within the horizon.
    pub(super) sample_times: &'a [f64],
    pub(super) suspended: &'a mut [Job],
    effects: &'a mut [Effect],
}

impl<'a> Window<'a> {
    /// Computes every event of `network` within `budget`. The results are left in `memory`.
    pub(super) fn run(
        network: &'a Network<'a>,
        view: &'a View<'a>,
        memory: &'a mut Memory<'_>,
        budget: Budget,
        sample_times: &'a [f64],
    ) -> BatchResult<Outcome> {
        let scratch = memory.scratch;
        let evaluator = Evaluator {
            nodes: network.nodes,
            view,
            attributes: scratch.attributes,
            registers: memory.registers,
            sites: memory.sites,
        };
        let outcome = Outcome {
            end: End::Horizon,
            clock: view.clock.now,
            move_count: 0,
            created_count: 0,
            feedback_count: 0,
            ordering_work: 0,
            suspended_count: 0,
            effect_count: 0,
            sample_count: 0,
            population_changes: [0; MAX_BATCH_SAMPLES],
        };
        let (suspended, effects) = (&mut *memory.suspended, &mut *memory.effects);
        let mut window = Self {
            network,
            view,
            scratch,
            evaluator,
            budget,
            outcome,
            sample_times,
            suspended,
            effects,
        };
        for (row, resident) in (0..).zip(scratch.residents) {
            if resident.get().position.is_none() {
                window.suspend(to_job(row, resident.get()));
            }
        }
        window.generate_arrivals()?;
        window.outcome.sample_count =
            sample_times.partition_point(|&time| time <= window.budget.horizon);
        window.sample_times = &sample_times[..window.outcome.sample_count];
        network.sources.iter().for_each(|source| window.change_population(source.output, 1));
        run_vectorized(
            #[inline(always)]
            || {
                for step in network.steps {
                    window.execute_step(step)?;
                }
                Ok(())
            },
        )?;
        window.order_suspended()?;
        window.order_creations()?;
        Ok(window.outcome)
    }

    #[inline(always)]
    fn execute_step(&mut self, step: &Step) -> BatchResult {
        let columns = self.scratch.columns;
        match *step {
            Step::Enter { column, first, last } => self.count_entries(column, first, last),
            Step::Create { column, ordinal } => self.request_creation(column, ordinal),
            Step::Mark { column, attribute } => self.mark_rows(column, attribute),
            Step::Assign { column, attribute, value } => {
                self.assign_attribute(column, attribute, value)?
            }
            Step::Evaluate { column, value, output } => {
                self.evaluate_column(columns.get(column), value, output)?
            }
            Step::Interleave { steps } => {
                self.interleave_steps(&self.network.interleaved_steps[steps.to_range()])?
            }
            Step::Split { input, condition, outputs } => {
                self.split_column(input, condition, outputs)?
            }
            Step::Merge { inputs, output } => self.merge_inputs(inputs, output)?,
            Step::Delay { input, delay, position, output } => {
                self.delay_rows(input, delay, position, output)?
            }
            Step::Serve { station } => {
                self.serve_station(&self.network.stations[station.index()])?
            }
            Step::Predict { nodes, inlets } => {
                let Network { loop_nodes, inlets: all_inlets, .. } = *self.network;
                self.predict_feedback(
                    &loop_nodes[nodes.to_range()],
                    &all_inlets[inlets.to_range()],
                )?
            }
            Step::Verify { actual, predicted } => self.verify_prediction(actual, predicted)?,
            Step::Own { facility, starts, ends } => {
                self.record_ownerships(facility, [starts, ends])
            }
            Step::Occupy { storage, starts, ends, is_served } => {
                self.record_occupancy(storage, [starts, ends], is_served)?
            }
            Step::Queue { queue, starts, ends, waits, within } => {
                self.record_waits(queue, [starts, ends], waits, within)?
            }
            Step::Observe { column, probes, value, output, is_last_only } => {
                let readers = columns.get(column);
                let first = if is_last_only { readers.len().saturating_sub(1) } else { 0 };
                self.observe_state(
                    readers.slice(first..readers.len()),
                    &self.network.probes[probes.to_range()],
                    value,
                    output,
                )?
            }
            Step::Tabulate { tables, column, values, weight } => {
                self.record_observations(tables, column, values, weight)
            }
            Step::Count { savevalue, column, amount, max_change } => {
                self.count_in_savevalue(savevalue, column, amount, max_change)?
            }
            Step::Store { savevalue, values, operator } => {
                self.store_in_savevalue(savevalue, values, operator)?
            }
            Step::StoreElement { matrix, indices, values, operator, writer_count } => {
                self.store_in_elements(matrix, indices, values, operator, writer_count)?
            }
            Step::Terminate { column, decrement } => {
                self.change_population(column, -1);
                let count = columns.get(column).len() as i64;
                self.add_effect(Effect::Terminations(count * i64::from(decrement)));
            }
        }
        Ok(())
    }

    pub(super) fn add_effect(&mut self, effect: Effect) {
        self.effects[self.outcome.effect_count] = effect;
        self.outcome.effect_count += 1;
    }

    /// Records that `job` is still suspended at the horizon.
    #[inline]
    pub(super) fn suspend(&mut self, job: Job) {
        self.scratch.set_status(job.row, ResidentStatus::Suspended);
        self.suspended[self.outcome.suspended_count] = job;
        self.outcome.suspended_count += 1;
    }

    fn count_entries(&mut self, column: ColumnId, first: Block, last: Block) {
        let times = self.scratch.columns.get(column).times;
        if let Some(last_time) = times.last() {
            self.outcome.clock = self.outcome.clock.max(last_time.get());
            self.add_effect(Effect::Entries { first, last, count: times.len() as u32 });
        }
    }

    fn request_creation(&mut self, column: ColumnId, ordinal: u32) {
        if !self.view.entity_entries[ordinal as usize].is_created
            && let Some((time, row)) = self.scratch.columns.get(column).iter().next()
        {
            let sequence = self.outcome.effect_count;
            self.add_effect(Effect::Create { ordinal, time, row, sequence });
        }
    }

    /// Puts the entities to be created in order of first use, which determines their numbers.
    fn order_creations(&mut self) -> BatchResult {
        let effects = &mut self.effects[..self.outcome.effect_count];
        let mut count = 0;
        for index in 0..effects.len() {
            if matches!(effects[index], Effect::Create { .. }) {
                effects.swap(count, index);
                count += 1;
            }
        }
        let get_key = |effect: &Effect| match *effect {
            Effect::Create { time, row, sequence, .. } => (time.to_bits(), row, sequence),
            _ => (0, 0, 0),
        };
        effects[..count].sort_unstable_by_key(get_key);
        require(effects[..count].array_windows().all(|[first, second]| {
            let (first, second) = (get_key(first), get_key(second));
            // In a loop, the order of the steps need not be that in which one row passes them.
            first.0 != second.0 || first.1 == second.1 && self.network.loop_nodes.is_empty()
        }))
    }
}
