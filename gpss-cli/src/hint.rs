//! The flags that can resolve an error. Compiler and runtime messages name the macro's options.

use std::fmt;

use gpss::ErrorKind;
use gpss_compiler::OptionHint;

/// A flag to suggest after an error message.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FlagHint {
    /// Holds the label of an example encoding.
    Encoding(&'static str),
    Capacity,
    Entities,
    InstantSteps,
    SandboxRoot,
    WorldDelimiters,
}

impl FlagHint {
    /// Returns the flag that controls the limit behind a run error of `kind`, if there is one.
    pub(crate) fn from_error_kind(kind: ErrorKind) -> Option<Self> {
        match kind {
            ErrorKind::TooManyTransactions
            | ErrorKind::TooManyMemberships
            | ErrorKind::OutOfMemory => Some(Self::Capacity),
            ErrorKind::TooManyEntities => Some(Self::Entities),
            ErrorKind::ZeroTimeLoop => Some(Self::InstantSteps),
            ErrorKind::OutsideSandbox => Some(Self::SandboxRoot),
            _ => None,
        }
    }
}

impl From<OptionHint> for FlagHint {
    fn from(hint: OptionHint) -> Self {
        match hint {
            OptionHint::Encoding(label) => Self::Encoding(label),
            OptionHint::SandboxRoot => Self::SandboxRoot,
            OptionHint::WorldDelimiters => Self::WorldDelimiters,
        }
    }
}

impl fmt::Display for FlagHint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flag, value) = match *self {
            Self::Encoding(label) => ("--encoding", label),
            Self::Capacity => ("--capacity", "N"),
            Self::Entities => ("--entities", "N"),
            Self::InstantSteps => ("--instant-steps", "N"),
            Self::SandboxRoot => ("--reach", "DIRECTORY"),
            Self::WorldDelimiters => return f.write_str("on the command line, use `--gpss-world`"),
        };
        write!(f, "on the command line, use `{flag} {value}`")
    }
}
