//! The properties of each [`Action`] that the later stages query.
//!
//! Each property derives from one of two exhaustive matches, so a new action must be classified.

use gpss_runtime::Attribute;

use super::{Action, Assignment, Criterion, Lvalue, PreemptionOperands, RefId, Selection, Target};

/// How an action can stop a transaction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blocking {
    Never,
    /// The transaction may be suspended in the block.
    Suspends,
    /// The transaction may be refused entry, or suspended in the block.
    Refuses,
}

/// The operands of an action that matter outside its own block.
#[derive(Default)]
struct Effects<'a> {
    targets: [Option<Target>; 2],
    /// The parameter that the action sets, in any transaction.
    assigned_parameter: Option<RefId>,
    /// The parameter selectors that are evaluated for each member of a chain or group.
    member_selectors: [Option<RefId>; 2],
    seized_facility: Option<RefId>,
    released_facility: Option<RefId>,
    victims: &'a [PreemptionOperands],
}

impl Effects<'_> {
    fn from_target(target: impl Into<Option<Target>>) -> Self {
        Self { targets: [target.into(), None], ..Self::default() }
    }

    fn from_targets(first: Target, second: Target) -> Self {
        Self { targets: [Some(first), Some(second)], ..Self::default() }
    }

    fn with_parameter(self, parameter: impl Into<Option<RefId>>) -> Self {
        Self { assigned_parameter: parameter.into(), ..self }
    }

    fn with_selectors(self, criterion: Criterion, other: Option<RefId>) -> Self {
        let tested = criterion.and_then(|(attribute, _)| get_parameter(attribute));
        Self { member_selectors: [tested, other], ..self }
    }
}

fn get_parameter(attribute: Attribute<RefId>) -> Option<RefId> {
    match attribute {
        Attribute::Parameter(parameter) => Some(parameter),
        Attribute::Priority => None,
    }
}

fn get_assigned_parameter(assignment: &Assignment) -> Option<RefId> {
    if let Lvalue::Parameter(parameter) = assignment.lvalue { Some(parameter) } else { None }
}

impl Action {
    #[inline]
    fn get_blocking(&self) -> Blocking {
        use Action::*;
        match self {
            Seize(_) | Preempt { .. } | Enter { .. } | Wait(_) | Advance(_) => Blocking::Refuses,
            Buffer
            | Priority { buffer: true, .. }
            | Both(..)
            | All { .. }
            | Execute(_)
            | Assemble(_)
            | Gather(_)
            | Match(_)
            | Link { .. } => Blocking::Suspends,
            Generate { .. }
            | Terminate(_)
            | Split { .. }
            | Priority { buffer: false, .. }
            | Assign(_)
            | Evaluate(_)
            | Mark
            | Logic(..)
            | Adopt(_)
            | Integration { .. }
            | Trace(_)
            | Release(_)
            | Favail(_)
            | Funavail { .. }
            | Leave { .. }
            | Savail { .. }
            | SetCapacity { .. }
            | Queue { .. }
            | Depart { .. }
            | Tabulate { .. }
            | Branch { .. }
            | Jump { .. }
            | Loop { .. }
            | Displace { .. }
            | Count { .. }
            | Select { .. }
            | Unlink { .. }
            | Join { .. }
            | RemoveOne { .. }
            | Remove { .. }
            | Alter { .. }
            | Scan { .. }
            | Read { .. }
            | Close { .. }
            | Invalid => Blocking::Never,
        }
    }

    #[inline]
    fn get_effects(&self) -> Effects<'_> {
        use Action::*;
        let none = Effects::default();
        match *self {
            Assign(ref assignment) => none.with_parameter(get_assigned_parameter(assignment)),
            Seize(facility) => Effects { seized_facility: Some(facility), ..none },
            Preempt { facility, ref victim, .. } => Effects {
                seized_facility: Some(facility),
                victims: std::slice::from_ref(victim),
                ..none
            },
            Release(facility) => Effects { released_facility: Some(facility), ..none },
            Funavail { ref victims, .. } => Effects { victims, ..none },
            Branch { if_true: first, if_false: second, .. }
            | Both(first, second)
            | All { first, last: second, .. } => Effects::from_targets(first, second),
            Execute(target) | Match(target) | RemoveOne { exit: target, .. } => {
                Effects::from_target(target)
            }
            Jump { destination, ref link } => Effects::from_target(destination)
                .with_parameter(link.as_ref().and_then(get_assigned_parameter)),
            Split { destination, serial, .. } => {
                Effects::from_target(destination).with_parameter(serial)
            }
            Loop { counter, destination } => {
                Effects::from_target(destination).with_parameter(counter)
            }
            Displace { destination, exit, residual, .. } => {
                Effects::from_targets(destination, exit).with_parameter(residual)
            }
            Count { parameter, .. } => none.with_parameter(parameter),
            Select { parameter, exit, .. } => Effects::from_target(exit).with_parameter(parameter),
            Link { exit, .. } => Effects::from_target(exit),
            Unlink { destination, exit, selection, .. } => {
                let selector = match selection {
                    Selection::Compare(parameter, ..) => Some(parameter),
                    Selection::From(_) | Selection::Where(_) => None,
                };
                Effects::from_targets(destination, exit).with_selectors(None, selector)
            }
            Remove { criterion, exit, .. } => {
                Effects::from_target(exit).with_selectors(criterion, None)
            }
            Alter { criterion, attribute, exit, .. } => Effects::from_target(exit)
                .with_selectors(criterion, None)
                .with_parameter(get_parameter(attribute)),
            Scan { criterion, attribute, parameter, exit, .. } => Effects::from_target(exit)
                .with_selectors(criterion, get_parameter(attribute))
                .with_parameter(parameter),
            Read { parameter, exit, .. } => Effects::from_target(exit).with_parameter(parameter),
            Close { parameter, exit, .. } => Effects::from_target(exit).with_parameter(parameter),
            Generate { .. }
            | Advance(_)
            | Terminate(_)
            | Priority { .. }
            | Buffer
            | Evaluate(_)
            | Mark
            | Logic(..)
            | Adopt(_)
            | Integration { .. }
            | Trace(_)
            | Favail(_)
            | Enter { .. }
            | Leave { .. }
            | Savail { .. }
            | SetCapacity { .. }
            | Queue { .. }
            | Depart { .. }
            | Tabulate { .. }
            | Wait(_)
            | Assemble(_)
            | Gather(_)
            | Join { .. }
            | Invalid => none,
        }
    }

    /// Returns true if the block can refuse entry. Such an action performs the block entry itself.
    #[inline]
    pub fn may_refuse(&self) -> bool {
        self.get_blocking() == Blocking::Refuses
    }

    /// Returns true if a transaction can be refused or suspended at the block, and resume later.
    pub fn may_suspend(&self) -> bool {
        self.get_blocking() != Blocking::Never
    }

    /// Returns the facility of a SEIZE or PREEMPT.
    pub(crate) fn get_seized_facility(&self) -> Option<RefId> {
        self.get_effects().seized_facility
    }

    /// Returns the facility of a RELEASE or RETURN.
    pub(crate) fn get_released_facility(&self) -> Option<RefId> {
        self.get_effects().released_facility
    }

    /// Returns the parameters that the action sets, in any transaction.
    pub fn list_assigned_parameters(&self) -> Vec<RefId> {
        let effects = self.get_effects();
        let residuals = effects.victims.iter().filter_map(|victim| victim.residual);
        effects.assigned_parameter.into_iter().chain(residuals).collect()
    }

    /// Returns the operands that select a parameter of each member of a chain or group. They are
    /// evaluated with that member as the active transaction.
    pub(crate) fn list_member_selectors(&self) -> Vec<RefId> {
        self.get_effects().member_selectors.into_iter().flatten().collect()
    }

    /// Returns every block that the action's operands name.
    pub fn list_targets(&self) -> Vec<Target> {
        let effects = self.get_effects();
        let exits = effects.victims.iter().filter_map(|victim| victim.exit);
        effects.targets.into_iter().flatten().chain(exits).collect()
    }

    /// Returns the operands that apply to the transactions that lose a facility.
    pub fn get_preemption_operands(&self) -> &[PreemptionOperands] {
        self.get_effects().victims
    }
}
