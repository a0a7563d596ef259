//! Writes the runtime's values as constant expressions.

use gpss_compiler::ir::{Constant, Real};
use gpss_runtime::{
    Binary, Block, BlockSna, Body, ChainEnd, ClaimDisposition, Distribution, FunctionKind, Kind,
    Logic, Name, Query, Region, Relation, Site, Slot, Sna, StringProcedure, SystemSna, Unary,
    Update, Verb, Width,
};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

/// A value that can be written as a constant expression.
pub(super) trait Emit {
    fn emit(&self) -> TokenStream;
}

impl<T: Emit + ?Sized> Emit for &T {
    fn emit(&self) -> TokenStream {
        let value = T::emit(self);
        quote!(&#value)
    }
}

impl<T: Emit> Emit for [T] {
    fn emit(&self) -> TokenStream {
        let items = self.iter().map(T::emit);
        quote!([#(#items),*])
    }
}

impl<T: Emit, const N: usize> Emit for [T; N] {
    fn emit(&self) -> TokenStream {
        <[T]>::emit(self)
    }
}

impl<T: Emit> Emit for Option<T> {
    fn emit(&self) -> TokenStream {
        self.as_ref().map(T::emit).map_or(quote!(None), |value| quote!(Some(#value)))
    }
}

impl<A: Emit, B: Emit> Emit for (A, B) {
    fn emit(&self) -> TokenStream {
        let (first, second) = (self.0.emit(), self.1.emit());
        quote!((#first, #second))
    }
}

impl Emit for f64 {
    fn emit(&self) -> TokenStream {
        let magnitude = Literal::f64_suffixed(self.abs());
        if self.is_sign_negative() { quote!((-#magnitude)) } else { quote!(#magnitude) }
    }
}

impl Emit for Real {
    fn emit(&self) -> TokenStream {
        f64::from(*self).emit()
    }
}

macro_rules! emit_literals {
    ($($name:ty),*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                self.to_token_stream()
            }
        }
    )*};
}

emit_literals!(bool, u16, u32, usize, String);

/// Implements [`Emit`] for fieldless enums whose definitions supply their variants' identifiers.
macro_rules! emit_identifiers {
    ($($name:ident),*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                let variant = Ident::new(self.get_identifier(), Span::call_site());
                quote!($name::#variant)
            }
        }
    )*};
}

emit_identifiers!(Distribution, Kind, Sna, Verb);

/// Implements [`Emit`] from the shape of a struct, or of each variant of an enum. The pattern names
/// every field, so a new one does not compile until it is listed.
macro_rules! emit_fields {
    ($($name:ty: $($($path:ident)::+ $(($($item:ident),*))? $({ $($field:ident),* })?)|+;)*) => {$(
        impl Emit for $name {
            fn emit(&self) -> TokenStream {
                match self {$(
                    $($path)::+ $(($($item),*))? $({ $($field),* })? => {
                        let tokens = quote!($($path)::+);
                        $(let items = [$(Emit::emit($item)),*];
                        let tokens = quote!(#tokens(#(#items),*));)?
                        $(let fields = [$((quote!($field), Emit::emit($field))),*]
                            .map(|(field, value)| quote!(#field: #value));
                        let tokens = quote!(#tokens { #(#fields),* });)?
                        tokens
                    }
                )+}
            }
        }
    )*};
}
pub(super) use emit_fields;

emit_fields! {
    Block: Block(number);
    Slot: Slot(index);
    Name: Name(index);
    Body: Body(index);
    Site: Site(index);
    Region: Region { start, len };
    Width: Width::Fullword | Width::Halfword | Width::Byte | Width::Float | Width::Integer
        | Width::Real;
    Relation: Relation::Equal | Relation::NotEqual | Relation::Less | Relation::LessOrEqual
        | Relation::Greater | Relation::GreaterOrEqual;
    Binary: Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide | Binary::Quotient
        | Binary::RealRatio | Binary::IntegerRatio | Binary::Remainder | Binary::Power
        | Binary::Compare(relation) | Binary::And | Binary::Or;
    Unary: Unary::Negate | Unary::Not | Unary::Abs | Unary::Atn | Unary::Cos | Unary::Exp
        | Unary::Int | Unary::Log | Unary::Sin | Unary::Sqr | Unary::Tan | Unary::Asin | Unary::Acos
        | Unary::Floor | Unary::Fit(width) | Unary::Select(width, max) | Unary::Rank;
    BlockSna: BlockSna::N | BlockSna::W | BlockSna::Mb;
    SystemSna: SystemSna::A1 | SystemSna::Ac1 | SystemSna::C1 | SystemSna::M1 | SystemSna::Pr
        | SystemSna::Tg1 | SystemSna::Xn1 | SystemSna::Z1;
    Query: Query::Exist | Query::AssemblySet | Query::Priority | Query::M1;
    StringProcedure: StringProcedure::Align | StringProcedure::Catenate | StringProcedure::Copies
        | StringProcedure::DataType | StringProcedure::Find | StringProcedure::Left
        | StringProcedure::Length | StringProcedure::Lowercase | StringProcedure::Place
        | StringProcedure::PolyCatenate | StringProcedure::Right | StringProcedure::String
        | StringProcedure::StringCompare | StringProcedure::Substring | StringProcedure::Trim
        | StringProcedure::Uppercase | StringProcedure::Value | StringProcedure::Word;
    FunctionKind: FunctionKind::Continuous | FunctionKind::Discrete | FunctionKind::List;
    Logic: Logic::Set | Logic::Reset | Logic::Invert;
    Update: Update::Add | Update::Subtract;
    ChainEnd: ChainEnd::Front | ChainEnd::Back;
    ClaimDisposition: ClaimDisposition::Wait | ClaimDisposition::Continue | ClaimDisposition::Remove;
}

macro_rules! emit_constants {
    ($($variant:ident($field:ty),)*) => {
        impl Emit for Constant {
            fn emit(&self) -> TokenStream {
                match self {
                    $(Self::$variant(value) => value.emit(),)*
                }
            }
        }
    };
}

gpss_compiler::with_constants!(emit_constants);
