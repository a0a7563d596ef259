//! The first model of every GPSS course: customers queue for one barber.

use gpss::gpss;

gpss! {
    /// One barber, one queue.
    pub model Barbershop {
        GENERATE  18,6      // a customer every 18 ± 6 minutes
        QUEUE     Line
        SEIZE     Barber
        DEPART    Line
        ADVANCE   16,4      // a haircut takes 16 ± 4
        RELEASE   Barber
        TERMINATE 1
        START     100
    }
}

fn main() -> Result<(), gpss::Error> {
    let mut shop = Barbershop::gpss_world();
    shop.run()?;
    println!("{}", shop.report());

    // Each name in the model is a field, so a misspelt one does not compile.
    let (line, barber) = (shop.queues().line, shop.facilities().barber);
    println!("Customers waited {:.2} minutes on average.", line.mean_wait());
    assert!(
        (0.8..1.0).contains(&barber.utilization()),
        "the barber is busy about 16/18 of the time"
    );
    Ok(())
}
