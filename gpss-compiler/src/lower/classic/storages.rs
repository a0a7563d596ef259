//! Default capacities for the storages that a classic model uses and does not define.

use std::collections::BTreeMap;

use gpss_runtime::Kind;

use crate::Code;
use crate::lower::{IdentityResolver, Lowerer};
use crate::model::{Command, CommandStatement, Identity, RefId};

impl Lowerer<'_, '_> {
    /// Returns a STORAGE command of the maximum capacity for each storage that is used and not
    /// defined before the first START.
    pub(super) fn build_default_storages(
        &mut self,
        resolve: IdentityResolver,
    ) -> Vec<CommandStatement> {
        let storages = (0..self.model.references.len())
            .map(RefId)
            .filter(|&id| self.model[id].kind == Kind::Storage);
        let used = Vec::from_iter(storages.filter(|&id| !self.model[id].is_definition));
        let setup =
            self.model.commands.iter().take_while(|statement| !statement.command.is_run_command());
        let defined = Vec::from_iter(setup.filter_map(|statement| match statement.command {
            Command::Storage { storage, .. } => Some(storage),
            _ => None,
        }));
        let is_computed = used.iter().any(|&id| self.model.get_identity(id).is_none());
        let model = &self.model;
        let mut resolved = if is_computed { resolve(model, &used) } else { vec![None; used.len()] };
        let mut missing = BTreeMap::new();
        for &id in used.iter().rev() {
            let computed = resolved.pop().flatten();
            let identities = model.get_identity(id).map(|identity| vec![identity]).or(computed);
            missing.extend(identities.into_iter().flatten().map(|identity| (identity, id)));
        }
        defined
            .iter()
            .filter_map(|&id| model.get_identity(id))
            .for_each(|identity| _ = missing.remove(&identity));
        let names: Vec<String> =
            defined.iter().filter_map(|&id| Some(model[model[id].name?].text.clone())).collect();
        let numbered = missing.into_iter().filter_map(|(identity, id)| {
            if let Identity::Number(number) = identity { Some((number, id)) } else { None }
        });
        numbered.map(|(number, id)| self.build_default_storage(number, id, &names)).collect()
    }

    fn build_default_storage(
        &mut self,
        number: u32,
        used: RefId,
        defined: &[String],
    ) -> CommandStatement {
        let (name, span) = (self.model[used].name, self.model[used].span);
        if let Some(text) = name
            .map(|name| &self.model[name].text)
            .filter(|_| !self.diagnostics.is_any_limit_reached())
        {
            let warning = Code::UndefinedEntity.to_diagnostic(
                span,
                format!("storage `{text}` is not defined, so it has no limit"),
            );
            let warning = warning.downgrade_unless_certain(false).with_suggestion(
                text,
                self.diagnostics.limit_suggestions(defined.iter().map(String::as_str)),
            );
            warning.help.is_some().then(|| self.diagnostics.push(warning));
        }
        let (command, ranges) = self.track_ranges(|lowerer| {
            let number = lowerer.push_number(number.into(), span);
            let storage = lowerer.push_reference(Kind::Storage, number, name);
            lowerer.model.references[storage.0].is_definition = true;
            Command::Storage { storage, capacity: lowerer.push_number(i32::MAX.into(), span) }
        });
        CommandStatement { command, ranges, span }
    }
}
