//! Nothing allocates between a model's construction and its drop.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Write;

use gpss::{Model, gpss};

thread_local!(static ALLOCATION_COUNT: Cell<usize> = const { Cell::new(0) });

struct CountingAllocator;

// SAFETY: every request is passed to the system's allocator as it is.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATION_COUNT.set(ALLOCATION_COUNT.get() + 1);
        // SAFETY: the caller upholds the preconditions of `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn count_allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATION_COUNT.get();
    work();
    ALLOCATION_COUNT.get() - before
}

struct ByteCounter(usize);

impl Write for ByteCounter {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

fn exercise_model(model: &mut impl Model) {
    let mut byte_counter = ByteCounter(0);
    model.run().unwrap();
    write!(byte_counter, "{}", model.report()).unwrap();
    model.reset();
    model.start(500).unwrap();
    model.clear();
    model.run_until(900.0).unwrap();
    model.step().unwrap();
    model.step_until(|model| model.clock() > 950.0).unwrap();
    model.set_budget(10);
    model.run_until(2000.0).unwrap_err();
    model.set_budget(u64::MAX);
    model.resume().unwrap();
    model.reseed(5);
    model.run().unwrap();
    assert!(byte_counter.0 > 1000);
}

gpss! {
    model Workshop from "tests/models/workshop.gps";

    #[gpss(inline, capacity = 200)]
    model InlineWorkshop from "tests/models/workshop.gps";

    /// Long chains, ties, computed entities, retry chains, strings and a procedure.
    model LargePopulation {
        PROCEDURE Tag(Number) RETURN Catenate("job ",Number);
        GENERATE  ,,,3000
        ASSIGN    Name,(Tag(XN1))
        PRIORITY  (XN1@50)
        ASSIGN    Desk,(XN1@700+1)
        SEIZE     P$Desk
        ADVANCE   (DUniform(1,1,3))
        RELEASE   P$Desk
        TEST GE   X$Hour,2
        TERMINATE 1
        GENERATE  4
        SAVEVALUE Hour+,1
        TERMINATE
        START     2000
    }
}

#[test]
fn running_resetting_clearing_and_reporting_allocate_nothing() {
    let mut models = (Workshop::seeded(1), Workshop::gpss_world(), LargePopulation::seeded(1));
    assert_eq!(count_allocations(|| exercise_model(&mut models.0)), 0);
    assert_eq!(count_allocations(|| exercise_model(&mut models.1)), 0);
    assert_eq!(count_allocations(|| exercise_model(&mut models.2)), 0);
}

#[test]
fn clone_keeps_the_reserved_capacity() {
    let original = LargePopulation::seeded(1);
    let mut clone = None;
    assert!(count_allocations(|| clone = Some(original.clone())) > 0);
    assert_eq!(count_allocations(|| exercise_model(clone.as_mut().unwrap())), 0);
}

#[test]
fn host_actions_do_not_allocate() {
    gpss! {
        model Ward(beds: u32 = 1) {
            Beds  STORAGE 1
            Admit GATE LR Closed
                  ENTER Beds
                  ADVANCE P$Days
                  LEAVE Beds
                  TERMINATE 1
        }
        host {
            entry admit(days: u32);
            switch closed;
        }
    }
    let mut ward = Ward::seeded(1);
    let count = count_allocations(|| {
        ward.set_closed(true).unwrap();
        (0..10_000).for_each(|day| _ = ward.admit_at(day.into(), 3).unwrap());
        ward.run_until(500.0).unwrap();
        ward.set_closed(false).unwrap();
        ward.set_beds(5).unwrap();
        ward.start(10_000).unwrap();
        drop(ward.beds(2));
    });
    assert_eq!(count, 0);
}

#[test]
fn inline_barbershop_of_capacity_32_is_under_4_kib() {
    gpss! {
        #[gpss(inline, capacity = 32)]
        model Barbershop from "examples/no_std/barbershop.gps";
    }
    let sizes = [size_of::<Barbershop>(), size_of::<Barbershop<gpss::GpssWorld>>()];
    assert!(sizes.iter().all(|&size| size < 4096), "{sizes:?}");
}

#[test]
fn inline_model_never_allocates() {
    assert_eq!(count_allocations(|| exercise_model(&mut InlineWorkshop::seeded(1).fork(2))), 0);
}

#[test]
fn batches_do_not_allocate() {
    gpss! { model Line from "benches/models/lines/mixed.gps"; }
    let mut model = Line::seeded(1).clone();
    assert_eq!(count_allocations(|| _ = model.start(50_000).unwrap()), 0);
    assert!(model.get_engine_mut().get_batch_probe().batched_move_count > 200_000);
}

#[test]
fn sketches_and_varying_arrivals_do_not_allocate() {
    gpss! { model Desk(rates: [f64; 2] = [1.0, 0.5]) {
        GENERATE  (NextArrival(1,Rates,1,2))
        QUEUE     Line
        ADVANCE   (Empirical(1,Rates) + Quantile(Line,0.5) / 2)
        DEPART    Line
        TERMINATE 1
        START     100
    } }
    let mut desk = Desk::seeded(1);
    assert_eq!(count_allocations(|| exercise_model(&mut desk)), 0);
}
