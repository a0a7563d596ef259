//! Random queueing networks under random pauses. Batch execution, retry groups and the indexes of
//! user chains must be indistinguishable from the reference's event loop.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::sync::Arc;

use gpss::{ErrorKind, Model, Seeded};
use gpss_compiler::Plan;
use gpss_interpreter::{Interpreter, with_profile};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::comparison::compare_transcripts;
use super::grammar::{Expander, Grammar};
use super::interpreted::{compile_command_plan, compile_reference_plan, create_interpreter};
use super::model::RandomModel;
use super::operation::{Operation, record_operation};
use super::profile::Profile;
use crate::journal::Journal;

const WORLD_DATA: &str =
    "Pace EQU 104\nINITIAL X$Shift,1\nMeans MATRIX ,3,2\nINITIAL Means,65\nCounts MATRIX ,3,3\n";

/// The times of the first arrivals. At the later ones the clock is so coarse that events often tie.
const OFFSETS: [f64; 8] = [1.0, 1.0, 1.0, 1.0, 1.0, 1e12, 6e13, 1e15];

const OPERATION_COUNT: usize = 10;

/// Returns a termination count that a few hundred transactions of the model `text` reach.
fn choose_max_count(text: &str) -> u64 {
    match () {
        // The reference takes quadratic time on the long lines of the `WAITING` grammar.
        () if text.contains("QUEUE Inside") => 60,
        () if text.contains("TERMINATE 0") => 4,
        () => 400,
    }
}

pub(crate) fn generate_network(grammar: &'static Grammar, seed: u64) -> RandomModel {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let profile = match seed % 5 {
        0 => Profile::GpssV,
        1 => Profile::GpssH,
        _ => Profile::World,
    };
    let mut features = BTreeSet::from([profile.get_dialect()]);
    features.extend(profile.is_classic().then_some("classic"));
    features.extend(random.random_bool(0.3).then_some("priorities"));
    let offset =
        if profile == Profile::GpssV { 1.0 } else { *OFFSETS.choose(&mut random).unwrap() };
    let capacity = *[60, 4000, 4000, 4000, 4000, 4000].choose(&mut random).unwrap();
    let mut expander = Expander::new(grammar, random, features);
    let blocks = expander.expand_root("model").replace("OFFSET", &format!("{offset:?}"));
    let blocks = if profile == Profile::GpssV { blocks.replace(",1.0", ",1") } else { blocks };
    let data = if profile.is_classic() { "" } else { WORLD_DATA };
    let count = choose_max_count(&blocks);
    let text = format!("{blocks}\n{}{data}START {count}\n", expander.detached_lines);
    let lines = text.lines().filter(|line| !line.is_empty()).map(|line| format!("{line}\n"));
    RandomModel::with_capacity(profile, seed, lines.collect(), capacity)
}

/// The numbers of moves under each strategy.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MoveCounts {
    pub(crate) batched: u64,
    pub(crate) event_loop: u64,
}

/// Applies random operations to `model` under both strategies, and compares the states after each.
pub(crate) fn compare_strategies(model: &RandomModel) -> Result<MoveCounts, String> {
    let (reference, plan) = (compile_reference_plan(model)?, compile_command_plan(model)?);
    let max_count = choose_max_count(&model.text);
    with_profile!(&plan, P => compare_with_reference::<P>(reference, &plan, model.seed, max_count))
}

fn compare_with_reference<P: gpss_interpreter::Profile>(
    reference: Arc<Plan>,
    plan: &Arc<Plan>,
    seed: u64,
    max_count: u64,
) -> Result<MoveCounts, String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut reference = Interpreter::new(reference, Seeded::new(seed), Journal::default());
    let mut model = create_interpreter::<Seeded, P>(plan, Seeded::new(seed));
    let probe = model.get_engine_mut().get_batch_probe();
    probe.forced_arrival_count =
        *[None, Some(1), Some(5), Some(30), Some(30), Some(400)].choose(&mut random).unwrap();
    probe.rollback_interval = NonZeroU64::new(*[0, 0, 2, 7].choose(&mut random).unwrap());
    let mut operations = vec![Operation::Step];
    operations.extend((0..OPERATION_COUNT).map(|_| Operation::choose(&mut random, max_count)));
    for (index, operation) in operations.iter().enumerate() {
        let (error, expected_state) = record_operation(*operation, &mut reference);
        let (_, actual_state) = record_operation(*operation, &mut model);
        compare_transcripts(&expected_state, &actual_state)
            .map_err(|error| format!("after {:?}: {error}", &operations[..=index]))?;
        if error.is_some_and(|kind| kind != ErrorKind::OutOfBudget) {
            break;
        }
    }
    let probe = model.get_engine_mut().get_batch_probe();
    Ok(MoveCounts { batched: probe.batched_move_count, event_loop: probe.event_move_count })
}
