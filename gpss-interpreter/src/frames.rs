//! The variables of interpreted code. The locals of all procedures in progress are on two flat
//! stacks, so a call does not allocate once those have grown.

use gpss_compiler::ir::{Local, Operand};
use gpss_runtime::{Slot, Value};

use crate::closure::{AnyClosure, Closure, Output, box_closure};
use crate::code::Compiler;
use crate::layout::InterpreterLayout;
use crate::operand::{Evaluate, OperandType};

#[derive(Clone, Default)]
pub(crate) struct Frames {
    pub(crate) entity: Slot,
    pub(crate) scanned: f64,
    /// True while a closure returns a NaN that stands for a fault.
    pub(crate) has_failed: bool,
    pub(crate) numbers: Vec<f64>,
    pub(crate) values: Vec<Value>,
    /// The start of the locals of the innermost procedure.
    pub(crate) base: Extent,
}

/// A number of cells on each stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    numbers: usize,
    values: usize,
}

impl Frames {
    pub(crate) fn get_top(&self) -> Extent {
        Extent { numbers: self.numbers.len(), values: self.values.len() }
    }

    /// Makes the stacks end `len` cells above `base`. New cells are unassigned.
    #[inline(always)]
    pub(crate) fn resize(&mut self, base: Extent, len: Extent) {
        self.numbers.resize(base.numbers + len.numbers, f64::NAN);
        if self.values.len() != base.values + len.values {
            self.values.resize(base.values + len.values, Value::Unspecified);
        }
    }
}

/// The position of a local's first cell, relative to its procedure's base.
#[derive(Clone, Copy)]
pub(crate) enum LocalAddress {
    Number(usize),
    Value(usize),
}

/// Returns the address of each of `locals`, and their total size.
pub(crate) fn allocate_locals(locals: &[Local]) -> (Vec<LocalAddress>, Extent) {
    let mut len = Extent::default();
    let addresses = locals.iter().map(|local| {
        let (end, to_address): (_, fn(_) -> _) = match local.is_value {
            true => (&mut len.values, LocalAddress::Value),
            false => (&mut len.numbers, LocalAddress::Number),
        };
        let start = *end;
        *end += local.element_count.unwrap_or(1);
        to_address(start)
    });
    (addresses.collect(), len)
}

/// The type of the cells of one stack.
pub(crate) trait Cell: Output {
    /// Returns the cell at `offset` from the base.
    fn get_cell(frames: &mut Frames, offset: usize) -> &mut Self;
}

impl Cell for f64 {
    #[inline(always)]
    fn get_cell(frames: &mut Frames, offset: usize) -> &mut Self {
        &mut frames.numbers[frames.base.numbers + offset]
    }
}

impl Cell for Value {
    #[inline(always)]
    fn get_cell(frames: &mut Frames, offset: usize) -> &mut Self {
        &mut frames.values[frames.base.values + offset]
    }
}

impl Compiler<'_> {
    fn compile_offset<S: InterpreterLayout>(
        self,
        offset: Option<&Operand>,
    ) -> impl Evaluate<S, Output = usize> + use<S> {
        <usize as OperandType<S>>::compile(self, offset.unwrap_or(&Operand::from(0usize)))
    }

    fn compile_cell_read<S: InterpreterLayout, T: Cell>(
        self,
        start: usize,
        offset: Option<&Operand>,
    ) -> AnyClosure {
        let offset = self.compile_offset::<S>(offset);
        Box::new(box_closure(move |sim, context| {
            let offset = offset.evaluate(sim, context)?;
            Ok(*T::get_cell(&mut sim.frames, start + offset))
        }))
    }

    pub(crate) fn compile_local_read<S: InterpreterLayout>(
        self,
        local: usize,
        offset: Option<&Operand>,
    ) -> AnyClosure {
        match self.locals[local] {
            LocalAddress::Number(start) => self.compile_cell_read::<S, f64>(start, offset),
            LocalAddress::Value(start) => self.compile_cell_read::<S, Value>(start, offset),
        }
    }

    fn compile_cell_write<S: InterpreterLayout, T>(
        self,
        start: usize,
        offset: Option<&Operand>,
        value: &Operand,
    ) -> Closure<S, ()>
    where
        T: Cell + OperandType<S, Code: Evaluate<S, Output = T>>,
    {
        let (offset, value) = (self.compile_offset::<S>(offset), T::compile(self, value));
        box_closure(move |sim, context| {
            let (offset, value) = (offset.evaluate(sim, context)?, value.evaluate(sim, context)?);
            *T::get_cell(&mut sim.frames, start + offset) = value;
            Ok(())
        })
    }

    pub(crate) fn compile_local_write<S: InterpreterLayout>(
        self,
        local: usize,
        offset: Option<&Operand>,
        value: &Operand,
    ) -> Closure<S, ()> {
        match self.locals[local] {
            LocalAddress::Number(start) => self.compile_cell_write::<S, f64>(start, offset, value),
            LocalAddress::Value(start) => self.compile_cell_write::<S, Value>(start, offset, value),
        }
    }
}
