//! Generated code compiles under strict lints. Clippy checks this file too.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, unused_qualifications)]
#![deny(clippy::pedantic)]

/// A module with no prelude, in which standard names are shadowed.
#[no_implicit_prelude]
pub mod no_prelude {
    /// Shadows the prelude's `Result`.
    #[derive(::core::fmt::Debug)]
    pub struct Result;
    /// Shadows the prelude's `Ok`.
    #[derive(::core::fmt::Debug)]
    pub struct Ok;

    ::gpss::gpss! {
        pub model Block from "tests/models/workshop.gps";
        pub model G from "tests/models/working/supermarket.gps";
        pub model Code from "tests/models/working/time_sharing.gps";

        pub model Hosted(r#type: u8 = 1, report: f32 = 0.5) {
            Come ADVANCE (Length(Type) # Report # P$Time)
            PLUS (Poke())
            TERMINATE 1
        }
        host H {
            entry come(time: u8);
            fn length(&self, value: u8) -> u16;
            fn poke();
        }
    }

    /// A host with the name of a type parameter.
    #[derive(::core::fmt::Debug)]
    pub struct H(pub u16);

    impl ::gpss::Host for H {}

    impl H {
        fn length(&self, value: u8) -> u16 {
            self.0 + <u16 as ::core::convert::From<u8>>::from(value)
        }
    }

    fn poke() {}
}

#[test]
fn generated_code_needs_no_prelude() {
    assert!(no_prelude::Block::seeded(1).run().is_ok());
    assert!(no_prelude::G::seeded(1).run().is_ok());
    assert!(no_prelude::Code::seeded(1).run().is_ok());
    let mut hosted = no_prelude::Hosted::seeded(1, no_prelude::H(5)).r#type(3).report_(0.25);
    hosted.come_at(1.0, 10).unwrap();
    hosted.start(1).unwrap();
    assert_eq!(hosted.clock().to_bits(), 21f64.to_bits());
}

#[test]
fn keyword_and_non_latin_names_become_fields() {
    gpss::gpss! { model Words {
                GENERATE 10
                QUEUE Type
                QUEUE Type_
                SEIZE Очередь
        Self_   DEPART Type
        Crate   DEPART Type_
                ADVANCE 1
                RELEASE Очередь
        Match_  SAVEVALUE Self+,1
                TERMINATE 1
    } }
    let mut model = Words::seeded(1);
    model.start(2).unwrap();
    let (queues, blocks) = (model.queues(), model.blocks());
    assert_eq!([queues.type_.entries(), queues.type__.entries()], [2, 2]);
    assert_eq!([blocks.self_.entries(), blocks.crate_.entries(), blocks.match_.entries()], [2; 3]);
    assert_eq!(model.facilities().очередь.entries(), 2);
    assert_eq!(model.savevalues().self_.value().to_bits(), 2f64.to_bits());
}

#[test]
fn allow_comment_suppresses_warning_on_its_line() {
    gpss::gpss! { model Overloaded {
        GENERATE 1
        SEIZE Clerk      // we want a queue; gpss: allow(overload)
        ADVANCE 2
        RELEASE Clerk
        TERMINATE 1
    } }
    assert!(Overloaded::seeded(1).start(1).is_ok());
}
