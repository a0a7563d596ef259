struct Rates;

impl gpss::Host for Rates {}

impl Rates {
    fn get_rate(&self, hour: usize) -> f64 {
        hour as f64
    }
}

gpss::gpss! {
    model Signature {
        GENERATE  (Get_Rate(AC1))
        TERMINATE 1
    }
    host Rates { fn get_rate(&self, hour: u32) -> f64; }

    model Values {
        GENERATE  {MISSING}
        ADVANCE   {"ten"}
        TERMINATE 1
    }
}

fn main() {}
