//! Predicts the rows that take the backward edges of a feedback loop.
//!
//! With those columns known, the loop is a feed-forward network, which the ordinary steps compute.
//! Each prediction is then compared with the column that really reaches its edge. Every delay is
//! positive, so only the true result can pass, and the prediction need not handle ties or errors.
//!
//! A station's departure time is known on arrival. So a row passes through single servers and
//! splits at once, and waits for its turn in a heap only where flows merge or rows can overtake.

use arrayvec::ArrayVec;

use super::super::columns::{Column, Numbers, get_max};
use super::super::operand::Checkpoint;
use super::super::sampler::{BufferedSampler, Sampler};
use super::super::window::Window;
use super::super::{BatchResult, Rejected, require};
use super::heap::RowHeap;
use super::units::Units;
use crate::interface::{
    ColumnId, Inlet, Link, LoopNode, MAX_LOOP_NODES, Operand, PositionId, Stage,
};

/// A [`LoopNode`] during one prediction.
enum State<'a> {
    Delay {
        delays: BufferedSampler<'a>,
        /// The servers, unless there are more than rows.
        units: Option<Units<'a>>,
        /// True if rows leave in the order of their arrival.
        keeps_order: bool,
        next: Link,
    },
    Split {
        conditions: BufferedSampler<'a>,
        next: [Option<Link>; 2],
    },
    Record {
        column: ColumnId,
        next: Link,
    },
}

struct Predictor<'w, 'a> {
    window: &'w mut Window<'a>,
    states: ArrayVec<State<'a>, MAX_LOOP_NODES>,
    /// The rows that wait for their turn, each tagged with the index of its node.
    pending: RowHeap<'a>,
}

impl Predictor<'_, '_> {
    /// Sends `row` along `link` at `time`. Returns the node that it can enter at once, if any.
    #[inline(always)]
    fn follow_link(
        &mut self,
        link: Link,
        (time, row): (f64, u32),
        is_in_order: bool,
    ) -> Option<u16> {
        if time > self.window.budget.horizon {
            return None;
        }
        if is_in_order && !link.is_merge {
            return Some(link.node);
        }
        self.window.outcome.ordering_work += self.pending.push(time, row, link.node);
        None
    }

    /// Moves `row` from the entry of `node` at `time`, as far as it can go at once.
    #[inline(always)]
    fn move_row(&mut self, mut node: u16, (mut time, row): (f64, u32)) -> BatchResult {
        loop {
            let window = &mut *self.window;
            let (link, is_in_order) = match &mut self.states[usize::from(node)] {
                State::Delay { delays, units, keeps_order, next } => {
                    let start = units.as_ref().map_or(time, |units| get_max(units.free_time, time));
                    if start > window.budget.horizon {
                        return Ok(());
                    }
                    time = start + delays.sample(&mut window.evaluator, start, row)?;
                    require(time > start)?;
                    if let Some(units) = units {
                        units.occupy_unit(time);
                    }
                    (*next, *keeps_order)
                }
                State::Split { conditions, next } => {
                    let condition = conditions.sample(&mut window.evaluator, time, row)?;
                    let Some(link) = next[usize::from(condition != 0.0)] else { return Ok(()) };
                    (link, true)
                }
                State::Record { column, next } => {
                    require(window.outcome.feedback_count < window.count_spare_rows())?;
                    window.outcome.feedback_count += 1;
                    window.scratch.columns.push(*column, (time, row));
                    (*next, true)
                }
            };
            match self.follow_link(link, (time, row), is_in_order) {
                Some(next) => node = next,
                None => return Ok(()),
            }
        }
    }

    #[inline(never)]
    fn move_resident(&mut self, node: u16, item: (f64, u32)) -> BatchResult {
        self.move_row(node, item)
    }

    /// Moves the residents that are in the ADVANCE of `node`, and then those that wait for it.
    fn resume_residents(
        &mut self,
        node: u16,
        positions: (PositionId, Option<PositionId>),
    ) -> BatchResult {
        let (scratch, now) = (self.window.scratch, self.window.view.clock.now);
        for job in scratch.iter_residents(positions.0) {
            let State::Delay { units, keeps_order, next, .. } = &mut self.states[usize::from(node)]
            else {
                break;
            };
            units.iter_mut().for_each(|units| units.occupy_unit(job.due));
            let (link, is_in_order) = (*next, *keeps_order);
            if let Some(next) = self.follow_link(link, (job.due, job.row), is_in_order) {
                self.move_resident(next, (job.due, job.row))?;
            }
        }
        let mut waiters =
            positions.1.into_iter().flat_map(|position| scratch.iter_residents(position));
        waiters.try_for_each(|job| self.move_resident(node, (now, job.row)))
    }

    /// Moves the rows of `inlets`, and the pending ones, in order of time.
    #[inline(never)]
    fn move_all(&mut self, inlets: &[Inlet]) -> BatchResult {
        let columns = self.window.scratch.columns;
        let mut remaining: ArrayVec<(Column<'_>, u16), MAX_LOOP_NODES> =
            inlets.iter().map(|inlet| (columns.get(inlet.column), inlet.node)).collect();
        let get_time =
            |column: Column<'_>| column.times.first().map_or(f64::INFINITY, |time| time.get());
        loop {
            let earliest =
                remaining.iter_mut().min_by_key(|(column, _)| get_time(*column).to_bits());
            let Some((column, inlet_node)) = earliest else { return Ok(()) };
            let (node, item) = match self.pending.pop_before(get_time(*column)) {
                Some((time, row, node)) => (node, (time, row)),
                None if column.len() == 0 => return Ok(()),
                None => {
                    let item = column.get(0);
                    *column = column.slice(1..column.len());
                    (*inlet_node, item)
                }
            };
            self.move_row(node, item)?;
        }
    }
}

impl<'a> Window<'a> {
    /// Returns the number of times that rows can take a backward edge before a column may overflow.
    fn count_spare_rows(&self) -> usize {
        self.scratch.attributes.row_count
            - self.scratch.residents.len()
            - self.outcome.created_count
    }

    /// Returns the operand that `node` evaluates, and the positions of the residents that are in its
    /// ADVANCE and that wait for it.
    fn describe_node(
        &self,
        node: &'a LoopNode,
    ) -> (Option<&'a Operand>, Option<(PositionId, Option<PositionId>)>) {
        match node {
            LoopNode::Serve { station, .. } => {
                let station = &self.network.stations[station.index()];
                let waiting = self.network.entries[station.entries.start as usize].position;
                let Stage::Delay { delay, position, .. } = &self.get_stages(station)[0] else {
                    return (None, None);
                };
                (Some(delay), Some((*position, Some(waiting))))
            }
            LoopNode::Delay { delay, position, .. } => (Some(delay), Some((*position, None))),
            LoopNode::Split { condition, .. } => (Some(condition), None),
            LoopNode::Record { .. } => (None, None),
        }
    }

    /// Creates the state of the node at `index`. The heap of its servers is split off `keys`.
    fn create_state(
        &self,
        index: usize,
        node: &'a LoopNode,
        keys: &mut Numbers<'a>,
    ) -> BatchResult<State<'a>> {
        let create_sampler = || {
            let (operand, buffer) =
                (self.describe_node(node).0.ok_or(Rejected)?, &self.scratch.buffers[index]);
            Ok(BufferedSampler::new(operand, buffer, self.outcome.created_count, &[]))
        };
        Ok(match *node {
            LoopNode::Serve { station, next } => {
                let station = &self.network.stations[station.index()];
                let capacity = self.count_servers(station);
                require(capacity > 0 && self.count_busy_servers(station)? <= capacity)?;
                let units = match capacity < self.scratch.attributes.row_count {
                    true => Some(Units::new(capacity, keys.split_off(..capacity).ok_or(Rejected)?)),
                    false => None,
                };
                State::Delay { delays: create_sampler()?, units, keeps_order: capacity == 1, next }
            }
            LoopNode::Delay { next, .. } => {
                State::Delay { delays: create_sampler()?, units: None, keeps_order: false, next }
            }
            LoopNode::Split { next, .. } => State::Split { conditions: create_sampler()?, next },
            LoopNode::Record { column, next } => {
                self.scratch.columns.set_range(column, 0..0);
                State::Record { column, next }
            }
        })
    }

    /// Writes the columns that the `nodes` of one loop record. No stream is changed.
    #[inline(never)]
    pub(in super::super) fn predict_feedback(
        &mut self,
        nodes: &'a [LoopNode],
        inlets: &[Inlet],
    ) -> BatchResult {
        let (mut keys, mut states) = (self.scratch.keys, ArrayVec::new());
        for (index, node) in nodes.iter().enumerate() {
            states.push(self.create_state(index, node, &mut keys)?);
            if let (Some(operand), _) = self.describe_node(node) {
                self.evaluator.save_sites(*operand, Checkpoint::Prediction);
            }
        }
        let pending = RowHeap::new(self.scratch.columns.open(ColumnId::SPARE));
        let mut predictor = Predictor { window: self, states, pending };
        // A node's own residents precede any row that an earlier node sends to it.
        for (index, node) in nodes.iter().enumerate().rev() {
            if let (_, Some(positions)) = predictor.window.describe_node(node) {
                predictor.resume_residents(index as u16, positions)?;
            }
        }
        predictor.move_all(inlets)?;
        drop(predictor);
        for node in nodes {
            if let (Some(operand), _) = self.describe_node(node) {
                self.evaluator.rewind_sites(*operand, Checkpoint::Prediction);
            }
        }
        Ok(())
    }

    /// Rejects the batch unless the column `actual` equals the column `predicted`.
    pub(in super::super) fn verify_prediction(
        &self,
        actual: ColumnId,
        predicted: ColumnId,
    ) -> BatchResult {
        let [actual, predicted] = [actual, predicted].map(|id| self.scratch.columns.get(id));
        require(actual.times == predicted.times && actual.rows == predicted.rows)
    }
}
