//! The order of simultaneous events after CLEAR, RMULT and a fork.

use gpss::gpss;

gpss! {
    /// `Order` has a bit for each of 40 ties, which is 1 if the second GENERATE moved last.
    model Race {
        GENERATE  1
        SAVEVALUE Order,(2#X$Order)
        TERMINATE
        GENERATE  1
        SAVEVALUE Order+,1
        TERMINATE
    }
}

fn record_tie_order(model: &mut Race) -> f64 {
    model.run_until(40.0).unwrap();
    model.savevalues().order.value()
}

#[test]
fn ties_are_ordered_independently_after_clear_and_in_forks() {
    let mut model = Race::seeded(1);
    let mut orders = Vec::from([2, 3].map(|seed| record_tie_order(&mut model.fork(seed))));
    for _ in 0..4 {
        orders.push(record_tie_order(&mut model));
        model.clear();
    }
    assert!((1..orders.len()).all(|index| !orders[..index].contains(&orders[index])), "{orders:?}");
    model.restart();
    assert_eq!(record_tie_order(&mut model), orders[2]);
}

#[test]
fn rmult_repeats_the_order_of_ties_on_either_side_of_clear() {
    gpss! {
        model Repeated {
            GENERATE  1
            SAVEVALUE Order,(2#X$Order)
            TERMINATE
            GENERATE  1
            SAVEVALUE Order+,1
            TERMINATE 1
            RMULT     5
            START     40
            RMULT     5
            CLEAR
            START     40
            CLEAR
            RMULT     5
            START     40
        }
    }
    let mut reports = Vec::new();
    Repeated::seeded(1).run_with(|report| reports.push(report.to_string())).unwrap();
    assert_eq!(reports, [0, 0, 0].map(|index| reports[index].clone()));
}
