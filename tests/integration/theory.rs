//! Agreement with queueing theory under `seeded`.

use gpss::{Model, gpss};

/// Asserts that the mean wait over 20 seeds is within four standard errors of `expected`, and that
/// the standard error is under 2% of `expected`.
fn assert_mean_wait(mut model: impl Model, expected: f64) {
    let waits: Vec<f64> = (0..20)
        .map(|seed| {
            model.reseed(seed);
            model.start(1_000).unwrap();
            model.reset();
            model.start(20_000).unwrap();
            model.report().queue("Line").unwrap().average_time()
        })
        .collect();
    let mean = waits.iter().sum::<f64>() / 20.0;
    let standard_error =
        (waits.iter().map(|wait| (wait - mean).powi(2)).sum::<f64>() / (19.0 * 20.0)).sqrt();
    assert!(standard_error < 0.02 * expected, "the standard error is {standard_error}");
    assert!(
        (mean - expected).abs() < 4.0 * standard_error,
        "{mean} ± {standard_error}, not {expected}"
    );
}

#[test]
fn mm1_mean_wait_matches_theory() {
    gpss! { model Single {
        GENERATE (Exponential(1,0,10))
        QUEUE Line
        SEIZE Server
        DEPART Line
        ADVANCE (Exponential(1,0,7))
        RELEASE Server
        TERMINATE 1
    } }
    assert_mean_wait(Single::seeded(0), 0.7 * 7.0 / (1.0 - 0.7));
}

#[test]
fn mm3_mean_wait_matches_erlang_c() {
    gpss! { model Several {
        Servers STORAGE 3
        GENERATE (Exponential(1,0,1))
        QUEUE Line
        ENTER Servers
        DEPART Line
        ADVANCE (Exponential(2,0,2))
        LEAVE Servers
        TERMINATE 1
    } }
    // Erlang's C formula yields 4/9 for a load of 2 on 3 servers.
    assert_mean_wait(Several::seeded(0), 4.0 / 9.0 * 2.0 / (3.0 - 2.0));
}

#[test]
fn mg1_mean_wait_matches_pollaczek_khinchine() {
    gpss! { model General {
        GENERATE (Exponential(1,0,10))
        QUEUE Line
        SEIZE Server
        DEPART Line
        ADVANCE 6,6
        RELEASE Server
        TERMINATE 1
    } }
    // Pollaczek and Khinchine: a service uniform on 0 to 12 has a mean square of 48.
    assert_mean_wait(General::seeded(0), 0.1 * 48.0 / (2.0 * (1.0 - 0.6)));
}

#[test]
fn abandonment_matches_erlang_a() {
    gpss! { model Reneging {
        Agents STORAGE 3
        GENERATE (Exponential(1,0,0.25))
        QUEUE Line
        ENTER Agents TIMEOUT (Exponential(2,0,2)),Abandon
        DEPART Line
        ADVANCE (Exponential(3,0,1))
        LEAVE Agents
        TERMINATE 1
        Abandon DEPART Line
        TERMINATE 1
    } }
    // The stationary distribution of the birth and death process.
    let (arrival_rate, abandonment_rate) = (4.0, 0.5);
    let (mut weight, mut total_weight, mut queue_weight) = (1.0, 1.0, 0.0);
    for population in 1..200 {
        let waiting = f64::from(0.max(population - 3));
        weight *= arrival_rate / (f64::from(population.min(3)) + waiting * abandonment_rate);
        (total_weight, queue_weight) = (total_weight + weight, queue_weight + waiting * weight);
    }
    let mean_wait = queue_weight / total_weight / arrival_rate;
    assert_mean_wait(Reneging::seeded(0), mean_wait);

    let mut model = Reneging::seeded(1);
    model.start(200_000).unwrap();
    let share = model.blocks().abandon.entries() as f64 / 200_000.0;
    assert!((share - abandonment_rate * mean_wait).abs() < 0.006, "{share}");
}

#[test]
fn quantiles_and_service_level_match_m_m_c() {
    gpss! {
        #[gpss(quantiles)]
        model Agents {
            Pool STORAGE 3
            GENERATE (Exponential(1,0,0.5))
            QUEUE Line
            ENTER Pool
            DEPART Line
            ADVANCE (Exponential(2,0,1))
            LEAVE Pool
            TERMINATE 1
        }
    }
    // Erlang's C is 4/9, and a wait that is not 0 is exponential with the rate 3 - 2.
    let (mut model, delay_probability) = (Agents::seeded(1), 4.0 / 9.0);
    model.start(1_000_000).unwrap();
    let line = model.queues().line;
    assert_eq!(line.quantile(0.5), Some(0.0));
    for fraction in [0.8, 0.9, 0.95, 0.99] {
        let (actual, expected) =
            (line.quantile(fraction).unwrap(), f64::ln(delay_probability / (1.0 - fraction)));
        assert!((actual / expected - 1.0).abs() < 0.04, "{fraction}: {actual} against {expected}");
        assert!((line.share_at_most(expected).unwrap() - fraction).abs() < 0.006);
    }
}

#[test]
fn hourly_arrival_counts_are_poisson_with_their_rates() {
    gpss! { model Door(rates: [f64; 4] = [2.0, 90.0, 0.0, 0.25]) {
        Ramp FUNCTION AC1,C3
        0,0/2,40/4,0
        Steps TABLE ((AC1 DIV 60) @ 4),0,1,4
        Lines TABLE ((AC1 DIV 60) @ 4),0,1,4
        GENERATE (NextArrival(1,Rates,60,4))
        TABULATE Steps
        TERMINATE
        GENERATE (NextArrival(2,Ramp,60,4))
        TABULATE Lines
        TERMINATE
    } }
    const DAY_COUNT: usize = 2000;
    let (mut model, mut counts) = (Door::seeded(1), Vec::new());
    for day in 1..=DAY_COUNT {
        model.reset();
        model.run_until(240.0 * day as f64).unwrap();
        let classes = model.tables().steps.classes().chain(model.tables().lines.classes());
        counts.push(Vec::from_iter(classes.map(|class| class.frequency as f64)));
    }
    for (hour, rate) in [2.0, 90.0, 0.0, 0.25, 10.0, 30.0, 30.0, 10.0].into_iter().enumerate() {
        let mean = counts.iter().map(|day| day[hour]).sum::<f64>() / DAY_COUNT as f64;
        let variance =
            counts.iter().map(|day| (day[hour] - mean).powi(2)).sum::<f64>() / DAY_COUNT as f64;
        assert!((mean - rate).abs() <= 4.0 * (rate / DAY_COUNT as f64).sqrt(), "{hour}: {mean}");
        assert!((variance - rate).abs() <= 0.2 * rate, "{hour}: {variance}");
    }
}

#[test]
fn empirical_draws_each_sample_equally_often() {
    gpss! { model Resampling(samples: [f64; 4] = [1.0, 7.0, 7.0, 30.0]) {
        Drawn TABLE (Empirical(1,Samples)),1,10,3
        GENERATE 1
        TABULATE Drawn
        TERMINATE 1
    } }
    let mut model = Resampling::seeded(1);
    model.start(40_000).unwrap();
    for (class, expected) in model.tables().drawn.classes().zip([10_000, 20_000, 10_000]) {
        assert!(class.frequency.abs_diff(expected) < 400, "{class:?}");
    }
}
