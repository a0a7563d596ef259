//! Rust constants, enums, arrays and macros in a model.

use gpss::{ErrorKind, Model, gpss};

const GAP: u32 = 10;
const SERVICE_TIME: f64 = 2.5;
const MAX_CUSTOMERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Standard = 1,
    Gold = 5,
}

gpss! {
    model Constants {
        Seats   STORAGE   {GAP / 5}
                GENERATE  {GAP},,,1_000
                ASSIGN    Class,{Class::Gold}
                ENTER     Seats,{true}
                QUEUE     {Class::Standard}
                ADVANCE   ({SERVICE_TIME * 2.0} + P$Class - Q${Class::Standard})
                DEPART    {Class::Standard}
                LEAVE     Seats
                TERMINATE 1
    }

    #[gpss(capacity = MAX_CUSTOMERS + 1)]
    model Crowded {
        GENERATE  1
        ADVANCE   100
        TERMINATE 1
    }

    #[gpss(inline, capacity = MAX_CUSTOMERS)]
    model CrowdedInline {
        GENERATE  1
        ADVANCE   100
        TERMINATE 1
    }
}

#[test]
fn constant_expressions_are_operands() {
    let mut model = Constants::seeded(0);
    model.start(1).unwrap();
    assert_eq!(model.clock(), 10.0 + 5.0 + 5.0 - 1.0);
    assert_eq!(model.storages().seats.capacity(), 2);
    model.run_until(1e6).unwrap();
    assert_eq!(model.report().queue(1).unwrap().entries(), 1000);
}

#[test]
fn capacity_takes_a_constant() {
    let error = Crowded::seeded(0).start(1).unwrap_err();
    assert_eq!((error.kind(), error.clock()), (ErrorKind::TooManyTransactions, 4.0));
    let error = CrowdedInline::seeded(0).start(1).unwrap_err();
    assert_eq!((error.kind(), error.clock()), (ErrorKind::TooManyTransactions, 3.0));
}

gpss! {
    model Enums(class: Class = Class::Standard, gap: u32 = if GAP > 5 { 7 } else { 1 }) {
                GENERATE  Gap
                ASSIGN    Rank,0
        Submit  ADVANCE   (Class + P$Rank)
                TERMINATE 1
    }
    host { entry submit(rank: Class); }
}

#[test]
fn inputs_and_entry_arguments_may_be_enums() {
    let mut model = Enums::seeded(0).gap(100).class(Class::Gold);
    model.submit(Class::Gold).unwrap();
    model.start(1).unwrap();
    assert_eq!(model.clock(), 10.0);
    model.set_class(Class::Standard).unwrap();
    model.submit(Class::Standard).unwrap();
    model.start(1).unwrap();
    assert_eq!(model.clock(), 12.0);
    assert_eq!(Enums::seeded(0).input("gap"), Some(7.0));
}

gpss! {
    model Arrays(delays: [f64; 3] = [1.0, 2.0, 4.0], #[gpss(max_len = 4)] gaps: &[u32] = &[10, 20]) {
        GENERATE  (Gaps[1]),,,1
        ADVANCE   (Delays[3] + Length(Gaps))
        ADVANCE   (Gaps[Length(Gaps)])
        ADVANCE   (Gaps[2])
        TERMINATE 1
    }
}

#[test]
fn array_and_slice_inputs_are_indexed_from_1() {
    let mut model = Arrays::seeded(0);
    model.start(1).unwrap();
    assert_eq!(model.clock(), 10.0 + 6.0 + 20.0 + 20.0);
    let loaded = vec![1, 2, 3];
    let mut model = Arrays::seeded(0).delays([0.0, 0.0, 0.5]).gaps(&loaded);
    model.start(1).unwrap();
    assert_eq!(model.clock(), 1.0 + 3.5 + 3.0 + 2.0);
}

#[test]
fn invalid_array_input_is_an_error_that_names_it() {
    let mut model = Arrays::seeded(0);
    let error = model.set_gaps(&[1; 5]).unwrap_err();
    assert_eq!((error.kind(), error.input()), (ErrorKind::BadLength, Some("gaps")));
    assert_eq!(model.set_delays([1.0, f64::NAN, 1.0]).unwrap_err().input(), Some("delays"));
    model.start(1).unwrap();
    assert_eq!(model.clock(), 56.0, "a failed call has changed the model");

    let error = Arrays::seeded(0).gaps(&[1]).start(1).unwrap_err();
    assert_eq!((error.kind(), error.input()), (ErrorKind::BadIndex, Some("gaps")));
}

macro_rules! define_tier {
    ($name:ident, $server:ident, $mean:literal, $extra:expr) => {
        gpss! { model $name {
            GENERATE  10
            SEIZE     $server
            ADVANCE   $mean
            ADVANCE   {$extra}
            RELEASE   $server
            TERMINATE 1
        } }
    };
}
define_tier!(Web, Nginx, 4, SERVICE_TIME - 2.0);
define_tier!(Database, Disk, 6, 0);

#[test]
fn macro_rules_can_define_a_model() {
    let (mut web, mut database) = (Web::seeded(1), Database::seeded(1));
    web.start(1).unwrap();
    database.start(1).unwrap();
    assert_eq!(web.facilities().nginx.average_time(), 4.5);
    assert_eq!(database.facilities().disk.average_time(), 6.0);
}

#[test]
fn subtraction_in_a_fragment_keeps_its_grouping() {
    macro_rules! define_model {
        ($factor:expr) => {
            gpss::gpss! {
                model Scaled {
                    GENERATE (100 + $factor # 10)
                    TERMINATE 1
                }
            }
        };
    }
    define_model! { 5-2 }
    let mut model = Scaled::seeded(0);
    model.start(1).unwrap();
    assert_eq!(model.clock(), 130.0);
}
