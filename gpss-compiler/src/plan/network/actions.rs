//! Emits the steps for the action of one block.

use gpss_runtime::network::{AttributeId, ColumnId, Node, NodeId, Operand, Step};
use gpss_runtime::{Binary, Block, Relation, StoreId, Unary, Update, Width};

use super::builder::Builder;
use super::graph::resolve_target;
use super::operands::Translator;
use super::{Obstacle, Reason};
use crate::model::{Action, Assignment, ExprId, Lvalue, Target};

/// Adds `priority`, converted to an integer as a transaction stores it.
pub(super) fn add_priority(
    translator: &mut Translator<'_, '_>,
    priority: ExprId,
) -> Result<NodeId, Obstacle> {
    let value = translator.add_expression(priority)?;
    Ok(translator.add_node(Node::Unary(Unary::Fit(Width::Fullword), value)))
}

pub(super) fn to_operator(update: Update) -> Binary {
    match update {
        Update::Add => Binary::Add,
        Update::Subtract => Binary::Subtract,
    }
}

impl Builder<'_> {
    /// Emits the action of `block` on `column`, and returns the column for each of its successors.
    pub(super) fn emit_action(
        &mut self,
        block: Block,
        column: ColumnId,
    ) -> Result<Vec<ColumnId>, Obstacle> {
        match self.plan.model[block].action {
            Action::Advance(delay) if self.graph[block].is_delay => {
                let delay =
                    self.translate_value(block, |translator| translator.add_expression(delay))?;
                let (position, output) = (self.event_positions[&block], self.add_column());
                self.add_step(Step::Delay { input: column, delay, position, output });
                return Ok(vec![output]);
            }
            Action::Branch { condition, if_true, if_false } => {
                let destinations =
                    [resolve_target(if_false, block)?, resolve_target(if_true, block)?];
                return self.emit_branch(block, column, condition, destinations);
            }
            Action::Jump { destination: Target::Computed(number), .. } => {
                return self.emit_computed_jump(block, column, number);
            }
            Action::Both(..) | Action::All { .. } => return self.emit_choice(block, column),
            Action::Terminate(_) => self.add_step(Step::Terminate {
                column,
                decrement: self.graph[block].bounds.decrement,
            }),
            Action::Mark => self.add_step(Step::Mark { column, attribute: AttributeId::MARK }),
            Action::Priority { priority, .. } => {
                let value =
                    self.translate_value(block, |translator| add_priority(translator, priority))?;
                self.add_step(Step::Assign { column, attribute: AttributeId::PRIORITY, value });
            }
            Action::Assign(ref assignment) => self.emit_assignment(block, column, assignment)?,
            Action::Seize(entity)
            | Action::Release(entity)
            | Action::Enter { storage: entity, .. }
            | Action::Leave { storage: entity, .. }
            | Action::Queue { queue: entity, .. }
            | Action::Depart { queue: entity, .. } => {
                self.resolve_slot(entity, block)?;
                self.record_usage(block, column)?;
            }
            Action::Tabulate { table, weight } => {
                self.emit_tabulation(block, column, table, weight)?
            }
            Action::Wait(condition) => {
                _ = self.translate(block, |translator| translator.add_expression(condition))?
            }
            // The graph has no other action with an effect.
            _ => {}
        }
        Ok(vec![column])
    }

    fn emit_split(&mut self, input: ColumnId, condition: Operand) -> [ColumnId; 2] {
        let outputs = [self.add_column(), self.add_column()];
        self.add_step(Step::Split { input, condition, outputs });
        outputs
    }

    /// Emits a block that sends a row to the first of `destinations` if `condition` is 0.
    fn emit_branch(
        &mut self,
        block: Block,
        column: ColumnId,
        condition: ExprId,
        destinations: [Block; 2],
    ) -> Result<Vec<ColumnId>, Obstacle> {
        let condition = self.translate(block, |translator| translator.add_expression(condition))?;
        if condition.tested.is_some() {
            return self
                .emit_limit(block, column, &condition, destinations.map(Some))
                .map(Vec::from);
        }
        if destinations[0] == destinations[1] {
            // The condition still draws.
            self.add_step(Step::Assign {
                column,
                attribute: self.temporary,
                value: condition.operand,
            });
            return Ok(vec![column]);
        }
        Ok(self.emit_split(column, condition.operand).into())
    }

    fn emit_computed_jump(
        &mut self,
        block: Block,
        mut column: ColumnId,
        number: ExprId,
    ) -> Result<Vec<ColumnId>, Obstacle> {
        let (attribute, successors) = (self.temporary, &self.graph[block].successors);
        // `Select` fails, as the block does, unless the number is that of a block.
        let check = Unary::Select(Width::Fullword, self.plan.model.blocks.len() as u32);
        let value = self.translate_value(block, |translator| {
            let number = translator.add_expression(number)?;
            Ok(translator.add_node(Node::Unary(check, number)))
        })?;
        self.add_step(Step::Assign { column, attribute, value });
        let mut outputs = Vec::new();
        for destination in &successors[..successors.len() - 1] {
            let (equals, number) =
                (Binary::Compare(Relation::Equal), Node::Number(destination.0.into()));
            let condition = self.translate_value(block, |translator| {
                Ok(translator.add_binary(equals, Node::Attribute(attribute), number))
            })?;
            let [remaining, selected] = self.emit_split(column, condition);
            outputs.push(selected);
            column = remaining;
        }
        outputs.push(column);
        Ok(outputs)
    }

    fn emit_assignment(
        &mut self,
        block: Block,
        column: ColumnId,
        assignment: &Assignment,
    ) -> Result<(), Obstacle> {
        let has_texts = self.plan.capacities[StoreId::ParameterTexts] > 0
            || self.plan.is_text(assignment.value);
        Reason::Operand.unless(!has_texts, block)?;
        let slot = match assignment.lvalue {
            Lvalue::Parameter(parameter) => self.resolve_slot(parameter, block)?,
            Lvalue::Savevalue(savevalue) => {
                return self.emit_savevalue(block, column, savevalue, assignment);
            }
            Lvalue::Element(matrix, ref indices) => {
                return self.emit_element(block, column, (matrix, indices), assignment);
            }
            _ => return Err(Reason::Verb.at(block)),
        };
        let (attribute, rules) = (AttributeId::from_parameter(slot), self.plan.rules);
        let value = self.translate_value(block, |translator| {
            let mut value = translator.add_expression(assignment.value)?;
            if let Some(update) = assignment.update {
                let old = translator.add_node(Node::AttributeOrZero(attribute));
                value = translator.add_node(Node::Binary(to_operator(update), old, value));
            }
            Ok(match rules.has_typed_data {
                true => translator
                    .add_node(Node::Unary(Unary::Fit(rules.get_parameter_width(slot)), value)),
                false => value,
            })
        })?;
        self.add_step(Step::Assign { column, attribute, value });
        Ok(())
    }
}
