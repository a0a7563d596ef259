//! The keywords that start a block or command statement.

use std::collections::HashMap;
use std::sync::LazyLock;

use gpss_runtime::Verb;

macro_rules! block_keywords {
    ($($verb:ident)*) => {
        /// An exhaustive mirror of the runtime's [`Verb`], which is `#[non_exhaustive]`. A `match`
        /// on this type needs no wildcard arm, so it fails to compile when a verb is added.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum BlockKeyword {
            $($verb,)*
        }

        impl BlockKeyword {
            const ALL: &[Self] = &[$(Self::$verb),*];

            pub(crate) const fn to_verb(self) -> Verb {
                match self {
                    $(Self::$verb => Verb::$verb,)*
                }
            }
        }
    };
}

block_keywords! {
    Adopt Advance Alter Assemble Assign Buffer Close Count Depart Displace Enter Examine Execute
    Favail Funavail Gate Gather Generate Index Integration Join Leave Link Logic Loop Mark Match
    Msavevalue Open Plus Preempt Priority Queue Read Release Remove Return Savail Savevalue Scan
    Seek Seize Select Split Sunavail Tabulate Terminate Test Trace Transfer Unlink Untrace Write
    Blet Bputpic Bputstring Bstorage Print
}

const _: () = assert!(
    BlockKeyword::ALL.len() == Verb::ALL.len() + Verb::CLASSIC.len(),
    "add the new `Verb` to `block_keywords!`"
);

macro_rules! command_keywords {
    ($($command:ident $word:literal)*) => {
        /// The keyword of a command statement.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Command {
            $($command,)*
        }

        impl Command {
            const ALL: &[Self] = &[$(Self::$command),*];

            const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$command => $word,)*
                }
            }
        }
    };
}

command_keywords! {
    Array "ARRAY" Endsubmodel "ENDSUBMODEL" Instance "INSTANCE" Submodel "SUBMODEL"
    Bvariable "BVARIABLE" Char "CHAR" Clear "CLEAR" Conduct "CONDUCT" Continue "CONTINUE" Do "DO"
    Else "ELSE" Elseif "ELSEIF" End "END" Enddo "ENDDO" Endif "ENDIF" Equ "EQU" Exit "EXIT"
    Filedef "FILEDEF" Function "FUNCTION" Fvariable "FVARIABLE" Getlist "GETLIST" Goto "GOTO" Halt "HALT" Here "HERE"
    If "IF" Include "INCLUDE" Initial "INITIAL" Integer "INTEGER" Integrate "INTEGRATE" Let "LET"
    Macro "MACRO" Matrix "MATRIX" Opercol "OPERCOL" Putpic "PUTPIC" Putstring "PUTSTRING"
    Qtable "QTABLE" Real "REAL" Reallocate "REALLOCATE" Report "REPORT" Reset "RESET" Rmult "RMULT"
    Show "SHOW" Simulate "SIMULATE" Start "START" Startmacro "STARTMACRO" Step "STEP" Stop "STOP"
    Storage "STORAGE" Table "TABLE" TableMode "TABLE" Variable "VARIABLE"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Block(BlockKeyword),
    Command(Command),
}

impl Keyword {
    /// The extensions of GPSS World. Each is a verb only where it could not be a label or a name.
    const CONTEXTUAL: [Self; 5] = [
        Self::Block(BlockKeyword::Bstorage),
        Self::Command(Command::Array),
        Self::Command(Command::Endsubmodel),
        Self::Command(Command::Instance),
        Self::Command(Command::Submodel),
    ];

    /// Iterates over the keywords of all dialects.
    pub(super) fn iter_all() -> impl Iterator<Item = Self> {
        let blocks = BlockKeyword::ALL.iter().copied().map(Self::Block);
        blocks.chain(Command::ALL.iter().copied().map(Self::Command))
    }

    /// Iterates over the keywords of GPSS World.
    pub(super) fn iter_world() -> impl Iterator<Item = Self> {
        Self::iter_all().filter(|keyword| keyword.get_signature().is_in_world())
    }

    /// Returns the GPSS World keyword that the upper-case `word` spells.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        static WORDS: LazyLock<HashMap<&str, Keyword>> = LazyLock::new(|| {
            let reserved =
                Keyword::iter_world().filter(|keyword| !Keyword::CONTEXTUAL.contains(keyword));
            reserved.map(|keyword| (keyword.as_str(), keyword)).collect()
        });
        WORDS.get(word).copied()
    }

    /// Returns the [contextual](Self::CONTEXTUAL) keyword that the upper-case `word` spells.
    pub(super) fn from_contextual_word(word: &str) -> Option<Self> {
        Self::CONTEXTUAL.into_iter().find(|keyword| keyword.as_str() == word)
    }

    pub(crate) const fn as_str(self) -> &'static str {
        match self {
            Self::Block(block) => block.to_verb().as_keyword(),
            Self::Command(command) => command.as_str(),
        }
    }
}
