//! System numerical attributes, queries, function lookups and random draws in operands.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{
    Block, BlockSna, Body, ErrorKind, Id, Kind, Query, Region, Slot, Sna, SystemSna, Value,
    bool_to_f64, check_finite, to_zero_based_index,
};
use crate::random::{self, Distribution, Draw, VariateSource};

impl<S: Layout> Simulation<S> {
    /// Returns the attribute `sna` of the entity in `slot`.
    #[inline(always)]
    pub fn read_entity_sna(&mut self, sna: Sna, slot: Slot) -> ExecResult<f64> {
        self.track_entity_read(sna.get_entity_kind(), slot)?;
        if S::CLASSIC && sna.get_entity_kind() == Kind::Table {
            self.record_completed_periods(slot);
        }
        let (period, index) = (self.clock.get_period(), slot.index());
        Ok(match sna {
            Sna::F | Sna::Fc | Sna::Fv | Sna::Fr | Sna::Ft => {
                self.entities.facilities[index].read_sna(sna, period)
            }
            Sna::Fi => bool_to_f64(
                self.membership_lists
                    .as_view()
                    .len(self.entities.facilities[index].interrupt_chain)
                    > 0,
            ),
            Sna::Q | Sna::Qa | Sna::Qc | Sna::Qm | Sna::Qz | Sna::Qt | Sna::Qx => {
                self.entities.queues[index].read_sna(sna, period)
            }
            Sna::MeanWait => {
                let queue = &self.entities.queues[index];
                self.sketches.has_empty_read |=
                    queue.count_completed_waits() == 0 && queue.counter.content > 0;
                self.check(check_finite(self.entities.queues[index].get_mean_wait()))?
            }
            Sna::S
            | Sna::R
            | Sna::Sa
            | Sna::Sc
            | Sna::Sm
            | Sna::Sr
            | Sna::St
            | Sna::Se
            | Sna::Sf
            | Sna::Sv => self.entities.storages[index].read_sna(sna, period),
            Sna::Ch => self.entities.user_chains[index].counter.content as f64,
            Sna::Ca => self.entities.user_chains[index].counter.get_average_content(period),
            Sna::Cc => self.entities.user_chains[index].counter.entry_count as f64,
            Sna::Cm => self.entities.user_chains[index].counter.max as f64,
            Sna::Ct => self.entities.user_chains[index].counter.get_average_time(period),
            Sna::WeightedMean | Sna::Tb | Sna::Tc | Sna::Td => {
                self.check(check_finite(self.entities.tables[index].read_sna(sna)))?
            }
            Sna::Ls => bool_to_f64(self.entities.switches[index].is_set),
            Sna::Gn => self.entities.numeric_groups[index].members.len().into(),
            Sna::Gt => {
                self.membership_lists.as_view().len(self.entities.groups[index].members).into()
            }
        })
    }

    /// Returns the attribute `sna` of `block`.
    #[inline(always)]
    pub fn read_block_sna(&mut self, sna: BlockSna, block: Block) -> ExecResult<f64> {
        self.track_block_read(block)?;
        let counts = &self.blocks.counts[block.index()];
        match sna {
            BlockSna::N => Ok(counts.entry_count as i64 as f64),
            BlockSna::W => Ok(f64::from(
                counts.suspended_count.get()
                    + u32::from(
                        self.cursor.active != Id::NONE && self.cursor.current_block == block,
                    ),
            )),
            BlockSna::Mb => self.has_set_member_in(block).map(bool_to_f64),
        }
    }

    fn has_set_member_in(&mut self, block: Block) -> ExecResult<bool> {
        let assembly_set = self.read_system_sna(SystemSna::A1)? as u64;
        let (active_number, suspended_count) =
            (self.get_active().number, self.blocks.counts[block.index()].suspended_count.get());
        if self.match_chains.count_in_block(block) == suspended_count {
            return Ok(
                suspended_count > 0 && self.find_first_set_member(block, assembly_set).is_some()
            );
        }
        let mut others = self
            .transactions
            .initialized_items()
            .iter()
            .filter(|other| other.number != 0 && other.number != active_number);
        Ok(others
            .any(|other| other.current_block == block && other.get_assembly_set() == assembly_set))
    }

    /// Returns the attribute `sna` of the system or the active transaction.
    #[inline(always)]
    pub fn read_system_sna(&mut self, sna: SystemSna) -> ExecResult<f64> {
        if matches!(sna, SystemSna::A1 | SystemSna::M1 | SystemSna::Pr | SystemSna::Xn1) {
            self.require(self.cursor.active != Id::NONE, || ErrorKind::NoTransaction.into())?;
        }
        Ok(match sna {
            SystemSna::A1 => self.get_active().get_assembly_set() as i64 as f64,
            SystemSna::Ac1 => self.read_clock()?,
            SystemSna::C1 => self.read_clock()? - self.clock.period_start,
            SystemSna::M1 => self.read_clock()? - self.get_active().mark_time,
            SystemSna::Pr => self.get_active().get_priority().into(),
            SystemSna::Tg1 => self.run.termination_count as f64,
            SystemSna::Xn1 => self.get_active().number as i64 as f64,
            SystemSna::Z1 => i32::MAX.into(),
        })
    }

    pub(crate) fn find_transaction(&mut self, number: f64) -> Option<Id> {
        let id = self
            .numbers
            .members
            .find_number(&mut self.numbers.live_transactions, number as i64 as f64)
            .ok()?;
        Some(self.numbers.members[id].transaction)
    }

    fn require_transaction(&mut self, number: f64) -> ExecResult<Id> {
        let id = self.find_transaction(number);
        self.check(id.ok_or(ErrorKind::NoSuchTransaction.with_value(number)))
    }

    /// Evaluates the `QueryXN` procedure `query` for the transaction with the given `number`.
    pub fn query_transaction(&mut self, query: Query, number: f64) -> ExecResult<f64> {
        if query == Query::Exist {
            return Ok(bool_to_f64(self.find_transaction(number).is_some()));
        }
        let id = self.require_transaction(number)?;
        Ok(match query {
            Query::AssemblySet => self.transactions[id].get_assembly_set() as f64,
            Query::Priority => self.transactions[id].get_priority().into(),
            Query::M1 => self.transactions[id].mark_time,
            Query::Exist => 1.0,
        })
    }

    /// Evaluates `QueryXNParameter`: returns the parameter in `slot` of transaction `number`.
    pub fn query_parameter(&mut self, number: f64, slot: Slot) -> ExecResult<Value> {
        let id = self.require_transaction(number)?;
        self.get_parameter_value_of(id, slot)
    }

    /// Draws the SNA `RN`: an integer from 0 to 999.
    #[inline(always)]
    pub fn draw_random_number(&mut self, draw: Draw) -> f64 {
        random::sample_random_number(&mut self.random.get_source(draw))
    }

    /// Draws the `A,B` interval of a GENERATE or ADVANCE: uniform within `half_width` of `mean`.
    #[inline(always)]
    pub fn draw_uniform_interval(&mut self, draw: Draw, mean: f64, half_width: f64) -> f64 {
        let mut source = self.random.get_source(draw);
        // A classic spread is truncated to an integer, so it must exclude its upper bound.
        let unit = if S::CLASSIC { source.sample_unit() } else { source.sample_closed_unit() };
        random::scale_to_spread(unit, mean, half_width)
    }

    /// Draws a variate from a library `distribution` with the given `arguments`.
    #[inline(always)]
    pub fn sample_distribution(
        &mut self,
        draw: Draw,
        distribution: Distribution,
        arguments: &[f64],
    ) -> ExecResult<f64> {
        let variate = distribution.sample(&mut self.random.get_source(draw), arguments);
        self.check(variate)
    }

    /// Returns the body that currently defines the function in `slot`.
    #[inline(always)]
    pub fn get_function_body(&mut self, slot: Slot) -> Body {
        self.entities.functions[slot.index()].body
    }

    /// Returns the body that currently defines the variable in `slot`. `boolean` is true if the
    /// reference is `BV`, and must match the definition.
    #[inline(always)]
    pub fn get_variable_body(&mut self, slot: Slot, boolean: bool) -> ExecResult<Body> {
        let variable = self.entities.variables[slot.index()];
        self.require(variable.is_boolean == boolean, || {
            ErrorKind::WrongVariable.with_entity(Kind::Variable, slot)
        })?;
        Ok(variable.body)
    }

    /// Evaluates the continuous function with these `points` at `argument`.
    #[inline(always)]
    pub fn interpolate(&mut self, points: Region, argument: f64) -> ExecResult<f64> {
        self.record_branch(|sim| {
            random::count_points_below(&sim.entities.points[points.to_range()], argument)
        });
        self.check(check_finite(random::interpolate(
            &self.entities.points[points.to_range()],
            argument,
        )))
    }

    /// Draws a variate from the continuous function with these `points`.
    #[inline(always)]
    pub fn draw_continuous(&mut self, points: Region, draw: Draw) -> ExecResult<f64> {
        let variate = random::draw_interpolated(
            &self.entities.points[points.to_range()],
            &mut self.random.get_source(draw),
        );
        self.check(check_finite(variate))
    }

    /// Returns the zero-based index of the point that a discrete function selects for `argument`.
    #[inline(always)]
    pub fn find_discrete_point(&mut self, points: Region, argument: f64) -> usize {
        let point = random::find_step_index(&self.entities.points[points.to_range()], argument);
        self.record_branch(|_| point);
        point
    }

    /// Draws the zero-based index of a point of a discrete function.
    #[inline(always)]
    pub fn draw_point(&mut self, points: Region, draw: Draw) -> usize {
        random::draw_column(
            &self.entities.points[points.to_range()],
            &mut self.random.get_source(draw),
        )
    }

    /// Returns the zero-based index of the point that a list function selects for `argument`.
    #[inline(always)]
    pub fn find_list_point(&mut self, points: Region, argument: f64) -> ExecResult<usize> {
        // GETLIST is compiled to a list function.
        let subject = if self.uses_scan() {
            "a list function, or for the numbers in a GETLIST's file"
        } else {
            "a list function"
        };
        let out_of_range = || ErrorKind::BadIndex.with_message(subject).with_value(argument);
        self.record_branch(|_| argument as usize);
        self.check(to_zero_based_index(argument, points.len).ok_or_else(out_of_range))
    }

    /// Returns the y value of the point at the index `point`.
    #[inline(always)]
    pub fn get_point_value(&mut self, points: Region, point: usize) -> f64 {
        self.entities.points[points.to_range()][point].y
    }
}
