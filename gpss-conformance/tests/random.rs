//! On random models, the back ends agree and the statistics match a ledger of the events.
//!
//! `GPSS_RANDOM_MODELS` sets the number of models in each test, and `GPSS_RANDOM_SEED` the seed of
//! the first. A model depends only on its profile and its seed, so a failure can be rerun alone.
//! `GPSS_COMPILED_MODELS` limits the number that each test builds with the macro.

mod cancellation;
mod comparison;
mod coverage;
mod debugging;
mod grammar;
mod interpreted;
mod large_model;
mod ledger;
mod model;
mod network;
mod operation;
mod profile;
mod resumption;
mod scratch;
mod snapshots;
mod transcript;

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use comparison::compare_back_ends;
use coverage::Coverage;
use grammar::{Grammar, NETWORK, WAITING};
use model::RandomModel;
use profile::Profile;
use scratch::ScratchCrate;

use crate::generator::{ModelKind, generate_model as generate_benchmark_model};

/// The number of models in one build, whose memory use grows with that number.
const BATCH_SIZE: usize = 25;
const TRANSCRIPT_DRIVER: &str = include_str!("random/transcript.rs");

#[test]
fn back_ends_agree_on_gpss_world_models() {
    assert_back_ends_agree(Profile::World, 100, 100);
}

#[test]
fn back_ends_agree_on_models_with_only_common_features() {
    assert_back_ends_agree(Profile::CommonFeatures, 150, 0);
}

#[test]
fn back_ends_agree_on_gpss_v_models() {
    assert_back_ends_agree(Profile::GpssV, 100, 25);
}

#[test]
fn back_ends_agree_on_gpss_h_models() {
    assert_back_ends_agree(Profile::GpssH, 100, 25);
}

/// Only in a large model do similar blocks and commands share generated code.
#[test]
fn back_ends_agree_on_large_models() {
    let kinds = [ModelKind::Line, ModelKind::Varied, ModelKind::Computed];
    let models: Vec<_> = (0..)
        .zip(kinds)
        .map(|(seed, kind)| RandomModel::from_text(seed, generate_benchmark_model(kind, 400)))
        .chain([RandomModel::from_text(3, large_model::generate_text())])
        .collect();
    let mut results = Results::default();
    results.build_and_compare(&models, &ScratchCrate::new(TRANSCRIPT_DRIVER));
    results.assert_no_failures();
}

#[test]
fn batches_agree_with_event_loop_on_networks() {
    const MIN_BATCHED_PERCENTAGE: usize = 60;
    let (seeds, mut results) = (read_seed_range(600), Results::default());
    let (model_count, mut batched_count) = (seeds.clone().count(), 0);
    for model in seeds.map(|seed| network::generate_network(&NETWORK, seed)) {
        match catch_panic(|| network::compare_strategies(&model)) {
            Ok(moves) => batched_count += usize::from(3 * moves.batched > moves.event_loop),
            Err(error) => results.record_failure(&model, &error),
        }
    }
    results.assert_no_failures();
    println!("{batched_count} of {model_count} models made a quarter of their moves in batches");
    assert!(model_count < 100 || 100 * batched_count >= MIN_BATCHED_PERCENTAGE * model_count);
}

#[test]
fn back_ends_agree_on_networks() {
    assert_networks_agree(&NETWORK);
}

#[test]
fn batches_agree_when_classic_arrival_overtakes_waiters_of_its_priority() {
    let text = include_str!("random/overtaking.gps");
    let mut batched_count = 0;
    for seed in 5700..5720 {
        let model = RandomModel::with_capacity(Profile::GpssV, seed, text.to_owned(), 4000);
        batched_count += network::compare_strategies(&model)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"))
            .batched;
    }
    assert!(batched_count > 0);
}

#[test]
fn back_ends_agree_on_long_lines() {
    assert_networks_agree(&WAITING);
}

#[test]
fn retry_groups_and_indexes_agree_with_reference_on_long_lines() {
    let (mut results, mut grouping_count) = (Results::default(), 0);
    for model in read_seed_range(200).map(|seed| network::generate_network(&WAITING, seed)) {
        if let Err(error) = catch_panic(|| network::compare_strategies(&model)) {
            results.record_failure(&model, &error);
        }
        let plan = interpreted::compile_command_plan(&model);
        grouping_count += usize::from(plan.is_ok_and(|plan| plan.features.retry_groups));
    }
    results.assert_no_failures();
    assert!(grouping_count > 0 || read_seed_range(200).count() < 20, "no model has retry groups");
}

fn assert_networks_agree(grammar: &'static Grammar) {
    let seeds = read_seed_range(BATCH_SIZE as u64).take(read_compiled_limit());
    let models = Vec::from_iter(seeds.map(|seed| network::generate_network(grammar, seed)));
    let (mut results, scratch) = (Results::default(), ScratchCrate::new(TRANSCRIPT_DRIVER));
    models.chunks(BATCH_SIZE).for_each(|models| results.build_and_compare(models, &scratch));
    results.assert_no_failures();
}

#[test]
fn statistics_match_event_ledger() {
    for (profile, default_count) in
        [(Profile::World, 300), (Profile::GpssV, 100), (Profile::GpssH, 100)]
    {
        let seeds = read_seed_range(default_count);
        let mut event_count = 0;
        for model in seeds.clone().map(|seed| generate_model(profile, seed)) {
            event_count += catch_panic(|| ledger::check_statistics(&model))
                .unwrap_or_else(|error| panic!("{model}\n{error}"));
        }
        assert!(event_count > 1_000 * seeds.count(), "{profile:?}: only {event_count} events");
    }
}

#[test]
fn snapshots_change_no_report() {
    let load_count = check_mixed_models(220, snapshots::compare_with_restored);
    println!("{load_count} snapshots were loaded");
    assert!(load_count >= 4 * read_seed_range(220).count());
}

#[test]
fn snapshots_pass_between_macro_and_command() {
    let models =
        Vec::from_iter(read_seed_range(11).take(read_compiled_limit()).map(generate_mixed_model));
    let (mut results, mut resumed_count) = (Results::default(), 0);
    let scratch = ScratchCrate::new(include_str!("random/resumption.rs"));
    for models in models.chunks(BATCH_SIZE) {
        scratch.build_models(models).unwrap_or_else(|error| panic!("{error}"));
        for model in models {
            match catch_panic(|| snapshots::exchange_with_compiled(model, &scratch)) {
                Ok(count) => resumed_count += count,
                Err(error) => results.record_failure(model, &error),
            }
        }
    }
    results.assert_no_failures();
    assert!(models.len() < 11 || resumed_count >= models.len());
}

#[test]
fn edited_snapshots_are_rejected_or_run_without_panic() {
    let load_count = check_mixed_models(55, snapshots::run_edited_snapshots);
    println!("{load_count} edited snapshots were loaded");
    assert!(load_count >= read_seed_range(55).count());
}

#[test]
fn cancelling_every_transaction_empties_networks() {
    let (mut results, mut checked_count) = (Results::default(), 0);
    for (seed, grammar) in read_seed_range(200).zip([&NETWORK, &WAITING].into_iter().cycle()) {
        let model = network::generate_network(grammar, seed);
        // Such a model leaks units of its queue by itself.
        if model.text.contains("DISPLACE P1,Out") {
            continue;
        }
        match catch_panic(|| cancellation::check_empty_after_cancellation(&model)) {
            Ok(is_checked) => checked_count += usize::from(is_checked),
            Err(error) => results.record_failure(&model, &error),
        }
    }
    results.assert_no_failures();
    assert!(2 * checked_count >= read_seed_range(200).count(), "only {checked_count} models ran");
}

#[test]
fn cancellable_option_changes_no_report() {
    let cancelled_count = check_mixed_models(165, cancellation::compare_with_cancellable);
    assert!(cancelled_count >= 5 * read_seed_range(165).count(), "{cancelled_count}");
}

#[test]
fn debugging_changes_no_state() {
    let comparison_count = check_mixed_models(110, debugging::compare_with_direct_run);
    println!("{comparison_count} states were compared");
    assert!(comparison_count >= 3 * read_seed_range(110).count());
}

/// Applies `check` to models of every grammar. Returns the sum of its results.
fn check_mixed_models(
    default_count: u64,
    check: fn(&RandomModel) -> Result<usize, String>,
) -> usize {
    let (mut results, mut sum) = (Results::default(), 0);
    for model in read_seed_range(default_count).map(generate_mixed_model) {
        match catch_panic(|| check(&model)) {
            Ok(count) => sum += count,
            Err(error) => results.record_failure(&model, &error),
        }
    }
    results.assert_no_failures();
    sum
}

fn generate_mixed_model(seed: u64) -> RandomModel {
    // The modulus is prime, because the seed also selects a feature and a network's dialect.
    match seed % 11 {
        0 | 1 => network::generate_network(&NETWORK, seed),
        2 => network::generate_network(&WAITING, seed),
        3 => generate_model(Profile::CommonFeatures, seed),
        4 | 5 => generate_model(Profile::GpssV, seed),
        6 => generate_model(Profile::GpssH, seed),
        _ => generate_model(Profile::World, seed),
    }
}

/// Compares the interpreters on `model_count` models of `profile`. A build is far slower than a run,
/// so only `compiled_percentage` of the models are also compiled with the macro.
fn assert_back_ends_agree(profile: Profile, model_count: u64, compiled_percentage: usize) {
    let seeds = read_seed_range(model_count);
    let models: Vec<_> = seeds.map(|seed| generate_model(profile, seed)).collect();
    let (compiled, interpreted) = models
        .split_at((models.len() * compiled_percentage).div_ceil(100).min(read_compiled_limit()));
    let mut results = Results::default();
    interpreted.iter().for_each(|model| results.compare_model(model, None));
    for batch in compiled.chunks(BATCH_SIZE) {
        results.build_and_compare(batch, &ScratchCrate::new(TRANSCRIPT_DRIVER));
        println!("{} failed so far", results.failed_seeds.len());
    }
    println!("{profile:?}: {}", results.coverage);
    results.assert_no_failures();
    if models.len() as u64 >= model_count {
        results.coverage.assert_sufficient(profile);
    }
}

#[derive(Default)]
struct Results {
    coverage: Coverage,
    failed_seeds: Vec<u64>,
}

impl Results {
    fn build_and_compare(&mut self, models: &[RandomModel], scratch: &ScratchCrate) {
        match (scratch.build_models(models), models) {
            (Ok(()), _) => models.iter().for_each(|model| self.compare_model(model, Some(scratch))),
            (Err(error), [model]) => self.record_failure(model, &error),
            // Bisection finds the model that does not build, and lets the others be compared.
            (Err(_), _) => {
                let (left, right) = models.split_at(models.len() / 2);
                self.build_and_compare(left, scratch);
                self.build_and_compare(right, scratch);
            }
        }
    }

    fn compare_model(&mut self, model: &RandomModel, scratch: Option<&ScratchCrate>) {
        if let Err(error) = catch_panic(|| compare_back_ends(model, scratch, &mut self.coverage)) {
            self.record_failure(model, &error);
        }
    }

    fn record_failure(&mut self, model: &RandomModel, error: &str) {
        println!("{model}\nseed {} failed: {error}\n", model.seed);
        self.failed_seeds.push(model.seed);
    }

    fn assert_no_failures(&self) {
        assert!(self.failed_seeds.is_empty(), "these seeds failed: {:?}", self.failed_seeds);
    }
}

fn read_variable(name: &str, default: u64) -> u64 {
    let parse = |text: String| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be an integer, not {text:?}"))
    };
    std::env::var(name).map_or(default, parse)
}

fn read_compiled_limit() -> usize {
    read_variable("GPSS_COMPILED_MODELS", u32::MAX.into()) as usize
}

/// Returns the seeds that the environment selects, which are `0..default_count` by default.
fn read_seed_range(default_count: u64) -> Range<u64> {
    let first = read_variable("GPSS_RANDOM_SEED", 0);
    first..first + read_variable("GPSS_RANDOM_MODELS", default_count)
}

fn generate_model(profile: Profile, seed: u64) -> RandomModel {
    catch_panic(|| Ok(RandomModel::new(profile, seed)))
        .unwrap_or_else(|error| panic!("{profile:?}, seed {seed}: {error}"))
}

fn catch_panic<T>(action: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(action))
        .unwrap_or_else(|_| Err("panicked, with the message above".into()))
}
