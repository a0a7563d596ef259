//! Inputs, before a run and during one.

use gpss::{ErrorKind, Model, gpss};

gpss! {
    model Tills(tills: u8 = 2, service: f64 = 25.0, max_entries: i32 = 100, run: bool = true) {
        Service EQU       1
        Twice   EQU       (2 # Service)
        Tills   STORAGE   9
                GENERATE  10
                TEST L    N$In,Max_Entries
        In      ENTER     Tills
                ADVANCE   (Run # Twice / 2)
                LEAVE     Tills
        Out     TERMINATE 1
    }

    model Fixed {
        Service EQU       17
        Twice   EQU       (2 # Service)
        Tills   STORAGE   3
                GENERATE  10
        In      ENTER     Tills
                ADVANCE   Service
                LEAVE     Tills
        Out     TERMINATE 1
    }
}

#[test]
fn input_is_equivalent_to_constant() {
    let (mut tills, mut fixed) = (Tills::seeded(0).tills(3).service(17.0), Fixed::seeded(0));
    tills.start(20).unwrap();
    fixed.start(20).unwrap();
    assert_eq!(format!("{:?}", tills.storages().tills), format!("{:?}", fixed.storages().tills));
    assert_eq!(tills.clock(), 217.0);
}

#[test]
fn input_builder_restarts_and_values_survive_reseed() {
    let mut model = Tills::seeded(0);
    assert_eq!((model.input("SERVICE"), model.input("nothing")), (Some(25.0), None));
    model.start(1).unwrap();
    model = model.run_(false);
    assert_eq!(model.clock(), 0.0);
    model.reseed(3);
    model.start(1).unwrap();
    assert_eq!(model.clock(), 10.0);
}

#[test]
fn invalid_value_error_names_the_input() {
    let run_to_error = |mut model: Tills| {
        let error = model.start(1).unwrap_err();
        (error.input().unwrap().to_owned(), error.kind(), error.to_string())
    };
    gpss! { model Signed(seats: i32 = 1) {
        Seats STORAGE 1
        GENERATE 10
        ENTER Seats
        LEAVE Seats
        TERMINATE 1
    } }
    let error = Signed::seeded(0).seats(-1).start(1).unwrap_err();
    assert_eq!((error.input(), error.kind()), (Some("seats"), ErrorKind::ValueOutOfRange));
    assert!(error.to_string().contains("must be 0, or at least 1, but is -1"), "{error}");
    let message = run_to_error(Tills::seeded(0).service(f64::NAN)).2;
    assert_eq!(message, "`service`: the value must be a finite `f64`, but is NaN");
    let (input, kind, message) = run_to_error(Tills::seeded(0).service(-4.0));
    assert_eq!((input.as_str(), kind), ("service", ErrorKind::BadDelay));
    assert!(message.ends_with("this depends on the input `service`"), "{message}");
    assert!(Tills::seeded(0).service(f64::NAN).service(1.0).start(1).is_ok());
}

#[test]
fn rejected_change_leaves_model_unchanged() {
    let mut model = Tills::seeded(0);
    model.run_until(100.0).unwrap();
    let mut untouched = model.clone();
    let rejections = [
        (model.set_service(f64::MAX), "`service`: the result overflows, or is not a real number"),
        (
            model.set_input("tills", 2.5),
            "`tills`: the value must be an integer in the range of `u8`, but is 2.5",
        ),
        (model.set_input("till", 1.0), "the model has no input named `till`"),
    ];
    for (result, message) in rejections {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    model.run_until(300.0).unwrap();
    untouched.run_until(300.0).unwrap();
    assert_eq!(model.report().to_string(), untouched.report().to_string());
}

#[test]
fn transaction_limit_error_names_the_storage_with_capacity_0() {
    gpss! { #[gpss(capacity = 50)] model Closed(seats: u32 = 0) {
        Seats STORAGE 1
        GENERATE 10
        ENTER Seats
        LEAVE Seats
        TERMINATE 1
    } }
    let error = Closed::seeded(0).start(1).unwrap_err();
    assert_eq!(
        (error.kind(), error.entity()),
        (ErrorKind::BeyondCapacity, Some((gpss::Kind::Storage, "SEATS")))
    );
    assert_eq!(
        (error.input(), error.block(), error.transaction()),
        (Some("seats"), Some(2), Some(1))
    );
}

#[test]
fn capacity_of_0_refuses_entries_and_evicts_no_transaction() {
    let mut model = Tills::seeded(0).tills(1);
    model.run_until(15.0).unwrap();
    model.set_tills(0).unwrap();
    model.run_until(100_000.0).unwrap();
    assert_eq!((model.blocks().out.entries(), model.storages().tills.content()), (1, 0));
    model.set_tills(2).unwrap();
    assert_eq!(model.storages().tills.content(), 2);
}

#[test]
fn capacity_increase_admits_waiting_transactions() {
    let mut model = Tills::seeded(0).tills(1).service(1000.0);
    model.run_until(55.0).unwrap();
    assert_eq!(model.storages().tills.delayed(), 4);
    model.set_tills(4).unwrap();
    model.set_service(1.0).unwrap();
    assert_eq!(model.storages().tills.content(), 4);
    model.run_until(57.0).unwrap();
    assert_eq!(model.blocks().out.entries(), 4);
}

#[test]
fn capacity_decrease_evicts_no_transaction() {
    let mut model = Tills::seeded(0).tills(3).service(100.0);
    model.run_until(45.0).unwrap();
    model.set_tills(1).unwrap();
    let contents = [45.0, 115.0, 125.0, 135.0].map(|time| {
        model.run_until(time).unwrap();
        (model.storages().tills.content(), model.storages().tills.remaining())
    });
    assert_eq!(contents, [(3, 0), (2, 0), (1, 0), (1, 0)]);
}

#[test]
fn test_block_is_retried_when_input_changes() {
    gpss! { model Opening(hour: u32 = 0) {
        GENERATE ,,,3
        TEST GE Hour,9
        Out TERMINATE 1
    } }
    let mut model = Opening::seeded(0);
    let error = model.start(3).unwrap_err();
    assert!(error.to_string().contains("waits for a change by the host"), "{error}");
    model.set_hour(8).unwrap();
    model.run_until(1.0).unwrap();
    assert_eq!(model.blocks().out.entries(), 0);
    model.set_hour(9).unwrap();
    model.start(3).unwrap();
    assert_eq!((model.blocks().out.entries(), model.clock()), (3, 1.0));
}

#[test]
fn input_change_updates_functions_but_not_reassigned_names() {
    gpss! { model Derived(scale: f64 = 1.0) {
        PROCEDURE Count() Seen = Seen + 1;
        Seen  EQU      (100 # Scale)
        Noise EQU      (Scale # RN1)
        Curve FUNCTION 5,C2
        0,0/10,Scale
        GENERATE 1
        PLUS (Count())
        SAVEVALUE Half,FN$Curve
        TERMINATE 1
    } }
    let mut model = Derived::seeded(0);
    model.start(2).unwrap();
    let noise = model.report().value("noise");
    model.set_scale(8.0).unwrap();
    model.start(1).unwrap();
    assert_eq!(model.savevalues().half.value(), 4.0);
    assert_eq!(
        (model.report().value("seen"), model.report().value("noise")),
        (Some(103.0.into()), noise)
    );
}
