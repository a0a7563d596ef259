//! Saving and loading a live model. The conformance tests do so with random models.

#![cfg(feature = "serde")]

use gpss::{Model, Snapshot, SnapshotError, gpss};

use crate::reports::Workshop;

gpss! {
    #[gpss(inline, capacity = 200)]
    model InlineWorkshop from "tests/models/workshop.gps";

    #[gpss(capacity = 2)]
    model TinyWorkshop from "tests/models/workshop.gps";

    model Stored from "tests/models/snapshot_1.gps";

    model StoredWithSketches from "tests/models/snapshot_2.gps";

    model Service(gap: f64 = 10.0, weights: [f64; 2] = [1.0, 2.0]) {
                GENERATE  Gap
        Submit  ADVANCE   (Weights[2] # 100)
                TERMINATE 1
    }
    host { entry submit(); }

    model Logger {
        GENERATE  10
        OPEN      (""),3
        ADVANCE   5
        CLOSE     Code,3
        TERMINATE 1
    }
}

fn save_workshop() -> (Workshop, Snapshot) {
    let mut model = Workshop::seeded(7);
    model.run_until(300.0).unwrap();
    let snapshot = model.save_snapshot().unwrap();
    (model, snapshot)
}

fn run_to_json(model: &mut impl Model) -> serde_json::Value {
    model.run_until(2000.0).unwrap();
    let mut report = serde_json::to_value(model.report()).unwrap();
    report["title"].take();
    report
}

#[test]
fn snapshot_passes_through_json_into_another_memory_form() {
    let (mut original, snapshot) = save_workshop();
    let snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
    let mut restored = InlineWorkshop::seeded(0);
    restored.load_snapshot(&snapshot).unwrap();
    assert_eq!(run_to_json(&mut restored), run_to_json(&mut original));
}

#[test]
fn snapshot_keeps_inputs_and_scheduled_entries() {
    let mut original = Service::seeded(1).weights([0.0, 0.5]);
    original.run_until(25.0).unwrap();
    original.set_gap(1000.0).unwrap();
    original.submit_at(40.0).unwrap();
    let mut restored = Service::seeded(0);
    restored.load_snapshot(&original.save_snapshot().unwrap()).unwrap();
    restored.start(4).unwrap();
    assert_eq!((restored.clock(), restored.input("gap")), (90.0, Some(1000.0)));
}

#[test]
fn invalid_snapshot_is_an_error_that_leaves_the_model_unchanged() {
    let (mut model, snapshot) = save_workshop();
    let bytes = snapshot.as_bytes();
    let edit_byte =
        |index: usize| [&bytes[..index], &[bytes[index] ^ 4], &bytes[index + 1..]].concat();
    model.run_until(400.0).unwrap();
    let before = model.save_snapshot().unwrap();
    for (bytes, expected) in [
        (b"GENERATE 10".to_vec(), SnapshotError::NotASnapshot),
        (bytes[..bytes.len() - 1].to_vec(), SnapshotError::Corrupt),
        (bytes[..10].to_vec(), SnapshotError::Corrupt),
        (edit_byte(bytes.len() / 2), SnapshotError::Corrupt),
        (edit_byte(8), SnapshotError::UnknownVersion(6)),
        (Service::seeded(0).save_snapshot().unwrap().into_bytes(), SnapshotError::OtherModel),
        (
            Workshop::gpss_world().save_snapshot().unwrap().into_bytes(),
            SnapshotError::OtherGenerator,
        ),
    ] {
        assert_eq!(model.load_snapshot(&Snapshot::from_bytes(bytes)), Err(expected));
        assert_eq!(model.save_snapshot().unwrap(), before);
    }
    assert_eq!(TinyWorkshop::seeded(0).load_snapshot(&snapshot), Err(SnapshotError::Capacity));
}

#[test]
fn saving_with_an_open_data_stream_is_an_error_that_names_it() {
    let mut model = Logger::seeded(0);
    model.run_until(12.0).unwrap();
    let error = model.save_snapshot().unwrap_err().to_string();
    assert!(error.starts_with("data stream 3 (in memory) is open"), "{error}");
    model.run_until(16.0).unwrap();
    model.save_snapshot().unwrap();
}

/// The files were saved at time 500 in the format of their number. They must never change.
#[test]
fn snapshots_in_each_format_can_be_loaded() {
    fn assert_same_continuation<M: Model>(mut direct: M, mut restored: M, bytes: &[u8]) {
        restored.load_snapshot(&Snapshot::from_bytes(bytes.to_vec())).unwrap();
        direct.run_until(500.0).unwrap();
        assert_eq!(restored.report().to_string(), direct.report().to_string());
        assert_eq!(run_to_json(&mut restored), run_to_json(&mut direct));
    }
    let bytes = include_bytes!("../models/snapshot_1_seeded.bin");
    assert_same_continuation(Stored::seeded(1), Stored::seeded(0), bytes);
    let bytes = include_bytes!("../models/snapshot_1_gpss_world.bin");
    assert_same_continuation(Stored::gpss_world(), Stored::gpss_world(), bytes);
    let bytes = include_bytes!("../models/snapshot_2_seeded.bin");
    assert_same_continuation(StoredWithSketches::seeded(1), StoredWithSketches::seeded(0), bytes);
}
