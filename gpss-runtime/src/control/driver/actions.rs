//! Host actions and input changes between runs. A rejected value leaves the model unchanged.

use super::Driver;
use crate::interface::{ArraySource, Input};
use crate::results::{Error, FaultContext};

/// What the host assigns to an input or to the arguments of an action.
#[derive(Clone, Copy)]
pub enum HostValues<'a> {
    /// The value of an input, or of each argument.
    Numbers(&'a [f64]),
    /// The elements of an array input.
    Array(ArraySource<'a>),
    /// The element of an array input at a zero-based index, which must be in range.
    Element(usize, f64),
}

impl<'a> HostValues<'a> {
    /// Returns `value` for `element` of an array input, or else for a scalar input.
    pub(crate) fn from_value(element: Option<usize>, value: &'a f64) -> Self {
        element.map_or(Self::Numbers(core::slice::from_ref(value)), |index| {
            Self::Element(index, *value)
        })
    }
}

impl core::fmt::Debug for HostValues<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("HostValues").finish_non_exhaustive()
    }
}

impl Driver<'_, '_> {
    /// Fails unless `input` is a valid value of the input at `index`.
    pub(super) fn check_input(&self, index: usize, input: Input) -> Result<(), Error> {
        let (state, context) = (self.get_state(), self.get_input_context(index));
        input.check_value(state.input_elements).map_err(|fault| Error::new(fault, context, &state))
    }

    fn get_input_context(&self, input: usize) -> FaultContext {
        FaultContext { input: Some(input), ..FaultContext::default() }
    }

    /// Calls `visit` with the index and the new state of each input from `first` on that `values` has
    /// a value for. It ends at the first error.
    fn visit_new_inputs(
        &mut self,
        first: usize,
        values: HostValues<'_>,
        visit: fn(&mut Self, usize, Input) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let count = if let HostValues::Numbers(numbers) = values { numbers.len() } else { 1 };
        (first..first + count).try_for_each(|index| {
            let (inputs, elements) = self.simulation.get_inputs_mut();
            // The inputs are missing if their allocation has failed, which the next run reports.
            let Some(&input) = inputs.get(index) else { return Ok(()) };
            let input = match values {
                HostValues::Numbers(numbers) => input.with_value(numbers[index - first]),
                HostValues::Array(source) => input.with_elements(elements, source),
                HostValues::Element(index, value) => input.with_element(elements, index, value),
            };
            visit(self, index, input)
        })
    }

    fn store_input(&mut self, index: usize, input: Input) -> Result<(), Error> {
        self.simulation.get_inputs_mut().0[index] = input;
        Ok(())
    }

    /// Sets the input at `index`, with no check and no effect before the next restart.
    pub(crate) fn prepare_input(&mut self, index: usize, values: HostValues<'_>) {
        _ = self.visit_new_inputs(index, values, Self::store_input);
    }

    /// Sets the input at `index`, and restarts. The next run reports an invalid value.
    pub(crate) fn restart_with(&mut self, index: usize, values: HostValues<'_>) {
        self.prepare_input(index, values);
        self.restart(None);
    }

    /// Assigns `values` to an input, or to the arguments of an action, starting at the index
    /// `first`.
    pub(crate) fn apply_host_action(
        &mut self,
        first: usize,
        values: HostValues<'_>,
    ) -> Result<(), Error> {
        self.visit_new_inputs(first, values, |driver, index, input| {
            driver.check_input(index, input)
        })?;
        let is_input = self
            .simulation
            .get_metadata()
            .get_input(first)
            .is_some_and(|declaration| declaration.is_input);
        // The new value may fix the failure of the setup commands.
        if is_input && !self.progress.is_initialized {
            self.restart_with(first, values);
            return self.progress.error.map_or(Ok(()), Err);
        }
        self.progress.get_fatal_error().map_or(Ok(()), Err)?;
        let previous = self.get_state().inputs[first];
        self.visit_new_inputs(first, values, Self::store_input)?;
        self.simulation.set_remaining_steps(self.budget);
        self.run_refresh_commands(first).inspect_err(|_| {
            if is_input {
                _ = self
                    .store_input(first, previous)
                    .and_then(|()| self.run_refresh_commands(first));
            }
        })?;
        self.progress.is_used |= !is_input;
        self.simulation.record_host_action();
        Ok(())
    }

    /// Executes the commands that depend on `input`, except those that the run has not reached yet.
    fn run_refresh_commands(&mut self, input: usize) -> Result<(), Error> {
        let pending_commands =
            self.progress.cursor..self.simulation.get_metadata().get_commands().len();
        for position in 0.. {
            let declaration = self.simulation.get_metadata().get_input(input);
            let Some(&command) =
                declaration.and_then(|declaration| declaration.refresh_commands.get(position))
            else {
                break;
            };
            let command = command as usize;
            if !pending_commands.contains(&command)
                && self.simulation.execute_command(command, &mut |_| {}).is_err()
            {
                let (fault, _) = self.simulation.take_fault();
                return Err(Error::new(fault, self.get_input_context(input), &self.get_state()));
            }
        }
        Ok(())
    }
}
