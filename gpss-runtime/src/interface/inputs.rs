//! Numbers that the host supplies: inputs, arguments of host actions, and results of host
//! functions.

use core::any::{Any, TypeId};

use crate::language::{Block, ErrorKind, Fault, Subject, check_finite, to_zero_based_index};

mod sealed {
    pub trait Sealed {}
}

/// Every integer up to this magnitude is exactly representable as an `f64`.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

/// The set of numbers that a Rust type can represent.
#[derive(Debug)]
pub struct Domain {
    is_integer: bool,
    min: f64,
    max: f64,
    description: &'static str,
}

impl Domain {
    /// The variants of an enum are not known, so any integer is accepted.
    const DISCRIMINANT: &Self =
        &Self { description: "the discriminant of a variant", ..*i64::DOMAIN };

    /// Returns the domain of a [`Scalar`] type, or else that of an enum.
    fn from_type(type_id: TypeId) -> &'static Self {
        macro_rules! find_domain {
            ($($type:ty)*) => { [$((TypeId::of::<$type>(), <$type>::DOMAIN)),*] };
        }
        let domains = find_domain!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);
        let found = domains.into_iter().find(|&(other, _)| other == type_id);
        found.map_or(Self::DISCRIMINANT, |(_, domain)| domain)
    }

    fn contains(&self, number: f64) -> bool {
        (self.min..=self.max).contains(&number)
            && (!self.is_integer || number == number as i64 as f64)
    }
}

/// A type that can pass between a model and its host: a primitive number, or `bool` as 0 and 1.
///
/// The trait is sealed. It is implemented for `f32`, `f64`, `bool` and the integer types of up to
/// 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot pass between a model and its host",
    note = "use `f64`, `f32`, `bool` or an integer type of up to 64 bits"
)]
pub trait Scalar: Copy + sealed::Sealed {
    #[doc(hidden)]
    const DOMAIN: &'static Domain;

    #[doc(hidden)]
    fn to_number(self) -> f64;

    /// Converts `number`, truncating it for an integer type as GPSS does. Returns `None` if it is
    /// out of range.
    #[doc(hidden)]
    fn from_number(number: f64) -> Option<Self>;
}

macro_rules! scalars {
    ($is_integer:literal, $limit:expr, $description:literal: $($type:ty)*) => {$(
        impl sealed::Sealed for $type {}

        impl Scalar for $type {
            const DOMAIN: &'static Domain = &Domain {
                is_integer: $is_integer,
                min: (<$type>::MIN as f64).max(-$limit),
                max: (<$type>::MAX as f64).min($limit),
                description: concat!($description, " `", stringify!($type), "`"),
            };

            #[inline(always)]
            fn to_number(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn from_number(number: f64) -> Option<Self> {
                let truncated = if $is_integer { crate::language::truncate(number) } else { number };
                (Self::DOMAIN.min..=Self::DOMAIN.max).contains(&truncated).then_some(truncated as Self)
            }
        }
    )*};
}

scalars!(true, MAX_EXACT_INTEGER - 1.0, "an integer in the range of": u8 u16 u32 i8 i16 i32);
scalars!(true, MAX_EXACT_INTEGER - 1.0, "an integer below 2^53 in the range of": u64 usize);
scalars!(true, MAX_EXACT_INTEGER - 1.0, "an integer within ±2^53 in the range of": i64 isize);
scalars!(false, f64::MAX, "a finite": f32 f64);

impl sealed::Sealed for bool {}

impl Scalar for bool {
    const DOMAIN: &'static Domain =
        &Domain { is_integer: true, min: 0.0, max: 1.0, description: "0 or 1" };

    #[inline(always)]
    fn to_number(self) -> f64 {
        crate::language::bool_to_f64(self)
    }

    #[inline(always)]
    fn from_number(number: f64) -> Option<Self> {
        Some(number != 0.0)
    }
}

/// Converts `number` to an argument of a host function.
///
/// # Errors
///
/// Fails if `number` does not fit in `T`. The message is `rule`, which names the argument and its
/// type.
#[inline(always)]
pub fn convert_host_argument<T: Scalar>(number: f64, rule: &'static str) -> Result<T, Fault> {
    T::from_number(number).ok_or(ErrorKind::ValueOutOfRange.with_message(rule).with_value(number))
}

/// A return type of a host function.
#[diagnostic::on_unimplemented(
    message = "a host function cannot return `{Self}`",
    note = "return a number, a `bool`, an `Option` of either, or `()`"
)]
pub trait HostReturn {
    /// Converts the result of the host function named `function` to a number.
    ///
    /// # Errors
    ///
    /// Fails if the result is `None` or not finite.
    fn into_number(self, function: &'static str) -> Result<f64, Fault>;
}

impl<T: Scalar> HostReturn for T {
    #[inline(always)]
    fn into_number(self, function: &'static str) -> Result<f64, Fault> {
        Some(self).into_number(function)
    }
}

impl<T: Scalar> HostReturn for Option<T> {
    #[inline(always)]
    fn into_number(self, function: &'static str) -> Result<f64, Fault> {
        check_finite(self.map_or(f64::NAN, T::to_number))
            .map_err(|_| ErrorKind::InvalidHostResult.with_message(function))
    }
}

impl HostReturn for () {
    #[inline(always)]
    fn into_number(self, _: &'static str) -> Result<f64, Fault> {
        Ok(0.0)
    }
}

/// Returns `value` as a number if it is a float, which a cast to an integer would truncate.
#[inline(always)]
pub fn find_float(value: &dyn Any) -> Option<f64> {
    value.downcast_ref().copied().or_else(|| value.downcast_ref::<f32>().map(|&float| float.into()))
}

/// Returns the number for a float, integer, `bool` or fieldless enum, from the result of
/// [`find_float`] and from its cast to `i128`. No trait could cover the enums.
#[inline(always)]
pub fn select_number(float: Option<f64>, integer: i128) -> f64 {
    float.unwrap_or(integer as f64)
}

/// The length of an array, and the function that returns the element at a zero-based index.
pub(crate) type ArraySource<'a> = (usize, &'a dyn Fn(usize) -> f64);

/// The value of an input or action argument, and the domain of its type.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// For an array, its length.
    pub(crate) value: f64,
    /// For an array, that of its elements.
    domain: &'static Domain,
    array: Option<ArrayStorage>,
}

#[derive(Clone, Copy, Debug)]
struct ArrayStorage {
    min_len: u32,
    max_len: u32,
    /// The offset of the elements in their store, and that of a second region. A new value is
    /// written to the latter, so that it can still be rejected.
    offsets: [u32; 2],
}

impl Input {
    pub(crate) fn is_array(&self) -> bool {
        self.array.is_some()
    }

    /// Returns the elements of an array, which are in `store`.
    #[inline(always)]
    pub(crate) fn get_elements<'a>(&self, store: &'a [f64]) -> &'a [f64] {
        let range =
            self.array.map_or(0..0, |ArrayStorage { max_len, offsets: [start, _], .. }| {
                start as usize..(start + max_len.min(self.value as u32)) as usize
            });
        store.get(range).unwrap_or_default()
    }

    /// Returns the element at `index`, which is from 1.
    #[inline(always)]
    pub(crate) fn get_element(&self, store: &[f64], index: f64) -> Option<f64> {
        let elements = self.get_elements(store);
        to_zero_based_index(index, elements.len() as u32).map(|offset| elements[offset])
    }

    pub(crate) fn with_value(self, value: f64) -> Self {
        Self { value, ..self }
    }

    /// Returns the array with new elements, which are written to `store` beside its present ones.
    pub(crate) fn with_elements(
        self,
        store: &mut [f64],
        (len, get_element): ArraySource<'_>,
    ) -> Self {
        let array =
            self.array.map(|array @ ArrayStorage { offsets: [start, spare], max_len, .. }| {
                let cells = store.iter_mut().skip(spare as usize).take(len.min(max_len as usize));
                cells.enumerate().for_each(|(index, cell)| *cell = get_element(index));
                ArrayStorage { offsets: [spare, start], ..array }
            });
        Self { value: len as f64, array, ..self }
    }

    /// Returns the array with `value` at the zero-based `index`, as [`Self::with_elements`] does.
    pub(crate) fn with_element(self, store: &mut [f64], index: usize, value: f64) -> Self {
        let array = self.array.map(|array @ ArrayStorage { offsets: [start, spare], .. }| {
            let len = self.get_elements(store).len();
            store.copy_within(start as usize..start as usize + len, spare as usize);
            store[spare as usize + index] = value;
            ArrayStorage { offsets: [spare, start], ..array }
        });
        Self { array, ..self }
    }

    /// Fails unless the value, or each element in `store`, is in the domain.
    pub(crate) fn check_value(&self, store: &[f64]) -> Result<(), Fault> {
        let values = match self.array {
            None => core::slice::from_ref(&self.value),
            Some(array) if (array.min_len.into()..=array.max_len.into()).contains(&self.value) => {
                self.get_elements(store)
            }
            Some(array) => {
                let subject = Subject::Limit(array.max_len);
                return Err(ErrorKind::BadLength.with_subject(subject).with_value(self.value));
            }
        };
        match values.iter().find(|&&value| !self.domain.contains(value)) {
            Some(&value) => {
                Err(ErrorKind::BadInput.with_message(self.domain.description).with_value(value))
            }
            None => Ok(()),
        }
    }
}

impl Default for Input {
    fn default() -> Self {
        Self { value: 0.0, domain: f64::DOMAIN, array: None }
    }
}

/// Receives the types and the initial values of a model's inputs, in order.
#[derive(Debug)]
pub struct InputDeclarations<'a> {
    inputs: core::slice::IterMut<'a, Input>,
    elements: &'a mut [f64],
    element_count: u32,
}

impl<'a> InputDeclarations<'a> {
    pub(crate) fn new(inputs: &'a mut [Input], elements: &'a mut [f64]) -> Self {
        Self { inputs: inputs.iter_mut(), elements, element_count: 0 }
    }

    fn add_input(&mut self, input: Input) {
        self.inputs.next().into_iter().for_each(|cell| *cell = input);
    }

    /// Declares an input, an argument or a constant of the type `T`.
    pub fn add_scalar<T: Any>(&mut self, value: f64) {
        self.add_input(Input { value, domain: Domain::from_type(TypeId::of::<T>()), array: None });
    }

    /// Declares an input with from `min_len` to `max_len` elements of the type `T`.
    pub fn add_array<T: Any>(&mut self, [min_len, max_len]: [usize; 2], default: ArraySource<'_>) {
        let (start, min_len, max_len) = (self.element_count, min_len as u32, max_len as u32);
        self.element_count += 2 * max_len;
        let array = Some(ArrayStorage { min_len, max_len, offsets: [start + max_len, start] });
        let input = Input { value: 0.0, domain: Domain::from_type(TypeId::of::<T>()), array };
        let input = input.with_elements(self.elements, default);
        self.add_input(input);
    }
}

/// The static metadata of an input, or of an argument of a host action.
#[derive(Clone, Copy, Debug)]
pub struct InputMetadata<'a> {
    /// The name, as the host spells it.
    pub name: &'a str,
    /// True for an input, whose value persists; false for an action argument.
    pub is_input: bool,
    /// True for a Rust expression in the model's text, which is its name.
    pub is_constant: bool,
    /// The blocks that depend on the value, in ascending order.
    pub blocks: &'a [Block],
    /// The indices of the commands that depend on the value.
    pub commands: &'a [u32],
    /// The indices of the commands to execute when the host sets the value.
    pub refresh_commands: &'a [u32],
}
