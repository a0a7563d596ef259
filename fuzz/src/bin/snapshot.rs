//! Any snapshot with a valid checksum is rejected, or loads and runs with no panic or hang.
//!
//! The first byte of an input selects a model. The others are edits to a snapshot of that model, so
//! that an empty corpus is enough.

#![no_main]

use std::cell::RefCell;
use std::fmt;
use std::hash::Hasher;
use std::ops::Range;

use gpss::{Generator, GpssWorld, Host, Model, Seeded, Snapshot};
use gpss_compiler::{Backend, Options};
use gpss_interpreter::Interpreter;

const CHECKSUM: Range<usize> = 12..20;

gpss::gpss! {
    #[gpss(capacity = 300, instant_steps = 10_000)]
    model EveryEntity from "../tests/models/snapshot_1.gps";

    #[gpss(inline, capacity = 100, instant_steps = 10_000)]
    model Workshop from "../tests/models/workshop.gps";

    #[gpss(capacity = 3000, instant_steps = 10_000)]
    model Network {
        Tills   STORAGE   3
                GENERATE  (Exponential(1,0,1))
        Again   QUEUE     Line
                ENTER     Tills
                DEPART    Line
                ADVANCE   (Exponential(1,0,2.4))
                LEAVE     Tills
                SEIZE     Door
                ADVANCE   0.7,0.5
                RELEASE   Door
                TRANSFER  0.1,,Again
                TERMINATE 1
    }

    #[gpss(dialect = "v", capacity = 300, instant_steps = 10_000, cancellable)]
    model Classic = "
       SIMULATE
 DOCK  STORAGE   2
       GENERATE  9,6
       QUEUE     1
       ENTER     DOCK
       SEIZE     1
       DEPART    1
       ADVANCE   8,5
       RELEASE   1
       LEAVE     DOCK
       GATE NU   1
       TERMINATE 1
       GENERATE  50,,,,2
       PREEMPT   1
       ADVANCE   6
       RETURN    1
       TERMINATE
";
}

struct SilentHost;

impl Host for SilentHost {
    const OBSERVES: bool = false;

    fn warn(&mut self, _: fmt::Arguments<'_>) {}
}

type Target = Box<dyn FnMut(&[u8])>;

/// Returns a function that edits a snapshot of `model`, loads it and runs it.
fn create_target(mut model: impl Model + 'static) -> Target {
    model.run_until(400.0).unwrap();
    let original = model.save_snapshot().unwrap().into_bytes();
    model.set_budget(3_000);
    Box::new(move |edits| {
        if model.load_snapshot(&apply_edits(original.clone(), edits)).is_err() {
            return;
        }
        _ = model.cancel_transaction(edits.len() as u64);
        _ = model.run_until(model.clock() + 300.0);
        _ = model.save_snapshot();
        model.reset();
        _ = model.start(5);
        std::hint::black_box((model.report().to_string(), format!("{:?}", model.explain())));
    })
}

fn create_interpreted_target(generator: impl Generator + 'static) -> Target {
    let options = Options {
        backend: Backend::Interpreter,
        capacity: Some(300),
        instant_steps: Some(10_000),
        ..Options::default()
    };
    let compilation =
        gpss_fuzz::compile_text(include_str!("../../../tests/models/snapshot_1.gps"), options);
    create_target(Interpreter::new(compilation.plan.ok().unwrap().into(), generator, SilentHost))
}

/// Each edit is a position, an operation and a byte.
fn apply_edits(mut bytes: Vec<u8>, edits: &[u8]) -> Snapshot {
    for &[low, high, operation, byte] in edits.as_chunks().0 {
        let position = usize::from(u16::from_le_bytes([low, high]));
        let index = CHECKSUM.end + position % (bytes.len() - CHECKSUM.end);
        match operation % 8 {
            0 => bytes.insert(index, byte),
            1 if bytes.len() > CHECKSUM.end + 1 => _ = bytes.remove(index),
            2 => bytes[index] = bytes[index].wrapping_add(1),
            3 => bytes[index] = byte % 16,
            _ => bytes[index] = byte,
        }
    }
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&bytes[CHECKSUM.end..]);
    bytes[CHECKSUM].copy_from_slice(&hasher.finish().to_le_bytes());
    Snapshot::from_bytes(bytes)
}

thread_local! {
    static TARGETS: RefCell<[Target; 6]> = RefCell::new([
        create_target(EveryEntity::new(Seeded::new(1), SilentHost)),
        create_target(Workshop::new(GpssWorld::default(), SilentHost)),
        create_target(Network::new(Seeded::new(1), SilentHost)),
        create_target(Classic::new(Seeded::new(1), SilentHost)),
        create_interpreted_target(<Seeded>::new(2)),
        create_interpreted_target(GpssWorld::default()),
    ]);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [selector, edits @ ..] = bytes {
        TARGETS.with_borrow_mut(|targets| targets[usize::from(*selector) % targets.len()](edits));
    }
});
