//! With thousands of pending events or families, the optimized structures match the reference.
//!
//! The reference keeps every event in one heap. Each model here pauses several times, so that the
//! reports also list every pending event in order.

use gpss::{Generator, GpssWorld, Model, Seeded};
use gpss_compiler::{Backend, Options};
use gpss_interpreter::Interpreter;

use crate::interpreter::compile_plan;
use crate::journal::Journal;

fn collect_reports(mut model: impl Model, times: &[f64]) -> Vec<String> {
    let run_and_report = |&time: &f64| {
        model.run_until(time).unwrap();
        model.step().unwrap();
        model.report().to_string()
    };
    times.iter().map(run_and_report).collect()
}

fn build_interpreter(text: &str, backend: Backend, generator: impl Generator) -> impl Model {
    let options = Options { title: "Case".into(), backend, ..Options::default() };
    Interpreter::new(compile_plan(text, &options).unwrap(), generator, Journal::default())
}

fn assert_reports_match(
    compiled: impl Model,
    generator: impl Generator,
    text: &str,
    times: &[f64],
) {
    let expected =
        collect_reports(build_interpreter(text, Backend::Reference, generator.clone()), times);
    let max_line_count = expected.iter().map(|report| report.lines().count()).max();
    assert!(max_line_count > Some(6_000), "too few events were pending: {max_line_count:?}");
    for actual in [
        collect_reports(compiled, times),
        collect_reports(build_interpreter(text, Backend::Interpreter, generator), times),
    ] {
        for (actual, expected) in actual.iter().zip(&expected) {
            assert_eq!(actual.lines().zip(expected.lines()).find(|(a, b)| a != b), None);
            assert_eq!(actual.len(), expected.len());
        }
    }
}

macro_rules! define_tests {
    ($($name:ident $times:tt $text:tt)*) => {$(
        #[test]
        fn $name() {
            gpss::gpss! { model Case = $text; }
            let generator = GpssWorld::default();
            assert_reports_match(Case::new(generator.clone(), Journal::default()), generator, $text, &$times);
        }
    )*};
}

define_tests! {
    growing_and_shrinking_population_with_timer [0.5, 3.0, 9.0, 14.0, 30.0] "
        GENERATE  (Exponential(1,0,.0002)),,,30000
        ASSIGN    Laps,2
Lap     ADVANCE   (Exponential(2,0,1))
        LOOP      Laps,Lap
        TERMINATE
        GENERATE  .01,.005
        SAVEVALUE Sum+,W$Lap
        TERMINATE"

    heavy_tailed_delays_that_shrink_thousandfold [20.0, 100.01, 100.03] "
        GENERATE  ,,,8000
        ADVANCE   (Pareto(1,1,.3))
        ADVANCE   (ABS(100-AC1))
Quick   ADVANCE   (Exponential(2,0,.003))
        TRANSFER  .95,,Quick
        ADVANCE   (Exponential(2,0,1000))
        TERMINATE"

    simultaneous_events_at_integer_times [3.0, 250.0, 900.0] "
        GENERATE  ,,,9000
Again   ADVANCE   (DUniform(1,1,400))
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER  ,Again
        GENERATE  7
        SAVEVALUE Hash+,1
        TERMINATE"

    distinct_integer_times_exceed_pool_capacity [10.0, 30_000.0, 90_000.0] "
        GENERATE  ,,,12000
Again   ADVANCE   (DUniform(1,1,20000))
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER  ,Again"

    simultaneous_events_among_continuous_times [5.0, 12.5, 30.0] "
        GENERATE  ,,,9000
Again   ADVANCE   (Exponential(1,0,3))
        ADVANCE   (INT(AC1)+2-AC1)
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER  ,Again
        GENERATE  1
        SAVEVALUE Hash+,1
        TERMINATE"

    large_clock_makes_event_keys_collide [1e13 + 5.0, 1e13 + 60.0] "
        GENERATE  ,,(10^13),7000
Again   ADVANCE   (Exponential(1,0,8))
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER  ,Again
        GENERATE  .3,.2,(10^13)
        SAVEVALUE Hash+,1
        TERMINATE"

    events_cancelled_by_displace [2.0, 10.0, 25.0] "
        GENERATE  ,,,9000
Again   ADVANCE   (Exponential(1,0,20))
        TRANSFER  ,Again
        GENERATE  ,,1,1
Pick    ADVANCE   .001
        DISPLACE  (DUniform(2,1,9000)),Again
        TRANSFER  ,Pick"

    many_incomplete_assembly_sets [2.0, 12.0, 40.0] "
        GENERATE  ,,,4000
Again   SPLIT     3,Part
Merge   ASSEMBLE  4
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER  ,Again
Part    ADVANCE   (Exponential(1,0,5))
        GATHER    3
        TRANSFER  ,Merge"
}

#[test]
fn thousands_of_simultaneous_events_are_shuffled_uniformly_and_as_in_the_reference() {
    gpss::gpss! { model Case = "
        GENERATE  ,,,7000
Again   ADVANCE   2
        SAVEVALUE Rank+,1
        SAVEVALUE Sum+,(XN1#((X$Rank-1)@7000))
        TRANSFER  ,Again"; }
    let text = "
        GENERATE  ,,,7000
Again   ADVANCE   2
        SAVEVALUE Rank+,1
        SAVEVALUE Sum+,(XN1#((X$Rank-1)@7000))
        TRANSFER  ,Again";
    assert_reports_match(
        Case::new(Seeded::new(1), Journal::default()),
        <Seeded>::new(1),
        text,
        &[1.0, 5.0],
    );
    // Spearman's correlation of number and rank has a standard deviation of 0.012.
    let mut model = Case::seeded(1);
    model.run_until(2.0).unwrap();
    let covariance = model.savevalues().sum.value() / 7000.0 - 3500.5 * 3499.5;
    assert!((covariance / (7000.0 * 7000.0 / 12.0)).abs() < 0.04, "{covariance}");
}
