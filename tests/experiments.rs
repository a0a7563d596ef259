//! Replications, intervals and sweeps.

// The macro's warnings arrive as deprecations, and some of these models are overloaded on purpose.
#![allow(deprecated)]

use gpss::experiment::{Error, Precision, Results};
use gpss::{Experiment, gpss};

gpss! {
    /// With one server the mean wait is `load / (1 - load)` services.
    model Line(load: f64 = 0.5, servers: u32 = 1) {
        Servers STORAGE 1
        Stay    TABLE M1,1,1,8
        GENERATE  (Exponential(1,0,1 / Load))
        QUEUE     Line
        ENTER     Servers
        DEPART    Line
        ADVANCE   (Exponential(1,0,1))
        LEAVE     Servers
        TABULATE  Stay
        QUEUE     Exit_
        ADVANCE   1
        DEPART    Exit_
        TERMINATE 1
        START     500
    }

    /// Which facilities it has depends on the seed, and about one run in seven fails.
    model IntermittentFailure {
        GENERATE  1
        ASSIGN    Desk,(DUniform(1,1,20))
        SEIZE     P$Desk
        ADVANCE   (1 / (P$Desk - 20) + 1)
        RELEASE   P$Desk
        TERMINATE 1
        START     3
    }
}

const WAIT: &str = "queues.line.average_time";

fn create_line_experiment() -> Experiment<'static, Line> {
    Experiment::new(|| Line::seeded(0))
}

fn serialize_results(results: &Results) -> String {
    serde_json::to_string(results).unwrap()
}

#[test]
fn replication_equals_single_run_with_its_seed_for_every_run_length() {
    type Run = fn(&mut Line) -> Result<gpss::Stop, gpss::Error>;
    let cases: [(_, Run); 4] = [
        (create_line_experiment(), |model| model.run()),
        (create_line_experiment().warmup(50.0).until(333.3), |model| {
            model.run_until(50.0).map(|_| model.reset()).and_then(|()| model.run_until(333.3))
        }),
        (create_line_experiment().warmup_count(20).count(99), |model| {
            model.start(20).map(|_| model.reset()).and_then(|()| model.start(99))
        }),
        (create_line_experiment().warmup(50.0), |model| {
            model.run_until(50.0).map(|_| model.reset()).and_then(|()| model.run())
        }),
    ];
    for (experiment, run) in cases {
        let results =
            experiment.seed(4).part(6..=7).metric("end", |model| model.clock()).run().unwrap();
        let mut model = Line::seeded(4_000_000_007);
        run(&mut model).unwrap();
        let get_last_value = |name| results.scenarios()[0].values(name).unwrap()[1];
        assert_eq!(
            [get_last_value(WAIT), get_last_value("END")],
            [model.queues().line.average_time(), model.clock()]
        );
    }
}

#[test]
fn interval_uses_student_t_quantile() {
    let results = create_line_experiment().replications(5).confidence(0.9).run().unwrap();
    let (values, estimate) =
        (results.scenarios()[0].values(WAIT).unwrap(), results.estimate(WAIT).unwrap());
    let mean = values.iter().sum::<f64>() / 5.0;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 4.0).sqrt();
    assert!((estimate.mean - mean).abs() < 1e-12);
    assert!(
        (estimate.half_width / (deviation / 5f64.sqrt()) - 2.131_847).abs() < 1e-5,
        "{estimate}"
    );
    assert_eq!(
        create_line_experiment().replications(1).run().unwrap().estimate(WAIT).unwrap().half_width,
        f64::INFINITY
    );
}

#[test]
fn interval_coverage_matches_confidence_level() {
    let (mut covered_count, mut unsteady_count) = (0, 0);
    for seed in 0..1000 {
        let results = create_line_experiment()
            .seed(seed)
            .replications(10)
            .warmup(40.0)
            .until(800.0)
            .run()
            .unwrap();
        covered_count +=
            u32::from(results.estimate("queues.line.average_content").unwrap().contains(0.5));
        unsteady_count += u32::from(!results.scenarios()[0].is_steady());
    }
    println!("{covered_count} of 1000 intervals contain the true mean");
    assert!(
        (930..=970).contains(&covered_count) && unsteady_count == 0,
        "{covered_count}, {unsteady_count}"
    );
}

#[test]
fn results_are_independent_of_thread_count_and_partitioning() {
    let create_experiment = || Experiment::new(|| IntermittentFailure::seeded(0));
    let complete = create_experiment().replications(40).threads(1).run().unwrap();
    assert_eq!(
        serialize_results(&create_experiment().replications(40).threads(5).run().unwrap()),
        serialize_results(&complete)
    );
    let parts = [31..=40, 1..=1, 13..=30, 2..=12]
        .map(|part| serialize_results(&create_experiment().part(part).run().unwrap()));
    let [mut merged, others @ ..] =
        parts.map(|part| serde_json::from_str::<Results>(&part).unwrap());
    others.into_iter().for_each(|part| merged.merge(part).unwrap());
    assert_eq!(
        (serialize_results(&merged), merged.to_string()),
        (serialize_results(&complete), complete.to_string())
    );
}

#[test]
fn merge_rejects_overlapping_or_mismatched_parts() {
    let mut results = create_line_experiment().part(1..=2).run().unwrap();
    let others = [
        (create_line_experiment().part(2..=3).run(), "both have replication 2"),
        (create_line_experiment().part(3..=4).seed(1).run(), "the seed"),
        (Experiment::new(|| Line::seeded(0).load(0.4)).part(3..=4).run(), "its inputs"),
        (Experiment::new(|| IntermittentFailure::seeded(0)).part(3..=4).run(), "the model"),
    ];
    for (other, reason) in others {
        assert!(results.merge(other.unwrap()).unwrap_err().to_string().contains(reason));
    }
    results.merge(create_line_experiment().part(5..=5).run().unwrap()).unwrap();
    assert!(results.to_string().contains("Replications 1 to 2 and 5."));
}

#[test]
fn results_in_format_1_can_be_read() {
    let results: Results = serde_json::from_str(include_str!("models/results_1.json")).unwrap();
    let estimate = results.estimate("clock.end_time").unwrap();
    assert_eq!((results.title(), estimate.count), ("tick", 2));
    assert!((10.0..30.0).contains(&estimate.mean));
}

#[test]
fn failed_replication_is_reported_with_its_seed_and_counted_as_missing() {
    let results = Experiment::new(|| IntermittentFailure::seeded(0)).run().unwrap();
    let (scenario, text) = (&results.scenarios()[0], results.to_string());
    let failures = Vec::from_iter(scenario.failures());
    assert!((1..15).contains(&failures.len()));
    for failure in &failures {
        assert_eq!(
            IntermittentFailure::seeded(failure.seed).run().unwrap_err().to_string(),
            failure.message
        );
    }
    assert_eq!(results.estimate("clock.end_time"), Err(Error::Failed(failures[0].clone())));
    assert!(scenario.estimates().all(|(_, estimate)| estimate.missing >= failures.len()));
    assert!(text.contains(&failures[0].to_string()) && text.contains("(of only"));
}

#[test]
fn only_series_growing_after_warmup_are_marked_unsteady() {
    let lengths = [
        create_line_experiment().warmup(1000.0).until(4000.0),
        create_line_experiment().warmup_count(500).count(3000),
    ];
    for experiment in lengths {
        let experiment = experiment.replications(10).metric("own", |_| 1.0);
        let results = experiment.sweep("load", [0.3, 0.9, 1.1, 2.0]).run().unwrap();
        for scenario in results.scenarios() {
            let is_stable = scenario.input("load") < Some(1.0);
            let names = [WAIT, "tables.stay.mean", "own", "queues.exit_.average_time"];
            let steady_flags = names.map(|name| scenario.estimate(name).unwrap().is_steady);
            assert_eq!(steady_flags, [is_stable, is_stable, is_stable, true], "{scenario}");
        }
        assert_eq!(results.to_string().matches("(no steady state)").count(), 2);
    }
}

#[test]
fn growth_is_detected_without_a_queue_block() {
    gpss! { model NoQueueBlock {
        GENERATE 10,5
        SEIZE Clerk
        ADVANCE 12,5
        RELEASE Clerk
        TERMINATE
    } }
    let create_experiment =
        || Experiment::new(|| NoQueueBlock::seeded(0)).replications(3).until(9000.0);
    for (experiment, is_steady) in
        [(create_experiment(), true), (create_experiment().warmup(500.0), false)]
    {
        let results = experiment.run().unwrap();
        assert_eq!(Vec::from_iter(results.scenarios()[0].growing()), ["transactions"]);
        assert_eq!(results.scenarios()[0].is_steady(), is_steady);
    }
}

#[test]
fn mser_finds_the_end_of_a_backlog() {
    gpss! { model Backlog {
             GENERATE ,,,100
             TRANSFER ,Join_
             GENERATE (Exponential(1,0,2))
       Join_ QUEUE Line
             SEIZE Clerk
             DEPART Line
             ADVANCE 1
             RELEASE Clerk
             TERMINATE
    } }
    let suggest_warmup = |end| {
        Experiment::new(|| Backlog::seeded(0)).until(end).run().unwrap().scenarios()[0]
            .suggested_warmup()
    };
    // Draining the backlog of 100 takes 200 time units on average.
    assert!(
        suggest_warmup(2000.0).is_some_and(|time| (200.0..=400.0).contains(&time)),
        "{:?}",
        suggest_warmup(2000.0)
    );
    assert_eq!(suggest_warmup(200.0), None);
}

#[test]
fn replications_are_added_until_the_precision_or_the_limit_is_reached() {
    let run = |threads, limit| {
        let experiment = create_line_experiment()
            .warmup(20.0)
            .replications(4)
            .threads(threads)
            .sweep("load", [0.5, 2.0]);
        experiment.until_precise(WAIT, Precision::Relative(0.05), limit).run().unwrap()
    };
    let (results, limited) = (run(1, 1000), run(1, 9));
    let [stable, overloaded] = results.scenarios() else { panic!() };
    let estimate = stable.estimate(WAIT).unwrap();
    assert!(estimate.half_width <= 0.05 * estimate.mean && !stable.is_imprecise());
    assert!((30..400).contains(&stable.replications()) && overloaded.replications() == 4);
    assert_eq!(serialize_results(&run(3, 1000)), serialize_results(&results));
    assert!(limited.to_string().contains("not as precise as was asked after 9 replications"));
}

#[test]
fn scenarios_share_seeds_and_cheapest_meets_its_target() {
    let experiment =
        create_line_experiment().sweep("servers", 0..=3).sweep("load", [0.7, 0.72]).until(1500.0);
    let results = experiment.replications(12).run().unwrap();
    let [less, more] = [0.7, 0.72].map(|load| results.scenario([1.0, load]).unwrap());
    let difference = more.minus(less, WAIT).unwrap();
    assert!(
        difference.low() > 0.0
            && difference.half_width < less.estimate(WAIT).unwrap().half_width / 2.0
    );
    let find_cheapest = |limit| {
        results
            .cheapest(WAIT, ..limit, |scenario| scenario.input("servers").unwrap())
            .unwrap()
            .map(|scenario| scenario.to_string())
    };
    assert_eq!(
        [find_cheapest(1.0), find_cheapest(0.0)],
        [Some("servers = 2, load = 0.7".to_owned()), None]
    );
    assert_eq!(results.scenario([0.0, 0.7]).unwrap().failures().count(), 0);
    assert!(matches!(results.cheapest("nothing", ..1.0, |_| 0.0), Err(Error::Unknown(_))));
}

#[test]
fn each_replication_starts_from_the_state_returned_by_the_closure() {
    struct Counter(u32);
    impl gpss::Host for Counter {}
    impl Counter {
        fn next(&mut self) -> u32 {
            self.0 += 1;
            self.0
        }
    }
    gpss! {
        model Counting {
            GENERATE (Next())
            TERMINATE 1
        }
        host Counter { fn next(&mut self) -> u32; }

        model Loaded {
            Come ADVANCE 5,1
            TERMINATE 1
        }
        host { entry come; }
    }
    let counted = Experiment::new(|| Counting::seeded(0, Counter(0))).count(3).run().unwrap();
    assert_eq!(counted.estimate("clock.end_time").unwrap().to_string(), "6 ± 0");
    let create_loaded_model = || {
        let mut model = Loaded::seeded(0);
        model.come_at(100.0).unwrap();
        model
    };
    let end = Experiment::new(create_loaded_model)
        .count(1)
        .run()
        .unwrap()
        .estimate("clock.end_time")
        .unwrap();
    assert!((end.mean - 105.0).abs() < 0.5 && end.half_width > 0.1, "{end}");
}

#[test]
fn step_limit_and_progress_callback_stop_an_experiment() {
    let create_limited_model = || {
        let mut model = Line::seeded(0);
        model.set_budget(700);
        model
    };
    let results = Experiment::new(create_limited_model).count(u64::MAX).run().unwrap();
    assert!(results.estimate(WAIT).unwrap_err().to_string().contains("budget of 700 steps"));
    assert_eq!(
        create_line_experiment().on_progress(|_, _| false).run().unwrap_err(),
        Error::Stopped
    );
}

#[test]
fn cancelled_experiment_equals_one_with_fewer_replications() {
    let create_sweep = || create_line_experiment().sweep("servers", 1..=3);
    let stopped = create_sweep().threads(1).on_progress(|done, _| done < 14).run().unwrap();
    assert_eq!(stopped.to_string(), create_sweep().replications(4).run().unwrap().to_string());

    let precise =
        create_sweep().replications(4).until_precise(WAIT, Precision::Absolute(1e-9), 999);
    let stopped = precise.threads(1).on_progress(|done, _| done < 17).run().unwrap();
    assert!(
        stopped
            .scenarios()
            .iter()
            .all(|scenario| scenario.is_imprecise() && scenario.replications() == 5)
    );
}

#[test]
fn invalid_design_is_rejected() {
    let cases = [
        (create_line_experiment().replications(0), "there must be a replication"),
        (create_line_experiment().warmup(10.0).until(10.0), "must end after time 10"),
        (
            create_line_experiment().until(f64::NAN),
            "end time of the run must be finite and non-negative, but is NaN",
        ),
        (
            create_line_experiment().warmup_count(0),
            "count of the warm-up must be at least 1, but is 0",
        ),
        (create_line_experiment().confidence(95.0), "between 0 and 1, such as 0.95, but is 95"),
        (
            create_line_experiment().sweep("lead", [1]),
            "no input called `lead`; it has `load`, `servers`",
        ),
        (
            create_line_experiment().sweep("load", [1]).sweep("LOAD", [2]),
            "duplicate metric, series or sweep name `LOAD`",
        ),
        (create_line_experiment().sweep("load", 0u32..), "100000 settings"),
        (
            create_line_experiment().replications(900_000_000),
            "exceed the limit of 134217728 values",
        ),
    ];
    for (experiment, reason) in cases {
        let error = experiment.run().unwrap_err();
        assert!(matches!(&error, Error::Design(message) if message.contains(reason)), "{error}");
    }
    let late =
        create_line_experiment().warmup(5000.0).replications(1).run().unwrap().estimate(WAIT);
    assert!(late.unwrap_err().to_string().contains("ends within the warm-up"));
}

#[test]
fn html_page_has_every_section_and_escapes_text() {
    gpss! { model Markup(gap: u32 = 9) = r#"
        Stay TABLE M1,1,1,5
        GENERATE Gap,2
        QUEUE Line
        SEIZE Clerk
        DEPART Line
        ASSIGN 1,"<script>&"
        ADVANCE 3,2
        RELEASE Clerk
        TABULATE Stay
        TERMINATE"#; }
    let experiment = Experiment::new(|| Markup::seeded(0)).until(500.0).metric("<script>", |_| 1.0);
    let results = experiment.sweep("gap", [5, 6]).run().unwrap();
    let page = results.summary().with_selection("<script>", None).to_html();
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
    for part in [
        "ASSIGN 1,&quot;&lt;script&gt;&amp;&quot;",
        "Mean queue length",
        "\nCLERK\n",
        "\nSTAY\n",
        "\ngap\n",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn estimate_with_missing_replications_meets_no_target() {
    // The table's last limit is 7, which the 95% quantile of one server's stay often exceeds.
    let quantile = |line: &mut Line| line.tables().stay.quantile(0.95).unwrap_or(f64::INFINITY);
    let results =
        create_line_experiment().metric("p95", quantile).sweep("servers", 1..=2).run().unwrap();
    let estimate = results.scenario([1]).unwrap().estimate("p95").unwrap();
    assert!(estimate.missing > 0 && estimate.high() < 7.0, "{estimate}");
    let cost = |scenario: &gpss::experiment::Scenario| scenario.input("servers").unwrap();
    assert_eq!(results.cheapest("p95", ..7.0, cost).unwrap().map(cost), Some(2.0));
    let undecided = results.find_undecided("p95", ..7.0, cost).unwrap();
    assert_eq!(Vec::from_iter(undecided.into_iter().map(cost)), [1.0]);
}

#[test]
fn mean_wait_is_unbiased_in_short_runs_after_a_warmup() {
    let experiment = Experiment::new(|| Line::seeded(0).load(0.7)).warmup(100.0).until(115.0);
    let experiment = experiment.replications(10_000);
    let total = |line: &mut Line| line.queues().line.mean_wait() + line.queues().exit_.mean_wait();
    let results = experiment.metric("total", total).run().unwrap();
    let expected = 0.7 / 0.3;
    for (name, expected) in [("queues.line.mean_wait", expected), ("total", expected + 1.0)] {
        let estimate = results.estimate(name).unwrap();
        assert!(estimate.contains(expected), "{name}: {estimate}");
    }
    assert!(results.estimate(WAIT).unwrap().high() < 0.9 * expected);
}

#[test]
fn unknown_statistic_is_rejected_before_any_replication() {
    let names = [
        "wait",
        "queues.lien.mean_wait",
        "queues.line.mean_wiat",
        "queues.servers.mean_wait",
        "facilities.line.utilization",
        "tables.stay.frequency",
        "blocks.99.entries",
    ];
    for name in names {
        let experiments = [
            create_line_experiment().require_statistic(name),
            create_line_experiment().until_precise(name, Precision::Absolute(1.0), 99),
        ];
        for experiment in experiments {
            let result = experiment.on_progress(|_, _| panic!("a replication ran")).run();
            assert!(matches!(result, Err(Error::Unknown(message)) if message.contains(name)));
        }
    }
    for name in ["Queues.Line.Mean_Wait", "tables.stay.frequency[2]", "blocks.3.entries"] {
        let results =
            create_line_experiment().replications(2).require_statistic(name).run().unwrap();
        assert!(results.estimate(name).unwrap().mean > 0.0, "{name}");
    }
}

#[test]
fn large_seeds_do_not_repeat_smaller_ones() {
    let list_end_times = |seed| {
        let results = create_line_experiment().count(3).replications(4).seed(seed).run().unwrap();
        results.scenarios()[0].values("clock.end_time").unwrap()
    };
    // 10^9 is a multiple of 2^9, so these were equal modulo 2^64.
    let seeds = [0, 1 << 55, 1 << 63, 7, 7 + (1 << 55), u64::MAX];
    let distinct = std::collections::HashSet::<u64>::from_iter(
        seeds.into_iter().flat_map(list_end_times).map(f64::to_bits),
    );
    assert_eq!(distinct.len(), 4 * seeds.len());
}

#[test]
fn results_of_0_1_0_keep_their_seeds_and_wait_column() {
    let results: Results = serde_json::from_str(include_str!("models/results_0_1_0.json")).unwrap();
    let reread: Results = serde_json::from_str(&serialize_results(&results)).unwrap();
    for results in [results, reread] {
        let text = results.to_string();
        assert!(text.contains("Gap  queues.LINE.average_time\n"), "{text}");
        assert!(text.contains("The seed is 36028797018963975,"), "{text}");
        let failure = results.scenario([-1]).unwrap().failures().next().unwrap();
        assert_eq!(failure.seed, 7_000_000_001);
    }
}

#[test]
fn html_page_highlights_only_estimates_with_a_caveat() {
    let count_highlights = |replication_count| {
        let experiment = create_line_experiment().metric("time (min)", |line| line.clock());
        let page = experiment.replications(replication_count).run().unwrap().summary().to_html();
        assert!(page.contains(r#"<td class="">time (min)</td>"#));
        (
            page.matches(r#"<td class="doubtful">"#).count(),
            page.matches("(no interval)</td>").count(),
        )
    };
    let (highlight_count, caveat_count) = count_highlights(1);
    assert!(
        highlight_count > 0 && highlight_count == caveat_count,
        "{highlight_count}, {caveat_count}"
    );
    assert_eq!(count_highlights(3), (0, 0));
}
