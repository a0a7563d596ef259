gpss::gpss! {
    model Shop {
        GENERATE  18,6
        SEIZE     Barber
        RELEASE   Barber
        TERMINATE 1
    }
}

fn main() {
    println!("{}", Shop::seeded(1).facilities().barbre.entries());
}
