gpss::gpss! {
    model Shop {
        GENERATE  18,6
        ENTER     Chairs
        ADVANCE   (P1*2)
        RELASE    Barber
        TRANSFER  .2,,Leve
Leave_  TERMINATE 1
    }
}

// None of this is wrong, so none of it is reported.
struct Town {
    shop: Shop<gpss::GpssWorld>,
}

fn main() {
    let mut town = Town { shop: Shop::gpss_world() };
    town.shop.run().unwrap();
    println!("{}", town.shop.facilities().barber.entries());
}
