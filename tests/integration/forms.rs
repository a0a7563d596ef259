//! The token, string and file forms produce the same model.

#![allow(deprecated)]

use gpss::{Model, gpss};

fn run_to_report(mut model: impl Model) -> String {
    model.run().unwrap();
    model.report().to_string().replacen(model.report().title(), "", 1)
}

gpss! {
    model Tokens {
        Cut     VARIABLE  (X$Day GE 0 AND 1) # (33 DIV 2)   // don't count the 1/2
                GENERATE  18,6
                /// Not documentation, only a comment.
                SEIZE     Barber
                ADVANCE   V$Cut,4        ; plain words will do
                RELEASE   Barber
                * and so will these
                SAVEVALUE Path,r"C:\shop"
                TERMINATE 1
                START     25
    }

    model Typed = "simulate\r\n10\tcut variable (x$day>=0&1)#(33\\2)\r\n20 Generate 18, 6,;клиент № 1 ± \"\r\n\
        \u{A0} seize BARBER\r\n  * it's indented\r\nadvance\tv$cut,4\r\nrelease barber\r\nsavevalue path,(\"C:\\shop\")\r\nterminate 1\r\nstart 25";

    model File from "tests/models/shop.gps";

    model Included from "tests/models/outer.gps";

    #[cfg(any())]
    model File from "no such file";
}

#[test]
fn every_form_produces_the_same_report() {
    let expected = run_to_report(File::gpss_world());
    assert!(
        expected.contains(r#""C:\shop""#) && expected.contains(" BARBER              2"),
        "{expected}"
    );
    assert_eq!(run_to_report(Tokens::gpss_world()), expected);
    assert_eq!(run_to_report(Typed::gpss_world()), expected);
    assert_eq!(run_to_report(Included::gpss_world()), expected);
}

#[test]
fn model_can_be_forwarded_through_macro_rules() {
    macro_rules! forward {
        ($($tokens:tt)*) => { gpss! { $($tokens)* } };
    }
    forward! { model Ticks {
        GENERATE .5
        SAVEVALUE Half+,1.E1
        TRANSFER,Out
        Out TERMINATE 1
        START 3
    } }
    let mut model = Ticks::seeded(0);
    model.run().unwrap();
    assert_eq!(
        (model.clock(), model.savevalues().half.value(), model.blocks().out.entries()),
        (1.5, 30.0, 3)
    );
}
