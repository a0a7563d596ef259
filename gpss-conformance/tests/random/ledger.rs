//! Computes statistics from the events of a run, and asserts that the report has the same.

use std::collections::HashMap;
use std::fmt;

use gpss::{Detail, ErrorKind, Event, Host, Kind, Model, Report, Seeded, Verb};
use gpss_interpreter::Interpreter;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::cancellation::choose_transactions;
use super::interpreted::compile_reference_plan;
use super::model::RandomModel;

const CHECK_COUNT: u32 = 8;
const INSTANTS_PER_CHECK: u32 = 25;

#[derive(Default)]
struct Ledger {
    is_classic: bool,
    event_count: usize,
    clock: f64,
    entries: HashMap<u32, u64>,
    /// The block that each live transaction last entered.
    current_blocks: HashMap<u64, u32>,
    content_totals: HashMap<(Kind, String), ContentTotals>,
}

#[derive(Default)]
struct ContentTotals {
    content: f64,
    max_content: f64,
    /// The sum of the departure times minus the sum of the arrival times.
    total_wait: f64,
}

impl Host for Ledger {
    fn journal(&mut self, _: fmt::Arguments<'_>) {}

    fn warn(&mut self, _: fmt::Arguments<'_>) {}

    fn observe(&mut self, event: Event<'_>) {
        assert!(event.clock() >= self.clock, "the clock decreased from {}: {event}", self.clock);
        (self.clock, self.event_count) = (event.clock(), self.event_count + 1);
        match event.detail() {
            Detail::Entered { block, verb, .. } => {
                *self.entries.entry(block).or_default() += 1;
                let transaction = event.transaction().unwrap();
                let previous_block = self.current_blocks.insert(transaction, block);
                assert!(
                    verb != Verb::Generate || previous_block.is_none(),
                    "generated twice: {event}"
                );
            }
            Detail::Ended { .. } => _ = self.current_blocks.remove(&event.transaction().unwrap()),
            Detail::Changed { kind, entity, value, .. } => {
                let totals = self.content_totals.entry((kind, entity.to_string())).or_default();
                totals.total_wait -= (value - totals.content) * self.clock;
                (totals.content, totals.max_content) = (value, totals.max_content.max(value));
            }
            _ => {}
        }
    }
}

impl Ledger {
    fn check_blocks(&self, report: Report<'_>) {
        for block in report.blocks() {
            let number = block.number();
            let entry_count = self.entries.get(&number).copied().unwrap_or(0);
            if self.is_classic && block.verb() == Verb::Split {
                // The reported count includes the copies, which have no entry event.
                assert!(block.entries() >= entry_count, "{block:?}");
            } else {
                assert_eq!(block.entries(), entry_count, "{block:?}");
            }
            let current_count =
                self.current_blocks.values().filter(|&&block| block == number).count() as u32;
            // No event reports that SPLIT has created a copy.
            let is_consistent = match block.verb() {
                Verb::Split | Verb::Execute => block.current() >= current_count,
                _ => block.current() == current_count,
            };
            assert!(is_consistent, "the ledger has {current_count} transactions in {block:?}");
        }
    }

    /// `statistics` holds the entity's reported content, maximum content and average content.
    fn check_entity(&self, kind: Kind, label: impl fmt::Display, now: f64, statistics: [f64; 3]) {
        let ContentTotals { content, max_content, total_wait } = *self
            .content_totals
            .get(&(kind, label.to_string()))
            .unwrap_or(&ContentTotals::default());
        let (area, total_wait) = (statistics[2] * now, total_wait + content * now);
        assert_eq!(
            [content, max_content],
            statistics[..2],
            "the content and maximum content of {kind:?} {label}"
        );
        assert!(
            (area - total_wait).abs() <= 1e-9 * now * max_content,
            "{kind:?} {label}: {area}, not {total_wait}"
        );
    }

    fn check_report(&self, report: Report<'_>) {
        self.check_blocks(report);
        if self.is_classic {
            check_no_lost_wakeups(report);
        }
        let now = report.end_time();
        macro_rules! check_entities {
            ($($kind:ident $all:ident)*) => {$(
                for entity in report.$all() {
                    let statistics = [entity.content() as f64, entity.max_content() as f64, entity.average_content()];
                    self.check_entity(Kind::$kind, entity.label(), now, statistics);
                }
            )*};
        }
        check_entities!(Queue queues Storage storages UserChain user_chains);
        for facility in report.facilities() {
            let statistics = [
                facility.owner().is_some().into(),
                (facility.entries() > 0).into(),
                facility.utilization(),
            ];
            self.check_entity(Kind::Facility, facility.label(), now, statistics);
        }
        for storage in report.storages() {
            // A BSTORAGE can lower a capacity below the content.
            if storage.label().to_string() == "CREW" {
                continue;
            }
            assert!(storage.max_content() <= storage.capacity(), "{storage:?}");
            assert_eq!(storage.content() + storage.remaining(), storage.capacity(), "{storage:?}");
        }
    }
}

/// Between instants, no transaction may wait for a free facility or an empty storage. The back ends
/// share the classic scan, so comparing them would not detect a lost wake-up.
fn check_no_lost_wakeups(report: Report<'_>) {
    for facility in report.facilities() {
        let is_free = facility.is_available() && facility.owner().is_none();
        assert!(!is_free || facility.delayed() + facility.pending() == 0, "{facility:?}");
    }
    for storage in report.storages() {
        let is_free = storage.is_available() && storage.content() == 0 && storage.capacity() >= 3;
        assert!(!is_free || storage.delayed() == 0, "{storage:?}");
    }
}

/// Runs `model`, and checks its report `CHECK_COUNT` times. If its seed is odd, transactions are
/// cancelled before each check. Returns the number of events.
pub(crate) fn check_statistics(model: &RandomModel) -> Result<usize, String> {
    let (plan, generator) = (compile_reference_plan(model)?, Seeded::new(model.seed));
    let ledger = Ledger { is_classic: model.profile.is_classic(), ..Ledger::default() };
    let mut random = (model.seed % 2 == 1).then(|| Xoshiro256PlusPlus::seed_from_u64(model.seed));
    let mut model = Interpreter::<Seeded, _>::new(plan, generator, ledger);
    for _ in 0..CHECK_COUNT {
        // An error can leave a block partly executed.
        if (0..INSTANTS_PER_CHECK).any(|_| model.step().is_err()) {
            break;
        }
        if let Some(random) = &mut random {
            let numbers = choose_transactions(model.iter_transactions(), random);
            let is_fatal = |error: gpss::Error| error.kind() != ErrorKind::NotCancellable;
            // The step lets the waiters of a classic model take what was freed.
            if numbers
                .into_iter()
                .any(|number| model.cancel_transaction(number).is_err_and(is_fatal))
                || model.step().is_err()
            {
                break;
            }
        }
        model.host().check_report(model.report());
        let live_count =
            model.iter_transactions().filter(|transaction| transaction.block > 0).count();
        assert_eq!(
            live_count as u32,
            model.report().blocks().map(|block| block.current()).sum::<u32>()
        );
    }
    Ok(model.host().event_count)
}
