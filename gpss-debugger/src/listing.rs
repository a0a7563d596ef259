//! LIST: tables of transactions, and the state of entities and blocks.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use gpss::results::{Label, Transaction, TransactionState, format_block};
use gpss::{Model, Report, Value};
use gpss_interpreter::stepping::{Configuration, SteppedModel};
use gpss_runtime::{Block, Kind};

use crate::command::Listing;

/// The maximum number of rows in one table.
const MAX_ROWS: usize = 1000;

/// The kinds of entity that have a state.
pub(crate) const LISTED_KINDS: [Kind; 10] = [
    Kind::Facility,
    Kind::Storage,
    Kind::Queue,
    Kind::UserChain,
    Kind::Group,
    Kind::NumericGroup,
    Kind::Switch,
    Kind::Savevalue,
    Kind::Matrix,
    Kind::Table,
];

pub(crate) fn to_label(text: &str) -> Label<'_> {
    text.parse().map_or(Label::Name(text), Label::Number)
}

pub(crate) fn find_block(report: Report<'_>, label: &str) -> Result<Block, String> {
    let block = report.block(to_label(label)).map(|block| Block(block.number() as u16));
    block.ok_or_else(|| {
        format!("the model has no block `{label}`; `LIST BLOCKS` shows their labels and numbers")
    })
}

fn describe_state(state: TransactionState) -> &'static str {
    match state {
        TransactionState::Arriving => "arriving",
        TransactionState::Ready => "ready",
        TransactionState::Advancing => "advancing",
        TransactionState::WaitingForFacility | TransactionState::WaitingForStorage => "delayed",
        TransactionState::WaitingForFamily => "matching",
        TransactionState::Linked => "linked",
        TransactionState::Preempted => "preempted",
        _ => "blocked",
    }
}

/// Returns up to [`MAX_ROWS`] of `rows`, each after a line break, and then the number of the others.
fn format_rows(mut rows: impl Iterator<Item: Display>) -> String {
    let mut text = String::new();
    rows.by_ref()
        .take(MAX_ROWS)
        .for_each(|row| _ = write!(text, "\n{}", row.to_string().trim_end()));
    if let omitted_count @ 1.. = rows.count() {
        _ = write!(text, "\nand {omitted_count} more");
    }
    text
}

/// Formats the transactions with these `numbers`, in that order.
fn format_transactions<C: Configuration>(model: &SteppedModel<C>, numbers: &[u64]) -> String {
    if numbers.is_empty() {
        return "no transactions".to_owned();
    }
    let slots = Vec::from_iter(model.report().iter_parameter_slots());
    let transactions = model.iter_transactions(|read_parameter| {
        let values = slots.iter().map(|&(label, slot)| (label, read_parameter(Some(slot))));
        Vec::from_iter(
            values
                .filter(|(_, value)| *value != Value::Unspecified)
                .map(|(label, value)| format!("{label}={value}")),
        )
        .join(" ")
    });
    let mut rows: HashMap<u64, String> =
        numbers.iter().take(MAX_ROWS).map(|&number| (number, String::new())).collect();
    for Transaction {
        number,
        block,
        next_block,
        priority,
        mark_time,
        state,
        due_time,
        parameters,
        ..
    } in transactions
    {
        if let Some(row) = rows.get_mut(&number) {
            let (state, due_time) = (
                describe_state(state),
                due_time.map(|time| format!("{time:.3}")).unwrap_or_default(),
            );
            *row = format!(
                "{number:>7} {priority:>4}  {state:<9} {block:>6} {next_block:>5} {mark_time:>12.3} {due_time:>12}  {parameters}"
            );
        }
    }
    let heading = "     XN  PRI  STATE      BLOCK  NEXT    MARK TIME     DUE TIME  PARAMETERS";
    heading.to_owned()
        + &format_rows(numbers.iter().map(|number| rows.get(number).map_or("", String::as_str)))
}

/// Formats the transactions that satisfy `predicate`, in order of number.
fn format_matching<C: Configuration>(
    model: &SteppedModel<C>,
    predicate: impl Fn(&Transaction<()>) -> bool,
) -> String {
    let mut numbers = Vec::from_iter(
        model.iter_transactions(|_| ()).filter(predicate).map(|transaction| transaction.number),
    );
    numbers.sort_unstable();
    format_transactions(model, &numbers)
}

/// Formats the fields that `view` has in a JSON report, one on each line.
fn format_statistics(view: impl serde::Serialize) -> String {
    let serde_json::Value::Object(fields) = serde_json::json!(view) else { return String::new() };
    format_rows(fields.iter().filter(|&(name, _)| name != "name").map(|(name, value)| {
        match value.as_f64() {
            Some(number) => format!("  {name} {}", Value::Number(number)),
            None => format!("  {name} {value}"),
        }
    }))
}

/// Returns `None` if the entity does not exist.
fn format_entity<C: Configuration>(
    model: &SteppedModel<C>,
    kind: Kind,
    text: &str,
) -> Option<String> {
    let (report, label) = (model.report(), to_label(text));
    let statistics =
        match kind {
            Kind::Facility => format_statistics(report.facility(label)?),
            Kind::Storage => format_statistics(report.storage(label)?),
            Kind::Queue => format_statistics(report.queue(label)?),
            Kind::UserChain => format_statistics(report.user_chain(label)?),
            Kind::Group => format_statistics(report.group(label)?),
            Kind::NumericGroup => format_statistics(report.numeric_group(label)?),
            Kind::Switch => format_statistics(report.switch(label)?),
            Kind::Savevalue => format_statistics(report.savevalue(label)?),
            Kind::Matrix => {
                let matrix = report.matrix(label)?;
                let (row_len, mut elements) =
                    (matrix.dimensions().last()? as usize, matrix.elements().peekable());
                format_rows(std::iter::from_fn(|| {
                    elements.peek()?;
                    Some(
                        elements
                            .by_ref()
                            .take(row_len)
                            .fold(" ".to_owned(), |row, value| row + &format!(" {value}")),
                    )
                }))
            }
            _ => {
                let table = report.table(label).filter(|_| kind == Kind::Table)?;
                let classes = table.classes().filter(|class| class.frequency > 0);
                format!("\n  count {}\n  mean {}", table.count(), Value::Number(table.mean()))
                    + &format_rows(classes.map(|class| {
                        format!("  {} to {}: {}", class.low, class.high, class.frequency)
                    }))
            }
        };
    let (mut numbers, mut seen) = (Vec::new(), std::collections::HashSet::new());
    report.visit_related_transactions(kind, label, &mut |number| {
        numbers.extend(seen.insert(number).then_some(number))
    });
    let transactions = if numbers.is_empty() {
        String::new()
    } else {
        format!("\n{}", format_transactions(model, &numbers))
    };
    Some(format!("{} {}{statistics}{transactions}", kind.get_noun(), text.to_uppercase()))
}

fn format_block_state<C: Configuration>(
    model: &SteppedModel<C>,
    label: &str,
) -> Result<String, String> {
    let block = find_block(model.report(), label)?;
    let number = u32::from(block.0);
    let transactions = format_matching(model, |other| {
        other.block == number || other.next_block == number && other.due_time.is_none()
    });
    Ok(format!("{}\n{transactions}", format_block(&**model.get_plan(), block)))
}

/// Formats `listing` for `model`, which is a clone for inspection.
pub(crate) fn format_listing<C: Configuration>(
    model: &SteppedModel<C>,
    listing: Listing<'_>,
) -> Result<String, String> {
    let list_due = |is_listed: &dyn Fn(&Transaction<()>, f64) -> bool| {
        let mut events =
            Vec::from_iter(model.iter_transactions(|_| ()).filter_map(|transaction| {
                transaction
                    .due_time
                    .filter(|&time| is_listed(&transaction, time))
                    .map(|time| (time, transaction.number))
            }));
        events.sort_by(|left, right| left.0.total_cmp(&right.0));
        format_transactions(model, &Vec::from_iter(events.into_iter().map(|(_, number)| number)))
    };
    let build_missing_error = |text: &str| match model.report().value(text) {
        Some(_) => format!(
            "no entity `{text}` exists yet; a transaction creates one when it first uses it"
        ),
        None => format!("the model has no entity or block `{text}`"),
    };
    Ok(match listing {
        Listing::Transactions | Listing::Stops => format_matching(model, |_| true),
        Listing::Transaction(number) => {
            model
                .iter_transactions(|_| ())
                .find(|other| other.number == number)
                .ok_or_else(|| format!("transaction {number} does not exist"))?;
            format_transactions(model, &[number])
        }
        Listing::CurrentEvents => list_due(&|_, time| time <= model.clock()),
        Listing::FutureEvents => list_due(&|_, time| time > model.clock()),
        Listing::Blocked => format_matching(model, |other| {
            other.due_time.is_none() && other.state != TransactionState::Arriving
        }),
        Listing::Blocks => {
            let rows = model.report().blocks().map(|block| {
                let text = format_block(&**model.get_plan(), Block(block.number() as u16));
                format!(
                    "{:>9} {:>7}  {:<10} {text}",
                    block.entries(),
                    block.current(),
                    block.label().unwrap_or_default()
                )
            });
            "  ENTRIES CURRENT  LABEL".to_owned() + &format_rows(rows)
        }
        Listing::Block(label) => format_block_state(model, label)?,
        Listing::Entity(kind, label) => format_entity(model, kind, label)
            .ok_or_else(|| format!("{} `{label}` does not exist", kind.get_noun()))?,
        Listing::Named(name) => {
            let entities =
                LISTED_KINDS.into_iter().filter_map(|kind| format_entity(model, kind, name));
            let parts = format_block_state(model, name).ok().into_iter().chain(entities);
            parts
                .reduce(|text, part| text + "\n" + &part)
                .ok_or_else(|| build_missing_error(name))?
        }
    })
}
