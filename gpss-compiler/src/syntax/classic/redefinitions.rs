//! A block that is redefined between STARTs. Each operand that changes becomes a generated name,
//! which a LET assigns at the redefinition.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::diagnostic::Diagnostics;
use crate::syntax::{BlockKeyword, Command, Expression, Form, Keyword, Statement};
use crate::{Code, Sources};

/// Returns the indices of the operands that `new` changes, or `None` if it changes anything but numbers.
fn find_changed_operands(
    old: &Statement,
    new: &Statement,
    sources: &Sources,
) -> Option<Vec<usize>> {
    let get_form = |statement: &Statement| {
        (
            statement.keyword,
            statement.operator.as_ref().map(|operator| operator.text.clone()),
            statement.update.map(|(update, _)| update),
            statement.timeout.is_some(),
        )
    };
    let get_text = |operand: Option<&Expression>| {
        operand.map(|operand| sources.get_text(operand.span).to_uppercase())
    };
    let is_number = |operand: Option<&Expression>| {
        matches!(operand, Some(Expression { form: Form::Number { .. }, .. }))
    };
    let changed = (0..old.operands.len().max(new.operands.len()))
        .filter(|&index| get_text(old.get_operand(index)) != get_text(new.get_operand(index)));
    let changed = Vec::from_iter(changed);
    let has_only_numbers = changed
        .iter()
        .all(|&index| is_number(old.get_operand(index)) && is_number(new.get_operand(index)));
    (get_form(old) == get_form(new) && new.timeout.is_none() && has_only_numbers).then_some(changed)
}

fn build_name(block_index: usize, operand_index: usize, operand: &Expression) -> Expression {
    Expression::new_leaf(
        Form::Name(format!("#OPERAND_{block_index}_{operand_index}")),
        operand.span,
    )
}

fn build_assignment(
    block: &Statement,
    block_index: usize,
    operand_index: usize,
) -> Option<Statement> {
    let mut operand = block.get_operand(operand_index)?.clone();
    // As a literal, this probability is one in a thousand. As the value of a name it would be certainty.
    if block.keyword == Some(Keyword::Block(BlockKeyword::Transfer))
        && operand_index == 0
        && matches!(operand.form, Form::Number { value: 1.0, is_integer: true })
    {
        operand.form = Form::Number { value: 0.001, is_integer: false };
    }
    Some(
        block.derive_command(
            Command::Let,
            [build_name(block_index, operand_index, &operand), operand],
        ),
    )
}

pub(in crate::syntax) fn desugar_redefinitions(
    mut statements: Vec<Statement>,
    sources: &Sources,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<Statement> {
    let (mut definitions, mut last_start) = (HashMap::new(), 0);
    // For each redefinition: the index of the original, and the position of its assignments.
    let mut redefinitions = BTreeMap::new();
    let (mut variable_operands, mut position) = (BTreeSet::new(), 0);
    for (index, statement) in statements.iter().enumerate() {
        if statement.is_command(Command::Start) {
            last_start = index;
        }
        match (statement.keyword, &statement.label) {
            (Some(Keyword::Block(_)), Some(label)) if !statement.has_error => {
                let original = *definitions.entry(&label.text).or_insert(index);
                // With no START between two definitions, the label is a duplicate.
                if last_start <= original {
                    continue;
                }
                let changed = find_changed_operands(&statements[original], statement, sources);
                if changed.is_none() {
                    let error = Code::NotCompilable.to_diagnostic(
                        statement.span,
                        "a redefinition of a block can only replace numbers with other numbers",
                    );
                    diagnostics.push(
                        error
                            .with_note(statements[original].span, "the first definition")
                            .with_help(
                                "write both versions in the model, and choose with a savevalue",
                            ),
                    );
                }
                variable_operands
                    .extend(changed.into_iter().flatten().map(|operand| (original, operand)));
                redefinitions.insert(index, (original, position));
            }
            // CLEAR schedules the first arrivals, so the assignments go before it.
            (
                Some(Keyword::Command(
                    Command::Clear
                    | Command::Reset
                    | Command::Rmult
                    | Command::Initial
                    | Command::Storage,
                )),
                label,
            ) if label.is_none() || statement.is_command(Command::Storage) => {}
            _ => position = index + 1,
        }
    }
    let mut assignments: BTreeMap<usize, Vec<Statement>> = BTreeMap::new();
    for (&index, &(original, position)) in &redefinitions {
        let operands = variable_operands.range((original, 0)..(original + 1, 0));
        assignments.entry(position).or_default().extend(
            operands.filter_map(|&(_, operand)| {
                build_assignment(&statements[index], original, operand)
            }),
        );
    }
    for &(original, index) in &variable_operands {
        assignments.entry(0).or_default().extend(build_assignment(
            &statements[original],
            original,
            index,
        ));
        let operand = &mut statements[original].operands[index];
        *operand = operand.as_ref().map(|operand| build_name(original, index, operand));
    }
    let mut output = Vec::new();
    for (index, statement) in statements.into_iter().enumerate() {
        output.extend(assignments.remove(&index).into_iter().flatten());
        output.extend((!redefinitions.contains_key(&index)).then_some(statement));
    }
    output
}
