//! The names and entities that a piece of code reads, directly or through the bodies that it calls.

use std::collections::{HashMap, HashSet};

use gpss_runtime::{Kind, Name};

use crate::analysis::Analysis;
use crate::model::{ArenaRanges, Assignment, Command, Identity, Lvalue, Model, RefId};
use crate::syntax::Override;

/// The destination of a command's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Definition {
    Name(Name),
    /// The name distinguishes entities whose identity is unknown.
    Entity(Kind, Option<Identity>, Option<Name>),
}

impl Definition {
    /// Returns `None` for a command that affects the run or its report whatever reads it.
    pub(super) fn from_command(model: &Model, command: &Command) -> Option<Self> {
        let entity = match *command {
            Command::Assign(Assignment { lvalue: Lvalue::Name(name), .. }) => {
                return Some(Self::Name(name));
            }
            Command::Assign(Assignment { lvalue: Lvalue::Savevalue(entity), .. })
            | Command::Storage { storage: entity, .. }
            | Command::Function { function: entity, .. } => entity,
            _ => return None,
        };
        let identity = model.get_identity(entity);
        let name = model[entity].name.filter(|_| identity.is_none());
        let is_identified = identity.is_some() || name.is_some();
        is_identified.then_some(Self::Entity(model[entity].kind, identity, name))
    }
}

#[derive(Default)]
pub(super) struct ReadSet {
    names: HashSet<Name>,
    /// An identity of `None` can be any entity of the kind.
    entities: HashMap<Kind, HashSet<Option<Identity>>>,
}

impl ReadSet {
    pub(super) fn contains(&self, definition: Definition) -> bool {
        match definition {
            Definition::Name(name) => self.names.contains(&name),
            Definition::Entity(kind, identity, _) => self.entities.get(&kind).is_some_and(|read| {
                identity.is_none() || read.contains(&identity) || read.contains(&None)
            }),
        }
    }

    /// Adds every entity of `kind`.
    pub(super) fn insert_kind(&mut self, kind: Kind) {
        self.entities.entry(kind).or_default().insert(None);
    }

    pub(super) fn extend_names(&mut self, names: &[Name]) {
        self.names.extend(names);
    }
}

pub(super) struct ReadAnalysis<'a> {
    model: &'a Model,
    analysis: &'a Analysis,
    /// For each kind, the names that a command assigns and that number its entities. `None` stands
    /// for a constant or computed number.
    numberings: HashMap<Kind, HashSet<Option<Name>>>,
    /// The overridden names that label a definition or an INITIAL. The user means the value of such an
    /// entity, not its number.
    labels: HashSet<(Kind, Name)>,
}

impl<'a> ReadAnalysis<'a> {
    pub(super) fn new(model: &'a Model, analysis: &'a Analysis, overrides: &[Override]) -> Self {
        let (mut assigned, mut labels) = (HashSet::new(), HashSet::new());
        for statement in &model.commands[..model.own_command_count] {
            let entity = match statement.command {
                Command::Assign(Assignment { lvalue: Lvalue::Name(name), .. }) => {
                    assigned.insert(name);
                    None
                }
                Command::Assign(Assignment { lvalue: Lvalue::Savevalue(entity), .. }) => {
                    Some(entity)
                }
                ref command => command.get_definition().map(|(entity, _)| entity),
            };
            labels.extend(entity.and_then(|id| Some((model[id].kind, model[id].name?))));
        }
        let overridden = HashSet::<_>::from_iter(overrides.iter().map(|item| &item.name.text));
        labels.retain(|&(_, name)| overridden.contains(&model[name].text));
        let mut numberings = HashMap::<_, HashSet<_>>::new();
        for reference in &model.references {
            if reference.name.is_none_or(|name| assigned.contains(&name)) {
                numberings.entry(reference.kind).or_default().insert(reference.name);
            }
        }
        Self { model, analysis, numberings, labels }
    }

    /// Returns true if the value of `name` can decide which entity `reference` shares with another
    /// operand. Otherwise it only renumbers one entity.
    fn can_select_entity(&self, reference: RefId, name: Name) -> bool {
        let kind = self.model[reference].kind;
        let mut numberings = self.numberings.get(&kind).into_iter().flatten();
        kind == Kind::Stream
            || !self.labels.contains(&(kind, name)) && numberings.any(|&other| other != Some(name))
    }

    pub(super) fn collect(&self, roots: impl IntoIterator<Item = &'a ArenaRanges>) -> ReadSet {
        let Self { model, analysis, .. } = *self;
        let (mut reads, mut visited) = (ReadSet::default(), HashSet::new());
        let mut pending = Vec::from_iter(roots);
        while let Some(ranges) = pending.pop() {
            if !analysis.budget.try_consume(ranges.exprs.len()) {
                break;
            }
            let mut read_counts = HashMap::<Name, isize>::new();
            for (_, name) in model.iter_name_reads(ranges) {
                *read_counts.entry(name).or_default() += 1;
            }
            for id in ranges.iter_references() {
                if let Some(name) = model[id].name.filter(|&name| !self.can_select_entity(id, name))
                {
                    *read_counts.entry(name).or_default() -= 1;
                }
                if !model[id].is_definition {
                    reads
                        .entities
                        .entry(model[id].kind)
                        .or_default()
                        .insert(model.get_identity(id));
                }
            }
            reads.names.extend(
                read_counts.into_iter().filter(|&(_, count)| count > 0).map(|(name, _)| name),
            );
            let callees = analysis.definitions.find_callees(model, ranges).into_iter();
            pending.extend(
                callees.filter(|&body| visited.insert(body)).map(|body| &model[body].ranges),
            );
        }
        reads
    }
}
