//! The view of a live transaction.

/// A copy of the attributes of a live transaction, as `iter_transactions` and `find_transaction`
/// return it. `P` is a struct with a field for each parameter of the model.
///
/// # Examples
///
/// ```
/// use gpss::results::TransactionState;
///
/// gpss::gpss! {
///     model Shop {
///         GENERATE 10
///         ASSIGN Items,3
///         ADVANCE (P$Items # 2)
///         TERMINATE 1
///     }
/// }
///
/// let mut shop = Shop::seeded(0);
/// shop.run_until(12.0)?;
/// let customer = shop.find_transaction(1).unwrap();
/// assert_eq!((customer.block, customer.state), (3, TransactionState::Advancing));
/// assert_eq!((customer.due_time, customer.parameters.items), (Some(16.0), Some(3.0)));
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transaction<P> {
    /// The transaction number (SNA `XN1`).
    pub number: u64,
    /// The number of the block that it is in, or 0 if it has not arrived.
    pub block: u32,
    /// The number of the block that it attempts next.
    pub next_block: u32,
    /// The priority (SNA `PR`).
    pub priority: i32,
    /// The time of its arrival or of its last MARK, from which the SNA `M1` is measured.
    pub mark_time: f64,
    /// What it is doing or waiting for.
    pub state: TransactionState,
    /// The time at which it moves next, or `None` if that depends on other events.
    pub due_time: Option<f64>,
    /// The values of its parameters.
    pub parameters: P,
}

/// What a live [`Transaction`] is doing or waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TransactionState {
    /// A GENERATE or the host has created it, and it has not entered a block.
    Arriving,
    /// It moves at the current time, when the run resumes.
    Ready,
    /// It is in an ADVANCE.
    Advancing,
    /// A SEIZE or PREEMPT has refused it.
    WaitingForFacility,
    /// An ENTER has refused it.
    WaitingForStorage,
    /// A TEST, a GATE, or each destination of a TRANSFER has refused it.
    WaitingForCondition,
    /// It is in an ASSEMBLE, GATHER or MATCH.
    WaitingForFamily,
    /// It is on a user chain.
    Linked,
    /// It has lost a facility to a PREEMPT or FUNAVAIL, and cannot move until it regains it.
    Preempted,
}
