//! The results, errors and random streams of instances.

use gpss::gpss;

const SETUP_TIME: f64 = 2.5;

gpss! {
    model Plant(rates: [f64; 2] = [0.1, 3.0]) {
        Stage  SUBMODEL  (MeanTime)
               QUEUE     Line
               SEIZE     Machine
               DEPART    Line
        Work   ADVANCE   (Exponential(1,0,MeanTime))
               RELEASE   Machine
               ENDSUBMODEL

        Cell   SUBMODEL  (MeanTime)
        First  INSTANCE  Stage(MeanTime)
        Second INSTANCE  Stage(MeanTime)
               ENDSUBMODEL

               GENERATE  (Exponential(1,0,1/Rates[1]))
        Cut    INSTANCE  Stage({SETUP_TIME * 2.0})
        Paint  INSTANCE  Cell(Rates[2])
               TERMINATE 1
    }

    model Included = r#"
               INCLUDE   "tests/models/stage.gps"
               GENERATE  10
        Cut    INSTANCE  Stage(4)
        Paint  INSTANCE  Stage(AC1-15)
               TERMINATE 1
    "#;
}

#[test]
fn results_nest_and_match_queueing_theory() {
    let mut plant = Plant::seeded(1);
    plant.start(200_000).unwrap();
    let (facilities, queues) = (plant.facilities(), plant.queues());
    assert!((facilities.cut.machine.utilization() - 0.5).abs() < 0.01);
    assert!((facilities.paint.second.machine.utilization() - 0.3).abs() < 0.01);
    assert!((queues.cut.line.mean_wait() - 5.0).abs() < 0.3);
    assert_eq!(plant.blocks().paint.second.work.number(), 15);
    assert_eq!(plant.blocks().paint.entry.number(), 7);
    assert!(plant.report().facility("Paint.First.Machine").is_some());
}

#[test]
fn each_instance_has_its_own_draw_sites() {
    let mut plant = Plant::seeded(1);
    plant.start(1000).unwrap();
    let paint = plant.facilities().paint;
    let difference = paint.first.machine.average_time() - paint.second.machine.average_time();
    assert!(difference.abs() > 0.01, "both instances have drawn the same times");
}

#[test]
fn run_error_names_the_instance() {
    let error = Included::seeded(1).start(1).unwrap_err().to_string();
    assert!(error.starts_with("line 3 of stage.gps in PAINT (block 6, ADVANCE)"), "{error}");
}
