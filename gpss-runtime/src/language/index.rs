//! Typed indices, and the kinds of entity that they refer to.

macro_rules! indices {
    ($($(#[$doc:meta])* $vis:vis $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
        $vis struct $name($vis $inner);

        impl $name {
            /// Returns the value as a slice index.
            #[inline(always)]
            $vis const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use indices;

indices! {
    /// A block number, starting at 1.
    pub Block(u16);
    /// The index of an entity in the store of its kind. It is not the entity's GPSS number.
    pub Slot(u16);
    /// The index of a name in the model's name table.
    pub Name(u32);
    /// The index of the code of a variable, function, table argument, derivative or procedure.
    pub Body(u32);
    /// The index of a draw site: a location in the model's source that draws random numbers.
    pub Site(u32);
    /// The index of an arena item, starting at 1.
    pub(crate) Id(u32);
}

impl Block {
    /// The current block of a transaction that has not entered the model.
    pub const NONE: Self = Self(0);

    /// Returns the next sequential block.
    #[inline(always)]
    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

impl Id {
    /// The null index. Every arena has a sentinel item at this index, so that a write to a missing
    /// neighbour needs no branch.
    pub(crate) const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn to_option(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// A contiguous range of items in a store that several entities share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    /// The index of the first item.
    pub start: u32,
    /// The number of items.
    pub len: u32,
}

impl Region {
    /// Returns the indices of the items.
    #[inline(always)]
    pub fn to_range(self) -> core::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

macro_rules! kinds {
    ($($kind:ident $noun:literal,)*) => {
        /// A class of numbered GPSS entity. Each kind is numbered independently.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            #[default]
            $(#[doc = concat!("A ", $noun, ".")] $kind,)*
        }

        impl Kind {
            /// Every kind, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Returns the identifier of the variant, for generated code.
            #[doc(hidden)]
            pub const fn get_identifier(self) -> &'static str {
                [$(stringify!($kind)),*][self as usize]
            }

            /// Returns the noun that messages use for the kind, such as `user chain`.
            pub const fn get_noun(self) -> &'static str {
                match self {
                    $(Self::$kind => $noun,)*
                }
            }
        }
    };
}

kinds! {
    Facility "facility",
    Queue "queue",
    Storage "storage",
    Table "table",
    UserChain "user chain",
    Group "transaction group",
    NumericGroup "numeric group",
    Switch "logic switch",
    Savevalue "savevalue",
    Matrix "matrix",
    Function "function",
    Variable "variable",
    Parameter "parameter",
    Stream "random stream",
}

impl Kind {
    /// Returns true if a command must define entities of this kind. Other entities are created on
    /// first use.
    pub const fn needs_definition(self) -> bool {
        matches!(self, Self::Storage | Self::Table | Self::Matrix | Self::Function | Self::Variable)
    }
}

/// A set of entity kinds, as a bit mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KindSet(pub u16);

impl KindSet {
    /// The set of all kinds.
    pub const ALL: Self = Self((1 << Kind::ALL.len()) - 1);

    /// Returns true if `kind` is in the set.
    #[inline(always)]
    pub const fn contains(self, kind: Kind) -> bool {
        self.0 & (1 << kind as u16) != 0
    }

    /// Returns the number of kinds in the set.
    #[inline(always)]
    pub const fn count_kinds(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Returns the number of kinds in the set that are declared before `kind`.
    #[inline(always)]
    pub(crate) const fn count_preceding(self, kind: Kind) -> usize {
        if self.0 == Self::ALL.0 {
            // The interpreter's `kind` is not a constant, and this needs no population count.
            return kind as usize;
        }
        Self(self.0 & ((1 << kind as u16) - 1)).count_kinds()
    }

    /// Adds `kind` to the set.
    pub fn insert(&mut self, kind: Kind) {
        self.0 |= 1 << kind as u16;
    }
}
