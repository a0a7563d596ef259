//! The parts of TRANSFER, LOOP, COUNT and SELECT that are more than a choice of destination.

use core::hint::select_unpredictable;

use crate::execution::{BlockExit, ExecResult, Simulation, Warning};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{
    Block, ErrorKind, Id, Kind, PROBABILITY_TOLERANCE, Relation, Slot, Subject, is_near_integer,
    to_bounded_count, to_thousandths,
};
use crate::random::{Draw, VariateSource};
use crate::state::TransferAttempt;

/// The exclusive limit on the number of entities that a COUNT or SELECT examines.
pub(crate) const SCAN_LIMIT: i64 = 32_768;

/// The criterion of a COUNT, SELECT or group search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search<T = f64> {
    /// The first candidate whose value has the relation to the reference value.
    First(Relation, T),
    /// The first candidate with the minimum value.
    Min,
    /// The first candidate with the maximum value.
    Max,
}

impl Search {
    /// Returns true if `value` satisfies the relation, or improves on the extremum `best`.
    #[inline(always)]
    pub(crate) fn is_preferred(self, value: f64, best: Option<f64>) -> bool {
        match self {
            Self::First(relation, reference) => relation.is_satisfied(value, reference),
            Self::Min => best.is_none_or(|best| value < best),
            Self::Max => best.is_none_or(|best| value > best),
        }
    }

    #[inline(always)]
    fn select_better(self, value: f64, best: f64) -> f64 {
        if self.is_preferred(value, Some(best)) { value } else { best }
    }
}

impl<S: Layout> Simulation<S> {
    /// Executes a fractional TRANSFER. Returns true with the probability that [`to_thousandths`]
    /// computes from `operand`.
    #[inline(always)]
    pub fn draw_transfer(
        &mut self,
        draw: Draw,
        operand: f64,
        is_thousandths: bool,
    ) -> ExecResult<bool> {
        let rounds = S::POLICY.rounds_probabilities;
        let is_thousandths = is_thousandths || rounds && operand > 1.0 + PROBABILITY_TOLERANCE;
        let thousandths = self.check(to_thousandths(operand, is_thousandths))?;
        if const { S::POLICY.rounds_probabilities } && !is_near_integer(thousandths) {
            self.warn(Warning::RoundedProbability, Subject::Absent, thousandths / 1000.0);
        }
        Ok(self.random.get_source(draw).sample_bernoulli(thousandths))
    }

    /// Executes TRANSFER SIM: returns and clears the delay indicator.
    #[inline]
    pub fn take_delay_indicator(&mut self) -> bool {
        let delayed = self.get_active().get_scheduling_state().is_delayed;
        self.get_active_mut().update_scheduling_state(|scheduling| scheduling.is_delayed = false);
        delayed
    }

    /// Executes TRANSFER BOTH: attempts `first`, then `second`. For `shared_condition`, see
    /// [`Self::begin_condition`].
    #[inline]
    pub fn attempt_both(
        &mut self,
        first: Block,
        second: Block,
        shared_condition: Option<Block>,
    ) -> ExecResult {
        self.cursor.shared_condition = shared_condition;
        self.start_attempt(first, second, i32::from(second.0) - i32::from(first.0))
    }

    /// Executes TRANSFER ALL: attempts the blocks from `first` to `last`, `step` apart.
    #[inline(always)]
    pub fn attempt_all(
        &mut self,
        first: Block,
        last: Block,
        step: f64,
        shared_condition: Option<Block>,
    ) -> ExecResult {
        self.cursor.shared_condition = shared_condition;
        let step = self.check(to_bounded_count(
            step,
            1,
            "operand D of TRANSFER ALL (the step) must be at least 1",
        ))?;
        let distance = i64::from(last.0) - i64::from(first.0);
        let rule = "in TRANSFER ALL, C minus B must be a non-negative multiple of the step D";
        self.require(distance >= 0 && distance % step == 0, || {
            ErrorKind::BadArgument.with_message(rule)
        })?;
        self.start_attempt(first, last, step as i32)
    }

    #[inline(always)]
    fn start_attempt(&mut self, first: Block, last: Block, step: i32) -> ExecResult {
        self.clear_entry_counted();
        self.membership_lists.clear_dependencies();
        self.cursor.attempt = TransferAttempt {
            transaction: self.cursor.active,
            transfer_block: self.cursor.current_block,
            candidate_block: first,
            last_candidate_block: last,
            step,
        };
        self.count_jump(first.min(last))?;
        Err(BlockExit::Try(first))
    }

    #[inline(always)]
    pub(crate) fn is_attempting(&self) -> bool {
        S::ATTEMPTS
            && self.cursor.attempt.transaction == self.cursor.active
            && self.cursor.attempt.transfer_block == self.cursor.current_block
    }

    #[inline(always)]
    pub(crate) fn end_attempt(&mut self) {
        self.cursor.attempt.transaction = Id::NONE;
    }

    #[inline(always)]
    pub(super) fn refuse_attempt(&mut self, kind: Kind, slot: Slot) -> BlockExit {
        self.record_retry_dependency(kind, slot)
            .err()
            .unwrap_or_else(|| self.try_next_destination())
    }

    /// Attempts the next destination after a refusal. After the last, waits inside the TRANSFER.
    pub(crate) fn try_next_destination(&mut self) -> BlockExit {
        let attempt = &mut self.cursor.attempt;
        if attempt.candidate_block != attempt.last_candidate_block {
            attempt.candidate_block =
                Block((i32::from(attempt.candidate_block.0) + attempt.step) as u16);
            return BlockExit::Try(attempt.candidate_block);
        }
        self.end_attempt();
        self.cursor.evaluating_block = self.cursor.current_block;
        self.get_active_mut()
            .update_scheduling_state(|scheduling| scheduling.is_entry_counted = true);
        self.wait_on_dependencies()
    }

    /// Executes LOOP: decrements the parameter in `slot`. Returns true if it is still positive.
    #[inline(always)]
    pub fn decrement_loop_counter(&mut self, slot: Slot) -> ExecResult<bool> {
        let remaining = self.read_parameter(slot)? - 1.0;
        self.set_parameter(slot, remaining)?;
        Ok(remaining > 0.0)
    }

    #[inline(always)]
    fn check_scan_range(&mut self, first: f64, last: f64) -> ExecResult<core::ops::Range<i64>> {
        let first = self.check(to_bounded_count(
            first,
            1,
            "operand B (the first entity number) must be at least 1",
        ))?;
        let last = self.check(to_bounded_count(
            last,
            first,
            "operand C (the last entity number) must be at least operand B",
        ))?;
        let rule = "the number of entities from operand B to C must be below 32768";
        self.require(last - first < SCAN_LIMIT - 1, || {
            ErrorKind::ValueOutOfRange.with_message(rule).with_value((last - first + 1) as f64)
        })?;
        Ok(first..last.saturating_add(1))
    }

    /// Executes COUNT: returns the number of entities from `first` to `last` whose `value`
    /// satisfies `search`.
    #[inline(always)]
    pub fn count(
        &mut self,
        first: f64,
        last: f64,
        search: Search,
        mut value: impl FnMut(&mut Self, f64) -> ExecResult<f64>,
    ) -> ExecResult<f64> {
        let (mut count, mut best) = (0, None);
        for number in self.check_scan_range(first, last)? {
            let value = value(self, number as f64)?;
            match (search, search.is_preferred(value, best)) {
                (Search::First(..), holds) => count += i32::from(holds),
                (_, true) => (count, best) = (1, Some(value)),
                (_, false) => count += i32::from(best == Some(value)),
            }
        }
        Ok(count.into())
    }

    /// Executes SELECT: stores the number of the selected entity in `parameter`. If none matches,
    /// returns true if `has_exit`, and otherwise stores 0.
    #[inline(always)]
    pub fn select(
        &mut self,
        parameter: Slot,
        first: f64,
        last: f64,
        search: Search,
        has_exit: bool,
        mut value: impl FnMut(&mut Self, f64) -> ExecResult<f64>,
    ) -> ExecResult<bool> {
        let (mut found, mut best) =
            (0, if search == Search::Min { f64::INFINITY } else { f64::NEG_INFINITY });
        for number in self.check_scan_range(first, last)? {
            let value = value(self, number as f64)?;
            let is_better = search.is_preferred(value, Some(best));
            (found, best) =
                (select_unpredictable(is_better, number, found), search.select_better(value, best));
            if is_better && matches!(search, Search::First(..)) {
                break;
            }
        }
        if found == 0 && has_exit {
            return Ok(true);
        }
        self.set_parameter(parameter, found as f64).map(|()| false)
    }

    /// Fails because the `target` of an EXECUTE is a GENERATE or another EXECUTE.
    #[cold]
    pub fn fail_execute_target(&mut self, target: Block) -> BlockExit {
        self.fail(
            ErrorKind::BadTarget
                .with_message("a valid target of EXECUTE")
                .with_value(target.0.into()),
        )
    }
}
