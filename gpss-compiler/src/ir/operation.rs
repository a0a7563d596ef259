//! Operations, and the operands that they evaluate.

use gpss_runtime::{
    Binary, Block, BlockSna, Body, ChainEnd, ClaimDisposition, Distribution, FunctionKind, Kind,
    Logic, Name, Query, Region, Relation, Site, Slot, Sna, StringProcedure, SystemSna, Unary,
    Update,
};

use super::Intrinsic;

/// One step of a block, command or body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Evaluates the operand, and discards its result.
    Evaluate(Operand),
    /// Stores the operand in the variable, whose index is evaluated first.
    Assign(Variable, Operand),
    /// Executes the first list if the condition is true, and otherwise the second.
    Branch(Operand, Vec<Operation>, Vec<Operation>),
    /// EXECUTE: executes the list of the block that the operand yields. Fails if it has none.
    Switch(Operand, Vec<(Block, Vec<Operation>)>),
    /// Sends the active transaction to the block that the operand yields.
    Jump(Operand),
    /// Continues at the statement with this index in the same [`Routine`](super::Routine).
    Goto(usize),
    /// Ends a body or a command with this result.
    Return(Operand),
}

/// A value that an operation computes. Nested operands are evaluated in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A value that is known at compile time.
    Constant(Constant),
    /// The value of a variable.
    Variable(Variable),
    /// An `Option` of the operand.
    Optional(Option<Box<Operand>>),
    /// A slice of the operands.
    Slice(Vec<Operand>),
    /// A closure with which the runtime evaluates the operand when, and as often as, it needs it.
    Deferred(Box<Operand>),
    /// Like [`Self::Deferred`], for an operand that reads [`Variable::Scanned`].
    DeferredScan(Box<Operand>),
    /// The first number, or else the second if the first is 0.
    UnlessZero(Box<[Operand; 2]>),
    /// The number in the list at the index that the first operand yields. No other is evaluated.
    Choice(Box<Operand>, Vec<Operand>),
    /// A call of an intrinsic.
    Call(Intrinsic, Vec<Operand>),
    /// A call of a body. Each argument has the type of the corresponding local.
    BodyCall(Body, Vec<Operand>),
    /// A call of the body, not a procedure, that the operand yields.
    ComputedBodyCall(Box<Operand>),
    /// A call of the host's function with this index.
    HostCall(usize, Vec<Operand>),
}

/// A variable of the code itself, not of the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// The slot of an entity that a block uses more than once.
    Entity,
    /// The entity number that a COUNT or SELECT is testing.
    Scanned,
    /// A procedure's local with this index and, if it is a matrix, the offset of an element.
    Local(usize, Option<Box<Operand>>),
}

/// An `f64` that is compared and hashed by its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Real(u64);

impl From<f64> for Real {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

impl From<Real> for f64 {
    fn from(real: Real) -> Self {
        Self::from_bits(real.0)
    }
}

/// Passes the variants of [`Constant`], each with the type of its field, to `$callback`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_constants {
    ($callback:ident) => {
        $callback! {
            Number(Real), Boolean(bool), Integer(u32), Index(usize), Text(String), Slot(Slot),
            Block(Block), Name(Name), Body(Body), Site(Site), Region(Region), Kind(Kind), Sna(Sna),
            BlockSna(BlockSna), SystemSna(SystemSna), Query(Query), Distribution(Distribution),
            StringProcedure(StringProcedure), FunctionKind(FunctionKind), Unary(Unary),
            Binary(Binary), Relation(Relation), Logic(Logic), Update(Update), ChainEnd(ChainEnd),
            ClaimDisposition(ClaimDisposition), Thresholds([Option<(Body, Block)>; 2]),
        }
    };
}

macro_rules! define_constant {
    ($($variant:ident($field:ty),)*) => {
        /// A value that is known at compile time.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Constant {
            $(#[doc = concat!("A value of the type `", stringify!($field), "`.")] $variant($field),)*
        }

        $(impl From<$field> for Operand {
            fn from(value: $field) -> Self {
                Self::Constant(Constant::$variant(value))
            }
        }

        impl<'a> TryFrom<&'a Operand> for &'a $field {
            type Error = ();

            fn try_from(operand: &'a Operand) -> Result<Self, ()> {
                if let Operand::Constant(Constant::$variant(value)) = operand { Ok(value) } else { Err(()) }
            }
        })*
    };
}

with_constants!(define_constant);

impl From<f64> for Operand {
    fn from(number: f64) -> Self {
        Real::from(number).into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Operand {
    fn from(value: Option<T>) -> Self {
        Self::Optional(value.map(|value| Box::new(value.into())))
    }
}

impl<T: Into<Self>> FromIterator<T> for Operand {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Slice(items.into_iter().map(Into::into).collect())
    }
}

impl Operand {
    pub(super) fn into_deferred(self) -> Self {
        Self::Deferred(Box::new(self))
    }

    fn visit_constants(&mut self, visit: &mut dyn FnMut(&mut Constant)) {
        let children: &mut [Self] = match self {
            Self::Constant(constant) => return visit(constant),
            Self::Variable(variable) => return variable.visit_constants(visit),
            Self::Optional(None) => return,
            Self::Optional(Some(child))
            | Self::Deferred(child)
            | Self::DeferredScan(child)
            | Self::ComputedBodyCall(child) => std::slice::from_mut(child),
            Self::UnlessZero(children) => &mut **children,
            Self::Choice(index, children) => {
                index.visit_constants(visit);
                children
            }
            Self::Slice(children)
            | Self::Call(_, children)
            | Self::BodyCall(_, children)
            | Self::HostCall(_, children) => children,
        };
        children.iter_mut().for_each(|child| child.visit_constants(visit));
    }
}

impl Variable {
    fn visit_constants(&mut self, visit: &mut dyn FnMut(&mut Constant)) {
        if let Self::Local(_, Some(offset)) = self {
            offset.visit_constants(visit);
        }
    }
}

impl Operation {
    /// Creates the operation that executes `operations` if `condition` is true.
    pub(super) fn execute_if(condition: Operand, operations: Vec<Self>) -> Self {
        Self::Branch(condition, operations, Vec::new())
    }

    /// Calls `visit` on this operation, and then on each that is nested in it.
    pub fn visit_operations(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        let mut visit_all = |operations: &mut [Self]| {
            operations.iter_mut().for_each(|operation| operation.visit_operations(visit));
        };
        match self {
            Self::Branch(_, if_true, if_false) => {
                visit_all(if_true);
                visit_all(if_false);
            }
            Self::Switch(_, cases) => cases.iter_mut().for_each(|(_, case)| visit_all(case)),
            Self::Evaluate(_)
            | Self::Assign(..)
            | Self::Jump(_)
            | Self::Goto(_)
            | Self::Return(_) => {}
        }
    }

    /// Calls `visit` on each constant of this operation and of those that are nested in it.
    pub fn visit_constants(&mut self, visit: &mut dyn FnMut(&mut Constant)) {
        self.visit_operations(&mut |operation| match operation {
            Self::Assign(variable, value) => {
                variable.visit_constants(visit);
                value.visit_constants(visit);
            }
            Self::Evaluate(operand)
            | Self::Branch(operand, ..)
            | Self::Switch(operand, _)
            | Self::Jump(operand)
            | Self::Return(operand) => operand.visit_constants(visit),
            Self::Goto(_) => {}
        });
    }
}
