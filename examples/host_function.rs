//! The model calls Rust: a courier's driving times come from the application's own map.

/// The application's state.
struct City {
    /// In kilometres from the depot.
    addresses: Vec<(f64, f64)>,
    kilometres_driven: f64,
}

impl City {
    fn address_count(&self) -> usize {
        self.addresses.len()
    }

    /// `None` would end the run with an error that names this function.
    fn drive(&mut self, address: usize) -> Option<f64> {
        let (east, north) = self.addresses.get(address)?;
        let round_trip = 2.0 * east.hypot(*north);
        self.kilometres_driven += round_trip;
        Some(round_trip)
    }
}

impl gpss::Host for City {}

/// A function that needs no state takes no `self`.
fn to_minutes(kilometres: f64) -> f64 {
    kilometres / 25.0 * 60.0
}

gpss::gpss! {
    model Courier {
        GENERATE  40,20
        ASSIGN    Address,(DUniform(1,0,Address_Count() - 1))
        SEIZE     Van
        ADVANCE   (To_Minutes(Drive(P$Address)))
        RELEASE   Van
        TERMINATE 1
    }
    host City {
        fn address_count(&self) -> usize;
        fn drive(&mut self, address: usize) -> Option<f64>;
        fn to_minutes(kilometres: f64) -> f64;
    }
}

fn main() -> Result<(), gpss::Error> {
    let city =
        City { addresses: vec![(3.0, 4.0), (-5.0, 0.0), (0.0, 5.0)], kilometres_driven: 0.0 };
    let mut courier = Courier::seeded(1, city);
    courier.start(50)?;

    let (van, kilometres) = (courier.facilities().van, courier.host().kilometres_driven);
    println!("The van drove {kilometres} km, {:.0} minutes a trip.", van.average_time());
    assert_eq!(kilometres, 500.0, "every address is 5 km away");
    Ok(())
}
