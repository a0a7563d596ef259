gpss::gpss! {
    model Unbounded(samples: &[f64] = &[1.0]) {
        GENERATE  (Samples[1])
        TERMINATE 1
    }
}

fn main() {}
