gpss::gpss! {
    model Shop = r#"
        GENERATE  18,6
        SЕIZE     Barber    ; don't look too closely
        TERMINATE 1
    "#;
}

fn main() {}
