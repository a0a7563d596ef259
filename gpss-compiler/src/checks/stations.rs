//! Lints for the standard sequence of a station: QUEUE, then SEIZE or ENTER, then DEPART.

use std::collections::{HashMap, HashSet};

use gpss_runtime::Kind;

use super::Checker;
use crate::Code;
use crate::model::Action;

impl Checker<'_, '_> {
    /// Reports a facility that has the name of a storage which no transaction enters.
    pub(super) fn check_seized_storages(&mut self) {
        let model = self.model;
        let entered: HashSet<_> = (model.blocks.iter())
            .filter_map(|block| match block.action {
                Action::Enter { storage, .. } => Some(model[storage].name),
                _ => None,
            })
            .collect();
        let definitions = model
            .references
            .iter()
            .filter(|reference| reference.kind == Kind::Storage && reference.is_definition);
        let mut unused: HashMap<_, _> = definitions
            .filter(|storage| !entered.contains(&storage.name) && !entered.contains(&None))
            .filter_map(|storage| Some((storage.name?, storage.span)))
            .collect();
        for (_, statement) in self.list_reachable_blocks() {
            if let Some(facility) = statement.action.get_seized_facility()
                && let Some((name, definition)) =
                    model[facility].name.and_then(|name| unused.remove_entry(&name))
            {
                let message = format!(
                    "`{}` is a storage, but {} uses a separate facility of that name, which has one server",
                    model[name].text, statement.verb
                );
                let warning = Code::WrongEntityKind.to_diagnostic(model[facility].span, message);
                self.diagnostics.push(
                    warning
                        .with_note(definition, "no ENTER refers to this storage")
                        .with_help("use ENTER and LEAVE for a storage"),
                );
            }
        }
    }

    /// Reports a queue that transactions leave just before the block at which they wait.
    pub(super) fn check_early_departs(&mut self) {
        let model = self.model;
        for [join, depart, request] in model.blocks.array_windows() {
            if let (&Action::Queue { queue: joined, .. }, &Action::Depart { queue, .. }) =
                (&join.action, &depart.action)
                && model
                    .get_reference_key(queue)
                    .is_some_and(|key| model.get_reference_key(joined) == Some(key))
                && (request.action.get_seized_facility().is_some()
                    || matches!(request.action, Action::Enter { .. }))
                && depart.label.is_none()
            {
                let message = format!(
                    "transactions leave {} before they wait, so its waiting time is always 0",
                    model.describe_reference(queue)
                );
                let warning = Code::EarlyDepart.to_diagnostic(depart.span, message);
                self.diagnostics.push(
                    warning
                        .with_note(request.span, "they wait here")
                        .with_help(format!("move the DEPART after the {}", request.verb)),
                );
            }
        }
    }
}
