//! The plan: the memory layout and execution decisions for a checked model. Generated code and the
//! interpreter both follow it.

mod blocks;
mod conditions;
mod describe;
mod entities;
mod events;
mod extension;
mod features;
mod holdings;
mod inputs;
mod measurement;
mod memory;
mod metadata;
mod network;
mod pure_expressions;
mod sketches;
mod stream_errors;
mod user_chains;

use std::collections::HashSet;
use std::sync::Arc;

use gpss_runtime::{
    Body, Capacities, Features, HeldUnits, Rules, Site, SiteKey, SketchRequest, Slot, StaticEntity,
    StoreId, TransactionNeeds,
};
pub use network::{Obstacle, Reason};

use crate::analysis::{Analysis, Cell, may_terminate_as_owner};
use crate::model::{Action, BodyKind, Expr, ExprId, Model, RefId, Target};
use crate::syntax::{Statement, Syntax};
use crate::{Backend, Options, Sources, Span};

/// The default step limit for one clock instant.
const DEFAULT_INSTANT_STEPS: u64 = 10_000_000;

/// The addressing mode of an entity reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// The entity is in this slot. It exists already, or else the block fails.
    Known(Slot),
    /// The static entity with this 1-based ordinal and slot, which the reference creates if
    /// necessary.
    Fixed(u32, Slot),
    /// The entity's number is computed and looked up at run time.
    Lookup,
}

/// The decisions for one block.
#[derive(Clone, Debug, Default)]
pub struct BlockPlan {
    /// True if a transaction can enter the block.
    pub reachable: bool,
    /// True if the block can be entered other than by falling through from the previous block.
    pub is_entry: bool,
    /// True if the block may make a transaction of higher priority ready, which then moves first.
    pub may_yield: bool,
    /// The dedicated slot for the block's future event.
    pub event_slot: Option<Slot>,
    /// For a GENERATE with a limit: the slot that stores the limit.
    pub limit_slot: Option<Slot>,
    /// For a LINK whose chain is always sorted by its key: the form of that key.
    pub sort_key: Option<SortKey>,
    /// For an UNLINK by a parameter: true if it can use an index of the chain.
    pub uses_index: bool,
    /// For a refusing block whose outcome does not depend on the transaction: the first block with
    /// the same condition, or `Block::NONE` if the model forms no retry groups.
    pub shared_condition: Option<gpss_runtime::Block>,
    /// For an EXECUTE: the blocks whose action it can perform.
    pub executed_blocks: Vec<gpss_runtime::Block>,
}

impl BlockPlan {
    fn has_retry_groups(&self) -> bool {
        self.shared_condition.is_some_and(|block| block != gpss_runtime::Block::NONE)
    }
}

/// The key of a LINK.
#[derive(Clone, Copy, Debug)]
pub enum SortKey {
    /// The priority, highest first.
    Priority,
    /// A constant parameter.
    Parameter(RefId),
    /// Any other expression.
    Expression,
}

/// The decisions for one body.
#[derive(Clone, Debug, Default)]
pub struct BodyPlan {
    /// True if the body can be called.
    pub reachable: bool,
    /// True if calls of the body count towards the recursion limit.
    pub is_depth_limited: bool,
    /// True if the result can be a string.
    pub may_return_text: bool,
    /// For each local, true if it can hold a string.
    pub text_locals: Vec<bool>,
}

/// The inputs of a plan, which `session` recompiles for each added command.
#[derive(Clone, Debug)]
pub(crate) struct RetainedSource {
    pub(crate) inputs: Arc<(Syntax, Options)>,
    /// The model's files, and then the text of the dynamic statements.
    pub(crate) sources: Sources,
    /// The earlier commands that are still in effect.
    pub(crate) commands: Vec<RetainedCommand>,
}

/// The text of one DoCommand, or of one command of the debugger.
#[derive(Clone, Debug)]
pub(crate) struct RetainedCommand {
    pub(crate) statements: Arc<[Statement]>,
    /// Covers its files.
    pub(crate) span: Span,
    pub(crate) body_count: usize,
    /// True if the model needs it whether or not its bodies are used.
    pub(crate) is_permanent: bool,
}

/// A checked model, with every decision that is needed to execute it.
#[derive(Debug)]
pub struct Plan {
    /// The model, with the run-time quantity checks added.
    pub model: Model,
    /// The runtime features that the model needs.
    pub features: Features,
    /// True if the model opens files.
    pub has_data_streams: bool,
    /// Block 1 first.
    pub blocks: Vec<BlockPlan>,
    /// Indexed by [`Body`].
    pub bodies: Vec<BodyPlan>,
    /// True if every store is an array inside the model's struct.
    pub inline: bool,
    addresses: Vec<Address>,
    /// For a function, variable or table with one definition that is always in force.
    known_bodies: Vec<Option<Body>>,
    is_text: Vec<bool>,
    /// The stream operands of the operations whose errors the model ignores.
    unhandled_streams: HashSet<ExprId>,
    draw_sites: Vec<Option<Site>>,
    rules: Rules,
    fixed: Vec<StaticEntity>,
    sites: Vec<SiteKey>,
    capacities: Capacities,
    /// What determines the capacities that depend on the number of transactions.
    pub transaction_needs: TransactionNeeds,
    holdings: Vec<HeldUnits>,
    sketch_requests: Vec<SketchRequest>,
    /// The elements of each array input that the options supply, in the order of the inputs.
    pub arrays: Vec<Vec<f64>>,
    pub(crate) partial_departs: std::collections::HashSet<RefId>,
    instant_steps: u64,
    inputs: inputs::Inputs,
    metadata: metadata::Metadata,
    network: Result<network::Tables, Obstacle>,
    /// Set if commands can be added to the running model.
    pub(crate) retained_source: Option<RetainedSource>,
}

impl Plan {
    /// Creates the plan. `running` is the plan that it is to replace in a session.
    pub(crate) fn new(
        model: Model,
        analysis: &Analysis,
        (syntax, sources): (&Syntax, &Sources),
        options: &Options,
        running: Option<&Self>,
    ) -> Self {
        // A model that only the host feeds gains nothing from batches or dedicated event slots.
        let is_cancellable = options.cancellable.unwrap_or_else(|| {
            !options.inline
                && model.iter_entries().next().is_some()
                && !model.blocks.iter().any(|block| matches!(block.action, Action::Generate { .. }))
        });
        let entities = entities::Entities::allocate(&model, analysis, options, running);
        let (draw_sites, sites) = entities::assign_draw_sites(&model);
        let mut requirements = features::Requirements::analyze(&model, analysis, is_cancellable);
        let inputs = inputs::Inputs::analyze(&model, analysis);
        requirements.retries += usize::from(!inputs.host_conditions.is_empty());
        requirements.features.searches |= !inputs.host_conditions.is_empty();
        // The reference tests the analyses, and an experiment's DoCommands can invalidate them.
        let is_reference = options.backend == Backend::Reference;
        let is_general = is_reference || model.has_experiment();
        requirements.features.transaction_index |= is_general;
        let mut blocks = blocks::plan_blocks(&model, analysis, &requirements.features);
        let (known_bodies, allows_extra_memory) =
            (&entities.known_bodies, !is_reference && !options.inline);
        conditions::assign_shared_conditions(
            &mut blocks,
            &model,
            known_bodies,
            allows_extra_memory,
        );
        if !is_reference {
            user_chains::assign_sort_keys(&mut blocks, &model, analysis, known_bodies);
        }
        if allows_extra_memory {
            user_chains::assign_indexes(&mut blocks, &model);
        }
        requirements.features.retry_groups = blocks.iter().any(BlockPlan::has_retry_groups);
        requirements.features.indexed_chains = blocks.iter().any(|block| block.uses_index);
        requirements.features.simultaneous_events = !options.is_interpreted()
            && !requirements.features.interrupts
            && events::are_delays_discrete(&model, analysis);
        if !options.is_interpreted() && !requirements.features.simultaneous_events {
            events::assign_slots(&mut blocks, &model, analysis);
        }
        requirements.features.event_pool =
            requirements.features.interrupts || events::needs_event_pool(&blocks, &model);
        requirements.features.indexed_kinds = entities.indexed_kinds;
        requirements.features.ownership_counts =
            requirements.features.interrupts || may_terminate_as_owner(&model, analysis);
        let holdings = holdings::infer_holdings(&model, analysis, &entities.addresses);
        requirements.features.holdings = (is_cancellable || options.is_debugged)
            && holdings.iter().any(|row| row.units.is_none());
        let transaction_needs = memory::list_transaction_needs(&requirements, options);
        let mut capacities = memory::compute_capacities(
            &model,
            analysis,
            &blocks,
            &entities,
            &requirements,
            sites.len(),
            options,
        );
        let sketch_requests = sketches::list_requests(&model, options);
        sketches::reserve_memory(&sketch_requests, &mut capacities);
        requirements.features.sketches = !sketch_requests.is_empty();
        capacities[StoreId::InputElements] =
            2 * options.overrides.arrays.iter().map(|(_, elements)| elements.len()).sum::<usize>();
        let capacity = running
            .map(|running| running.capacities[StoreId::Transactions] as u32 - 1)
            .or(options.capacity)
            .map_or_else(
                || {
                    memory::compute_transaction_capacity(
                        &model,
                        analysis,
                        &blocks,
                        &capacities,
                        options,
                    )
                },
                |capacity| capacity as usize,
            );
        let mut plan = Self {
            features: requirements.features,
            has_data_streams: requirements.data_streams,
            blocks,
            bodies: model
                .iter_bodies()
                .map(|(body, _)| BodyPlan::new(body, &model, analysis))
                .collect(),
            inline: options.inline,
            addresses: entities.addresses,
            known_bodies: entities.known_bodies,
            is_text: (0..model.exprs.len()).map(|id| analysis.values[ExprId(id)].text).collect(),
            partial_departs: analysis.hold_regions.partial_departs.clone(),
            unhandled_streams: stream_errors::find_unhandled(&model, analysis),
            draw_sites,
            rules: Rules {
                parameter_slot_counts: entities.typed_parameter_counts,
                ..model.policy.rules
            },
            fixed: entities.fixed,
            sites,
            capacities: capacities.with_transactions(capacity, transaction_needs),
            transaction_needs,
            holdings,
            sketch_requests,
            arrays: options.overrides.arrays.iter().map(|(_, elements)| elements.clone()).collect(),
            instant_steps: options.instant_steps.unwrap_or(DEFAULT_INSTANT_STEPS),
            inputs,
            metadata: metadata::Metadata::new(&model, analysis, (syntax, sources), options),
            network: Ok(network::Tables::default()),
            retained_source: None,
            model,
        };
        if is_general {
            plan.drop_specializations();
        }
        if running.is_none() {
            plan.reserve_for_session();
        }
        plan.add_quantity_checks(analysis);
        plan.network = network::find_network(&plan, analysis, options, is_cancellable);
        plan.capacities[StoreId::BatchMemory] = plan.network.is_ok().into();

        plan
    }

    /// Makes the operation list independent of the analyses of values and of flow.
    fn drop_specializations(&mut self) {
        self.known_bodies.fill(None);
        for (block, statement) in self.model.iter_blocks() {
            let plan = &mut self.blocks[block.index() - 1];
            plan.may_yield = true;
            if let Action::Execute(target) = statement.action {
                let is_target = |other| match target {
                    Target::Next => other == block.next(),
                    Target::Block(target) => other == target,
                    Target::Computed(_) => true,
                };
                let targets = (self.model.iter_blocks())
                    .filter(|&(other, statement)| is_target(other) && statement.can_be_executed());
                plan.executed_blocks = targets.map(|(other, _)| other).collect();
            }
        }
    }

    /// Wraps each suspect operand in a run-time check. This must follow the analyses, since none
    /// of them handles [`Expr::Quantity`].
    fn add_quantity_checks(&mut self, analysis: &Analysis) {
        let Model { exprs, spans, .. } = &mut self.model;
        for suspect in &analysis.suspect_quantities {
            let index = suspect.operand.0;
            let check = Expr::Quantity(ExprId(exprs.len()), suspect.names.clone());
            let operand = std::mem::replace(&mut exprs[index], check);
            exprs.push(operand);
            spans.push(spans[index]);
            self.is_text.push(self.is_text[index]);
        }
    }

    /// Returns true if the model handles an error of the data stream operation whose stream number
    /// is the operand `stream`.
    pub fn handles_stream_error(&self, stream: ExprId) -> bool {
        !self.unhandled_streams.contains(&stream)
    }

    /// Returns what prevents batch execution, or `None` if the model has a network.
    pub fn get_batch_obstacle(&self) -> Option<Obstacle> {
        self.network.as_ref().err().copied()
    }

    /// Returns the decisions for `block`.
    #[inline]
    pub fn get_block(&self, block: gpss_runtime::Block) -> &BlockPlan {
        &self.blocks[block.index() - 1]
    }

    /// Returns the addressing mode of `entity`.
    #[inline]
    pub fn get_address(&self, entity: RefId) -> Address {
        self.addresses[entity.0]
    }

    /// Returns the body of the function, variable or table `entity`, if it is always the same one.
    #[inline]
    pub fn get_known_body(&self, entity: RefId) -> Option<Body> {
        self.known_bodies[entity.0]
    }

    /// Returns true if the expression `id` can have a non-numeric value.
    #[inline]
    pub fn is_text(&self, id: ExprId) -> bool {
        self.is_text[id.0]
    }

    /// Returns true if the host can change the result of `condition`, which belongs to a TEST or
    /// GATE in refusal mode.
    #[inline]
    pub fn depends_on_host(&self, condition: ExprId) -> bool {
        self.inputs.host_conditions.contains(&condition)
    }

    /// Returns the site of `draw`, or `None` if its stream is computed.
    #[inline]
    pub fn get_draw_site(&self, draw: crate::model::DrawId) -> Option<Site> {
        self.draw_sites[draw.0]
    }
}

impl BodyPlan {
    fn new(body: Body, model: &Model, analysis: &Analysis) -> Self {
        let definition = &model[body];
        let locals = if let BodyKind::Procedure(procedure) = &definition.kind {
            Some(procedure.locals.len())
        } else {
            None
        };
        Self {
            reachable: analysis.reachable[body.index()],
            is_depth_limited: !analysis
                .definitions
                .find_callees(model, &definition.ranges)
                .is_empty(),
            may_return_text: analysis.values.may_hold_text(Cell::Result(body)),
            text_locals: (0..locals.unwrap_or(0))
                .map(|local| analysis.values.may_hold_text(Cell::Local(body, local)))
                .collect(),
        }
    }
}
