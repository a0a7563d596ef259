//! Operators, conversions of strings to numbers, and the string library, by the rules of the mode.

use crate::collections::Storable;
use crate::execution::{ExecResult, Simulation, Warning};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{
    Binary, ErrorKind, Fault, StringProcedure, Suffix, Unary, Value, check_finite, parse_number,
};

impl<S: Layout> Simulation<S> {
    /// Applies `operator` to `operand`.
    #[inline(always)]
    pub fn apply_unary(&mut self, operator: Unary, operand: f64) -> ExecResult<f64> {
        self.check(operator.apply(operand))
    }

    /// Applies `operator` to `left` and `right`.
    #[inline(always)]
    pub fn apply_binary(&mut self, operator: Binary, left: f64, right: f64) -> ExecResult<f64> {
        self.check(operator.apply(left, right))
    }

    /// Returns a string constant as a value.
    pub fn create_text(&mut self, text: &str) -> ExecResult<Value> {
        self.check(Value::copy_from_str(text))
    }

    /// Converts a value to a number, by the rule of the model's mode.
    #[inline(always)]
    pub fn to_number(&mut self, value: impl Storable) -> ExecResult<f64> {
        value.to_number().or_else(|fault| self.recover_conversion(fault))
    }

    /// Recovers from a failed conversion as GPSS World does, with the text's numeric prefix that
    /// `fault` carries.
    #[cold]
    pub(crate) fn recover_conversion(&mut self, fault: Fault) -> ExecResult<f64> {
        let is_tolerated = S::POLICY.converts_any_text && fault.kind == ErrorKind::NotANumber;
        self.fail_or_warn(is_tolerated, Warning::TextAsNumber, fault)?;
        self.check(check_finite(fault.value))
    }

    /// Calls a procedure of the string library.
    pub fn call_string_procedure(
        &mut self,
        procedure: StringProcedure,
        arguments: &[Value],
    ) -> ExecResult<Value> {
        let mut numbers = [0.0; 3];
        for (index, argument) in procedure
            .get_numeric_arguments()
            .filter_map(|index| Some((index, arguments.get(index)?)))
        {
            let number = match (procedure, argument) {
                (StringProcedure::Value, Value::Text(text)) => parse_number(text, Suffix::Unit),
                _ => argument.coerce_to_number(),
            };
            numbers[index] = number.or_else(|fault| self.recover_conversion(fault))?;
        }
        self.check(procedure.apply(arguments, numbers))
    }
}
