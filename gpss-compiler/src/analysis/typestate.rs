//! Typestate analysis: tracks one property of a transaction, such as owning one facility, along
//! every path.
//!
//! Paths that reach a block in the same state are merged, and those in different states keep
//! separate [`PathConditions`], as in ESP (Das, Lerner and Seigle, 2002).

use std::collections::{BTreeSet, HashMap, VecDeque};

use gpss_runtime::{Block, Verb};

use super::displacement::{Victims, find_victims};
use super::path_conditions::{BranchVariables, PathConditions, Ranges};
use crate::analysis::{Analysis, EdgeKind};
use crate::model::{Action, Expr, Model, PreemptionOperands, RefId, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum State {
    /// The property has been established this many times, saturating at [`State::MANY`].
    Times(u8),
    /// The state is unknown, so no violation is reported.
    Unknown,
}

impl State {
    pub(crate) const NO: Self = Self::Times(0);
    pub(crate) const YES: Self = Self::Times(1);
    pub(crate) const MANY: Self = Self::Times(3);
    pub(crate) const ALL: [Self; 5] =
        [Self::NO, Self::YES, Self::Times(2), Self::MANY, Self::Unknown];

    pub(crate) fn is_held(self) -> bool {
        matches!(self, Self::Times(1..))
    }

    fn to_index(self) -> usize {
        if let Self::Times(times) = self { times.into() } else { 4 }
    }
}

pub(crate) trait Property {
    /// True if a SPLIT copy inherits its parent's state.
    const IS_INHERITED: bool;

    /// Returns the state of a new transaction that is about to enter `block`.
    fn get_initial_state(&self, _block: Block) -> State {
        State::NO
    }

    /// Returns the state after the action of `block`, or `None` if the transaction fails there.
    fn get_state_after(&self, block: Block, state: State) -> Option<State>;

    /// Returns the state of a transaction that loses `facility`, if the loss determines it.
    fn get_victim_state(
        &self,
        model: &Model,
        facility: RefId,
        victim: &PreemptionOperands,
    ) -> Option<State>;
}

struct GuardedEdge {
    to: Block,
    kind: EdgeKind,
    condition: Option<Ranges>,
}

/// An entry edge for a transaction that another transaction redirects.
struct Redirect {
    to: Block,
    victim: Option<(RefId, PreemptionOperands)>,
    /// The blocks from which the transaction may be removed.
    from: Vec<Block>,
    /// True if nothing in the model keeps it from being removed from any one of them.
    is_unguarded: bool,
}

pub(crate) struct TypestateAnalysis<'a> {
    model: &'a Model,
    analysis: &'a Analysis,
    /// These three are indexed by block number.
    edges: Vec<Vec<GuardedEdge>>,
    incoming_edges: Vec<Vec<(Block, EdgeKind)>>,
    assignments: Vec<Vec<Ranges>>,
    redirects: Vec<Redirect>,
    sources: BTreeSet<Block>,
    /// True if every transfer has known destinations, and no EXECUTE is reachable.
    pub(crate) is_complete: bool,
}

#[derive(Clone, Copy)]
struct Arrival {
    conditions: PathConditions,
    from: Option<(Block, State)>,
}

/// The states in which transactions arrive at each block.
pub(crate) struct StateMap(Vec<[Option<Box<Arrival>>; 5]>);

impl<'a> TypestateAnalysis<'a> {
    pub(crate) fn new(model: &'a Model, analysis: &'a Analysis) -> Self {
        let branch_variables = BranchVariables::new(model, analysis);
        let len = model.blocks.len() + 1;
        let mut typestate = Self {
            model,
            analysis,
            edges: Vec::new(),
            incoming_edges: vec![Vec::new(); len],
            assignments: vec![Vec::new(); len],
            redirects: Vec::new(),
            sources: analysis.flow.sources.iter().copied().collect(),
            is_complete: true,
        };
        typestate.edges.resize_with(len, Vec::new);
        let mut advances_by_facility = HashMap::new();
        for &block in &analysis.flow.reachable {
            let action = &model[block].action;
            typestate.assignments[block.index()] = branch_variables.get_assignments(action);
            typestate.is_complete &= !matches!(action, Action::Execute(_));
            for edge in analysis.flow.get_edges(block) {
                typestate.is_complete &= edge.to.is_some();
                let Some(to) =
                    edge.to.filter(|to| to.index() < len && model[*to].verb != Verb::Generate)
                else {
                    continue;
                };
                typestate.incoming_edges[to.index()].push((block, edge.kind));
                if edge.kind == EdgeKind::Redirect {
                    let redirect = typestate.build_redirect(block, to, &mut advances_by_facility);
                    typestate.redirects.push(redirect);
                } else {
                    typestate.edges[block.index()].push(GuardedEdge {
                        to,
                        kind: edge.kind,
                        condition: branch_variables
                            .get_edge_condition(action, to, block.next())
                            .filter(|_| edge.kind != EdgeKind::Timeout)
                            .or_else(|| {
                                branch_variables
                                    .get_serial_ranges(block, edge.kind == EdgeKind::Next)
                            }),
                    });
                }
            }
        }
        typestate
    }

    fn try_consume(&self, steps: usize) -> bool {
        self.analysis.budget.try_consume(steps)
    }

    fn build_redirect(
        &self,
        block: Block,
        to: Block,
        advances_by_facility: &mut HashMap<crate::model::Identity, Vec<Block>>,
    ) -> Redirect {
        let action = &self.model[block].action;
        let (model, unknown_victim) =
            (self.model, Redirect { to, victim: None, from: Vec::new(), is_unguarded: false });
        if let Action::Displace { transaction, .. } = *action {
            let Victims { blocks, is_unguarded } =
                find_victims(model, self.analysis, block, transaction);
            return Redirect { from: blocks, is_unguarded, ..unknown_victim };
        }
        let (Action::Preempt { facility, .. } | Action::Funavail { facility, .. }) = *action else {
            return unknown_victim;
        };
        let Some(position) = action
            .get_preemption_operands()
            .iter()
            .position(|victim| victim.exit == Some(Target::Block(to)))
        else {
            return unknown_victim;
        };
        let is_owner = position == 0
            && action.get_preemption_operands()[1..]
                .iter()
                .all(|victim| victim.exit != Some(Target::Block(to)));
        let is_alias = |other| self.analysis.values.may_alias(model, facility, other);
        let advances = || {
            let acquire_sites = model
                .iter_blocks()
                .filter(|(_, block)| block.action.get_seized_facility().is_some_and(is_alias));
            let releases =
                |block: Block| model[block].action.get_released_facility().is_some_and(is_alias);
            let held = self.analysis.flow.find_reachable(
                acquire_sites.map(|(block, _)| Some(block)),
                EdgeKind::is_same_transaction,
                releases,
            );
            held.into_iter().filter(|&block| model[block].verb == Verb::Advance).collect()
        };
        // The waiters that a FUNAVAIL redirects are about to enter a block that acquires the facility.
        let is_waiter = position == 2 && self.try_consume(self.edges.len());
        let requests = model
            .iter_blocks()
            .filter(|(_, block)| block.action.get_seized_facility().is_some_and(is_alias));
        let requests = is_waiter.then(|| requests.map(|(block, _)| block).collect());
        let from = model
            .get_identity(facility)
            .filter(|&identity| {
                is_owner
                    && (advances_by_facility.contains_key(&identity)
                        || self.try_consume(self.edges.len()))
            })
            .map(|identity| advances_by_facility.entry(identity).or_insert_with(advances).clone());
        Redirect {
            to,
            victim: Some((facility, action.get_preemption_operands()[position])),
            from: from.or(requests).unwrap_or_default(),
            is_unguarded: false,
        }
    }

    /// Returns true if every path to one of `blocks` passes a block that satisfies `establishes`,
    /// and none that satisfies `invalidates` after that. It visits only the blocks in between, so
    /// it is cheaper than `compute_states`.
    pub(crate) fn is_preceded_on_all_paths(
        &self,
        blocks: &[Block],
        is_inherited: bool,
        establishes: impl Fn(Block) -> bool,
        invalidates: impl Fn(Block) -> bool,
    ) -> bool {
        let (mut visited, mut pending) = (vec![false; self.edges.len()], blocks.to_vec());
        while let Some(block) = pending.pop() {
            let incoming_edges = &self.incoming_edges[block.index()];
            if !self.try_consume(incoming_edges.len()) {
                break;
            }
            if incoming_edges.is_empty()
                || self.sources.contains(&block)
                || incoming_edges.iter().any(|&(from, kind)| {
                    kind == EdgeKind::Redirect
                        || kind == EdgeKind::Copy && !is_inherited
                        || invalidates(from)
                })
            {
                return false;
            }
            let unestablished = incoming_edges
                .iter()
                .filter(|&&(from, kind)| kind == EdgeKind::Timeout || !establishes(from));
            pending.extend(
                unestablished
                    .map(|&(from, _)| from)
                    .filter(|from| !std::mem::replace(&mut visited[from.index()], true)),
            );
        }
        true
    }

    pub(crate) fn compute_states<P: Property>(&self, property: &P) -> StateMap {
        let first_pass = self.propagate_states(property, Vec::new(), &BTreeSet::new());
        let ambiguous_blocks = BTreeSet::from_iter(
            self.analysis
                .flow
                .reachable
                .iter()
                .copied()
                .filter(|&block| self.is_exit_state_ambiguous(block, &first_pass)),
        );
        if ambiguous_blocks.is_empty() && self.redirects.is_empty() {
            return first_pass;
        }
        let victims = self.redirects.iter().map(|Redirect { to, victim, from, .. }| {
            let mut states = from.iter().flat_map(|&block| first_pass.iter_states(block));
            let common_state = states.next().filter(|&state| states.all(|other| other == state));
            (
                *to,
                victim
                    .and_then(|(facility, victim)| {
                        property.get_victim_state(self.model, facility, &victim)
                    })
                    .or(common_state)
                    .unwrap_or(State::Unknown),
                PathConditions::NONE,
            )
        });
        let unguarded = self.redirects.iter().filter(|redirect| redirect.is_unguarded);
        let first_pass = &first_pass;
        let victims = victims.chain(unguarded.flat_map(|Redirect { to, from, .. }| {
            let positions = from.iter().flat_map(|&block| State::ALL.map(|state| (block, state)));
            positions.filter_map(|(block, state)| {
                Some((*to, state, first_pass.get_arrival(block, state)?.conditions))
            })
        }));
        self.propagate_states(property, victims.collect(), &ambiguous_blocks)
    }

    /// Returns true if the states that arrive at `block` do not determine the state on each of its edges.
    fn is_exit_state_ambiguous(&self, block: Block, states: &StateMap) -> bool {
        let (statement, mut states) = (&self.model[block], states.iter_states(block));
        match statement.action {
            // The family member that leaves depends on timing.
            Action::Assemble(_) => states.any(|state| state != State::NO),
            // A function or variable can select a destination for each state, as in a routing table.
            Action::Jump { destination: Target::Computed(_), .. } => {
                states.count() > 1
                    && statement
                        .ranges
                        .iter_exprs()
                        .any(|id| matches!(self.model[id], Expr::Formula(..)))
            }
            Action::Execute(_) => true,
            _ => false,
        }
    }

    fn propagate_states<P: Property>(
        &self,
        property: &P,
        victims: Vec<(Block, State, PathConditions)>,
        ambiguous_blocks: &BTreeSet<Block>,
    ) -> StateMap {
        let (mut states, mut pending) =
            (StateMap(vec![Default::default(); self.edges.len()]), VecDeque::new());
        for (block, state, conditions) in self
            .analysis
            .flow
            .sources
            .iter()
            .map(|&block| (block, property.get_initial_state(block), PathConditions::NONE))
            .chain(victims)
        {
            states.add_arrival(block, state, Arrival { conditions, from: None }, &mut pending);
        }
        self.try_consume(self.edges.len() / 4);
        while let Some((block, state)) = pending.pop_front()
            && self.try_consume(self.edges[block.index()].len())
        {
            let Some((mut conditions, after)) = states
                .get_arrival(block, state)
                .map(|arrival| arrival.conditions)
                .zip(property.get_state_after(block, state))
            else {
                continue;
            };
            self.assignments[block.index()]
                .iter()
                .for_each(|&ranges| conditions.assign_ranges(ranges));
            for edge in &self.edges[block.index()] {
                let next = match edge.kind {
                    EdgeKind::Copy if !P::IS_INHERITED => State::NO,
                    EdgeKind::Timeout => state,
                    _ if ambiguous_blocks.contains(&block) => State::Unknown,
                    _ => after,
                };
                if let Some(conditions) =
                    edge.condition.map_or(Some(conditions), |ranges| conditions.meet(ranges))
                {
                    states.add_arrival(
                        edge.to,
                        next,
                        Arrival { conditions, from: Some((block, state)) },
                        &mut pending,
                    );
                }
            }
        }
        states
    }

    /// Returns true if the transaction in `block` has more than one outgoing edge.
    pub(crate) fn is_branch(&self, block: Block) -> bool {
        self.edges[block.index()].len() > 1
    }
}

impl StateMap {
    fn get_arrival(&self, block: Block, state: State) -> Option<&Arrival> {
        self.0[block.index()][state.to_index()].as_deref()
    }

    fn add_arrival(
        &mut self,
        block: Block,
        state: State,
        arrival: Arrival,
        pending: &mut VecDeque<(Block, State)>,
    ) {
        match &mut self.0[block.index()][state.to_index()] {
            Some(known) if known.conditions.join(arrival.conditions) == known.conditions => return,
            Some(known) => known.conditions = known.conditions.join(arrival.conditions),
            unknown => *unknown = Some(Box::new(arrival)),
        }
        pending.push_back((block, state));
    }

    pub(crate) fn iter_states(&self, block: Block) -> impl Iterator<Item = State> + Clone {
        State::ALL.into_iter().filter(move |&state| self.get_arrival(block, state).is_some())
    }

    /// Iterates backwards over the blocks that led to `block` in `state`, each with its arrival
    /// state.
    pub(crate) fn iter_path(
        &self,
        block: Block,
        state: State,
    ) -> impl Iterator<Item = (Block, State)> {
        let from = |&(block, state): &(Block, State)| self.get_arrival(block, state)?.from;
        std::iter::successors(from(&(block, state)), from)
    }
}
