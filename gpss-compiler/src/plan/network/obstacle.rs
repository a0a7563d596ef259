//! The reasons why a model is not executed in batches.

use std::fmt;

use gpss_runtime::Block;

/// What prevents batch execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// The first block found to prevent it, unless the cause is in the whole model.
    pub block: Option<Block>,
    /// The cause.
    pub reason: Reason,
}

macro_rules! reasons {
    ($($name:ident $text:literal,)*) => {
        /// The cause of an [`Obstacle`]. `Display` formats it as a predicate of the block or model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reason {
            $(#[doc = concat!("The block or model ", $text, ".")] $name,)*
        }

        impl fmt::Display for Reason {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$name => $text,)* })
            }
        }
    };
}

reasons! {
    Reference "is compiled as the reference",
    Inline "is inline",
    Cancellable "tracks each transaction for cancellation",
    Experiment "has a PLUS experiment",
    Integration "has an INTEGRATE",
    Timeout "has a TIMEOUT",
    FewTransactions "has too few transactions",
    NoNetwork "has no facility, storage or delay",
    Verb "has no batch form",
    Feedback "requests a resource that the transaction may have requested at an earlier block",
    LoopInHold "closes a loop inside which a facility or storage stays held",
    LoopStation "closes a loop with a station that is not one plain waiting line and one ADVANCE",
    LoopAttribute "closes a loop that changes an attribute on which its delays, routes or merged statistics depend",
    LargeLoop "closes a loop that has too many stations or assignments, or one loop too many",
    Destination "has a destination that is not known at compile time",
    PastLastBlock "can pass a transaction beyond the last block",
    ComputedEntity "refers to a kind of entity whose number is computed",
    ComputedAmount "has an amount that is not constant",
    SeveralUnits "has a unit count other than 1",
    Unbalanced "releases an entity that may not be held, or acquires one that may be",
    InconsistentHoldings "is reached by transactions that hold different entities",
    NeverReleased "acquires an entity that is not always released",
    Revisit "uses an entity that the transaction may have used before",
    NestedHold "requests a resource while the transaction holds another",
    SeveralDelays "is one of several ADVANCEs during which a storage is held",
    NoDelay "acquires a resource that may be released with no delay",
    SharedResource "requests a resource that is also requested in another way",
    DeferredArrival "waits for the next block before it draws an interval",
    RefusingTest "waits for a condition",
    StateTest "tests a state that is not that of the station directly after it",
    LimitWithPriorities "limits a waiting line that has several priorities",
    LargeStation "belongs to a station with too many resources or stages",
    ChangingState "reads a state that other transactions change",
    SharedSite "draws from a FUNCTION or VARIABLE that is also drawn from elsewhere",
    Operand "has an operand that has no batch form",
    LateAssignment "reads a value that is assigned after the transaction reaches the station",
    SharedData "is one of several blocks that change a savevalue or matrix other than by counting",
    HostEntry "is an entry of the host inside a station or outside the network",
}

impl Reason {
    pub(super) fn at(self, block: Block) -> Obstacle {
        Obstacle { block: Some(block), reason: self }
    }

    /// Fails with this reason at `block` unless `condition` is true.
    pub(super) fn unless(self, condition: bool, block: Block) -> Result<(), Obstacle> {
        if condition { Ok(()) } else { Err(self.at(block)) }
    }
}
