//! A model that is restored from a snapshot continues exactly as the saved one does.

use std::hash::Hasher;
use std::sync::Arc;

use gpss::{ErrorKind, Generator, GpssWorld, Model, Seeded, Snapshot, SnapshotError};
use gpss_compiler::Plan;
use gpss_interpreter::{Full, Profile, with_profile};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::comparison::compare_transcripts;
use super::interpreted::{compile_command_plan, compile_reference_plan, create_interpreter};
use super::model::RandomModel;
use super::operation::{Operation, record_operation};
use super::resumption::{LOADED_FILE, SAVED_FILE, SEPARATOR, run_phase};
use super::scratch::ScratchCrate;

const OPERATION_COUNT: usize = 8;
const EDIT_COUNT: usize = 100;

/// Returns `None` if `model` has failed or has an open data stream.
fn try_save_snapshot(model: &impl Model) -> Option<Snapshot> {
    match model.save_snapshot() {
        Err(SnapshotError::FailedModel(_) | SnapshotError::OpenStream { .. }) => None,
        result => Some(result.unwrap()),
    }
}

fn choose_operation(random: &mut Xoshiro256PlusPlus, model: &RandomModel) -> Operation {
    match random.random_range(0..12) {
        0..4 if model.is_network => Operation::RunFor(random.random_range(0.0..20_000.0)),
        0..4 => Operation::RunFor(random.random_range(0.0..40.0)),
        4..9 => Operation::Steps(random.random_range(1..40)),
        9 => Operation::Reset,
        10 => Operation::Fork(random.random()),
        _ => *[Operation::Clear, Operation::Step].choose(random).unwrap(),
    }
}

/// Applies random operations to `model`, and to a copy that passes through a snapshot before each,
/// alternately to the reference and to the command's interpreter. Returns the number of loads.
pub(crate) fn compare_with_restored(model: &RandomModel) -> Result<usize, String> {
    let plans = [compile_reference_plan(model)?, compile_command_plan(model)?];
    with_profile!(&plans[1], P => Ok(
        compare_with_generator::<_, P>(model, &plans, <Seeded>::new)?
            + compare_with_generator::<_, P>(model, &plans, |_| GpssWorld::default())?
    ))
}

fn compare_with_generator<G: Generator, P: Profile>(
    model: &RandomModel,
    [reference_plan, command_plan]: &[Arc<Plan>; 2],
    create_generator: fn(u64) -> G,
) -> Result<usize, String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(!model.seed);
    let mut original = create_interpreter::<G, Full>(reference_plan, create_generator(model.seed));
    let mut reference = create_interpreter::<G, Full>(reference_plan, create_generator(0));
    let mut command = create_interpreter::<G, P>(command_plan, create_generator(1));
    let (mut snapshot, mut operations) = (try_save_snapshot(&original), Vec::new());
    while let Some(saved) = snapshot.filter(|_| operations.len() < OPERATION_COUNT) {
        let operation = choose_operation(&mut random, model);
        operations.push(operation);
        let (_, expected) = record_operation(operation, &mut original);
        let actual;
        (actual, snapshot) = match random.random_bool(0.5) {
            true => resume_model(&mut reference, &saved, operation),
            false => resume_model(&mut command, &saved, operation),
        }
        .map_err(|error| format!("loading before {operations:?}: {error}"))?;
        compare_transcripts(&expected, &actual)
            .map_err(|error| format!("after {operations:?}: {error}"))?;
    }
    Ok(operations.len())
}

/// Returns the state and the snapshot after `operation`.
fn resume_model(
    model: &mut (impl Model + Clone),
    snapshot: &Snapshot,
    operation: Operation,
) -> Result<(String, Option<Snapshot>), SnapshotError> {
    model.load_snapshot(snapshot)?;
    Ok((record_operation(operation, model).1, try_save_snapshot(model)))
}

/// Passes a snapshot each way between the interpreter and the compiled `model` in `scratch`. Returns
/// the number of generators with which the first phase could be saved.
pub(crate) fn exchange_with_compiled(
    model: &RandomModel,
    scratch: &ScratchCrate,
) -> Result<usize, String> {
    let plan = compile_command_plan(model)?;
    with_profile!(&plan, P => Ok(
        exchange_snapshots(create_interpreter::<_, P>(&plan, <Seeded>::new(model.seed)), model.seed, "seeded", scratch)?
            + exchange_snapshots(create_interpreter::<_, P>(&plan, GpssWorld::default()), model.seed, "gpss_world", scratch)?
    ))
}

fn exchange_snapshots(
    mut model: impl Model,
    seed: u64,
    constructor: &str,
    scratch: &ScratchCrate,
) -> Result<usize, String> {
    run_phase(&mut model, seed);
    let Some(snapshot) = try_save_snapshot(&model) else { return Ok(0) };
    std::fs::write(scratch.get_path(LOADED_FILE), snapshot.as_bytes()).unwrap();
    let (expected, output) = (run_phase(&mut model, seed), scratch.run_model(seed, constructor)?);
    compare_transcripts(&expected, output.split_once(SEPARATOR).unwrap().1)
        .map_err(|error| format!("from the command to the macro, with `{constructor}`: {error}"))?;
    let snapshot = Snapshot::from_bytes(std::fs::read(scratch.get_path(SAVED_FILE)).unwrap());
    model.load_snapshot(&snapshot).map_err(|error| error.to_string())?;
    compare_transcripts(&expected, &run_phase(&mut model, seed))
        .map_err(|error| format!("from the macro to the command, with `{constructor}`: {error}"))?;
    Ok(1)
}

/// Loads edited snapshots of `model`, and runs those that are accepted. Returns their number.
pub(crate) fn run_edited_snapshots(model: &RandomModel) -> Result<usize, String> {
    let plan = compile_command_plan(model)?;
    with_profile!(&plan, P => Ok(match model.seed % 3 {
        0 => load_edits(create_interpreter::<_, P>(&plan, GpssWorld::default()), model.seed),
        _ => load_edits(create_interpreter::<_, P>(&plan, <Seeded>::new(model.seed)), model.seed),
    }))
}

fn load_edits(mut model: impl Model + Clone, seed: u64) -> usize {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    _ = record_operation(Operation::Steps(random.random_range(1..80)), &mut model);
    let Some(original) = try_save_snapshot(&model) else { return 0 };
    model.set_budget(2_000);
    let is_loaded = |_: &usize| {
        model.load_snapshot(&original).unwrap();
        let before = model.save_snapshot();
        if model.load_snapshot(&edit_snapshot(&original, &mut random)).is_err() {
            assert_eq!(model.save_snapshot(), before, "a failed load has changed the model");
            return false;
        }
        _ = model.cancel_transaction(random.random_range(1..40));
        for operation in
            [Operation::Step, Operation::RunFor(9_000.0), Operation::Reset, Operation::Step]
        {
            assert_ne!(record_operation(operation, &mut model).0, Some(ErrorKind::OutOfMemory));
        }
        true
    };
    (0..EDIT_COUNT).filter(is_loaded).count()
}

/// Changes a few bytes of `snapshot`, and repairs its checksum.
fn edit_snapshot(snapshot: &Snapshot, random: &mut Xoshiro256PlusPlus) -> Snapshot {
    const CHECKSUM: std::ops::Range<usize> = 12..20;
    let mut bytes = snapshot.as_bytes().to_vec();
    for _ in 0..random.random_range(1..=3) {
        let index = random.random_range(CHECKSUM.end + 8..bytes.len());
        let old = bytes[index];
        bytes[index] =
            *[0, 1, 2, 0x7F, 0xFF, old.wrapping_add(1), old.wrapping_sub(1), random.random()]
                .choose(random)
                .unwrap();
    }
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&bytes[CHECKSUM.end..]);
    bytes[CHECKSUM].copy_from_slice(&hasher.finish().to_le_bytes());
    Snapshot::from_bytes(bytes)
}
