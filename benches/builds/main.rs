//! The time that a model adds to a user's release build.

mod generator;
#[path = "../harness/mod.rs"]
mod harness;
mod operands;
mod scratch;

use generator::ModelKind;
use harness::rounds::Rounds;
use harness::table::Table;
use scratch::ScratchCrate;

const MODEL_KINDS: [(&str, ModelKind); 3] = [
    ("Like stages", ModelKind::Line),
    ("Varied", ModelKind::Varied),
    ("Computed transfers", ModelKind::Computed),
];

/// The block count, its label, the round count and the target.
const SIZES: [(usize, &str, usize, &str); 3] = [
    (100, "100", 3, "under 1 s"),
    (1_000, "1,000", 3, "under 5 s"),
    (5_000, "5,000", 1, "about linear"),
];

fn main() {
    let mut table = Table::new(
        "The time that a model adds to a release build",
        &["Model", "Added", "For each block", "Target"],
    );
    let scratch = ScratchCrate::create();
    for (name, kind) in MODEL_KINDS {
        for (blocks, size, rounds, target) in SIZES {
            let file = format!("{kind:?}_{blocks}.gps").to_lowercase();
            scratch.write_file(&file, &generator::generate_model(kind, blocks));
            table.measure_row(&format!("{name}, {size} blocks"), || {
                scratch.build_dependencies();
                let rounds = Rounds::run(rounds, || {
                    [scratch.measure_baseline(), scratch.measure_model(&file)]
                });
                let seconds = rounds.compute_median(|costs| costs[1] - costs[0]) / 1e9;
                let milliseconds_per_block = seconds * 1e3 / blocks as f64;
                [
                    format!("{seconds:.2} s"),
                    format!("{milliseconds_per_block:.1} ms"),
                    target.into(),
                ]
            });
        }
    }
}
