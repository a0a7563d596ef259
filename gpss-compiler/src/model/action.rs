//! The operations of blocks. Several verbs can share an action.

use gpss_runtime::{
    Attribute, Block, ChainEnd, ClaimDisposition, Logic, Name, Relation, Search, Slot, Update,
};

use super::{ExprId, RefId};

/// A block that an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The next sequential block.
    Next,
    /// A constant block.
    Block(Block),
    /// The block whose number this expression computes.
    Computed(ExprId),
}

/// The TIMEOUT clause of a block.
#[derive(Clone, Copy, Debug)]
pub struct Timeout {
    /// The longest time for which a transaction waits.
    pub delay: ExprId,
    /// The block to which it then goes.
    pub exit: Target,
}

/// The destination of an assignment.
#[derive(Clone, Debug)]
pub enum Lvalue {
    /// A parameter of the active transaction.
    Parameter(RefId),
    /// A savevalue.
    Savevalue(RefId),
    /// An element of a matrix.
    Element(RefId, Vec<ExprId>),
    /// Every element of a matrix.
    Matrix(RefId),
    /// A logic switch.
    Switch(RefId),
    /// A user variable.
    Name(Name),
    /// A procedure's argument or temporary, with the indices if it is a matrix.
    Local(usize, Vec<ExprId>),
}

/// An assignment. The destination is evaluated before the value.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// The destination.
    pub lvalue: Lvalue,
    /// The compound operation, `+` or `-`. With `None` the value replaces the old one.
    pub update: Option<Update>,
    /// The value to store.
    pub value: ExprId,
}

/// The operands that apply to a transaction that loses a facility.
#[derive(Clone, Copy, Debug, Default)]
pub struct PreemptionOperands {
    /// The disposition of the transaction's claim on the facility.
    pub disposition: ClaimDisposition,
    /// The block that the transaction is sent to.
    pub exit: Option<Target>,
    /// The parameter that receives the remaining time of its ADVANCE.
    pub residual: Option<RefId>,
}

/// The position at which LINK inserts a transaction.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// FIFO or LIFO.
    End(ChainEnd),
    /// By this key, lowest first.
    Ascending(ExprId),
}

/// The transactions that UNLINK removes.
#[derive(Clone, Copy, Debug)]
pub enum Selection {
    /// Any transaction, starting from this end of the chain.
    From(ChainEnd),
    /// The transactions for which this condition is true.
    Where(ExprId),
    /// The transactions whose parameter has this relation to a value of the active transaction. The
    /// default value is its own parameter with the same number.
    Compare(RefId, Relation, Option<ExprId>),
}

/// The filter that selects members of a group. `None` selects all.
pub type Criterion = Option<(Attribute<RefId>, Search<ExprId>)>;

/// The operation of a block. A `limit` of `None` is `ALL`, and `exit` is the alternate destination.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants and fields are GPSS's verbs and operands")]
pub enum Action {
    Generate {
        first: ExprId,
        interval: ExprId,
        limit: Option<ExprId>,
        priority: ExprId,
        /// True if the next interval is drawn only after the transaction has left the block.
        defers_next_arrival: bool,
    },
    Advance(ExprId),
    Terminate(ExprId),
    Split {
        copies: ExprId,
        destination: Target,
        serial: Option<RefId>,
    },
    Priority {
        priority: ExprId,
        buffer: bool,
    },
    Buffer,
    /// ASSIGN, SAVEVALUE, MSAVEVALUE, INDEX, and MARK and PLUS with a parameter.
    Assign(Assignment),
    /// PLUS with no parameter, and SEEK.
    Evaluate(ExprId),
    Mark,
    Logic(RefId, Logic),
    Adopt(ExprId),
    Integration {
        integral: Slot,
        running: bool,
    },
    Trace(bool),
    Seize(RefId),
    Preempt {
        facility: RefId,
        by_priority: bool,
        victim: PreemptionOperands,
    },
    Release(RefId),
    Favail(RefId),
    /// `victims` applies to the owner, the preempted transactions and the waiters, in that order.
    Funavail {
        facility: RefId,
        victims: [PreemptionOperands; 3],
    },
    Enter {
        storage: RefId,
        units: ExprId,
    },
    Leave {
        storage: RefId,
        units: ExprId,
    },
    Savail {
        storage: RefId,
        available: bool,
    },
    /// BSTORAGE.
    SetCapacity {
        storage: RefId,
        capacity: ExprId,
    },
    Queue {
        queue: RefId,
        units: ExprId,
    },
    Depart {
        queue: RefId,
        units: ExprId,
    },
    Tabulate {
        table: RefId,
        weight: ExprId,
    },
    /// TEST and GATE with no exit.
    Wait(ExprId),
    /// TEST, GATE and EXAMINE with an exit, OPEN and WRITE, and the TRANSFERs that choose.
    Branch {
        condition: ExprId,
        if_true: Target,
        if_false: Target,
    },
    /// The TRANSFERs that compute a destination. SBR also stores the block's number.
    Jump {
        destination: Target,
        link: Option<Assignment>,
    },
    Both(Target, Target),
    All {
        first: Target,
        last: Target,
        step: ExprId,
    },
    Loop {
        counter: RefId,
        destination: Target,
    },
    Execute(Target),
    Displace {
        transaction: ExprId,
        destination: Target,
        residual: Option<RefId>,
        exit: Target,
    },
    Count {
        parameter: RefId,
        first: ExprId,
        last: ExprId,
        search: Search<ExprId>,
        value: ExprId,
    },
    Select {
        parameter: RefId,
        first: ExprId,
        last: ExprId,
        search: Search<ExprId>,
        value: ExprId,
        exit: Option<Target>,
    },
    Assemble(ExprId),
    Gather(ExprId),
    Match(Target),
    Link {
        chain: RefId,
        order: Order,
        exit: Option<Target>,
    },
    Unlink {
        chain: RefId,
        destination: Target,
        limit: Option<ExprId>,
        selection: Selection,
        exit: Target,
    },
    Join {
        group: RefId,
        number: Option<ExprId>,
    },
    /// REMOVE of a number, or else of the active transaction.
    RemoveOne {
        group: RefId,
        number: Option<ExprId>,
        exit: Target,
    },
    Remove {
        group: RefId,
        limit: Option<ExprId>,
        criterion: Criterion,
        exit: Target,
    },
    Alter {
        group: RefId,
        limit: Option<ExprId>,
        criterion: Criterion,
        attribute: Attribute<RefId>,
        value: ExprId,
        exit: Target,
    },
    Scan {
        group: RefId,
        criterion: Criterion,
        attribute: Attribute<RefId>,
        parameter: RefId,
        exit: Target,
    },
    Read {
        parameter: RefId,
        stream: ExprId,
        exit: Target,
    },
    Close {
        parameter: Option<RefId>,
        stream: ExprId,
        exit: Target,
    },
    /// A block whose error has been reported.
    Invalid,
}
