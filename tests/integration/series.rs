//! Sampled runs, and the series, schedules, drivers and searches of experiments.

use gpss::experiment::{Error, Results, Target};
use gpss::{ErrorKind, Experiment, Model, Stop, Until, gpss};

gpss! {
    #[gpss(quantiles)]
    model Desk(clerks: u32 = 2) {
        Clerks STORAGE   2
               GENERATE  (Exponential(1,0,2))
               QUEUE     Line
               ENTER     Clerks
               DEPART    Line
               ADVANCE   3,2
               LEAVE     Clerks
        Done   TERMINATE 1
               START     50,NP
               CLEAR
               START     20,NP
               RESET
               START     300
    }

    model Ticks(gap: f64 = 10.0) {
               GENERATE  Gap,,,6
        Done   TERMINATE 1
    }
}

#[test]
fn sampling_changes_no_result_and_each_sample_equals_a_run_to_its_time() {
    for until in [Until::Time(500.0), Until::Count(200), Until::LastStart] {
        let (mut sampled, mut plain, mut samples) = (Desk::seeded(4), Desk::seeded(4), Vec::new());
        let stop = sampled.run_sampled(until, 7.0, |desk| {
            samples.push((desk.clock(), desk.report().to_string()))
        });
        let expected_stop = match until {
            Until::Time(time) => plain.run_until(time),
            Until::Count(count) => plain.start(count),
            _ => plain.run(),
        };
        assert_eq!(
            (stop, sampled.report().to_string()),
            (expected_stop, plain.report().to_string())
        );
        assert_eq!(samples.last().unwrap().0, (plain.clock() / 7.0).floor() * 7.0);
        plain.restart();
        plain.run_until(35.0).unwrap();
        assert_eq!(samples[5], (35.0, plain.report().to_string()));
    }
}

#[test]
fn last_instant_is_sampled_and_a_run_with_no_events_ends() {
    for (until, interval, expected_stop, expected_counts) in [
        (Until::Count(4), 20.0, Stop::TerminationCount, vec![0, 2, 4]),
        (Until::Count(9), 25.0, Stop::NoEvents, vec![0, 2, 5]),
        (Until::Time(0.3), 0.1, Stop::Time, vec![0; 4]),
    ] {
        let mut counts = Vec::new();
        let stop = Ticks::seeded(0)
            .run_sampled(until, interval, |ticks| counts.push(ticks.blocks().done.entries()));
        assert_eq!((stop, counts), (Ok(expected_stop), expected_counts));
    }
    let error = Ticks::seeded(0).run_sampled(Until::Count(1), 0.0, |_| {}).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ValueOutOfRange);
}

#[test]
fn series_covers_the_measured_period_and_survives_storage() {
    let create_experiment = || {
        let experiment = Experiment::new(|| Desk::seeded(0)).warmup(25.0).until(100.0).every(20.0);
        experiment.series("done", |desk| desk.blocks().done.entries() as f64)
    };
    let mut results = create_experiment().part(1..=3).run().unwrap();
    let stored = serde_json::to_string(&create_experiment().part(4..=5).run().unwrap()).unwrap();
    results.merge(serde_json::from_str::<Results>(&stored).unwrap()).unwrap();
    let series = &results.scenarios()[0].series()[0];
    assert_eq!(series.times, [40.0, 60.0, 80.0, 100.0]);
    assert_eq!(series.values[3], results.estimate("blocks.7.entries").unwrap());
    assert_eq!(series.values[3].count, 5);
}

#[test]
fn series_follows_the_models_own_commands() {
    let experiment = Experiment::new(|| Desk::seeded(0)).replications(1).every(50.0);
    let results = experiment.series("start", |desk| desk.report().start_time()).run().unwrap();
    let mut desk = Desk::seeded(1);
    desk.run().unwrap();
    let (series, start) = (&results.scenarios()[0].series()[0], desk.report().start_time());
    assert_eq!(series.times[0], (start / 50.0).ceil() * 50.0);
    assert!(series.values.iter().all(|estimate| estimate.mean == start));
    assert_eq!(results.estimate("clock.end_time").unwrap().mean, desk.clock());
}

#[test]
fn schedule_equals_a_driver_that_sets_the_input() {
    let create_experiment = || Experiment::new(|| Desk::seeded(0)).replications(4).threads(1);
    let scheduled =
        create_experiment().schedule("clerks", [(60.0, 3), (0.0, 1), (90.0, 0)]).until(120.0);
    let driven = create_experiment().drive(|desk| {
        for (clerks, end) in [(1, 60.0), (3, 90.0), (0, 120.0)] {
            desk.set_clerks(clerks)?;
            desk.run_until(end)?;
        }
        Ok(())
    });
    let [scheduled, driven] = [scheduled, driven].map(|experiment| {
        experiment.run().unwrap().scenarios()[0].values("queues.line.average_content").unwrap()
    });
    assert_eq!(scheduled, driven);

    // The arrivals are at 10, 20, 30 and then every 1, whatever ends the run.
    let ticks = Experiment::new(|| Ticks::seeded(0)).count(5).schedule("gap", [(25.0, 1.0)]);
    assert_eq!(ticks.run().unwrap().estimate("clock.end_time").unwrap().mean, 32.0);
    for invalid in [
        create_experiment().schedule("clerks", [(-1.0, 2)]),
        create_experiment().schedule("desks", [(1.0, 2)]),
        create_experiment().series("a", |_| 0.0),
    ] {
        assert!(matches!(invalid.run(), Err(Error::Design(_))));
    }
}

#[test]
fn snapshot_keeps_the_sketches() {
    let (mut original, mut restored) = (Desk::seeded(1), Desk::seeded(2));
    original.start(500).unwrap();
    restored.load_snapshot(&original.save_snapshot().unwrap()).unwrap();
    let [expected, actual] = [original, restored].map(|mut desk| {
        desk.start(100).unwrap();
        [0.6, 0.95].map(|fraction| desk.queues().line.quantile(fraction).unwrap())
    });
    assert_eq!(actual, expected);
}

gpss! { model Centre(rates: [f64; 4] = [10.0, 40.0, 30.0, 15.0], roster: [u32; 4] = [1; 4]) {
    Agents  STORAGE   0
            GENERATE  (NextArrival(1,Rates,3600,4))
            QUEUE     Line
            ENTER     Agents TIMEOUT 90,Abandon
            DEPART    Line
            ADVANCE   (Exponential(2,0,240))
            LEAVE     Agents
            TERMINATE
    Abandon DEPART    Line
            SAVEVALUE Level,(ShareAtMost(Line,{15.0 + 5.0}))
            TERMINATE
            GENERATE  ,,,1
    Shift   BSTORAGE  Agents,Roster[N$Ended @ 4 + 1]
            ADVANCE   3600
    Ended   TRANSFER  ,Shift
} }

#[test]
fn search_agrees_with_the_grid_and_reports_fresh_seeds() {
    let create_experiment = |max_agents: u32| {
        let experiment = Experiment::new(|| Centre::seeded(0)).until(14_400.0).replications(6);
        (1..=4).fold(
            experiment.metric("level", |centre| centre.queues().line.share_at_most(20.0).unwrap()),
            |experiment, shift| experiment.sweep(&format!("roster[{shift}]"), 1..=max_agents),
        )
    };
    let (targets, cost) =
        ([Target::new("level", 0.7..)], |values: &[f64]| values.iter().sum::<f64>());
    let search = create_experiment(5).search(&targets, cost).unwrap();
    let grid = create_experiment(5).run().unwrap();
    let get_values = |scenario: &gpss::experiment::Scenario| {
        Vec::from_iter(scenario.setting().map(|(_, value)| value))
    };
    let cheapest =
        grid.select_scenarios(&targets, |scenario| cost(&get_values(scenario))).unwrap().cheapest;
    assert_eq!((search.cost, search.rejected_count), (cost(&get_values(cheapest.unwrap())), 0));
    assert!(
        search.setting_count < 125
            && search.cheapest().unwrap().estimate("level").unwrap().low() > 0.7
    );
    assert!(search.to_string().contains("Replications 7 to 30."), "{search}");

    let failed = create_experiment(2).search(&[Target::new("level", 0.99..)], cost).unwrap();
    assert!(failed.cheapest().is_none() && failed.to_string().contains("No setting was found"));
}
