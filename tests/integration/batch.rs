//! Batch execution produces the same results as the event loop.

use gpss::{Console, ErrorKind, Host, Model, Seeded, gpss};

/// Observes every event, which selects the event loop.
#[derive(Clone)]
struct EventLoop;

impl Host for EventLoop {}

gpss! {
    model Bank(tellers: u32 = 3, mean_gap: f64 = 2.0) {
        Tellers STORAGE   3
        Stay    TABLE     M1,5,5,12
                GENERATE  (Exponential(1,0,Mean_Gap))
        Door    TEST L    Q$Hall,X$Seats,Away
                QUEUE     Hall
                ENTER     Tellers
                DEPART    Hall
                ADVANCE   (Gamma(1,0,2.5,2))
                LEAVE     Tellers
                TABULATE  Stay
                TERMINATE 1
        Away    SAVEVALUE Lost+,1
                TERMINATE
                INITIAL   X$Seats,6
    }
    host {
        entry door();
        savevalue seats;
    }
}

fn count_batched_moves(model: &mut impl Model) -> u64 {
    model.get_engine_mut().get_batch_probe().batched_move_count
}

/// Applies `$operation` to a model under each strategy, and checks that the results are equal.
macro_rules! compare_strategies {
    ($model:ident, |$name:ident| $operation:expr) => {{
        let mut batched = $model::new(Seeded::new(3), Console);
        let mut unbatched = $model::new(Seeded::new(3), EventLoop);
        let outcome = {
            let $name = &mut batched;
            $operation
        };
        assert_eq!(outcome, {
            let $name = &mut unbatched;
            $operation
        });
        assert_eq!(batched.report().to_string(), unbatched.report().to_string());
        assert_eq!(count_batched_moves(&mut unbatched), 0);
        assert!(count_batched_moves(&mut batched) > 5000);
        outcome
    }};
}

#[test]
fn host_actions_apply_between_batches() {
    compare_strategies!(Bank, |bank| {
        let mut statistics = Vec::new();
        for round in 0..12 {
            bank.door_at(bank.clock() + 700.0).unwrap();
            bank.door().unwrap();
            bank.run_until(bank.clock() + 3000.0).unwrap();
            bank.set_tellers([5, 1, 3][round % 3]).unwrap();
            bank.set_seats([2.0, 40.0, 0.0, 7.0][round % 4]).unwrap();
            bank.set_mean_gap(1.0 + round as f64 / 8.0).unwrap();
            statistics
                .push((bank.queues().hall.mean_wait(), bank.storages().tellers.utilization()));
        }
        statistics
    });
}

#[test]
fn step_limit_pauses_at_the_same_move() {
    let pause_times = compare_strategies!(Bank, |bank| {
        bank.set_budget(4321);
        let (mut result, mut times) = (bank.start(20_000), Vec::new());
        while result.is_err_and(|error| error.kind() == ErrorKind::OutOfBudget) {
            times.push(bank.clock());
            result = bank.resume();
        }
        times
    });
    assert!(pause_times.len() > 10);
}

#[test]
fn errors_occur_at_the_same_event() {
    gpss! {
        #[gpss(capacity = 3000, allow(overload))]
        model Overloaded {
            GENERATE  (Exponential(1,0,1))
            SEIZE     Server
            ADVANCE   (Exponential(2,0,1.3))
            RELEASE   Server
            TERMINATE 1
        }

        #[gpss(lenient, allow(negative_delay))]
        model Negative {
            GENERATE  10,5
            ADVANCE   (Normal(1,40,10))
            TERMINATE 1
        }
    }
    let error = compare_strategies!(Overloaded, |model| model
        .start(1_000_000)
        .map_err(|error| (error.kind(), error.to_string())));
    assert_eq!(error.unwrap_err().0, ErrorKind::TooManyTransactions);
    let error = compare_strategies!(Negative, |model| model
        .start(10_000_000)
        .map_err(|error| (error.kind(), error.to_string())));
    assert_eq!(error.unwrap_err().0, ErrorKind::BadDelay);
}

#[test]
fn host_can_interrupt_a_batched_run() {
    struct Interrupter(u32);

    impl Host for Interrupter {
        const OBSERVES: bool = false;

        fn proceed(&mut self, _: f64, _: i64) -> bool {
            self.0 += 1;
            self.0 != 3
        }
    }

    let mut bank = Bank::new(Seeded::new(3), Interrupter(0));
    assert_eq!(bank.run_until(1e12).unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(count_batched_moves(&mut bank) > 30_000 && bank.clock() < 1e5);
    let mut expected = Bank::new(Seeded::new(3), EventLoop);
    expected.run_until(bank.clock()).unwrap();
    assert_eq!(bank.report().to_string(), expected.report().to_string());
}

#[test]
fn other_generators_use_the_event_loop() {
    let mut world = Bank::gpss_world();
    let mut custom = Bank::new(Seeded::<rand::rngs::Xoshiro128PlusPlus>::with_engine(1), Console);
    world.start(2000).unwrap();
    custom.start(2000).unwrap();
    assert_eq!([count_batched_moves(&mut world), count_batched_moves(&mut custom)], [0, 0]);
}

#[test]
fn model_with_frequent_ties_rarely_attempts_a_batch() {
    gpss! {
        model Tied {
                  GENERATE  2
                  TRANSFER  ,Merge
                  GENERATE  3
            Merge SEIZE     Server
                  ADVANCE   1,0.5
                  RELEASE   Server
                  TERMINATE 1
        }
    }
    let mut model = Tied::seeded(1);
    model.start(200_000).unwrap();
    let probe = *model.get_engine_mut().get_batch_probe();
    assert_eq!(probe.batched_move_count, 0);
    assert!(
        probe.attempt_count > 0 && probe.event_move_count / probe.attempt_count > 5000,
        "{probe:?}"
    );
}

#[test]
fn sketches_are_equal_in_batches() {
    gpss! {
        #[gpss(quantiles)]
        model Desk {
            Stay  TABLE     M1,5,5,12
            Waits QTABLE    Line,0,1,4
                  GENERATE  (Exponential(1,0,2))
                  QUEUE     Line
                  SEIZE     Clerk
                  DEPART    Line
                  QUEUE     Service
                  ADVANCE   (Exponential(2,0,1.5))
                  DEPART    Service
                  RELEASE   Clerk
                  TABULATE  Stay
                  TERMINATE 1
        }
    }
    let quantiles = compare_strategies!(Desk, |desk| {
        desk.start(20_000).unwrap();
        let (queues, tables) = (desk.queues(), desk.tables());
        [0.3, 0.9, 1.0].map(|fraction| {
            [
                queues.line.quantile(fraction),
                tables.waits.quantile(fraction),
                queues.service.quantile(fraction),
                tables.stay.quantile(fraction),
            ]
        })
    });
    assert!(quantiles.iter().all(|row| row[0] == row[1] && row.iter().all(Option::is_some)));
}

#[test]
fn array_members_with_constant_indices_run_in_batches() {
    gpss! {
        model Line {
            Bay     ARRAY     3
            Bay     STORAGE   2
                    GENERATE  (Exponential(1,0,5))
                    QUEUE     Bay[3]
                    ENTER     Bay[3]
                    DEPART    Bay[3]
                    ADVANCE   7,3
                    LEAVE     Bay[3]
                    SEIZE     Door
                    ADVANCE   2,1
                    RELEASE   Door
                    SEIZE     Bay[1]
                    ADVANCE   3,1
                    RELEASE   Bay[1]
                    TERMINATE 1
        }
    }
    let are_used = compare_strategies!(Line, |line| {
        line.start(5000).unwrap();
        Vec::from_iter(line.storages().bay.iter().map(|bay| bay.entries() >= 5000))
    });
    assert_eq!(are_used, [false, false, true]);
}

#[test]
fn statistics_of_each_pass_through_a_loop_are_equal_in_batches() {
    gpss! {
        #[gpss(quantiles)]
        model Rework {
            Seen    TABLE      Q$Line,0,1,10
            Waits   QTABLE     Line,0,1,10
            Visits  QTABLE     Shop,0,1,10
            Passes  TABLE      P$Pass,1,1,10
            Totals  MATRIX     ,2,1
            Bench   STORAGE    2
                    GENERATE   (Exponential(1,0,2))
                    TABULATE   Seen
            Again   ASSIGN     Pass+,1
                    QUEUE      Shop
                    QUEUE      Line
                    ENTER      Bench
                    DEPART     Line
                    ADVANCE    (Exponential(2,0,2))
                    LEAVE      Bench
                    DEPART     Shop
                    TRANSFER   .3,,Again
                    TABULATE   Passes
                    MSAVEVALUE Totals+,(1+(P$Pass>1)),1,M1
                    TERMINATE  1
        }
    }
    let (_, mean_pass_count) = compare_strategies!(Rework, |shop| {
        // With several servers in the loop, the event loop is faster and would be chosen.
        shop.get_engine_mut().get_batch_probe().forced_arrival_count = Some(200);
        shop.start(20_000).unwrap();
        (shop.queues().shop.quantile(0.9), shop.tables().passes.mean())
    });
    assert!((mean_pass_count - 1.0 / 0.7).abs() < 0.03, "{mean_pass_count}");
}
