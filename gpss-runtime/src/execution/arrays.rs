//! Arrays of entities, and the elements of array inputs. `base` is the entity number before an
//! array's first member.

use crate::execution::{ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{ErrorKind, Kind, MAX_ARRAY_LEN, Name, Slot, Subject, to_zero_based_index};

impl<S: Layout> Simulation<S> {
    /// Returns the entity number of the member at `index` of the array `name`.
    #[inline(always)]
    pub fn locate_member(&mut self, name: Name, base: u32, index: f64) -> ExecResult<f64> {
        let len = (self.read_user_variable(name)? as u32).min(MAX_ARRAY_LEN);
        let offset = to_zero_based_index(index, len)
            .ok_or_else(|| ErrorKind::BadIndex.with_subject(Subject::Name(name)).with_value(index));
        self.check(offset).map(|offset| f64::from(base + 1 + offset as u32))
    }

    /// Executes ARRAY for the entities of `kind`, so that the report lists unused members too.
    pub fn create_members(&mut self, kind: Kind, base: u32, len: f64) -> ExecResult {
        self.define_members(kind, base, len, |_, _| Ok(()))
    }

    /// Executes STORAGE for each of the `len` members of an array.
    pub fn define_storages(&mut self, base: u32, len: f64, capacity: f64) -> ExecResult {
        self.define_members(Kind::Storage, base, len, |sim, slot| {
            sim.define_storage(slot, capacity)
        })
    }

    fn define_members(
        &mut self,
        kind: Kind,
        base: u32,
        len: f64,
        mut define: impl FnMut(&mut Self, Slot) -> ExecResult,
    ) -> ExecResult {
        let is_valid = (1.0..=MAX_ARRAY_LEN.into()).contains(&len) && len == f64::from(len as u32);
        let build_fault = |rule| ErrorKind::ValueOutOfRange.with_message(rule).with_value(len);
        self.require(is_valid, || {
            build_fault("the size of an ARRAY must be an integer from 1 to 65000")
        })?;
        let last = base + len as u32;
        self.require(self.entities.entity_index.find_by_number(kind, last + 1).is_none(), || {
            build_fault("the size of an ARRAY must not fall without a restart")
        })?;
        self.create_static_entities(kind, base + 1..=last);
        (base + 1..=last).try_for_each(|number| {
            let slot = self.resolve_defined_entity(kind, number.into(), None)?;
            define(self, slot)
        })
    }

    /// Returns the element at `index`, which is from 1, of the array input at `input`.
    #[inline(always)]
    pub fn read_input_element(&mut self, input: usize, index: f64) -> ExecResult<f64> {
        let element = self.inputs[input].get_element(&self.input_elements, index);
        self.check(element.ok_or_else(|| {
            ErrorKind::BadIndex.with_subject(Subject::Input(input as u32)).with_value(index)
        }))
    }
}
