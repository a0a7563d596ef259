//! The semantics of the commands that define and initialize entities.

use crate::collections::{Item, Storable, Store};
use crate::execution::{ExecResult, Logic, Simulation, Warning};
use crate::interface::{FeatureFlags, Host, Layout};
use crate::language::{
    Body, ErrorKind, Kind, Region, Slot, Subject, Value, to_bounded_count, to_entity_number,
};
use crate::random::{FunctionKind, Point, prepare_points};
use crate::state::{Formula, MAX_DIMENSIONS, Matrix, Table};

/// The source of a table's observations.
#[derive(Clone, Copy, Debug)]
pub enum ObservationSource {
    /// Only procedure calls record observations.
    Procedure,
    /// TABULATE records the value of this argument.
    Argument(Body),
    /// DEPART records the waiting times of this queue.
    Queue(Slot),
}

/// Allocates a zeroed region of `len` items in `store`, reusing `old` if it is large enough.
pub(super) fn allocate_region<T: Item>(
    store: &mut impl Store<T>,
    used: &mut u32,
    old: Region,
    len: f64,
) -> Option<Region> {
    let len = u32::try_from(len as u64).ok()?;
    let is_last = old.len > 0 && old.to_range().end == *used as usize;
    let region = Region { start: if len <= old.len || is_last { old.start } else { *used }, len };
    let end = region.start.checked_add(len).filter(|&end| store.try_grow_to(end as usize))?;
    *used = end.max(*used);
    store[region.to_range()].fill(T::default());
    Some(region)
}

impl<S: Layout> Simulation<S> {
    /// Executes STORAGE or BSTORAGE. A redefined storage keeps its content.
    pub fn define_storage(&mut self, slot: Slot, capacity: f64) -> ExecResult {
        if capacity != 0.0 {
            self.check(to_bounded_count(
                capacity,
                1,
                "the capacity of a storage must be 0, or at least 1",
            ))?;
        }
        let (capacity, elapsed) = (
            self.check(crate::language::to_unit_count(capacity))?.into(),
            self.clock.get_period().get_duration(),
        );
        let storage = &mut self.entities.storages[slot.index()];
        let previous = core::mem::replace(&mut storage.capacity, capacity);
        let offset = (previous - capacity) as f64 * elapsed;
        if const { !S::POLICY.ignores_capacity_history } {
            storage.capacity_area_offset += offset;
        } else if offset != 0.0 && previous > 0 {
            self.warn(Warning::ChangedCapacity, Subject::Entity(Kind::Storage, slot), 0.0);
        }
        self.serve_storage(slot);
        Ok(())
    }

    /// Executes TABLE or QTABLE for the table in `slot`.
    pub fn define_table(
        &mut self,
        slot: Slot,
        source: ObservationSource,
        first_limit: f64,
        width: f64,
        classes: f64,
    ) -> ExecResult {
        self.require(width > 0.0, || {
            ErrorKind::ValueOutOfRange
                .with_message("the class width of a table must be positive")
                .with_value(width)
        })?;
        self.check(to_bounded_count(classes, 1, "the class count of a table must be at least 1"))?;
        let old = self.entities.tables[slot.index()];
        let region = allocate_region(
            &mut self.entities.classes,
            &mut self.entities.class_count,
            old.classes,
            classes,
        );
        let classes = self.check(
            region.ok_or(ErrorKind::TooLarge.with_entity(Kind::Table, slot).with_value(classes)),
        )?;
        if let Some(queue) = old.queue {
            let links = self
                .entities
                .tables
                .iter_mut()
                .map(|table| &mut table.next_table)
                .chain([&mut self.entities.queues[queue.index()].first_table]);
            links.filter(|link| **link == Some(slot)).for_each(|link| *link = old.next_table);
        }
        let mut table = Table {
            retry_chain: old.retry_chain,
            ..Table::new(first_limit, width, classes, S::POLICY)
        };
        match source {
            ObservationSource::Procedure => {}
            ObservationSource::Argument(body) => table.argument = Some(body),
            ObservationSource::Queue(queue) => {
                (table.queue, table.next_table) =
                    (Some(queue), self.entities.queues[queue.index()].first_table.replace(slot))
            }
        }
        self.entities.tables[slot.index()] = table;
        self.sketches.clear_table(slot);
        self.notify_entity_change(Kind::Table, slot);
        Ok(())
    }

    /// Executes MATRIX, with the size of each dimension in `dimensions`.
    pub fn define_matrix(&mut self, slot: Slot, dimensions: &[f64]) -> ExecResult {
        let mut sizes = [0; MAX_DIMENSIONS];
        for (size, &dimension) in sizes.iter_mut().zip(dimensions) {
            self.check(to_bounded_count(
                dimension,
                1,
                "each dimension of a MATRIX must be at least 1",
            ))?;
            *size = dimension as u32;
        }
        let (old, len) = (
            self.entities.matrices[slot.index()],
            sizes.iter().map(|&size| f64::from(size.max(1))).product(),
        );
        let region = allocate_region(
            &mut self.entities.elements,
            &mut self.entities.element_count,
            old.elements,
            len,
        );
        let elements = self.check(
            region.ok_or(ErrorKind::TooLarge.with_entity(Kind::Matrix, slot).with_value(len)),
        )?;
        self.entities.matrices[slot.index()] = Matrix { elements, sizes, ..old };
        self.notify_entity_change(Kind::Matrix, slot);
        Ok(())
    }

    /// Iterates over the size of each dimension of `matrix`.
    pub fn iter_dimensions(&self, matrix: Slot) -> impl Iterator<Item = u32> + use<S> {
        self.entities.matrices[matrix.index()].sizes.into_iter().filter(|&size| size > 0)
    }

    /// Executes FUNCTION: copies `coordinates`, the x and y of each point in turn, into `region`,
    /// which `body` reads.
    pub fn define_function(
        &mut self,
        slot: Slot,
        body: Body,
        region: Region,
        function_kind: FunctionKind,
        random: bool,
        coordinates: &[f64],
    ) -> ExecResult {
        let stored = &mut self.entities.points[region.to_range()];
        for (stored, &[x, y]) in stored.iter_mut().zip(coordinates.as_chunks().0) {
            *stored = Point::from((x, y));
        }
        let prepared = prepare_points(stored, function_kind, random);
        self.entities.functions[slot.index()] = Formula { body, is_boolean: false };
        self.wake_after_definition();
        self.check(prepared)
    }

    /// Executes VARIABLE, FVARIABLE or, if `boolean` is true, BVARIABLE.
    pub fn define_variable(&mut self, slot: Slot, body: Body, boolean: bool) {
        self.entities.variables[slot.index()] = Formula { body, is_boolean: boolean };
        self.wake_after_definition();
    }

    /// A waiting transaction's condition may now hold, or read other entities.
    fn wake_after_definition(&mut self) {
        if self.run.is_primed && !S::POLICY.keeps_waiters_on_definition {
            self.wake_all();
        }
    }

    /// Calls `visit` with each reference that an entity or an integral has to a body.
    pub fn visit_bodies(&mut self, visit: &mut dyn FnMut(&mut Body)) {
        let entities = &mut self.entities;
        entities.functions.for_each_mut(|function| visit(&mut function.body));
        entities.variables.for_each_mut(|variable| visit(&mut variable.body));
        entities.tables.for_each_mut(|table| table.argument.iter_mut().for_each(&mut *visit));
        self.integration
            .integrals
            .for_each_mut(|integral| integral.iter_bodies().for_each(&mut *visit));
    }

    /// Executes INITIAL for a logic switch, which is set unless `value` is 0.
    pub fn initialize_switch(&mut self, slot: Slot, value: f64) {
        self.logic(slot, if value == 0.0 { Logic::Reset } else { Logic::Set });
    }

    /// Executes INITIAL for every element of a matrix.
    pub fn fill_matrix(&mut self, slot: Slot, value: impl Storable) -> ExecResult {
        for position in self.entities.matrices[slot.index()].elements.to_range() {
            let stored = value.store_in_cell(&mut self.entities.element_texts, position);
            let (number, width) = (self.check(stored)?, self.entities.matrices[slot.index()].width);
            self.entities.elements[position] = self.fit_to_width(width, number)?;
        }
        self.notify_entity_change(Kind::Matrix, slot);
        Ok(())
    }

    /// Executes RMULT for `stream`, which is from 1 to 8.
    pub fn rmult(&mut self, stream: u32, seed: f64) -> ExecResult {
        // GPSS World accepts a seed of 0.
        let seed = if S::POLICY.accepts_zero_seed && seed == 0.0 { 1.0 } else { seed };
        let seed = to_entity_number("", seed).map_err(|_| {
            ErrorKind::ValueOutOfRange
                .with_message("a seed of RMULT must be from 1 to 2147483647")
                .with_value(seed)
        });
        let (seed, slot) = (
            self.check(seed)?,
            self.entities.entity_index.find_by_number(Kind::Stream, stream).map(|entry| entry.slot),
        );
        self.random.apply_rmult(stream, slot, seed);
        Ok(())
    }

    /// Executes an empty or omitted operand of RMULT. It consumes a system number in both modes, so
    /// that both assign the same numbers to names.
    pub fn execute_empty_rmult(&mut self, stream: u32) -> ExecResult {
        let number = self.names.take_system_number();
        if S::POLICY.seeds_empty_rmult_operands {
            self.rmult(stream, number.into())
        } else {
            Ok(())
        }
    }

    /// Executes SHOW: writes `value` to the journal.
    pub fn show(&mut self, value: Value) {
        self.host.journal(format_args!("{value}"));
    }
}
