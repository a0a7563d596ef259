//! Visits the fields of a serializable value, without building the tree that `serde_json::to_value`
//! would.

use std::io;

use serde::ser::{Impossible, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Value};

/// The name of the field that identifies a matrix element or a table class.
pub(super) const INDEX_FIELD: &str = "index";

/// One field of a struct.
pub(super) struct Field {
    /// The number of sequences that enclose the field.
    pub(super) depth: usize,
    pub(super) name: &'static str,
    /// `None` for a sequence, whose elements' fields are visited next.
    pub(super) value: Option<Value>,
}

type Visitor<'a> = &'a mut dyn FnMut(Field) -> io::Result<()>;

/// Calls `visitor` with each field of `value`, depth first.
pub(super) fn visit_fields(value: &impl Serialize, visitor: Visitor<'_>) -> io::Result<()> {
    Ok(value.serialize(FieldSerializer { depth: 0, field_name: "", visitor })?)
}

struct FieldSerializer<'a> {
    depth: usize,
    field_name: &'static str,
    visitor: Visitor<'a>,
}

impl FieldSerializer<'_> {
    fn emit_field(&mut self, value: Option<Value>) -> Result<(), Error> {
        (self.visitor)(Field { depth: self.depth, name: self.field_name, value }).map_err(Error::io)
    }
}

macro_rules! serialize_scalars {
    ($($method:ident $type:ty,)*) => {$(
        fn $method(mut self, value: $type) -> Result<(), Error> {
            self.emit_field(Some(serde_json::to_value(value)?))
        }
    )*};
}

macro_rules! reject_unsupported_types {
    ($($method:ident $(<$generic:ident>)? ($($type:ty),*) $result:ty,)*) => {$(
        fn $method$(<$generic: Serialize + ?Sized>)?(self, $(_: $type),*) -> Result<$result, Error> {
            Err(serde::ser::Error::custom(concat!("a report does not use ", stringify!($method))))
        }
    )*};
}

type Unsupported = Impossible<(), Error>;

impl Serializer for FieldSerializer<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeStruct = Self;
    type SerializeTuple = Unsupported;
    type SerializeTupleStruct = Unsupported;
    type SerializeTupleVariant = Unsupported;
    type SerializeMap = Unsupported;
    type SerializeStructVariant = Unsupported;

    serialize_scalars! {
        serialize_bool bool, serialize_char char, serialize_str &str, serialize_bytes &[u8],
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_f32 f32,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_f64 f64,
    }

    reject_unsupported_types! {
        serialize_unit() (),
        serialize_unit_struct(&'static str) (),
        serialize_unit_variant(&'static str, u32, &'static str) (),
        serialize_newtype_struct<T>(&'static str, &T) (),
        serialize_newtype_variant<T>(&'static str, u32, &'static str, &T) (),
        serialize_tuple(usize) Unsupported,
        serialize_tuple_struct(&'static str, usize) Unsupported,
        serialize_tuple_variant(&'static str, u32, &'static str, usize) Unsupported,
        serialize_map(Option<usize>) Unsupported,
        serialize_struct_variant(&'static str, u32, &'static str, usize) Unsupported,
    }

    fn serialize_none(mut self) -> Result<(), Error> {
        self.emit_field(Some(Value::Null))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_seq(mut self, _: Option<usize>) -> Result<Self, Error> {
        self.emit_field(None).map(|()| self)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }
}

impl SerializeSeq for FieldSerializer<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(FieldSerializer {
            depth: self.depth + 1,
            field_name: "",
            visitor: self.visitor,
        })
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}

impl SerializeStruct for FieldSerializer<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        field_name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        let mut serializer =
            FieldSerializer { depth: self.depth, field_name, visitor: self.visitor };
        // A matrix element's index is a sequence of numbers, but belongs in a single CSV cell.
        if field_name == INDEX_FIELD {
            serializer.emit_field(Some(serde_json::to_value(value)?))
        } else {
            value.serialize(serializer)
        }
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}
