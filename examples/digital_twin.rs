//! A digital twin: load today's waiting list into a model, and fork it to try a change.

gpss::gpss! {
    /// An eye clinic. Times are in days.
    model Clinic(surgeons: u32 = 2) {
        Surgeons STORAGE   2

                 GENERATE  (Exponential(1,0,0.5))       // new referrals
                 ASSIGN    Urgency,(DUniform(1,1,3))
                 ASSIGN    Days,(Uniform(1,0.5,1.5))
        Refer    PRIORITY  P$Urgency
                 QUEUE     List
                 GATE LR   Closed
                 ENTER     Surgeons
                 DEPART    List
                 ADVANCE   P$Days
                 LEAVE     Surgeons
        Treated  TERMINATE
    }
    host {
        /// Puts a patient on the list.
        entry refer(urgency: u8, days: f64);
        switch closed;
    }
}

/// Returns the mean length of the waiting list after 30 days, over 100 forks of `clinic`.
fn forecast_list_length(clinic: &Clinic) -> Result<f64, gpss::Error> {
    let mut total = 0;
    for seed in 0..100 {
        let mut fork = clinic.fork(seed);
        fork.run_until(clinic.clock() + 30.0)?;
        total += fork.queues().list.content();
    }
    Ok(total as f64 / 100.0)
}

fn main() -> Result<(), gpss::Error> {
    // The list as the hospital's records have it, and a patient who is booked for next week.
    let mut clinic = Clinic::seeded(1);
    for patient in 0..60 {
        clinic.refer(1 + patient % 3, 1.0)?;
    }
    clinic.refer_at(7.0, 3, 1.5)?;
    clinic.run_until(1.0)?;
    println!("{} are waiting after a day.", clinic.queues().list.content());

    let with_two = forecast_list_length(&clinic)?;
    println!("In a month, with two surgeons: {with_two:.0}.");

    // A clone can be changed, and the original stays as it is.
    let mut variant = clinic.clone();
    variant.set_surgeons(3)?;
    let with_three = forecast_list_length(&variant)?;
    println!("With three: {with_three:.0}.");
    assert!((20.0..40.0).contains(&(with_two - with_three)), "a surgeon treats about 30 a month");

    // Patients who wait at the GATE continue as soon as the host opens it.
    variant.set_closed(true)?;
    variant.run_until(6.0)?;
    variant.set_closed(false)?;
    variant.step_until(|clinic| clinic.queues().list.content() == 0)?;
    println!(
        "If they take no new patients until day 6, the list is gone on day {:.0}.",
        variant.clock()
    );
    Ok(())
}
