gpss::gpss! { model Missing from "models/absent.gps"; }
gpss::gpss! { #[gpss(capacity = 0)] model Empty { } }
gpss::gpss! { #[gpss(allow(undefined_lable))] model Misspelt { } }
gpss::gpss! { #[gpss(fast)] model Unknown { } }
gpss::gpss! { GENERATE 10 }

fn main() {
    Missing::seeded(1).run().unwrap();
}
