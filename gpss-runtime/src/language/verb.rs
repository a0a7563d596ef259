//! The block types.

macro_rules! verbs {
    ($($verb:ident $word:literal)*; $($classic:ident $classic_word:literal)*) => {
        /// The type of a block, named after its GPSS keyword.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Verb {
$(#[doc = concat!("The `", $word, "` block.")] $verb,)*
            $(#[doc = concat!("The `", $classic_word, "` block, which GPSS World does not have.")] $classic,)*
        }

        impl Verb {
            /// The 53 block types of GPSS World, in alphabetical order.
            pub const ALL: &[Self] = &[$(Self::$verb),*];
            /// The block types of GPSS V or GPSS/H that GPSS World does not have.
            pub const CLASSIC: &[Self] = &[$(Self::$classic),*];

            /// Returns the identifier of the variant, for generated code.
            #[doc(hidden)]
            pub const fn get_identifier(self) -> &'static str {
                [$(stringify!($verb),)* $(stringify!($classic),)*][self as usize]
            }

            /// Returns the GPSS keyword, in upper case.
            pub const fn as_keyword(self) -> &'static str {
                match self {
                    $(Self::$verb => $word,)*
                    $(Self::$classic => $classic_word,)*
                }
            }
        }
    };
}

verbs! {
    Adopt "ADOPT" Advance "ADVANCE" Alter "ALTER" Assemble "ASSEMBLE" Assign "ASSIGN"
    Buffer "BUFFER" Close "CLOSE" Count "COUNT" Depart "DEPART" Displace "DISPLACE"
    Enter "ENTER" Examine "EXAMINE" Execute "EXECUTE" Favail "FAVAIL" Funavail "FUNAVAIL"
    Gate "GATE" Gather "GATHER" Generate "GENERATE" Index "INDEX" Integration "INTEGRATION"
    Join "JOIN" Leave "LEAVE" Link "LINK" Logic "LOGIC" Loop "LOOP"
    Mark "MARK" Match "MATCH" Msavevalue "MSAVEVALUE" Open "OPEN" Plus "PLUS"
    Preempt "PREEMPT" Priority "PRIORITY" Queue "QUEUE" Read "READ" Release "RELEASE"
    Remove "REMOVE" Return "RETURN" Savail "SAVAIL" Savevalue "SAVEVALUE" Scan "SCAN"
    Seek "SEEK" Seize "SEIZE" Select "SELECT" Split "SPLIT" Sunavail "SUNAVAIL"
    Tabulate "TABULATE" Terminate "TERMINATE" Test "TEST" Trace "TRACE" Transfer "TRANSFER"
    Unlink "UNLINK" Untrace "UNTRACE" Write "WRITE";
    Blet "BLET" Bputpic "BPUTPIC" Bputstring "BPUTSTRING" Bstorage "BSTORAGE" Print "PRINT"
}

impl core::fmt::Display for Verb {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(self.as_keyword())
    }
}
