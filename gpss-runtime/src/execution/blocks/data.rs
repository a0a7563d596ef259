//! Parameters, savevalues, matrix elements and switches: reading them, and the blocks that set them.

use crate::collections::{Storable, Store};
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{Binary, ErrorKind, Fault, Id, Kind, Slot, Subject, Value};
use crate::state::compute_element_offset;

/// The `+` or `-` after operand A of ASSIGN, SAVEVALUE and MSAVEVALUE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// Adds to the current value (`+`).
    Add,
    /// Subtracts from the current value (`-`).
    Subtract,
}

impl Update {
    #[inline(always)]
    fn apply(self, old: f64, change: f64) -> Result<f64, Fault> {
        match self {
            Self::Add => Binary::Add.apply(old, change),
            Self::Subtract => Binary::Subtract.apply(old, change),
        }
    }
}

/// The operator of LOGIC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    /// Sets the switch (`S`).
    Set,
    /// Resets the switch (`R`).
    Reset,
    /// Inverts the switch (`I`).
    Invert,
}

impl<S: Layout> Simulation<S> {
    /// Returns `read`, the result of reading a non-numeric cell. If the store `Texts` does not
    /// exist, that is always a fault, and this shows the optimiser that the run does not continue.
    #[inline(always)]
    pub(crate) fn fail_unless_texts_exist<Texts: Store<u8>>(
        read: ExecResult<f64>,
    ) -> ExecResult<f64> {
        if Texts::EXISTS {
            Self::narrow_to_fault(read)
        } else {
            Self::narrow_to_fault(Err(BlockExit::Fault))
        }
    }

    /// Returns the active transaction's parameter in `slot` as a number (SNA `P`).
    #[inline(always)]
    pub fn read_parameter(&mut self, slot: Slot) -> ExecResult<f64> {
        self.get_parameter_of(self.cursor.active, slot)
    }

    #[inline(always)]
    pub(crate) fn get_parameter_of(&mut self, id: Id, slot: Slot) -> ExecResult<f64> {
        let number = self.transactions[id].get_parameter(slot);
        if number.is_nan() {
            Self::fail_unless_texts_exist::<S::ParameterTexts<u8>>(self.convert_parameter(id, slot))
        } else {
            Ok(number)
        }
    }

    #[cold]
    #[inline(never)]
    fn convert_parameter(&mut self, id: Id, slot: Slot) -> ExecResult<f64> {
        let value = self.get_parameter_value_of(id, slot)?;
        self.to_number(value)
    }

    /// Returns the active transaction's parameter in `slot`, which may be a string.
    pub fn read_parameter_value(&mut self, slot: Slot) -> ExecResult<Value> {
        self.get_parameter_value_of(self.cursor.active, slot)
    }

    pub(crate) fn load_parameter(&self, id: Id, slot: Slot) -> Value {
        let transaction = &self.transactions[id];
        Value::from_cell(transaction.get_parameter(slot), &transaction.texts, slot.index())
    }

    pub(crate) fn get_parameter_value_of(&mut self, id: Id, slot: Slot) -> ExecResult<Value> {
        self.require(id != Id::NONE, || ErrorKind::NoTransaction.into())?;
        let value = self.load_parameter(id, slot);
        self.require(value != Value::Unspecified, || {
            ErrorKind::Unassigned.with_entity(Kind::Parameter, slot)
        })?;
        Ok(value)
    }

    /// Sets the active transaction's parameter in `slot`, for ASSIGN and every other block that
    /// sets one.
    #[inline(always)]
    pub fn set_parameter(&mut self, slot: Slot, value: impl Storable) -> ExecResult {
        self.set_parameter_of(self.cursor.active, slot, value)
    }

    #[inline(always)]
    pub(crate) fn set_parameter_of(
        &mut self,
        id: Id,
        slot: Slot,
        value: impl Storable,
    ) -> ExecResult {
        let stored = value.store_in_cell(&mut self.transactions[id].texts, slot.index());
        let number =
            self.check(stored).and_then(|number| self.fit_to_parameter_width(slot, number))?;
        self.transactions[id].set_parameter(slot, number);
        self.observe_assignment(id, (Kind::Parameter, slot), &[], number, value.as_text());
        Ok(())
    }

    /// Returns the parameter in `slot` for an increment or decrement, or 0 if it is unassigned.
    #[inline(always)]
    pub(crate) fn get_parameter_or_zero(&mut self, slot: Slot) -> ExecResult<f64> {
        let missing = self.get_active().get_parameter(slot).is_nan()
            && (!S::ParameterTexts::<u8>::EXISTS
                || self.load_parameter(self.cursor.active, slot) == Value::Unspecified);
        if missing { Ok(0.0) } else { self.read_parameter(slot) }
    }

    /// Executes `ASSIGN A+` or `ASSIGN A-` with the amount `change`.
    #[inline(always)]
    pub fn update_parameter(&mut self, slot: Slot, update: Update, change: f64) -> ExecResult {
        let old = self.get_parameter_or_zero(slot)?;
        let new = self.check(update.apply(old, change))?;
        self.set_parameter(slot, new)
    }

    /// Returns the savevalue in `slot` as a number (SNA `X`).
    #[inline(always)]
    pub fn read_savevalue(&mut self, slot: Slot) -> ExecResult<f64> {
        self.track_entity_read(Kind::Savevalue, slot)?;
        let number = self.entities.savevalues[slot.index()].value;
        if number.is_nan() {
            Self::fail_unless_texts_exist::<S::SavevalueTexts<u8>>(self.convert_savevalue(slot))
        } else {
            Ok(number)
        }
    }

    #[cold]
    #[inline(never)]
    fn convert_savevalue(&mut self, slot: Slot) -> ExecResult<f64> {
        let value = self.read_savevalue_value(slot)?;
        self.convert_stored_value(&value, Subject::Entity(Kind::Savevalue, slot))
    }

    /// Returns the savevalue in `slot`, which may be a string.
    pub fn read_savevalue_value(&mut self, slot: Slot) -> ExecResult<Value> {
        self.track_entity_read(Kind::Savevalue, slot)?;
        Ok(Value::from_cell(
            self.entities.savevalues[slot.index()].value,
            &self.entities.savevalue_texts,
            slot.index(),
        ))
    }

    /// Executes SAVEVALUE: stores `value` in `slot`.
    #[inline(always)]
    pub fn set_savevalue(&mut self, slot: Slot, value: impl Storable) -> ExecResult {
        let stored = value.store_in_cell(&mut self.entities.savevalue_texts, slot.index());
        let (number, width) = (self.check(stored)?, self.entities.savevalues[slot.index()].width);
        let number = self.fit_to_width(width, number)?;
        self.entities.savevalues[slot.index()].value = number;
        self.observe_assignment(
            self.cursor.active,
            (Kind::Savevalue, slot),
            &[],
            number,
            value.as_text(),
        );
        self.notify_entity_change(Kind::Savevalue, slot);
        Ok(())
    }

    /// Executes `SAVEVALUE A+` or `SAVEVALUE A-` with the amount `change`.
    #[inline(always)]
    pub fn update_savevalue(&mut self, slot: Slot, update: Update, change: f64) -> ExecResult {
        let old = self.read_savevalue(slot)?;
        let new = self.check(update.apply(old, change))?;
        self.set_savevalue(slot, new)
    }

    #[inline(always)]
    fn locate_element(&mut self, slot: Slot, indices: &[f64]) -> ExecResult<usize> {
        let matrix = &self.entities.matrices[slot.index()];
        let position = compute_element_offset(&matrix.sizes, indices)
            .map(|offset| matrix.elements.start as usize + offset);
        self.record_branch(|_| position.unwrap_or_default());
        self.check(
            position.map_err(|index| {
                ErrorKind::BadIndex.with_entity(Kind::Matrix, slot).with_value(index)
            }),
        )
    }

    /// Returns the matrix element at `indices` as a number (SNA `MX`, or `Name[..]` in PLUS).
    #[inline(always)]
    pub fn read_element(&mut self, slot: Slot, indices: &[f64]) -> ExecResult<f64> {
        self.track_entity_read(Kind::Matrix, slot)?;
        let position = self.locate_element(slot, indices)?;
        let number = self.entities.elements[position];
        if number.is_nan() {
            Self::fail_unless_texts_exist::<S::ElementTexts<u8>>(self.convert_element(position))
        } else {
            Ok(number)
        }
    }

    #[cold]
    #[inline(never)]
    fn convert_element(&mut self, position: usize) -> ExecResult<f64> {
        let value = Value::from_cell(f64::NAN, &self.entities.element_texts, position);
        self.convert_stored_value(&value, Subject::Literal("the matrix element"))
    }

    /// Returns the matrix element at `indices`, which may be a string.
    pub fn read_element_value(&mut self, slot: Slot, indices: &[f64]) -> ExecResult<Value> {
        self.track_entity_read(Kind::Matrix, slot)?;
        let position = self.locate_element(slot, indices)?;
        Ok(Value::from_cell(
            self.entities.elements[position],
            &self.entities.element_texts,
            position,
        ))
    }

    /// Executes MSAVEVALUE: stores `value` at `indices`.
    #[inline(always)]
    pub fn set_element(&mut self, slot: Slot, indices: &[f64], value: impl Storable) -> ExecResult {
        let position = self.locate_element(slot, indices)?;
        let stored = value.store_in_cell(&mut self.entities.element_texts, position);
        let (number, width) = (self.check(stored)?, self.entities.matrices[slot.index()].width);
        let number = self.fit_to_width(width, number)?;
        self.entities.elements[position] = number;
        self.observe_assignment(
            self.cursor.active,
            (Kind::Matrix, slot),
            indices,
            number,
            value.as_text(),
        );
        self.notify_entity_change(Kind::Matrix, slot);
        Ok(())
    }

    /// Executes `MSAVEVALUE A+` or `MSAVEVALUE A-` with the amount `change`.
    #[inline(always)]
    pub fn update_element(
        &mut self,
        slot: Slot,
        indices: &[f64],
        update: Update,
        change: f64,
    ) -> ExecResult {
        let old = self.read_element(slot, indices)?;
        let new = self.check(update.apply(old, change))?;
        self.set_element(slot, indices, new)
    }

    /// Returns the offset of `indices` in a procedure's temporary matrix with the given `sizes`.
    #[inline]
    pub fn locate_temporary_element(
        &mut self,
        sizes: &[u32],
        indices: &[f64],
    ) -> ExecResult<usize> {
        self.record_branch(|_| compute_element_offset(sizes, indices).unwrap_or_default());
        self.check(compute_element_offset(sizes, indices).map_err(|index| {
            ErrorKind::BadIndex.with_message("a temporary matrix").with_value(index)
        }))
    }

    /// Returns `number`, the value of a numeric temporary. Fails if it is NaN, which means
    /// unassigned.
    #[inline(always)]
    pub fn check_temporary(&mut self, number: f64) -> ExecResult<f64> {
        if number.is_nan() { self.check(Value::Unspecified.coerce_to_number()) } else { Ok(number) }
    }

    /// Executes LOGIC: applies `operator` to the switch in `slot`.
    #[inline(always)]
    pub fn logic(&mut self, slot: Slot, operator: Logic) {
        let switch = &mut self.entities.switches[slot.index()];
        switch.is_set = operator == Logic::Set || operator == Logic::Invert && !switch.is_set;
        self.notify_entity_change(Kind::Switch, slot);
    }

    /// Executes MARK with no operand: sets the active transaction's mark time to the clock.
    #[inline(always)]
    pub fn mark(&mut self) {
        self.get_active_mut().mark_time = self.clock.now;
    }
}
