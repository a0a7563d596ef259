//! The active transaction and its position in the model.

use crate::language::{Block, Id};

/// The state of the move in progress. The default has no active transaction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    pub(crate) active: Id,
    /// The block that the active transaction is counted in.
    pub(crate) current_block: Block,
    /// The block whose operands are being evaluated.
    pub(crate) evaluating_block: Block,
    /// The block to which the active transaction has just displaced itself.
    pub(crate) pending_redirect: Option<Block>,
    pub(crate) attempt: TransferAttempt,
    /// True if reading an entity adds the active transaction to the entity's retry chain.
    pub(crate) is_recording_dependencies: bool,
    /// The operand of the TEST, GATE, or TRANSFER BOTH or ALL in progress that identifies its
    /// condition, if that does not depend on the transaction.
    pub(crate) shared_condition: Option<Block>,
    /// The block that the active transaction attempts when the paused run continues.
    pub(crate) paused_before: Option<Block>,
    /// True while an evaluation must number no name and create no entity.
    pub(crate) is_read_only: bool,
}

impl Cursor {
    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }
}

/// A TRANSFER BOTH or ALL in progress. It ends when `transaction` enters another block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TransferAttempt {
    pub(crate) transaction: Id,
    pub(crate) transfer_block: Block,
    pub(crate) candidate_block: Block,
    pub(crate) last_candidate_block: Block,
    pub(crate) step: i32,
}
