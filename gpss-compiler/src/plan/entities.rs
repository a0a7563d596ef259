//! Slots for entities, and sites for draws.
//!
//! A kind whose references are all constants that cannot alias gets fixed slots. Otherwise every
//! reference of that kind is looked up by number, since `SEIZE Cpu` and `SEIZE P1` may be one
//! facility.

use std::collections::{BTreeSet, HashMap, HashSet};

use gpss_runtime::{
    ArrayId, Body, FIRST_SYSTEM_NUMBER, Kind, KindSet, Name, Site, SiteKey, Slot, StaticEntity,
    Width,
};

use super::{Address, Plan};
use crate::Options;
use crate::analysis::{Analysis, Cell};
use crate::limits::{MAX_ENTITIES_PER_KIND, MAX_PARAMETERS};
use crate::model::{Action, Binding, Command, Expr, Identity, Model, RefId, Reference};

/// The slot count for one kind of entity, and the number of leading slots that can hold a string.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct EntityCapacity {
    pub(super) slots: usize,
    pub(super) texts: usize,
}

pub(super) struct Entities {
    pub(super) addresses: Vec<Address>,
    pub(super) known_bodies: Vec<Option<Body>>,
    pub(super) fixed: Vec<StaticEntity>,
    pub(super) capacities: HashMap<Kind, EntityCapacity>,
    pub(super) indexed_kinds: KindSet,
    /// The number of parameters of each width in a classic model.
    pub(super) typed_parameter_counts: [u16; 4],
}

struct Planner<'a> {
    model: &'a Model,
    analysis: &'a Analysis,
    options: &'a Options,
    /// The index of the command that contains each reference.
    commands: HashMap<RefId, usize>,
    /// No command before this index can be skipped by a jump.
    unconditional_command_count: usize,
    /// The index of the first START or CLEAR, which evaluates the operands of each GENERATE.
    first_arrival_command: usize,
    /// True if a setup command calls a body, which may read an entity that is not yet defined.
    has_setup_calls: bool,
    /// References that fail unless their entity exists, and so need not create it.
    existing: HashSet<RefId>,
    read_as_boolean: HashSet<RefId>,
    entities: Entities,
}

impl Entities {
    pub(super) fn allocate(
        model: &Model,
        analysis: &Analysis,
        options: &Options,
        running: Option<&Plan>,
    ) -> Self {
        let count = model.references.len();
        let setup_command_count = model.count_setup_commands();
        let parameters_read = model.exprs.iter().filter_map(|expr| {
            if let Expr::Parameter(parameter) = *expr { Some(parameter) } else { None }
        });
        let released = model.blocks.iter().filter_map(|block| match block.action {
            Action::Release(entity) | Action::Loop { counter: entity, .. } => Some(entity),
            Action::Depart { queue, units } if model.get_constant(units) >= Some(1.0) => {
                Some(queue)
            }
            _ => None,
        });
        let mut planner = Planner {
            model,
            analysis,
            options,
            commands: model
                .commands
                .iter()
                .enumerate()
                .flat_map(|(index, command)| {
                    command.ranges.iter_references().map(move |id| (id, index))
                })
                .collect(),
            first_arrival_command: model.commands[..setup_command_count]
                .iter()
                .take_while(|statement| !matches!(statement.command, Command::Clear { .. }))
                .count(),
            unconditional_command_count: model.count_commands_before_goto(),
            has_setup_calls: model.commands[..setup_command_count].iter().any(|command| {
                !analysis.definitions.find_callees(model, &command.ranges).is_empty()
            }),
            existing: parameters_read.chain(released).collect(),
            read_as_boolean: model
                .exprs
                .iter()
                .filter_map(|expr| {
                    if let Expr::Formula(variable, true) = *expr { Some(variable) } else { None }
                })
                .collect(),
            entities: Self {
                addresses: vec![Address::Lookup; count],
                known_bodies: vec![None; count],
                fixed: Vec::new(),
                capacities: HashMap::new(),
                indexed_kinds: KindSet::default(),
                typed_parameter_counts: [0; 4],
            },
        };
        let references: Vec<RefId> = analysis.iter_live_references(model).collect();
        if model.has_experiment() {
            return planner.allocate_for_session(&references);
        }
        for &kind in Kind::ALL {
            let references_of_kind: Vec<RefId> =
                references.iter().copied().filter(|&id| model[id].kind == kind).collect();
            let capacity = if kind == Kind::Stream {
                planner.allocate_streams(&references_of_kind)
            } else if kind == Kind::Parameter && model.policy.has_typed_entities {
                planner.allocate_typed_parameters(&references_of_kind)
            } else {
                planner.allocate_kind(kind, &references_of_kind)
            };
            planner.entities.capacities.insert(kind, capacity);
        }
        if let Some(running) = running {
            planner.keep_static_slots(running, &references);
        }
        let mut entities = planner.entities;
        for id in references.into_iter().filter(|id| entities.addresses[id.0] == Address::Lookup) {
            entities.indexed_kinds.insert(model[id].kind);
        }
        entities
    }
}

impl Planner<'_> {
    fn allocate_kind(&mut self, kind: Kind, references: &[RefId]) -> EntityCapacity {
        let model = self.model;
        // The STORAGE of a whole array looks up each member.
        let single_references = Vec::from_iter(
            references.iter().copied().filter(|&id| find_defined_array(model, id).is_none()),
        );
        let static_capacity = self.allocate_static_slots(kind, &single_references);
        if !model.arrays.iter().any(|array| array.kinds.contains(kind)) {
            return static_capacity
                .unwrap_or_else(|| self.compute_lookup_capacity(kind, references));
        }
        // An array also creates the members that no operand names.
        self.entities.indexed_kinds.insert(kind);
        let capacity = self.compute_lookup_capacity(kind, references);
        EntityCapacity {
            slots: capacity.slots.max(static_capacity.unwrap_or_default().slots),
            ..capacity
        }
    }

    /// Replaces the static slots by those of `running`. Any other entity is looked up.
    fn keep_static_slots(&mut self, running: &Plan, references: &[RefId]) {
        let statics: HashMap<_, _> = (running.fixed.iter().zip(1..))
            .map(|(entity, ordinal)| {
                let identity = entity
                    .name
                    .filter(|_| entity.number == 0)
                    .map_or(Identity::Number(entity.number), Identity::Name);
                ((entity.kind, identity), (ordinal, entity))
            })
            .collect();
        for &id in references {
            let Reference { kind, is_definition, .. } = self.model[id];
            let exists_from_start = kind == Kind::Stream
                || kind == Kind::Parameter && self.model.policy.has_typed_entities;
            let address = match self
                .model
                .get_identity(id)
                .and_then(|identity| statics.get(&(kind, identity)))
            {
                None => Address::Lookup,
                Some((_, entity)) if kind.needs_definition() && !is_definition => {
                    match entity.is_predefined {
                        true => Address::Known(entity.slot),
                        false => Address::Lookup,
                    }
                }
                Some((_, entity)) if exists_from_start || self.existing.contains(&id) => {
                    Address::Known(entity.slot)
                }
                Some(&(ordinal, entity)) => Address::Fixed(ordinal, entity.slot),
            };
            self.entities.addresses[id.0] = address;
            self.entities.known_bodies[id.0].take_if(|_| address == Address::Lookup);
        }
        self.entities.fixed.clone_from(&running.fixed);
        self.entities.typed_parameter_counts = running.rules.parameter_slot_counts;
    }

    /// An experiment can define and rename anything, so everything is looked up.
    fn allocate_for_session(mut self, references: &[RefId]) -> Entities {
        self.add_fixed(Kind::Stream, 0, Identity::Number(1), None);
        self.entities.indexed_kinds = KindSet::ALL;
        self.entities.capacities = Kind::ALL
            .iter()
            .map(|&kind| {
                (
                    kind,
                    EntityCapacity { slots: MAX_ENTITIES_PER_KIND, texts: MAX_ENTITIES_PER_KIND },
                )
            })
            .collect();
        let parameters: Vec<RefId> = references
            .iter()
            .copied()
            .filter(|&id| self.model[id].kind == Kind::Parameter)
            .collect();
        let used = self.compute_lookup_capacity(Kind::Parameter, &parameters);
        // The extra slots are for parameters that only a DoCommand's tables and variables read.
        self.entities.capacities.insert(
            Kind::Parameter,
            EntityCapacity {
                slots: used.slots + 4,
                texts: if used.texts > 0 { used.slots + 4 } else { 0 },
            },
        );
        self.entities
    }

    fn add_fixed(
        &mut self,
        kind: Kind,
        slot: usize,
        identity: Identity,
        name: Option<Name>,
    ) -> (u32, Slot) {
        let (slot, number) =
            (Slot(slot as u16), if let Identity::Number(number) = identity { number } else { 0 });
        self.entities.fixed.push(StaticEntity { kind, slot, number, name, is_predefined: false });
        (self.entities.fixed.len() as u32, slot)
    }

    /// Streams have no names and no report rows, so fixed and computed ones can mix.
    fn allocate_streams(&mut self, references: &[RefId]) -> EntityCapacity {
        let mut slots =
            HashMap::from([(1, self.add_fixed(Kind::Stream, 0, Identity::Number(1), None).1)]);
        for &id in references {
            if let Some(Identity::Number(number)) =
                self.model.get_identity(id).filter(|_| slots.len() < MAX_ENTITIES_PER_KIND)
            {
                let next = slots.len();
                let slot = *slots.entry(number).or_insert_with(|| {
                    self.add_fixed(Kind::Stream, next, Identity::Number(number), None).1
                });
                self.entities.addresses[id.0] = Address::Known(slot);
            }
        }
        let computed: Vec<RefId> = references
            .iter()
            .copied()
            .filter(|id| self.entities.addresses[id.0] == Address::Lookup)
            .collect();
        EntityCapacity {
            slots: (slots.len() + self.compute_lookup_capacity(Kind::Stream, &computed).slots)
                .min(MAX_ENTITIES_PER_KIND),
            texts: 0,
        }
    }

    /// A classic model's parameters all exist from the start, in order of width, so here too fixed
    /// and computed ones can mix.
    fn allocate_typed_parameters(&mut self, references: &[RefId]) -> EntityCapacity {
        let (model, values) = (self.model, &self.analysis.values);
        let used = references.iter().flat_map(|&id| values.get_identities(model, id)).flatten();
        let mut slots = HashMap::new();
        for (slot, identity) in BTreeSet::from_iter(used).into_iter().enumerate() {
            if let Identity::Number(number) = identity {
                self.entities.typed_parameter_counts[Width::from_tagged_number(number) as usize] +=
                    1;
            }
            slots.insert(identity, self.add_fixed(Kind::Parameter, slot, identity, None).1);
        }
        for &id in references {
            let slot = model.get_identity(id).and_then(|identity| slots.get(&identity));
            self.entities.addresses[id.0] =
                slot.map_or(Address::Lookup, |&slot| Address::Known(slot));
        }
        EntityCapacity { slots: slots.len(), texts: 0 }
    }

    /// Returns the entities that `references` denote, each with its single name. Returns `None` if
    /// any is computed or two may alias.
    fn find_distinct_entities(
        &self,
        references: &[RefId],
    ) -> Option<Vec<(Identity, Option<Name>)>> {
        let (mut names, mut distinct) = (HashMap::new(), Vec::new());
        for &id in references {
            let (identity, name) = (self.model.get_identity(id)?, self.model[id].name);
            // Only a name that is always written bare is certain to be numbered where its entity is
            // created.
            if matches!(identity, Identity::Name(identity_name) if name != Some(identity_name)) {
                return None;
            }
            match names.insert(identity, name) {
                None => distinct.push((identity, name)),
                Some(other) if other != name => return None,
                Some(_) => {}
            }
        }
        let has_large = references.iter().any(|&id| {
            matches!(self.model.get_identity(id), Some(Identity::Number(FIRST_SYSTEM_NUMBER..)))
                && self.model.find_member_array(self.model[id].number).is_none()
        });
        let has_names = names.keys().any(|identity| matches!(identity, Identity::Name(_)));
        (!(has_large && has_names) && distinct.len() <= MAX_ENTITIES_PER_KIND).then_some(distinct)
    }

    /// Iterates over the indices of the commands that define the entity `id`.
    fn iter_definitions(&self, id: RefId) -> impl Iterator<Item = usize> {
        let model = self.model;
        let defined = move |&command: &usize| {
            model.commands[command].command.get_definition().is_some_and(|(entity, _)| {
                match find_defined_array(model, entity) {
                    Some(array) => model.find_constant_member_array(id) == Some(array),
                    None => model.get_identity(entity) == model.get_identity(id),
                }
            })
        };
        self.analysis.definitions.iter_candidates(model, id).filter(defined)
    }

    fn is_defined_before_use(&self, id: RefId) -> bool {
        let first_use = self
            .commands
            .get(&id)
            .copied()
            .unwrap_or(self.first_arrival_command)
            .min(self.unconditional_command_count);
        self.model[id].is_definition
            || !self.has_setup_calls && self.iter_definitions(id).any(|command| command < first_use)
    }

    fn allocate_static_slots(
        &mut self,
        kind: Kind,
        references: &[RefId],
    ) -> Option<EntityCapacity> {
        let mut distinct = self.find_distinct_entities(references)?;
        if kind.needs_definition() && !references.iter().all(|&id| self.is_defined_before_use(id)) {
            return None;
        }
        let values = &self.analysis.values;
        let may_hold_text = |&(identity, _): &(Identity, _)| {
            values.get_stored_values(kind, Some(vec![identity])).text
        };
        distinct.sort_by_cached_key(|entity| !may_hold_text(entity));
        let capacity = EntityCapacity {
            slots: distinct.len(),
            texts: distinct.partition_point(may_hold_text),
        };
        let locations: HashMap<Identity, (u32, Slot)> = distinct
            .into_iter()
            .enumerate()
            .map(|(slot, (identity, name))| (identity, self.add_fixed(kind, slot, identity, name)))
            .collect();
        for &id in references {
            let (ordinal, slot) = locations[&self.model.get_identity(id)?];
            let exists = self.existing.contains(&id)
                || kind.needs_definition() && !self.model[id].is_definition;
            self.entities.addresses[id.0] =
                if exists { Address::Known(slot) } else { Address::Fixed(ordinal, slot) };
            self.entities.known_bodies[id.0] = self.find_unique_body(id);
            self.entities.fixed[ordinal as usize - 1].is_predefined |=
                exists && kind.needs_definition();
        }
        Some(capacity)
    }

    fn find_unique_body(&self, id: RefId) -> Option<Body> {
        let mut definitions = self.iter_definitions(id);
        let command = &self.model.commands
            [definitions.next().filter(|_| definitions.next().is_none())?]
        .command;
        let has_type_mismatch = matches!(command, Command::Variable { boolean, .. } if *boolean != self.read_as_boolean.contains(&id));
        command.get_definition()?.1.filter(|_| !has_type_mismatch)
    }

    /// Returns the capacity for a `kind` whose entities are looked up by number.
    fn compute_lookup_capacity(&self, kind: Kind, references: &[RefId]) -> EntityCapacity {
        let sets: Vec<Option<Vec<Identity>>> = references
            .iter()
            .filter(|&&id| self.model.find_member_array(self.model[id].number).is_none())
            .map(|&id| self.analysis.values.get_identities(self.model, id))
            .collect();
        let known = sets.iter().flatten().flatten().collect::<BTreeSet<_>>().len();
        let arrays = self.model.arrays.iter().filter(|array| array.kinds.contains(kind));
        let array_lens = Vec::from_iter(arrays.map(|array| match self.model[array.name].binding {
            Binding::Constant(len) => Some(len as usize),
            _ => None,
        }));
        let member_count = array_lens
            .iter()
            .flatten()
            .fold(0, |sum: usize, &len| sum + len.min(MAX_ENTITIES_PER_KIND));
        let has_variable_array = array_lens.contains(&None);
        let unknown = match (self.options.entities, kind) {
            _ if sets.iter().all(Option::is_some) && !has_variable_array => 0,
            (Some(entities), _) => entities.into(),
            _ if self.options.inline => 32,
            (_, Kind::Parameter) => 64,
            (_, Kind::Stream) => 1024,
            _ => MAX_ENTITIES_PER_KIND,
        };
        let max_slots =
            if kind == Kind::Parameter { MAX_PARAMETERS } else { MAX_ENTITIES_PER_KIND };
        let slots = if kind.needs_definition() {
            self.analysis.definitions.get_by_kind(kind).len()
                + member_count
                + if has_variable_array { unknown } else { 0 }
        } else {
            known + member_count + unknown
        }
        .min(max_slots);
        EntityCapacity {
            slots,
            texts: if self.analysis.values.may_hold_text(Cell::Every(kind)) { slots } else { 0 },
        }
    }
}

/// Returns the array whose members the reference `id` defines, if it is the label of such a STORAGE.
fn find_defined_array(model: &Model, id: RefId) -> Option<ArrayId> {
    match model[model[id].number] {
        Expr::ArrayMember(array, _) if model[id].is_definition => Some(array),
        _ => None,
    }
}

/// Returns the site of each draw, and the key of each site. Both depend only on the source text.
pub(super) fn assign_draw_sites(model: &Model) -> (Vec<Option<Site>>, Vec<SiteKey>) {
    let mut draws: Vec<usize> =
        (0..model.session.map_or(model.draws.len(), |session| session.draw_count)).collect();
    draws.sort_by_key(|&draw| {
        let span = model[model.draws[draw]].span;
        (span.instance, span.start)
    });
    let (mut sites, mut keys, mut counts) =
        (vec![None; model.draws.len()], Vec::new(), HashMap::new());
    for draw in draws {
        if let Some(Identity::Number(stream)) = model.get_identity(model.draws[draw]) {
            let count = counts.entry(stream).or_insert(0);
            sites[draw] = Some(Site(keys.len() as u32));
            keys.push(SiteKey { stream, ordinal: *count });
            *count += 1;
        }
    }
    (sites, keys)
}
