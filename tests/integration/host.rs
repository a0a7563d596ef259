//! The host acts on a model, is called by it, and observes it.

use gpss::results::Label;
use gpss::{Detail, ErrorKind, Event, Kind, Observer, Seeded, Trace, gpss};

gpss! {
    model Counter {
        Come  QUEUE     Line
              GATE LS   Door
              TEST GE   X$Stock,P$Items
              SEIZE     Clerk
              DEPART    Line
              SAVEVALUE Stock-,P$Items
              ADVANCE   P1
              RELEASE   Clerk
              SAVEVALUE Stay,M1
        Leave_ TERMINATE 1
    }
    host {
        entry come(items: u16, p1: f64);
        savevalue stock;
        switch door;
    }
}

#[test]
fn host_entries_create_transactions_and_host_changes_wake_them() {
    let mut model = Counter::seeded(0);
    assert_eq!([model.come_at(20.0, 1, 3.0), model.come(5, 2.0)], [Ok(1), Ok(2)]);
    model.run_until(4.0).unwrap();
    model.set_door(true).unwrap();
    model.set_stock(4.0).unwrap();
    model.run_until(10.0).unwrap();
    assert_eq!(model.queues().line.content(), 1);
    model.set_stock(6.0).unwrap();
    for (clock, stay, stock) in [(12.0, 12.0, 1.0), (23.0, 3.0, 0.0)] {
        model.start(1).unwrap();
        let savevalues = model.savevalues();
        assert_eq!(
            (model.clock(), savevalues.stay.value(), savevalues.stock.value()),
            (clock, stay, stock)
        );
    }
}

#[test]
fn invalid_host_action_is_rejected_without_side_effects() {
    let mut model = Counter::seeded(0);
    model.run_until(5.0).unwrap();
    let before = model.report().to_string();
    let rejections = [
        (model.come_at(4.0, 1, 1.0), "`come`: time 4 is before the clock, or is not finite"),
        (model.come(1, f64::INFINITY), "`p1`: the value must be a finite `f64`, but is inf"),
    ];
    for (result, message) in rejections {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    assert_eq!(model.set_stock(f64::NAN).unwrap_err().input(), Some("stock"));
    assert_eq!(model.report().to_string(), before);
    assert_eq!(model.come(1, 1.0), Ok(1));
}

#[test]
fn entry_beyond_capacity_is_rejected_and_run_continues() {
    gpss! {
        #[gpss(inline, capacity = 2)]
        model Small {
            Come ADVANCE 1
            TERMINATE 1
        }
        host { entry come; }
    }
    let mut model = Small::seeded(0);
    assert_eq!((model.come(), model.come_at(3.0)), (Ok(1), Ok(2)));
    assert_eq!(model.come().unwrap_err().kind(), ErrorKind::TooManyTransactions);
    model.start(2).unwrap();
    assert_eq!(model.clock(), 4.0);
}

#[test]
fn scheduled_entries_arrive_in_time_order() {
    gpss! {
        model Playback {
            Come TEST E AC1,P$Due,Wrong
                 TERMINATE 1
            Wrong TERMINATE
        }
        host { entry come(due: u32); }
    }
    let mut model = Playback::seeded(0);
    for due in (0..50_000).map(|index| index * 7919 % 20_011) {
        model.come_at(due.into(), due).unwrap();
    }
    model.start(50_000).unwrap();
    assert_eq!((model.clock(), model.blocks().wrong.entries()), (20_010.0, 0));
}

#[derive(Default)]
struct Shelf(Vec<u8>);

impl gpss::Host for Shelf {}

impl Shelf {
    fn is_stocked(&self) -> bool {
        !self.0.is_empty()
    }

    fn put(&mut self, item: u8) {
        self.0.push(item);
    }

    fn take(&mut self) -> Option<u8> {
        self.0.pop()
    }
}

gpss! {
    model Store(item: f64 = 7.9, patient: bool = true) {
        PROCEDURE Take() RETURN 0;
        GENERATE  ,,,2
        TEST E    (Is_Stocked() OR (Patient = 0)),1
        SAVEVALUE Sum+,(Take())
        TERMINATE 1
        GENERATE  ,,5,1
        PLUS      (Put(Item))
        TERMINATE
    }
    host Shelf {
        fn is_stocked(&self) -> bool;
        fn put(&mut self, item: u8);
        fn take(&mut self) -> Option<u8>;
    }
}

#[test]
fn host_function_condition_is_retried_after_host_mutation() {
    let mut model = Store::seeded(0, Shelf::default());
    model.run_until(9.0).unwrap();
    assert_eq!(model.savevalues().sum.value(), 7.0);
    model.host_mut().put(30);
    model.step().unwrap();
    assert_eq!((model.savevalues().sum.value(), model.clock()), (37.0, 9.0));
}

#[test]
fn invalid_argument_or_return_value_error_names_the_function() {
    let error = Store::gpss_world(Shelf::default()).item(256.0).start(2).unwrap_err();
    assert!(
        error.to_string().contains("the argument `item` of `put` must fit in `u8`, but is 256")
    );
    let error = Store::seeded(0, Shelf::default()).patient(false).start(2).unwrap_err();
    assert!(error.to_string().ends_with("host function `take` did not return a finite number"));
}

gpss! { model Desk = "Seats STORAGE 2
    GENERATE 10
    QUEUE Line
    Sit ENTER Seats
    SEIZE (1+1)
    DEPART Line
    SAVEVALUE Half+,0.5
    LOGIC S Bell
    ADVANCE 1.5
    RELEASE 2
    LEAVE Seats
    TERMINATE 1"; }

#[test]
fn trace_host_output_matches_snapshot() {
    let mut model = Desk::new(Seeded::new(0), Trace::new(Vec::new()));
    model.start(1).unwrap();
    model.host_mut().flush().unwrap();
    let trace = String::from_utf8_lossy(model.host().get_ref());
    let lines = trace.lines().map(|line| line.split(" on line").next().unwrap());
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}

#[test]
fn trace_write_error_interrupts_the_run() {
    let mut buffer = [0; 100];
    let mut model = Desk::new(Seeded::new(0), Trace::new(&mut buffer[..]));
    assert_eq!(model.start(1_000_000).unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(model.host_mut().flush().is_err());
}

#[test]
fn observer_receives_every_event_and_preserves_results() {
    use crate::reports::Workshop;
    let (mut entries, mut contents) = (0, std::collections::HashMap::new());
    let observer = Observer(|event: Event<'_>| match event.detail() {
        Detail::Changed { kind, entity, value, .. } => {
            _ = contents.insert((kind, entity.to_string()), value)
        }
        Detail::Entered { .. } => entries += 1,
        _ => {}
    });
    let (mut observed, mut plain) = (Workshop::new(Seeded::new(3), observer), Workshop::seeded(3));
    observed.run().unwrap();
    plain.run().unwrap();
    let report = plain.report();
    assert_eq!(observed.report().to_string(), report.to_string());
    drop(observed);
    assert_eq!(entries, report.blocks().map(|block| block.entries()).sum::<u64>());
    let get_last_value = |kind, label: Label<'_>| contents[&(kind, label.to_string())] as u64;
    assert!(
        report.queues().all(|queue| get_last_value(Kind::Queue, queue.label()) == queue.content())
    );
    assert!(
        report.storages().all(|storage| get_last_value(Kind::Storage, storage.label())
            == u64::from(storage.content()))
    );
    assert!(
        report.tables().all(|table| get_last_value(Kind::Table, table.label()) == table.count())
    );
    assert!(
        report
            .user_chains()
            .all(|chain| get_last_value(Kind::UserChain, chain.label()) == chain.content())
    );
    assert!(
        report.facilities().all(|facility| (get_last_value(Kind::Facility, facility.label()) == 1)
            == facility.owner().is_some())
    );
}

#[test]
fn change_of_the_host_during_a_pause_applies_to_integration_at_once() {
    struct Valve(f64);
    impl gpss::Host for Valve {}
    impl Valve {
        fn get_rate(&self) -> f64 {
            self.0
        }
    }
    gpss! {
        model Tank {
            Level EQU 0
            Level INTEGRATE (Get_Rate()),80,Full
            Full  TERMINATE 1
        }
        host Valve {
            fn get_rate(&self) -> f64;
        }
    }
    let mut tank = Tank::seeded(0, Valve(1.0));
    tank.run_until(50.0).unwrap();
    tank.host_mut().0 = 3.0;
    tank.start(1).unwrap();
    assert!((tank.clock() - 60.0).abs() < 1e-6, "{}", tank.clock());
}
