//! Finding and cancelling live transactions, and the events of their ends.

use gpss::results::TransactionState::{Advancing, Arriving, WaitingForFacility, WaitingForStorage};
use gpss::{Detail, EndCause, ErrorKind, Event, Observer, Seeded, gpss};

gpss! {
    model Kitchen {
        Cooks   STORAGE   2
        Order   QUEUE     Line
                ENTER     Cooks
                SEIZE     Oven
                DEPART    Line
        Cook    ADVANCE   P$Minutes
                RELEASE   Oven
                LEAVE     Cooks
                TERMINATE 1
    }
    host { entry order(minutes: u8); }

    model Arrivals {
        GENERATE  10
        TERMINATE 1
    }

    model Family {
                GENERATE  ,,,1
                SPLIT     3,Work
        Work    SEIZE     Bench
                ADVANCE   2
                RELEASE   Bench
                ASSEMBLE  4
                TERMINATE 1
    }

    #[gpss(cancellable = false)]
    model VariableUnits {
        Stock   STORAGE   100
                GENERATE  10
                ENTER     Stock,AC1
                ADVANCE   5
                LEAVE     Stock,(AC1-5)
                TERMINATE 1
    }

    #[gpss(cancellable)]
    model TrackedUnits {
        Stock   STORAGE   100
                GENERATE  10
                ENTER     Stock,AC1
                ADVANCE   5
                LEAVE     Stock,(AC1-5)
                TERMINATE 1
    }
}

fn create_busy_kitchen() -> Kitchen {
    let mut kitchen = Kitchen::seeded(0);
    for minutes in [5, 6, 7] {
        kitchen.order(minutes).unwrap();
    }
    kitchen.order_at(20.0, 8).unwrap();
    kitchen.run_until(1.0).unwrap();
    kitchen
}

#[test]
fn views_have_block_state_due_time_and_typed_parameters() {
    let kitchen = create_busy_kitchen();
    let mut views = Vec::from_iter(kitchen.iter_transactions());
    views.sort_by_key(|view| view.number);
    let summaries =
        views.iter().map(|view| (view.block, view.state, view.due_time, view.parameters.minutes));
    let expected = [
        (5, Advancing, Some(5.0), Some(5u8)),
        (2, WaitingForFacility, None, Some(6)),
        (1, WaitingForStorage, None, Some(7)),
        (0, Arriving, Some(20.0), Some(8)),
    ];
    assert_eq!(Vec::from_iter(summaries), expected);
    assert_eq!(kitchen.find_transaction(3), Some(views[2]));
    assert_eq!(kitchen.find_transaction(5), None);
}

#[test]
fn cancelling_the_owner_admits_the_waiters() {
    let mut kitchen = create_busy_kitchen();
    kitchen.cancel_transaction(1).unwrap();
    kitchen.start(2).unwrap();
    assert_eq!(kitchen.clock(), 1.0 + 6.0 + 7.0);
    assert_eq!((kitchen.storages().cooks.content(), kitchen.queues().line.content()), (0, 0));
}

#[test]
fn cancelling_waiters_and_future_arrivals_frees_their_units() {
    let mut kitchen = create_busy_kitchen();
    for number in [4, 3, 2] {
        kitchen.cancel_transaction(number).unwrap();
    }
    assert_eq!((kitchen.storages().cooks.content(), kitchen.queues().line.content()), (1, 0));
    kitchen.run_until(100.0).unwrap();
    assert_eq!((kitchen.blocks().cook.entries(), kitchen.iter_transactions().count()), (1, 0));
}

#[test]
fn cancelling_an_ended_transaction_fails_and_model_continues() {
    let mut kitchen = create_busy_kitchen();
    kitchen.start(1).unwrap();
    assert_eq!(kitchen.cancel_transaction(1).unwrap_err().kind(), ErrorKind::NoSuchTransaction);
    kitchen.start(3).unwrap();
    assert_eq!(kitchen.clock(), 28.0);
}

#[test]
fn generate_continues_after_its_next_arrival_is_cancelled() {
    let mut model = Arrivals::seeded(0);
    model.run_until(15.0).unwrap();
    model.cancel_transaction(2).unwrap();
    model.start(1).unwrap();
    assert_eq!(model.clock(), 30.0);
}

#[test]
fn computed_units_need_the_cancellable_option() {
    let (mut plain, mut tracked) = (VariableUnits::seeded(0), TrackedUnits::seeded(0));
    plain.run_until(12.0).unwrap();
    let error = plain.cancel_transaction(1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotCancellable);
    assert!(error.to_string().contains("#[gpss(cancellable)]"), "{error}");
    plain.start(1).unwrap();
    tracked.run_until(12.0).unwrap();
    tracked.cancel_transaction(1).unwrap();
    assert_eq!(tracked.storages().stock.content(), 0);
}

#[test]
fn observer_receives_ends_refusals_reset_and_clear() {
    let (mut causes, mut refused_blocks, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    let observer = Observer(|event: Event<'_>| match event.detail() {
        Detail::Ended { cause, .. } => causes.push(cause),
        Detail::Refused { block, .. } => refused_blocks.push(block),
        Detail::Reset | Detail::Cleared => commands.push(event.to_string()),
        _ => {}
    });
    let mut model = Family::new(Seeded::new(0), observer);
    model.start(1).unwrap();
    model.reset();
    model.clear();
    model.run_until(1.0).unwrap();
    model.cancel_transaction(1).unwrap();
    drop(model);
    use EndCause::{Assembled, Cancelled, Terminated};
    assert_eq!(causes, [Assembled, Assembled, Assembled, Terminated, Cancelled]);
    assert_eq!(refused_blocks, [3; 6]);
    assert!(
        matches!(&commands[..], [reset, clear] if reset.ends_with("RESET") && clear.ends_with("CLEAR")),
        "{commands:?}"
    );
}

#[test]
fn explanation_of_a_wait_names_the_holder() {
    let kitchen = create_busy_kitchen();
    let explain_wait = |number| kitchen.explain_wait(number).map(|text| text.to_string());
    let explanation = explain_wait(2).unwrap();
    assert!(explanation.contains("is owned by transaction 1 in block 5"), "{explanation}");
    assert_eq!(explain_wait(5), None);
}
