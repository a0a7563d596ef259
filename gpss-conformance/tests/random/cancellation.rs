//! Cancels random transactions of random models.

use gpss::results::Transaction;
use gpss::{ErrorKind, Model, Seeded};
use gpss_compiler::{Backend, Options};
use gpss_interpreter::Interpreter;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::comparison::compare_transcripts;
use super::model::RandomModel;
use super::operation::{Operation, record_operation};
use crate::interpreter::compile_plan;
use crate::journal::Journal;

const ROUND_COUNT: usize = 6;

/// Returns the numbers of up to three of `transactions`.
pub(crate) fn choose_transactions(
    transactions: impl Iterator<Item = Transaction<()>>,
    random: &mut Xoshiro256PlusPlus,
) -> Vec<u64> {
    let mut numbers = Vec::from_iter(transactions.map(|transaction| transaction.number));
    numbers.sort_unstable();
    numbers.partial_shuffle(random, 3).0.to_vec()
}

fn create_model(
    model: &RandomModel,
    cancellable: bool,
) -> Result<Interpreter<Seeded, Journal>, String> {
    let options = Options {
        backend: Backend::Interpreter,
        cancellable: Some(cancellable),
        ..model.to_options()
    };
    Ok(Interpreter::new(
        compile_plan(&model.text, &options)?,
        Seeded::new(model.seed),
        Journal::default(),
    ))
}

/// Cancels transactions of the network `model` at random times, and finally all that have arrived.
/// Every entity must then be empty. Returns false if the run failed before that.
pub(crate) fn check_empty_after_cancellation(model: &RandomModel) -> Result<bool, String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(model.seed);
    let mut model = create_model(model, true)?;
    for _ in 0..ROUND_COUNT {
        if record_operation(Operation::Steps(random.random_range(1..200)), &mut model).0.is_some() {
            return Ok(false);
        }
        for number in choose_transactions(model.iter_transactions(), &mut random) {
            model.cancel_transaction(number).map_err(|error| error.to_string())?;
        }
    }
    // A classic GENERATE may create an arrival when one is cancelled, but none enters a block.
    let mut numbers = Vec::from_iter(
        model.iter_transactions().filter(|live| live.block > 0).map(|live| live.number),
    );
    numbers.sort_unstable();
    for number in numbers {
        model.cancel_transaction(number).map_err(|error| error.to_string())?;
    }
    let report = model.report();
    let is_empty = report.blocks().all(|block| block.current() == 0)
        && report
            .facilities()
            .all(|facility| facility.owner().is_none() && facility.delayed() == 0)
        && report.storages().all(|storage| storage.content() == 0 && storage.delayed() == 0)
        && report.queues().all(|queue| queue.content() == 0)
        && report.user_chains().all(|chain| chain.content() == 0);
    if is_empty { Ok(true) } else { Err(format!("some entity is not empty:\n{report}")) }
}

/// Cancels the same transactions of `model` with and without the option `cancellable`, and compares
/// the states. Returns the number cancelled.
pub(crate) fn compare_with_cancellable(model: &RandomModel) -> Result<usize, String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(model.seed);
    let (mut plain, mut cancellable) = (create_model(model, false)?, create_model(model, true)?);
    let mut cancelled_numbers = Vec::new();
    for _ in 0..ROUND_COUNT {
        let operation = Operation::Steps(random.random_range(1..40));
        let (error, expected) = record_operation(operation, &mut plain);
        compare_transcripts(&expected, &record_operation(operation, &mut cancellable).1)
            .map_err(|error| format!("after cancelling {cancelled_numbers:?}: {error}"))?;
        if error.is_some() {
            break;
        }
        for number in choose_transactions(plain.iter_transactions(), &mut random) {
            let expected = plain.cancel_transaction(number).map_err(|error| error.kind());
            if expected != Err(ErrorKind::NotCancellable) {
                assert_eq!(
                    cancellable.cancel_transaction(number).map_err(|error| error.kind()),
                    expected
                );
                cancelled_numbers.push(number);
            }
        }
    }
    Ok(cancelled_numbers.len())
}
