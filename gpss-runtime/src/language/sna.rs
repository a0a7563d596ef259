//! The classes of system numerical attribute.

use crate::language::Kind;

macro_rules! entity_snas {
($($kind:ident: $($sna:ident $doc:literal)*;)*) => {
        /// A system numerical attribute (SNA) that reads the state or a statistic of an entity.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Sna {
$($(#[doc = $doc] $sna,)*)*
            /// The mean completed wait in a queue. It is written as a call of `Mean`, so it has no
            /// class letters.
            MeanWait,
            /// The mean of a table with its weights, as in the report. It has no mnemonic.
            WeightedMean,
        }

        impl Sna {
            /// Every SNA that has class letters. The letters are the variant's name.
            pub const ALL: &[Self] = &[$($(Self::$sna,)*)*];

            /// Returns the identifier of the variant, for generated code.
            pub const fn get_identifier(self) -> &'static str {
                [$($(stringify!($sna),)*)* stringify!(MeanWait), stringify!(WeightedMean)][self as usize]
            }

            /// Returns the kind of entity that the SNA reads.
            #[inline(always)]
            pub const fn get_entity_kind(self) -> Kind {
                match self {
                    $($(Self::$sna)|* => Kind::$kind,)*
                    Self::MeanWait => Kind::Queue,
                    Self::WeightedMean => Kind::Table,
                }
            }
        }
    };
}

entity_snas! {
    Facility:
        F "1 if the facility is owned, otherwise 0."
        Fc "The entry count of the facility."
        Fi "1 if a transaction is preempted from the facility, otherwise 0."
        Fv "1 if the facility is available, otherwise 0."
        Fr "The utilization of the facility, in thousandths."
        Ft "The average holding time of the facility.";
    Queue:
        Q "The current content of the queue."
        Qa "The time-weighted average content of the queue."
        Qc "The entry count of the queue."
        Qm "The maximum content of the queue."
        Qz "The number of entries that spent no time in the queue."
        Qt "The average time in the queue per entry."
        Qx "The average time in the queue per entry, excluding zero-time entries.";
    Storage:
        S "The number of storage units in use."
        R "The number of unused storage units."
        Sa "The time-weighted average number of storage units in use."
        Sc "The entry count of the storage, in units."
        Sm "The maximum number of storage units in use."
        Sr "The utilization of the storage, in thousandths."
        St "The average holding time per storage unit."
        Se "1 if the storage is empty, otherwise 0."
        Sf "1 if the storage is full, otherwise 0."
        Sv "1 if the storage is available, otherwise 0.";
    UserChain:
        Ch "The current content of the user chain."
        Ca "The time-weighted average content of the user chain."
        Cc "The entry count of the user chain."
        Cm "The maximum content of the user chain."
        Ct "The average time on the user chain per entry.";
    Table:
        Tb "The mean of the table's entries."
        Tc "The entry count of the table."
        Td "The standard deviation of the table's entries.";
    Switch:
        Ls "1 if the logic switch is set, otherwise 0.";
    NumericGroup:
        Gn "The number of members of the numeric group.";
    Group:
        Gt "The number of members of the transaction group.";
}

/// An SNA that reads a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockSna {
    /// The number of transactions that have entered the block.
    N,
    /// The number of transactions currently in the block.
    W,
    /// 1 if the block holds a member of the active transaction's assembly set, otherwise 0.
    Mb,
}

/// An SNA that takes no entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SystemSna {
    /// The assembly set of the active transaction.
    A1,
    /// The absolute clock: the time since the last CLEAR.
    Ac1,
    /// The relative clock: the time since the last RESET.
    C1,
    /// The transit time of the active transaction: the clock minus its mark time.
    M1,
    /// The priority of the active transaction.
    Pr,
    /// The remaining termination count.
    Tg1,
    /// The number of the active transaction.
    Xn1,
    /// The free memory in bytes. Memory is reserved in advance, so this is a large constant.
    Z1,
}

/// The transaction attribute that a `QueryXN` procedure returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// 1 if the transaction exists, otherwise 0.
    Exist,
    /// The assembly set of the transaction.
    AssemblySet,
    /// The priority of the transaction.
    Priority,
    /// The mark time of the transaction.
    M1,
}
