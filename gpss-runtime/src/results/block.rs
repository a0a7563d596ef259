//! The view of a block.

use core::fmt;

use crate::interface::ModelMetadata;
use crate::language::Verb;
use crate::results::Report;
use crate::state::BlockCounts;

/// The statistics of one block.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    report: Report<'a>,
    number: u16,
}

impl<'a> Block<'a> {
    #[doc(hidden)]
    pub fn new(report: Report<'a>, number: u16) -> Self {
        Self { report, number }
    }

    fn get_statement(self) -> crate::interface::BlockMetadata {
        self.report.get_state().metadata.get_blocks()[usize::from(self.number) - 1]
    }

    fn get_counts(self) -> BlockCounts {
        self.report.get_state().blocks.get(usize::from(self.number)).cloned().unwrap_or_default()
    }

    /// Returns the block number, starting at 1.
    pub fn number(self) -> u32 {
        self.number.into()
    }

    /// Returns the block's label in upper case, if it has one.
    pub fn label(self) -> Option<&'a str> {
        self.get_statement().label.map(|name| self.report.get_state().metadata.get_name(name))
    }

    /// Returns the block type.
    pub fn verb(self) -> Verb {
        self.get_statement().verb
    }

    /// Returns the block's line number in the file that contains it.
    pub fn line(self) -> u32 {
        self.get_statement().line.number
    }

    /// Returns the number of transactions that have entered the block (SNA `N`).
    pub fn entries(self) -> u64 {
        self.get_counts().entry_count
    }

    /// Returns the number of transactions now in the block (SNA `W`).
    pub fn current(self) -> u32 {
        self.report.get_state().transactions.count_in_block(crate::language::Block(self.number))
    }

    /// Returns the number of transactions that wait for the block's counts to change.
    pub fn retry(self) -> u32 {
        self.report.get_state().membership_lists.count_waiters(self.get_counts().retry_chain)
    }
}

impl fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut block = f.debug_struct("Block");
        block.field("number", &self.number).field("verb", &self.verb());
        block.field("entries", &self.entries()).field("current", &self.current()).finish()
    }
}

/// Formats the number and the line of `block`, and then its text, or its verb if `metadata` has no text.
pub fn format_block(
    metadata: &dyn ModelMetadata,
    block: crate::language::Block,
) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let index = block.index().wrapping_sub(1);
        let Some(statement) = metadata.get_blocks().get(index) else {
            return f.write_str("no block");
        };
        write!(f, "block {} on line {}", block.0, statement.line.number)?;
        if statement.line.file > 0 {
            write!(f, " of {}", metadata.get_file_name(statement.line.file))?;
        }
        write!(
            f,
            ": {}",
            metadata.get_diagram_node(index).map_or(statement.verb.as_keyword(), |node| node.text)
        )
    })
}
