#![deny(warnings)]

gpss::gpss! {
    #[gpss(lenient)]
    pub model Shop {
        GENERATE  18,6
        TEST L    AC1,1000,Closed
        TERMINATE 1
    }
}

fn main() {}
