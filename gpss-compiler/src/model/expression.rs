//! The nodes of the expression arena.

use gpss_runtime::{
    ArrayId, Binary, BlockSna, Body, Distribution, FunctionKind, Name, Query, Region, Sna,
    StringProcedure, SystemSna, Unary,
};

use super::{DrawId, ExprId, RefId, Target};

/// One node of an expression. The operands are evaluated in the order of the fields.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A constant.
    Number(f64),
    /// A string.
    Text(String),
    /// `UNSPECIFIED`, in an INITIAL.
    Unspecified,
    /// A name as an entire operand, which takes a system number if it has no value.
    Name(Name),
    /// A name inside a calculation, which must have been assigned.
    UserVariable(Name),
    /// A time, count or probability that must not be the system number of one of these names. Only
    /// the plan adds it, in the position of the operand, which moves to the end of the arena.
    Quantity(ExprId, Vec<Name>),
    /// A procedure's argument or temporary, with the indices if it is a matrix.
    Local(usize, Vec<ExprId>),
    /// A unary operator or math procedure.
    Unary(Unary, ExprId),
    /// A binary operator.
    Binary(Binary, ExprId, ExprId),
    /// The first operand, or the second if the first is 0.
    UnlessZero(ExprId, ExprId),
    /// An SNA of the system or the active transaction.
    System(SystemSna),
    /// An SNA of an entity.
    Sna(Sna, RefId),
    /// `Quantile` of a queue or table, with the fraction.
    Quantile(RefId, ExprId),
    /// `ShareAtMost` of a queue or table, with the limit.
    ShareAtMost(RefId, ExprId),
    /// An SNA of a block.
    BlockSna(BlockSna, Target),
    /// A parameter of the active transaction: `P`.
    Parameter(RefId),
    /// A savevalue: `X`.
    Savevalue(RefId),
    /// A matrix element: `MX`, or `Name[..]`.
    Element(RefId, Vec<ExprId>),
    /// A function or variable: `FN`, `V`, or `BV` if the flag is true.
    Formula(RefId, bool),
    /// A call of a PLUS procedure.
    Call(Body, Vec<ExprId>),
    /// A call of one of the host's functions.
    Host(usize, Vec<ExprId>),
    /// The host's value with this index.
    Input(usize),
    /// The element at an index of the host's array with this index, or else the array's length.
    InputElement(usize, Option<ExprId>),
    /// The entity number of the member of an array at an index.
    ArrayMember(ArrayId, ExprId),
    /// A draw from a random stream: `RN`.
    Random(DrawId),
    /// A uniform sample, with this mean and half-width.
    Spread(DrawId, ExprId, ExprId),
    /// A library distribution.
    Sample(Distribution, DrawId, Vec<ExprId>),
    /// `NextArrival`: the rates, a standard exponential sample, the time unit and the period. It is
    /// infinite if no arrival follows, and so is only ever the interval of a GENERATE.
    NextArrival(Rates, ExprId, ExprId, Option<ExprId>),
    /// The draw of a fractional TRANSFER. If the flag is true, the probability is known to be in
    /// parts per thousand.
    Bernoulli(DrawId, ExprId, bool),
    /// A call of the string library.
    Strings(StringProcedure, Vec<ExprId>),
    /// A `QueryXN` procedure.
    Query(Query, ExprId),
    /// A call of `QueryXNParameter`, with the transaction number and the parameter.
    QueryParameter(ExprId, RefId),
    /// A data stream procedure: the stream, and any other argument.
    Stream(StreamCall, ExprId, Option<ExprId>),
    /// The current entity number of a COUNT or SELECT, between these bounds.
    Scanned(ExprId, ExprId),
    /// The delay indicator, which reading clears.
    DelayIndicator,
    /// True if the number, or else the active transaction, is in the group.
    Member(RefId, Option<ExprId>),
    /// PUTPIC: the file, the picture and the values.
    Put(Option<String>, String, Vec<ExprId>),
    /// `DoCommand`, which only the interpreter has.
    DoCommand(ExprId),
    /// `ANOVA`, which only the interpreter has: the matrix, the dimension of replicates, the
    /// highest order of interaction, and the table for residuals.
    Anova(RefId, ExprId, ExprId, Option<RefId>),
    /// An expression that cannot run. Its error has been reported, unless it is unreachable.
    Invalid,
}

/// The source of the rates of `NextArrival`.
#[derive(Clone, Copy, Debug)]
pub enum Rates {
    /// A FUNCTION with one definition, whose command stores its points in this region.
    Function(Region, FunctionKind),
    /// The array input with this index.
    Array(usize),
}

/// A data stream procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum StreamCall {
    Open,
    Read,
    Write { insert: bool },
    Seek,
    Close,
}
