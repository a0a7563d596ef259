//! A model in a file of its own, which is checked when this program is compiled.

gpss::gpss! {
    /// The path is relative to Cargo.toml.
    model CarWash from "examples/car_wash.gps";
}

fn main() -> Result<(), gpss::Error> {
    let mut wash = CarWash::seeded(1);

    // The model starts empty, so the first 100 cars are a warm-up.
    wash.start(100)?;
    wash.reset();
    wash.start(10_000)?;

    let (blocks, visit) = (wash.blocks(), wash.tables().visit);
    println!(
        "{} cars were washed, and {} drove on.",
        blocks.washed.entries(),
        blocks.lost.entries()
    );
    println!("That is {:.1} an hour.", 60.0 * wash.storages().bays.throughput());
    assert_eq!(blocks.washed.entries(), 10_000);

    // A table stores only class frequencies, so a quantile is the upper limit of a class.
    let p95 = visit.quantile(0.95).expect("the quantile is below the overflow class");
    println!("A visit takes {:.1} minutes, and 95% take no more than {p95}.", visit.mean());
    assert!(visit.mean() < p95);
    Ok(())
}
