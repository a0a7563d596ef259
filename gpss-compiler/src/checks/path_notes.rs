//! Notes that show the path on which a typestate violation occurs.

use gpss_runtime::{Block, Verb};

use crate::Diagnostic;
use crate::analysis::{State, StateMap, TypestateAnalysis};
use crate::model::Model;

const MAX_BRANCH_NOTES: usize = 3;

/// Adds notes to `diagnostic` for the last branches of a shortest path that reaches `block` in
/// `state`. The block at which that state began gets the text `origin_note`.
pub(super) fn add_path_notes(
    mut diagnostic: Diagnostic,
    model: &Model,
    (typestate, states): (&TypestateAnalysis<'_>, &StateMap),
    (block, state): (Block, State),
    origin_note: &str,
) -> Diagnostic {
    let (mut to, mut branch_count) = (block, 0);
    for (from, earlier_state) in states.iter_path(block, state) {
        let statement = &model[from];
        if earlier_state != state {
            let note = match statement.verb {
                Verb::Split => "the transaction is a copy created here, which holds no resources",
                _ => origin_note,
            };
            return diagnostic.with_note(statement.span, note);
        }
        if states.iter_path(from, earlier_state).next().is_none() {
            return diagnostic.with_note(statement.span, "the transaction starts here");
        }
        if typestate.is_branch(from) && branch_count < MAX_BRANCH_NOTES && from != block {
            let note = match model[to].label {
                _ if to == from.next() => "the path continues to the next block".to_owned(),
                Some(label) => format!("the path branches to `{}`", model[label].text),
                None => "the path takes the alternate exit".to_owned(),
            };
            diagnostic = diagnostic.with_note(statement.span, note);
            branch_count += 1;
        }
        to = from;
    }
    diagnostic
}
