gpss::gpss! {
    model Shop {
        GENERATE  (1 + {std::process::id()})
        TERMINATE 1
    }
}

fn main() {}
