//! Lowers blocks: their entry protocol, and their actions.

mod group;
mod user_chain;

use gpss_runtime::{Block, Search};

use super::{Lowerer, Operand, Operation, Variable, call, execute};
use crate::Plan;
use crate::model::{Action, BlockStatement, ExprId, PreemptionOperands, RefId, Target};
use crate::plan::BlockPlan;

/// Returns the operations of `block`. If they end normally, the transaction attempts the next block.
pub fn lower_block(plan: &Plan, block: Block) -> Vec<Operation> {
    let mut lowerer = BlockLowerer::new(plan, block);
    let action = &plan.model[block].action;
    lowerer.add_entry(action);
    lowerer.add_timed_action(&plan.model[block]);
    if plan.get_block(block).may_yield {
        lowerer.add(execute!(YieldToHigherPriority, block.next()));
    }
    lowerer.operations
}

/// Returns, for each GENERATE, the operations that schedule its first arrival.
pub fn lower_priming(plan: &Plan) -> impl Iterator<Item = Vec<Operation>> {
    plan.model.iter_blocks().filter_map(|(block, statement)| {
        let Action::Generate { first, limit, priority, .. } = statement.action else { return None };
        let mut lowerer = BlockLowerer::new(plan, block);
        lowerer.add(execute!(BeginPriming, block));
        if let Some((limit, slot)) = limit.zip(lowerer.get_plan().limit_slot) {
            lowerer.add(execute!(SetLimit, slot, lowerer.lower_number(limit)));
        }
        lowerer.add(lowerer.lower_arrival(Some(first), priority));
        Some(lowerer.operations)
    })
}

/// Returns the operations that schedule the arrival after one of `block`, if that is a GENERATE.
pub fn lower_successor(plan: &Plan, block: Block) -> Option<Vec<Operation>> {
    let Action::Generate { interval, priority, .. } = plan.model[block].action else { return None };
    Some(vec![BlockLowerer::new(plan, block).lower_arrival(Some(interval), priority)])
}

/// Returns the operations of `action`, which belongs to no block.
pub(super) fn lower_lone_action(plan: &Plan, action: &Action) -> Vec<Operation> {
    let mut lowerer = BlockLowerer::new(plan, Block::NONE);
    lowerer.add_action(action);
    lowerer.operations
}

/// Collects the operations of one block.
struct BlockLowerer<'a> {
    lowerer: Lowerer<'a>,
    block: Block,
    operations: Vec<Operation>,
}

impl<'a> std::ops::Deref for BlockLowerer<'a> {
    type Target = Lowerer<'a>;

    fn deref(&self) -> &Lowerer<'a> {
        &self.lowerer
    }
}

impl<'a> BlockLowerer<'a> {
    fn new(plan: &'a Plan, block: Block) -> Self {
        Self { lowerer: Lowerer::new(plan, None), block, operations: Vec::new() }
    }

    fn get_plan(&self) -> &'a BlockPlan {
        self.plan.get_block(self.block)
    }

    fn add(&mut self, operation: Operation) {
        self.operations.push(operation);
    }

    fn add_entry(&mut self, action: &Action) {
        let block = self.block;
        let entry = match *action {
            Action::Generate { defers_next_arrival, interval, .. } => {
                if defers_next_arrival {
                    let (slot, interval) =
                        (self.get_plan().event_slot, self.lower_number(interval));
                    let schedule = execute!(ScheduleHeldArrival, block, slot, interval);
                    self.add(Operation::execute_if(call!(IsHeldArrival, block), vec![schedule]));
                }
                execute!(EnterGenerate, block)
            }
            Action::Both(..) | Action::All { .. } | Action::Execute(_) => {
                execute!(EnterToWait, block)
            }
            _ if action.may_refuse() => execute!(BeginEntryAttempt, block),
            _ => execute!(EnterBlock, block),
        };
        self.add(entry);
    }

    /// Lowers the creation of the GENERATE's next arrival, subject to its limit. With no `interval`,
    /// the arrival is scheduled only when the previous transaction has left the block.
    fn lower_arrival(&self, interval: Option<ExprId>, priority: ExprId) -> Operation {
        let (block, plan, priority) = (self.block, self.get_plan(), self.lower_number(priority));
        let arrival = match interval {
            Some(id) if self.model.has_varying_rate(block) => execute!(
                GenerateUnlessEnded,
                block,
                plan.event_slot,
                self.lower_number(id),
                priority
            ),
            Some(id) => execute!(Generate, block, plan.event_slot, self.lower_number(id), priority),
            None => execute!(HoldArrival, block, priority),
        };
        match plan.limit_slot {
            Some(slot) => Operation::execute_if(call!(TryConsumeLimit, slot), vec![arrival]),
            None => arrival,
        }
    }

    fn lower_destination(&self, target: Target) -> Operand {
        self.lower_target(target, self.block)
    }

    fn lower_jump(&self, target: Target) -> Vec<Operation> {
        let jump = || Operation::Jump(self.lower_destination(target));
        (target != Target::Next).then(jump).into_iter().collect()
    }

    /// Lowers a jump to the block's alternate `exit` if `condition` is true.
    fn lower_exit(&self, condition: Operand, exit: Target) -> Operation {
        Operation::execute_if(condition, self.lower_jump(exit))
    }

    /// Resolves `entity` now, and returns an operand that yields its slot any number of times.
    fn bind_entity(&mut self, entity: RefId) -> Operand {
        match self.lower_slot(entity) {
            slot @ Operand::Constant(_) => slot,
            slot => {
                self.add(Operation::Assign(Variable::Entity, slot));
                Operand::Variable(Variable::Entity)
            }
        }
    }

    /// Adds the action of `statement`, and its TIMEOUT clause around it.
    fn add_timed_action(&mut self, statement: &BlockStatement) {
        let Some(timeout) = statement.timeout else { return self.add_action(&statement.action) };
        let prepare = execute!(
            PrepareTimer,
            self.block,
            self.lower_number(timeout.delay),
            self.lower_destination(timeout.exit)
        );
        if let Action::Link { .. } = statement.action {
            // An UNLINK back to this block begins a new wait.
            self.operations.extend([execute!(StopTimer), prepare]);
            return self.add_action(&statement.action);
        }
        self.add(Operation::execute_if(call!(NeedsTimer), vec![prepare]));
        self.add_action(&statement.action);
        self.add(execute!(StopTimer));
    }

    fn add_action(&mut self, action: &Action) {
        let (lowerer, block) = (self.lowerer, self.block);
        let (number, slot) = (|id| lowerer.lower_number(id), |id| lowerer.lower_slot(id));
        let destination = |target| lowerer.lower_target(target, block);
        let defer_scan = |value| Operand::DeferredScan(Box::new(number(value)));
        let shared_condition =
            (block != Block::NONE).then(|| self.get_plan().shared_condition).flatten();
        let operation = match *action {
            Action::Generate { interval, priority, defers_next_arrival, .. } => {
                self.lower_arrival((!defers_next_arrival).then_some(interval), priority)
            }
            Action::Advance(delay) => {
                execute!(Advance, block, self.get_plan().event_slot, number(delay))
            }
            Action::Terminate(count) => execute!(Terminate, number(count)),
            Action::Priority { priority, buffer: false } => execute!(SetPriority, number(priority)),
            Action::Priority { priority, buffer: true } => {
                self.add(execute!(SetPriority, number(priority)));
                execute!(Buffer)
            }
            Action::Buffer => execute!(Buffer),
            Action::Assign(ref assignment) => self.lower_assignment(assignment),
            Action::Evaluate(value) => Operation::Evaluate(self.lower_storable(value)),
            Action::Mark => execute!(Mark),
            Action::Logic(switch, operator) => execute!(Logic, slot(switch), operator),
            Action::Integration { integral, running } => {
                execute!(SetIntegration, integral, running)
            }
            Action::Trace(is_traced) => execute!(SetTrace, is_traced),

            Action::Seize(facility) => execute!(Seize, block, slot(facility)),
            Action::Preempt { facility, by_priority, victim } => {
                execute!(Preempt, slot(facility), by_priority, self.lower_preemption(victim))
            }
            Action::Release(facility) => execute!(Release, slot(facility)),
            Action::Favail(facility) => execute!(MakeFacilityAvailable, slot(facility)),
            Action::Funavail { facility, victims } => {
                let [owner, preempted, waiting] =
                    victims.map(|victim| self.lower_preemption(victim));
                let outage = call!(NewOutage, owner, preempted, waiting);
                execute!(MakeFacilityUnavailable, slot(facility), outage)
            }
            Action::Enter { storage, units } => {
                execute!(EnterStorage, block, slot(storage), number(units))
            }
            Action::Leave { storage, units } => {
                execute!(LeaveStorage, slot(storage), number(units))
            }
            Action::Savail { storage, available } => {
                execute!(SetStorageAvailable, slot(storage), available)
            }
            Action::SetCapacity { storage, capacity } => {
                execute!(DefineStorage, slot(storage), number(capacity))
            }
            Action::Queue { queue, units } => execute!(Queue, slot(queue), number(units)),
            Action::Depart { queue, units } if self.plan.partial_departs.contains(&queue) => {
                execute!(DepartPartially, slot(queue), number(units))
            }
            Action::Depart { queue, units } => execute!(Depart, slot(queue), number(units)),
            Action::Tabulate { table, weight } => {
                let slot = self.bind_entity(table);
                let value = self.lower_definition_call(table, || slot.clone(), false);
                execute!(Tabulate, slot, value, number(weight))
            }

            Action::Split { copies, destination: target, serial } => {
                let serial = self.lower_optional_slot(serial);
                execute!(Split, number(copies), serial, destination(target).into_deferred())
            }
            Action::Adopt(assembly_set) => execute!(Adopt, number(assembly_set)),
            Action::Assemble(size) => execute!(Assemble, number(size).into_deferred()),
            Action::Gather(size) => execute!(Gather, number(size).into_deferred()),
            Action::Match(conjugate) => execute!(Match, destination(conjugate)),

            Action::Link { chain, order, exit } => self.lower_link(chain, order, exit),
            Action::Unlink { chain, destination, limit, selection, exit } => {
                self.lower_exit(self.lower_unlink(chain, destination, limit, selection), exit)
            }
            Action::Join { group, number: None } => execute!(Join, slot(group)),
            Action::Join { group, number: Some(member) } => {
                execute!(JoinNumber, slot(group), number(member))
            }
            Action::RemoveOne { group, number: None, exit } => {
                self.lower_exit(call!(RemoveActive, slot(group)), exit)
            }
            Action::RemoveOne { group, number: Some(member), exit } => {
                self.lower_exit(call!(RemoveNumber, slot(group), number(member)), exit)
            }
            Action::Remove { group, limit, criterion, exit } => {
                self.lower_exit(self.lower_remove(group, limit, criterion), exit)
            }
            Action::Alter { group, limit, criterion, attribute, value, exit } => {
                self.lower_exit(self.lower_alter(group, limit, criterion, attribute, value), exit)
            }
            Action::Scan { group, criterion, attribute, parameter, exit } => {
                self.lower_exit(self.lower_scan(group, criterion, attribute, parameter), exit)
            }

            Action::Read { parameter, stream, exit } => {
                let is_handled = self.plan.handles_stream_error(stream);
                self.lower_exit(call!(ReadInto, number(stream), slot(parameter), is_handled), exit)
            }
            Action::Close { parameter, stream, exit } => {
                let is_handled = self.plan.handles_stream_error(stream);
                let parameter = self.lower_optional_slot(parameter);
                self.lower_exit(call!(CloseInto, number(stream), parameter, is_handled), exit)
            }

            Action::Wait(condition) => {
                self.add(execute!(BeginCondition, shared_condition));
                if self.plan.depends_on_host(condition) {
                    self.add(execute!(TrackHostRead));
                }
                execute!(FinishCondition, block, self.lower_condition(condition))
            }
            Action::Branch { condition, if_true, if_false } => Operation::Branch(
                self.lower_condition(condition),
                self.lower_jump(if_true),
                self.lower_jump(if_false),
            ),
            Action::Jump { destination, ref link } => {
                let link = link.iter().map(|link| lowerer.lower_assignment(link));
                return self.operations.extend(link.chain(self.lower_jump(destination)));
            }
            Action::Both(first, second) => {
                execute!(AttemptBoth, destination(first), destination(second), shared_condition)
            }
            Action::All { first, last, step } => {
                let (first, last) = (destination(first), destination(last));
                execute!(AttemptAll, first, last, number(step), shared_condition)
            }
            Action::Loop { counter, destination } => {
                self.lower_exit(call!(DecrementLoopCounter, slot(counter)), destination)
            }
            Action::Execute(target) => self.lower_execute(target),
            Action::Displace { transaction, destination: target, residual, exit } => {
                let residual = self.lower_optional_slot(residual);
                let is_missing =
                    call!(Displace, number(transaction), destination(target), residual);
                self.lower_exit(is_missing, exit)
            }
            Action::Count { parameter, first, last, search, value } => {
                let search = self.lower_search(search);
                let count = call!(Count, number(first), number(last), search, defer_scan(value));
                execute!(SetParameterToNumber, slot(parameter), count)
            }
            Action::Select { parameter, first, last, search, value, exit } => {
                let (first, last, search) =
                    (number(first), number(last), self.lower_search(search));
                let (parameter, value) = (slot(parameter), defer_scan(value));
                let takes_exit =
                    call!(Select, parameter, first, last, search, exit.is_some(), value);
                self.lower_exit(takes_exit, exit.unwrap_or(Target::Next))
            }
            // Only a block that no transaction reaches can be invalid.
            Action::Invalid => return,
        };
        self.add(operation);
    }

    /// Lowers EXECUTE, which performs the action of the block `target` without entering that block.
    fn lower_execute(&self, target: Target) -> Operation {
        let cases = self.get_plan().executed_blocks.iter().map(|&executed| {
            let (mut case, action) =
                (Self::new(self.plan, self.block), &self.model[executed].action);
            case.add(match action.may_refuse() {
                true => execute!(BeginEntryAttempt, self.block),
                false => execute!(ClearEntryCounted),
            });
            case.add_timed_action(&self.model[executed]);
            (executed, case.operations)
        });
        Operation::Switch(self.lower_destination(target), cases.collect())
    }

    fn lower_preemption(&self, operands: PreemptionOperands) -> Operand {
        let PreemptionOperands { disposition, exit, residual } = operands;
        let exit = exit.map(|exit| self.lower_destination(exit));
        call!(NewPreemption, disposition, exit, self.lower_optional_slot(residual))
    }

    fn lower_search(&self, search: Search<ExprId>) -> Operand {
        match search {
            Search::First(relation, reference) => {
                call!(SearchFirst, relation, self.lower_number(reference))
            }
            Search::Min => call!(SearchMin),
            Search::Max => call!(SearchMax),
        }
    }
}
