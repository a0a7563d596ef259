//! Selects the STARTs that an experiment measures.

use crate::model::{Command, Model};

/// Returns, for each of the model's own commands, whether it is a START whose results a replication
/// takes. Those are the STARTs that print a report, if the model shows nothing of its last START
/// but does of an earlier one; otherwise they are all its STARTs.
pub(super) fn find_measured_starts(model: &Model) -> Vec<bool> {
    let commands = &model.commands[..model.own_command_count];
    let mut is_reported = vec![false; commands.len()];
    let (mut open_start, mut is_last_shown) = (None, false);
    for (index, statement) in commands.iter().enumerate() {
        match statement.command {
            Command::Start { print, .. } => {
                (open_start, is_reported[index], is_last_shown) = (Some(index), print, print);
            }
            Command::Report => {
                open_start.inspect(|&start| is_reported[start] = true);
                is_last_shown = true;
            }
            Command::Show(_) | Command::Evaluate(_) => is_last_shown = true,
            Command::Reset | Command::Clear { .. } => open_start = None,
            Command::Assign(_)
            | Command::Storage { .. }
            | Command::Table { .. }
            | Command::TableMode { .. }
            | Command::Matrix { .. }
            | Command::Function { .. }
            | Command::Variable { .. }
            | Command::Integrate { .. }
            | Command::Rmult(..)
            | Command::Conduct(_)
            | Command::Execute(_)
            | Command::Goto { .. }
            | Command::Inject { .. }
            | Command::Array { .. } => {}
        }
    }
    let mut is_measured = match is_last_shown || !is_reported.contains(&true) {
        true => commands.iter().map(|statement| statement.command.is_run_command()).collect(),
        false => is_reported,
    };
    // With no jump, the last of them is known, and measuring the others would be wasted.
    if model.count_commands_before_goto() >= commands.len() {
        let last = is_measured.iter().rposition(|&flag| flag).unwrap_or(0);
        is_measured[..last].fill(false);
    }
    is_measured
}
