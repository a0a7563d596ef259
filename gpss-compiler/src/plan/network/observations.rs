//! The steps that record the observations of transactions in tables, savevalues and matrices.

use gpss_runtime::network::{ColumnId, Node, Step, Tables};
use gpss_runtime::{Block, Kind, StoreId, Update};

use super::actions::to_operator;
use super::builder::Builder;
use super::graph::{resolve_amount, resolve_entity};
use super::{Obstacle, Reason};
use crate::model::{Action, Assignment, Command, ExprId, Lvalue, RefId};

impl Builder<'_> {
    pub(super) fn emit_tabulation(
        &mut self,
        block: Block,
        column: ColumnId,
        reference: RefId,
        weight: ExprId,
    ) -> Result<(), Obstacle> {
        let (plan, table) = (self.plan, resolve_entity(self.plan, reference, block)?);
        let has_mode = plan.model.commands.iter().any(|statement| {
            matches!(statement.command, Command::TableMode { table: other, .. }
                if resolve_entity(plan, other, block) == Ok(table))
        });
        let weight = resolve_amount(plan, weight, block)?;
        let has_other_weight = self.graph.users[&table].acquirers.iter().any(|&other| {
            !matches!(plan.model[other].action, Action::Tabulate { weight: other, .. }
                if resolve_amount(plan, other, block) == Ok(weight))
        });
        Reason::Operand.unless(!has_mode && !has_other_weight, block)?;
        let (column, values) = match self.entity_attributes.get(&table) {
            None => (
                column,
                self.add_evaluation(block, column, |translator| {
                    translator.add_definition(reference)
                })?,
            ),
            Some(&attribute) => {
                let value =
                    self.translate_value(block, |translator| translator.add_definition(reference))?;
                self.add_step(Step::Assign { column, attribute, value });
                let Some([columns, _]) = self.collect_columns(table, 0, column) else {
                    return Ok(());
                };
                let merged = self.merge_columns(columns);
                (
                    merged,
                    self.add_evaluation(block, merged, |translator| {
                        Ok(translator.add_node(Node::Attribute(attribute)))
                    })?,
                )
            }
        };
        if !self.deferred.is_output(values) {
            self.recording_steps.insert(table, self.tables.steps.len());
        }
        self.add_consumer(Step::Tabulate {
            tables: Tables::Table(table.1),
            column,
            values,
            weight,
        });
        Ok(())
    }

    /// Returns the integer that `assignment` adds, if it only counts.
    pub(super) fn find_counted_amount(&self, assignment: &Assignment) -> Option<f64> {
        let amount = self
            .plan
            .model
            .get_constant(assignment.value)
            .filter(|amount| amount.fract() == 0.0 && amount.abs() <= u32::MAX.into())?;
        assignment.update.map(|update| if update == Update::Add { amount } else { -amount })
    }

    /// If `assignment` changes a savevalue with which every block only counts, returns the sum of
    /// the magnitudes of their amounts.
    pub(super) fn find_max_count_change(
        &self,
        block: Block,
        assignment: &Assignment,
    ) -> Option<f64> {
        let Lvalue::Savevalue(savevalue) = assignment.lvalue else { return None };
        self.writers[&resolve_entity(self.plan, savevalue, block).ok()?]
            .iter()
            .map(|(_, writer)| self.find_counted_amount(writer).map(f64::abs))
            .sum()
    }

    pub(super) fn emit_savevalue(
        &mut self,
        block: Block,
        column: ColumnId,
        reference: RefId,
        assignment: &Assignment,
    ) -> Result<(), Obstacle> {
        let savevalue = self.resolve_slot(reference, block)?;
        let max_change = self.find_max_count_change(block, assignment);
        let step = match self.find_counted_amount(assignment).zip(max_change) {
            Some((amount, max_change)) => Step::Count { savevalue, column, amount, max_change },
            None => {
                Reason::SharedData
                    .unless(self.writers[&(Kind::Savevalue, savevalue)].len() == 1, block)?;
                let values = self.add_evaluation(block, column, |translator| {
                    translator.add_expression(assignment.value)
                })?;
                // A typed savevalue has a range, which each value must be in.
                if assignment.update.is_none() && !self.plan.rules.has_typed_data {
                    self.discard_earlier_values(values);
                }
                Step::Store { savevalue, values, operator: assignment.update.map(to_operator) }
            }
        };
        self.add_consumer(step);
        Ok(())
    }

    pub(super) fn emit_element(
        &mut self,
        block: Block,
        column: ColumnId,
        (reference, indices): (RefId, &[ExprId]),
        assignment: &Assignment,
    ) -> Result<(), Obstacle> {
        let has_texts = self.plan.capacities[StoreId::ElementTexts] > 0;
        Reason::Operand.unless(!has_texts && indices.len() <= 2, block)?;
        let matrix = self.resolve_slot(reference, block)?;
        let writers = &self.writers[&(Kind::Matrix, matrix)];
        let is_order_free =
            writers.len() == 1 || writers.iter().all(|(_, writer)| writer.update.is_some());
        Reason::SharedData.unless(is_order_free, block)?;
        let writer_count = writers.len() as u32;
        let mut add_operand = |operand: Option<&ExprId>| {
            self.add_evaluation(block, column, |translator| match operand {
                Some(&operand) => translator.add_expression(operand),
                None => Ok(translator.add_node(Node::Number(1.0))),
            })
        };
        let indices = [add_operand(indices.first())?, add_operand(indices.get(1))?];
        let values = add_operand(Some(&assignment.value))?;
        let operator = assignment.update.map(to_operator);
        self.add_consumer(Step::StoreElement { matrix, indices, values, operator, writer_count });
        Ok(())
    }
}
