//! The standard report, byte for byte.

use gpss::gpss;

/// Appends `|` to each line of `report`, since trailing spaces are part of the format.
fn mark_line_ends(report: gpss::Report<'_>) -> String {
    format!("{report:#}").lines().map(|line| format!("{line}|\n")).collect()
}

gpss! { pub model Workshop from "tests/models/workshop.gps"; }

#[test]
fn report_with_every_section_matches_snapshot() {
    let mut model = Workshop::gpss_world();
    model.run().unwrap();
    insta::assert_snapshot!(mark_line_ends(model.report()));
}

#[test]
fn report_after_reset_with_numbered_entities_matches_snapshot() {
    gpss! { model Tills {
        GENERATE 4
        ASSIGN 1,(N1@2+1)
        QUEUE P1
        SEIZE P1
        DEPART P1
        ADVANCE 7
        RELEASE P1
        TERMINATE 1
        START 2,NP
        RESET
        START 3
    } }
    let mut reports = Vec::new();
    Tills::gpss_world().run_with(|report| reports.push(mark_line_ends(report))).unwrap();
    assert_eq!(reports.len(), 1);
    insta::assert_snapshot!(reports[0]);
}

#[test]
fn seeded_results_match_snapshot() {
    let mut model = Workshop::seeded(7);
    model.run().unwrap();
    insta::assert_snapshot!(format!("{:?}\n{:?}", model.clock(), model.tables().transit));
}
