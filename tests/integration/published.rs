//! Results that GPSS World printed, each credited to the GitHub repository that published it.

use gpss::gpss;

fn format_value(number: f64) -> String {
    format!("{number:.3}")
}

/// Returns the time of the first event on the future events chain of `report`.
fn get_next_event_time(report: gpss::Report<'_>) -> String {
    let text = report.to_string();
    let row = text.lines().skip_while(|line| !line.starts_with("FEC")).nth(1).unwrap();
    row.split_whitespace().nth(2).unwrap().to_owned()
}

/// RSREU-LAB/GPSS_World_Lab
#[test]
fn single_customer_matches_published_report() {
    gpss! { model Once {
        GENERATE 150,10
        SEIZE Clerk
        ADVANCE 30,10
        RELEASE Clerk
        TERMINATE 1
        START 1
    } }
    let mut model = Once::gpss_world();
    model.run().unwrap();
    assert_eq!(format_value(model.clock()), "194.467");
    assert_eq!(format_value(model.facilities().clerk.average_time()), "37.620");
    assert_eq!(get_next_event_time(model.report()), "312.402");
}

/// An2001ish/GPSS
#[test]
fn overloaded_server_matches_published_report() {
    gpss! {
        #[gpss(allow(overload))]
        model Overloaded {
            GENERATE 5,3
            QUEUE Hall
            SEIZE Clerk
            DEPART Hall
            ADVANCE 8,3
            RELEASE Clerk
            TERMINATE 1
            START 50
        }
    }
    let mut model = Overloaded::gpss_world();
    model.run().unwrap();
    let (clerk, hall) = (model.facilities().clerk, model.queues().hall);
    assert_eq!(
        (format_value(model.clock()), get_next_event_time(model.report())),
        ("411.017".into(), "411.249".into())
    );
    assert_eq!((clerk.entries(), clerk.owner(), clerk.delayed()), (51, Some(51), 29));
    assert_eq!([clerk.utilization(), clerk.average_time()].map(format_value), ["0.983", "7.921"]);
    assert_eq!(
        [hall.average_content(), hall.average_time(), hall.average_nonzero_time()]
            .map(format_value),
        ["15.026", "77.201", "78.178"]
    );
}

/// IJackDaniel/RSREU and dmeaaxd/itmo-modeling-lab3-parser
#[test]
fn exponential_sums_match_published_reports() {
    gpss! { model Sums {
        GENERATE (Exponential(1,0,2)),,,100002
        TERMINATE
        GENERATE (Exponential(20,0,55.261)),,300000,1888886
        TERMINATE
    } }
    let mut model = Sums::gpss_world();
    while model.report().block(1).unwrap().entries() < 100_002 {
        model.step().unwrap();
    }
    assert_eq!(format_value(model.clock()), "200713.486");
    assert_eq!(model.start(1), Ok(gpss::Stop::NoEvents));
    assert_eq!(format_value(model.clock() - 300_000.0), "104491323.807");
}
