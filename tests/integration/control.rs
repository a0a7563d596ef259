//! Driving a model from Rust.

use gpss::{ErrorKind, Model, Stop, gpss};

use crate::reports::Workshop;

fn run_to_report(mut model: Workshop) -> String {
    assert_eq!(model.run(), Ok(Stop::TerminationCount));
    model.report().to_string()
}

#[test]
fn pausing_stepping_and_cloning_preserve_results() {
    let mut paused = Workshop::seeded(3);
    for tick in 0..200 {
        assert_eq!(paused.run_until(f64::from(tick) * 0.75), Ok(Stop::Time));
        assert_eq!(paused.clock(), f64::from(tick) * 0.75);
        assert!(paused.report().to_string().contains(&format!(" {:.3} ", paused.clock())));
    }
    for _ in 0..10 {
        paused.step().unwrap();
    }
    let uninterrupted = run_to_report(Workshop::seeded(3));
    assert_eq!(run_to_report(paused.clone()), uninterrupted);
    assert_eq!(run_to_report(paused), uninterrupted);
}

/// Resumes a run until it ends, and returns its stop reason and the number of step-limit pauses.
fn resume_to_end(model: &mut impl Model, mut result: Result<Stop, gpss::Error>) -> (Stop, usize) {
    let mut pause_count = 0;
    while let Err(error) = result {
        assert_eq!(error.kind(), ErrorKind::OutOfBudget);
        (result, pause_count) = (model.resume(), pause_count + 1);
    }
    (result.unwrap(), pause_count)
}

#[test]
fn step_limit_pauses_every_run_method_and_preserves_results() {
    let runs: [fn(&mut Workshop) -> _; 3] =
        [|model| model.run(), |model| model.start(70), |model| model.run_until(400.0)];
    for (run, budget) in runs.into_iter().flat_map(|run| [(run, 1), (run, 37)]) {
        let (mut uninterrupted, mut limited) = (Workshop::seeded(3), Workshop::seeded(3));
        limited.set_budget(budget);
        let first = run(&mut limited);
        let (stop, pause_count) = resume_to_end(&mut limited, first);
        assert!(pause_count > 1);
        assert_eq!(run(&mut uninterrupted), Ok(stop));
        assert_eq!(limited.report().to_string(), uninterrupted.report().to_string());
    }
}

#[test]
fn step_limit_covers_loops_integration_and_conditions() {
    gpss! {
        model Busy {
            PROCEDURE Work() BEGIN TEMPORARY I; I = 0; WHILE (I < 30000) DO I = I + 1; END;
            Level EQU 1
            Level INTEGRATE (Cos(1000 # AC1))
            GENERATE 1
            PLUS (Work())
            TERMINATE 1
        }
        #[gpss(instant_steps = 100_000)]
        model LongLoop {
            GENERATE 1
            ASSIGN Turns,1e15
            Again LOOP Turns,Again
            TERMINATE 1
        }
    }
    let (mut uninterrupted, mut limited) = (Busy::seeded(0), Busy::seeded(0));
    limited.set_budget(20_000);
    let first = limited.start(9);
    assert!(limited.clock() < 3.0);
    assert!(resume_to_end(&mut limited, first).1 >= 4);
    uninterrupted.start(9).unwrap();
    assert_eq!(limited.report().value("level"), uninterrupted.report().value("level"));
    assert_eq!(limited.step_until(|_| false).unwrap_err().kind(), ErrorKind::OutOfBudget);

    let mut long_loop = LongLoop::seeded(0);
    long_loop.set_budget(1000);
    assert_eq!(long_loop.start(1).unwrap_err().kind(), ErrorKind::Overdrawn);
}

#[test]
fn step_until_stops_at_first_instant_where_condition_holds() {
    gpss! { model Five {
        GENERATE 10,,,5
        Out TERMINATE
    } }
    let mut model = Five::seeded(0);
    for (count, stop, clock) in
        [(0, Stop::Condition, 0.0), (3, Stop::Condition, 30.0), (6, Stop::NoEvents, 50.0)]
    {
        assert_eq!(model.step_until(|model| model.blocks().out.entries() >= count), Ok(stop));
        assert_eq!(model.clock(), clock);
    }
}

#[test]
fn fork_keeps_state_and_changes_random_numbers() {
    fn assert_fork_behavior(mut model: impl Model + Clone + Send) {
        model.run_until(100.0).unwrap();
        assert_eq!(model.fork(1).report().to_string(), model.report().to_string());
        let [first, again, other, same] =
            [model.fork(1), model.fork(1), model.fork(2), model].map(|mut model| {
                model.run().unwrap();
                model.report().to_string()
            });
        assert!(first == again && first != other && first != same);
    }
    assert_fork_behavior(Workshop::seeded(1));
    assert_fork_behavior(Workshop::gpss_world());
}

#[test]
fn quantile_returns_class_limit_or_none_for_overflow() {
    gpss! { model Ten {
        Numbers TABLE XN1,2,3,4
        GENERATE 1
        TABULATE Numbers
        TERMINATE 1
    } }
    let mut model = Ten::seeded(0);
    assert_eq!(model.tables().numbers.quantile(0.5), None);
    model.start(10).unwrap();
    let quantiles = [-0.1, 0.0, 0.2, 0.21, 0.5, 0.8, 0.81, 1.0, 1.1, f64::NAN];
    assert_eq!(
        quantiles.map(|probability| model.tables().numbers.quantile(probability)),
        [None, Some(2.0), Some(2.0), Some(5.0), Some(5.0), Some(8.0), None, None, None, None]
    );
}

#[test]
fn reseeded_model_equals_new_model() {
    let mut model = Workshop::seeded(1);
    model.run().unwrap();
    let first = model.report().to_string();
    model.restart();
    assert_eq!(run_to_report(model.clone()), first);
    model.reseed(2);
    assert_ne!(run_to_report(model.clone()), first);
    assert_eq!(run_to_report(model), run_to_report(Workshop::seeded(2)));
}

#[test]
fn run_stops_at_last_start_and_run_with_executes_all_commands() {
    gpss! { model Twice {
        GENERATE 10
        Out TERMINATE 1
        START 2
        START 3
        CLEAR
    } }
    let mut model = Twice::seeded(0);
    model.run().unwrap();
    assert_eq!((model.clock(), model.blocks().out.entries()), (50.0, 5));
    let (mut model, mut ends) = (Twice::seeded(0), Vec::new());
    model.run_with(|report| ends.push(report.end_time())).unwrap();
    assert_eq!((ends, model.clock()), (vec![20.0, 50.0], 0.0));
}

#[test]
fn draw_site_is_independent_of_other_sites() {
    gpss! {
        model Plain {
            GENERATE (Exponential(1,0,5))
            TERMINATE 1
        }
        model Busy {
            GENERATE (Exponential(1,0,5))
            SAVEVALUE Noise,(Normal(1,0,1))
            TERMINATE 1
        }
    }
    let (mut plain, mut busy) = (Plain::seeded(9), Busy::seeded(9));
    plain.start(100).unwrap();
    busy.start(100).unwrap();
    assert_eq!(plain.clock(), busy.clock());
}

#[test]
fn name_number_and_parameter_resolve_to_one_facility() {
    gpss! { model Aliased {
        GENERATE 10
        ASSIGN 1,Cpu
        SEIZE Cpu
        RELEASE 10000
        SEIZE P1
        RELEASE Cpu
        TERMINATE 1
    } }
    let mut model = Aliased::seeded(0);
    model.start(3).unwrap();
    assert_eq!(model.report().facilities().count(), 1);
    assert_eq!(
        (model.facilities().cpu.entries(), model.report().facility(10_000).unwrap().entries()),
        (6, 6)
    );
}

#[test]
fn step_limit_inside_an_integration_holds_the_clock_in_a_model_with_a_timeout() {
    gpss! {
        model Spring {
            Shift   EQU       1
            Speed   EQU       0
            Shift   INTEGRATE (Speed)
            Speed   INTEGRATE (-Shift)
                    GENERATE  ,,,1
                    GATE LS   Open TIMEOUT 1000,Done
            Done    SAVEVALUE Last,Shift
                    TERMINATE 1
                    GENERATE  ,,2000,1
                    LOGIC S   Open
                    TERMINATE
        }
    }
    let mut spring = Spring::seeded(0);
    spring.set_budget(100);
    let (mut result, mut pause_count) = (spring.start(1), 0);
    while result.is_err_and(|error| error.kind() == ErrorKind::OutOfBudget) {
        (result, pause_count) = (spring.resume(), pause_count + 1);
    }
    assert!(result.is_ok() && pause_count > 0, "{result:?} after {pause_count} pauses");
    assert!((spring.savevalues().last.value() - 1000f64.cos()).abs() < 1e-5);
}

#[test]
fn start_after_a_pause_at_time_0_keeps_the_statistics() {
    gpss::gpss! {
        model Desk = "GENERATE ,,,3 \n QUEUE Line \n SEIZE Clerk \n DEPART Line \n ADVANCE 10 \n RELEASE Clerk \n TERMINATE 1";
    }
    let mut desk = Desk::seeded(0);
    desk.step().unwrap();
    desk.start(3).unwrap();
    assert_eq!((desk.queues().line.entries(), desk.queues().line.mean_wait()), (3, 10.0));
}
